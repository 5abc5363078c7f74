//! The ways in which an exchange with an MCP server fails, and how each is put to the user.

use super::McpServer;
use super::keys::Keys;
use super::message::{HEADER_MISMATCH, Incoming, MISSING_CAPABILITY, RpcError};
use crate::engine::host::HttpResponse;
use crate::engine::llm::{StreamFailure, provider_words};
use crate::engine::text::clipped;
use crate::engine::tools::http::{NoResponse, text_of};
use crate::engine::tools::oauth::Challenge;
use crate::engine::{Error, ErrorKind};

const QUOTED_CHARACTERS: usize = 1000;

pub(super) enum Failure {
    NoResponse(NoResponse),
    /// It wants a token, or one that allows more.
    Unauthorized(Challenge),
    Status {
        status: u16,
        body: String,
    },
    Rpc(RpcError),
    NotMcp,
    /// Completes "the MCP server …".
    Other(String),
}

impl From<NoResponse> for Failure {
    fn from(why: NoResponse) -> Self {
        Self::NoResponse(why)
    }
}

impl From<StreamFailure> for Failure {
    fn from(why: StreamFailure) -> Self {
        Self::NoResponse(why.into())
    }
}

impl Failure {
    pub fn closed() -> Self {
        Self::Other("closed its stream before it answered.".to_owned())
    }

    pub fn needs_input() -> Self {
        Self::Other("asks for more input than the call, which Tabloom cannot give.".to_owned())
    }

    pub fn no_sign_in(why: &str) -> Self {
        Self::Other(format!("needs a sign-in, which failed: {why}"))
    }

    /// Passes on a response with a good status.
    pub async fn check(response: HttpResponse) -> Result<HttpResponse, Self> {
        let status = response.status;
        if (200..300).contains(&status) {
            return Ok(response);
        }
        if let Some(challenge) = Challenge::of(status, response.header("www-authenticate")) {
            return Err(Self::Unauthorized(challenge));
        }
        let body = text_of(response).await?;
        Err(Self::Status { status, body })
    }

    /// The JSON-RPC error, whatever status it came with.
    pub fn rpc_error(&self) -> Option<RpcError> {
        match self {
            Self::Status { body, .. } => Incoming::parse(body)?.error,
            Self::Rpc(error) => Some(error.clone()),
            _ => None,
        }
    }

    pub fn has_code(&self, code: i64) -> bool {
        self.rpc_error().is_some_and(|error| error.code == code)
    }

    pub fn has_status(&self, wanted: &[u16]) -> bool {
        matches!(self, Self::Status { status, .. } if wanted.contains(status))
    }

    /// Whether a server that needs a handshake may answer so to a request without one. In a page the
    /// request may not even get there, since the server's CORS list lacks the newer headers.
    pub fn suggests_handshake(&self) -> bool {
        match self {
            Self::NoResponse(why) => matches!(why, NoResponse::Unreachable(_)),
            Self::Unauthorized(_) | Self::Other(_) => false,
            _ => !self.has_code(HEADER_MISMATCH) && !self.has_code(MISSING_CAPABILITY),
        }
    }

    /// `token` is the one that was sent, which a server may quote.
    pub fn into_error(self, server: &McpServer, token: Option<&str>) -> Error {
        // The rest of the address may hold a key, and a model may get this error.
        let url = url::Url::parse(&server.url).map(|it| it.origin().ascii_serialization());
        let (url, keys) = (url.unwrap_or_default(), Keys::sent_to(server, token));
        let hidden = |text: &str| keys.hidden_in(text);
        let quoted = |words: &str| clipped(&hidden(words.trim()), QUOTED_CHARACTERS);
        let answered = |status| ErrorKind::Server { status };
        let (kind, what) = match self {
            Self::NoResponse(why @ NoResponse::TooLarge) => (answered(None), why.to_string()),
            Self::NoResponse(why) => {
                let url = url.clone();
                (ErrorKind::Connection { url }, hidden(&why.to_string()))
            }
            Self::Unauthorized(challenge) if challenge.lacks_scope => (
                answered(Some(403)),
                "needs more rights than you have given. Sign in to it again.".to_owned(),
            ),
            Self::Unauthorized(_) => (
                answered(Some(401)),
                "refused the request (status 401). Sign in to it, or give it a valid token."
                    .to_owned(),
            ),
            Self::Status { status, body } => {
                let words = match body.trim_start().starts_with('<') || body.trim().is_empty() {
                    true => String::new(),
                    false => format!(": \"{}\"", quoted(&provider_words(&body))),
                };
                let remedy = match status {
                    403 => " It may not accept this page's origin, or your token.",
                    404 | 405 => " Check the address: most end in /mcp or /sse.",
                    _ => "",
                };
                let what = format!("answered with status {status}{words}.{remedy}");
                (answered(Some(status)), what)
            }
            Self::Rpc(RpcError { code, message, .. }) => (
                answered(None),
                format!("gave the error {code}: \"{}\".", quoted(&message)),
            ),
            Self::NotMcp => (
                answered(None),
                "gave an answer that is not MCP. Check the address: most end in /mcp or /sse."
                    .to_owned(),
            ),
            Self::Other(what) => (answered(None), hidden(&what)),
        };
        let cause = format!("the MCP server \"{}\" at {url} {what}", server.name);
        Error::new(kind, cause)
    }
}
