//! Asking an authorization server for tokens.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::form_urlencoded::{Serializer, byte_serialize};

use super::REQUEST_TIME;
use crate::engine::host::HttpRequest;
use crate::engine::text::clipped;
use crate::engine::tools::http::{Http, header};

pub(super) const SECRET_IN_HEADER: &str = "client_secret_basic";
pub(super) const SECRET_IN_BODY: &str = "client_secret_post";
pub(super) const NO_SECRET: &str = "none";

/// Tabloom as an authorization server knows it. The names are OAuth's.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Registration {
    pub(super) client_id: String,
    pub(super) client_secret: Option<String>,
    pub(super) token_endpoint_auth_method: Option<String>,
}

impl Registration {
    /// None if `id` is empty.
    pub fn given(id: String, secret: String) -> Option<Self> {
        (!id.is_empty()).then(|| Self {
            client_id: id,
            client_secret: Some(secret).filter(|it| !it.is_empty()),
            token_endpoint_auth_method: None,
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tokens {
    pub access_token: String,
    refresh_token: Option<String>,
}

/// An authorization server, with what it takes to get tokens from it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Issuer {
    pub id: String,
    pub token_url: String,
    /// The MCP server, as tokens name it.
    pub resource: String,
    pub redirect_url: String,
    pub registration: Registration,
}

impl Issuer {
    /// None if the server takes `old` no more.
    pub async fn refresh(&self, http: &Http, old: Tokens) -> Result<Option<Tokens>, String> {
        let Some(refresh_token) = old.refresh_token else {
            return Ok(None);
        };
        let grant = [
            ("grant_type", "refresh_token"),
            ("refresh_token", &refresh_token),
        ];
        let renewed = self.tokens(http, &grant).await?.ok();
        Ok(renewed.map(|new| Tokens {
            refresh_token: new.refresh_token.or(Some(refresh_token)),
            ..new
        }))
    }

    /// The inner error is the server's refusal.
    pub async fn tokens(
        &self,
        http: &Http,
        grant: &[(&str, &str)],
    ) -> Result<Result<Tokens, String>, String> {
        let client = &self.registration;
        let mut headers = vec![header("content-type", "application/x-www-form-urlencoded")];
        let mut form = [grant, &[("resource", &self.resource)]].concat();
        match (
            &client.client_secret,
            client.token_endpoint_auth_method.as_deref(),
        ) {
            (None, _) | (_, Some(NO_SECRET)) => form.push(("client_id", &client.client_id)),
            (Some(secret), Some(SECRET_IN_BODY)) => {
                form.extend([("client_id", &*client.client_id), ("client_secret", secret)]);
            }
            (Some(secret), _) => {
                let parts = [&client.client_id, secret]
                    .map(|it| String::from_iter(byte_serialize(it.as_bytes())));
                let login = BASE64_STANDARD.encode(parts.join(":"));
                headers.push(header("authorization", format!("Basic {login}")));
            }
        }
        let body = Serializer::new(String::new()).extend_pairs(form).finish();
        post(http, &self.token_url, headers, body).await
    }
}

/// The inner error is the server's refusal, and the outer one a failure that may pass.
pub(super) async fn post<T: DeserializeOwned>(
    http: &Http,
    url: &str,
    mut headers: Vec<(String, String)>,
    body: String,
) -> Result<Result<T, String>, String> {
    headers.push(header("accept", "application/json"));
    let request = HttpRequest {
        method: "POST".to_owned(),
        url: url.to_owned(),
        headers,
        body: Some(body),
        follow_redirects: false,
    };
    let fetched = http.fetch(request, REQUEST_TIME).await;
    let (status, body) = fetched.map_err(|why| format!("{url} {why}"))?;
    let answer: Value = serde_json::from_str(&body).unwrap_or_default();
    let words = answer["error_description"]
        .as_str()
        .or(answer["error"].as_str());
    let words = words
        .map(|it| format!(": \"{}\"", clipped(it, 300)))
        .unwrap_or_default();
    let refusal = format!("{url} answered with status {status}{words}.");
    match status {
        429 | 500.. => Err(refusal),
        _ => Ok(serde_json::from_value(answer).map_err(|_| refusal)),
    }
}
