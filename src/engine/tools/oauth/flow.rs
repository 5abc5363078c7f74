//! One sign-in: register if need be, send the user to the server's page, and trade the code for tokens.

use std::rc::Rc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::discovery::{Discovered, ServerMetadata, discover, secure};
use super::token::{Issuer, NO_SECRET, SECRET_IN_BODY, SECRET_IN_HEADER, post};
use super::{Account, Registration, Resource, SignInWindow};
use crate::engine::llm::is_local;
use crate::engine::tools::http::header;

const OFFLINE_ACCESS: &str = "offline_access";

pub(super) async fn sign_in(
    resource: Resource<'_>,
    window: Rc<dyn SignInWindow>,
    account: Account,
) -> Result<Account, String> {
    let found = discover(resource, &account.challenge).await?;
    let (server, redirect_url) = (&found.server, window.redirect_url());
    // One server must never get the credentials that another has given.
    if let Some((old, given)) = account.issuer.as_ref().zip(resource.registration)
        && given.client_secret.is_some()
        && old.registration.client_id == given.client_id
        && old.id != server.issuer
    {
        return Err(format!(
            "its clientSecret is for {}, and it now names {}. If that is right, sign out of it first.",
            old.id, server.issuer
        ));
    }
    let earlier = account
        .issuer
        .filter(|it| it.id == server.issuer && it.redirect_url == redirect_url);
    let granted = if earlier.is_some() {
        account.scopes
    } else {
        Vec::new()
    };
    let scopes = scopes(&found, account.challenge.scope.as_deref(), granted);
    let mut registration = match resource
        .registration
        .cloned()
        .or(earlier.map(|it| it.registration))
    {
        Some(known) => known,
        None => register(resource, server, &redirect_url).await?,
    };
    let has_secret = registration.client_secret.is_some();
    (registration.token_endpoint_auth_method)
        .get_or_insert_with(|| auth_method(server, has_secret).to_owned());
    let issuer = Issuer {
        id: server.issuer.clone(),
        token_url: server.token_endpoint.clone(),
        resource: found.resource.clone(),
        redirect_url,
        registration,
    };

    let [verifier, state] = [(); 2].map(|()| BASE64_URL_SAFE_NO_PAD.encode(window.random_bytes()));
    let mut page = secure(&server.authorization_endpoint)?;
    page.query_pairs_mut()
        .append_pair("response_type", "code")
        .append_pair("client_id", &issuer.registration.client_id)
        .append_pair("redirect_uri", &issuer.redirect_url)
        .append_pair(
            "code_challenge",
            &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier)),
        )
        .append_pair("code_challenge_method", "S256")
        .append_pair("state", &state)
        .append_pair("resource", &issuer.resource)
        .extend_pairs((!scopes.is_empty()).then(|| ("scope", scopes.join(" "))));
    let returned = window.visit(page.as_str()).await.map_err(|why| why.0)?;
    let grant = [
        ("grant_type", "authorization_code"),
        ("code", &code_in(&returned, &state, server)?),
        ("redirect_uri", &issuer.redirect_url),
        ("code_verifier", &verifier),
    ];
    Ok(Account {
        tokens: Some(issuer.tokens(resource.http, &grant).await??),
        issuer: Some(issuer),
        scopes,
        challenge: account.challenge,
    })
}

/// Those that the user has `granted` stay, or calls that need different ones would take turns to fail.
fn scopes(found: &Discovered, challenged: Option<&str>, mut granted: Vec<String>) -> Vec<String> {
    let mut wanted = match challenged {
        Some(scope) => Vec::from_iter(scope.split_whitespace().map(str::to_owned)),
        None => found.scopes.clone(),
    };
    let offline = found
        .server
        .scopes_supported
        .iter()
        .find(|it| *it == OFFLINE_ACCESS);
    wanted.extend(offline.filter(|_| !wanted.is_empty()).cloned());
    for scope in wanted {
        granted.extend((!granted.contains(&scope)).then_some(scope));
    }
    granted
}

fn auth_method(server: &ServerMetadata, has_secret: bool) -> &'static str {
    let methods = match has_secret {
        true => [SECRET_IN_HEADER, SECRET_IN_BODY, NO_SECRET],
        false => [NO_SECRET, SECRET_IN_HEADER, SECRET_IN_BODY],
    };
    let supported = &server.token_endpoint_auth_methods_supported;
    let best = methods
        .into_iter()
        .find(|method| supported.iter().any(|it| it == method));
    best.unwrap_or(methods[0])
}

/// RFC 7591.
async fn register(
    resource: Resource<'_>,
    server: &ServerMetadata,
    redirect_url: &str,
) -> Result<Registration, String> {
    let remedy = format!(
        "Register a client there with the redirect address {redirect_url}, and put its clientId in the server's file. Or use a token."
    );
    let url = server.registration_endpoint.as_deref();
    let url =
        url.ok_or_else(|| format!("{} lets no client register itself. {remedy}", server.issuer))?;
    let client = json!({
        "client_name": "Tabloom",
        "application_type": if is_local(redirect_url) { "native" } else { "web" },
        "redirect_uris": [redirect_url],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": auth_method(server, false),
    });
    let headers = vec![header("content-type", "application/json")];
    let registered = post(resource.http, url, headers, client.to_string()).await?;
    registered.map_err(|refusal| format!("{refusal} {remedy}"))
}

fn code_in(returned: &str, state: &str, server: &ServerMetadata) -> Result<String, String> {
    let url = Url::parse(returned).ok();
    let parameter = |name: &str| {
        let (_, value) = url.as_ref()?.query_pairs().find(|(key, _)| key == name)?;
        Some(value.into_owned())
    };
    // RFC 9207.
    let is_from_issuer = match parameter("iss") {
        Some(named) => named == server.issuer,
        None => !server.authorization_response_iss_parameter_supported,
    };
    if !is_from_issuer || parameter("state").as_deref() != Some(state) {
        return Err(format!(
            "the answer is not that of {} to this sign-in. Try again.",
            server.issuer
        ));
    }
    parameter("code").ok_or_else(|| {
        let words = parameter("error_description").or_else(|| parameter("error"));
        format!(
            "{} refused it: \"{}\".",
            server.issuer,
            words.unwrap_or_default()
        )
    })
}
