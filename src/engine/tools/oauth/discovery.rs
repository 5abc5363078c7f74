//! Finds the authorization server of an MCP server.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::{Challenge, REQUEST_TIME, Resource};
use crate::engine::host::HttpRequest;
use crate::engine::llm::is_local;
use crate::engine::tools::http::{Http, NoResponse};

/// RFC 9728.
#[derive(Deserialize)]
struct ResourceMetadata {
    resource: String,
    authorization_servers: Vec<String>,
    #[serde(default)]
    scopes_supported: Vec<String>,
}

/// RFC 8414.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ServerMetadata {
    pub issuer: String,
    pub authorization_endpoint: String,
    pub token_endpoint: String,
    pub registration_endpoint: Option<String>,
    pub scopes_supported: Vec<String>,
    pub token_endpoint_auth_methods_supported: Vec<String>,
    pub authorization_response_iss_parameter_supported: bool,
    code_challenge_methods_supported: Vec<String>,
}

pub(super) struct Discovered {
    /// The MCP server's name in requests for tokens.
    pub resource: String,
    /// Those that the MCP server lists.
    pub scopes: Vec<String>,
    pub server: ServerMetadata,
}

pub(super) async fn discover(
    resource: Resource<'_>,
    challenge: &Challenge,
) -> Result<Discovered, String> {
    let (http, mut url) = (resource.http, secure(resource.url)?);
    let (origin, path) = parts(&url);
    let known = format!("{origin}/.well-known/oauth-protected-resource");
    let places = challenge
        .metadata_url
        .clone()
        .into_iter()
        .chain([format!("{known}{path}"), known]);
    let Some(metadata) = first_of::<ResourceMetadata>(http, places.collect()).await? else {
        // Until June 2025, an MCP server was its own authorization server.
        let server = server_metadata(http, &origin).await?;
        url.set_query(None);
        url.set_fragment(None);
        return Ok(Discovered {
            resource: url.into(),
            scopes: Vec::new(),
            server: server.unwrap_or_else(|| default_endpoints(&origin)),
        });
    };
    let covers_server = Url::parse(&metadata.resource).is_ok_and(|named| {
        let (named_origin, named_path) = parts(&named);
        named_origin == origin && format!("{path}/").starts_with(&format!("{named_path}/"))
    });
    if !covers_server {
        return Err(format!(
            "it asks for a token for another server, {}.",
            metadata.resource
        ));
    }
    let issuer = metadata
        .authorization_servers
        .first()
        .ok_or("it names no authorization server.")?;
    let server = server_metadata(http, issuer).await?;
    Ok(Discovered {
        server: server.ok_or_else(|| {
            format!("{issuer} does not say how to sign in, or not to a page of this origin (CORS).")
        })?,
        resource: metadata.resource,
        scopes: metadata.scopes_supported,
    })
}

async fn server_metadata(http: &Http, issuer: &str) -> Result<Option<ServerMetadata>, String> {
    let (origin, path) = parts(&secure(issuer)?);
    let places = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ];
    let Some(server) = first_of::<ServerMetadata>(http, places).await? else {
        return Ok(None);
    };
    if server.issuer.trim_end_matches('/') != issuer.trim_end_matches('/') {
        return Err(format!(
            "{issuer} claims to be another authorization server, {}.",
            server.issuer
        ));
    }
    if !server
        .code_challenge_methods_supported
        .iter()
        .any(|it| it == "S256")
    {
        return Err(format!(
            "{issuer} does not offer PKCE, without which a sign-in is not safe."
        ));
    }
    let endpoints = [&server.authorization_endpoint, &server.token_endpoint];
    for url in endpoints.into_iter().chain(&server.registration_endpoint) {
        secure(url)?;
    }
    Ok(Some(server))
}

fn default_endpoints(origin: &str) -> ServerMetadata {
    ServerMetadata {
        issuer: origin.to_owned(),
        authorization_endpoint: format!("{origin}/authorize"),
        token_endpoint: format!("{origin}/token"),
        registration_endpoint: Some(format!("{origin}/register")),
        ..ServerMetadata::default()
    }
}

/// In a page, a place that has no such document often fails as a whole, for lack of CORS headers.
async fn first_of<T: DeserializeOwned>(
    http: &Http,
    mut places: Vec<String>,
) -> Result<Option<T>, String> {
    places.dedup();
    for url in places {
        secure(&url)?;
        match http.fetch(HttpRequest::get(&url), REQUEST_TIME).await {
            Ok((200, body)) => match serde_json::from_str(&body) {
                Ok(document) => return Ok(Some(document)),
                Err(_) => continue,
            },
            Ok(_) | Err(NoResponse::Unreachable(_)) => continue,
            Err(why) => return Err(format!("{url} {why}")),
        }
    }
    Ok(None)
}

/// A server names these addresses, and one of them is opened in a window.
pub(super) fn secure(address: &str) -> Result<Url, String> {
    let is_secure =
        |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_local(address));
    let url = Url::parse(address).ok().filter(is_secure);
    url.ok_or_else(|| format!("\"{address}\" is neither an https address nor a local one."))
}

/// The origin, and the path without a final slash.
fn parts(url: &Url) -> (String, String) {
    let path = url.path().trim_end_matches('/').to_owned();
    (url.origin().ascii_serialization(), path)
}
