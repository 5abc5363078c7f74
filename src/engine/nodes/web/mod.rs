//! Nodes that ask servers other than models.

pub(crate) mod curl;
mod escape;
mod exchange;
mod fetch;
mod guards;
mod html;
mod researcher;
mod wiki;

use std::time::Duration;

use futures::StreamExt;

pub use curl::CURL_COMMAND;
pub use fetch::WEB_FETCH;
pub use researcher::{DEEP_RESEARCH, QUICK_SEARCH};
pub use wiki::{BEST_FULL_ARTICLE, FULL_ARTICLE, PARTIAL_ARTICLE, TOP_N_FULL_ARTICLES};

use crate::engine::config::Seconds;
use crate::engine::event::Fingerprint;
use crate::engine::host::{HostError, HttpRequest};
use crate::engine::llm::{within, without_keys_of};
use crate::engine::nodes::NodeContext;
use crate::engine::nodes::outside::{self, shown_url};
use crate::engine::services::PermissionDenied;
use crate::engine::{Error, ErrorKind, Result, limits};

/// A whole response.
struct Page {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
}

/// Why there is no response.
enum Missed {
    Denied(PermissionDenied),
    Unreachable(String),
    Late(Duration),
    TooLarge(usize),
}

/// How long to wait.
#[derive(Clone, Copy)]
enum Patience {
    InAll(Duration),
    /// For each next sign of life.
    Silence(Duration),
}

/// The node's output, if a replay or a dry run keeps `request` from being sent.
fn announce(node: &dyn NodeContext, request: &HttpRequest) -> Option<String> {
    let body = request.body.as_deref().unwrap_or_default();
    let mut parts = vec![request.method.as_str(), &request.url, body];
    parts.extend(request.headers.iter().map(|(_, value)| value.as_str()));
    outside::announce(node, &request.method, &request.url, Fingerprint::of(&parts))
}

async fn download(
    node: &dyn NodeContext,
    request: HttpRequest,
    patience: Patience,
    max_bytes: usize,
) -> Result<Page, Missed> {
    let permitted = node.ask_to_contact(&request.url).await;
    permitted.map_err(Missed::Denied)?;
    let host = node.host();
    let max_bytes = max_bytes.min(limits::TEXT_BYTES);
    let (Patience::InAll(time) | Patience::Silence(time)) = patience;
    let unreachable = |error: HostError| Missed::Unreachable(error.0);
    let exchange = async {
        let sent = within(host, time, host.send(request)).await;
        let mut response = sent.ok_or(Missed::Late(time))?.map_err(unreachable)?;
        let mut bytes = Vec::new();
        while let Some(read) = within(host, time, response.body.next())
            .await
            .ok_or(Missed::Late(time))?
        {
            bytes.extend(read.map_err(unreachable)?);
            if bytes.len() > max_bytes {
                return Err(Missed::TooLarge(max_bytes));
            }
        }
        let charset = response.header("content-type").and_then(charset);
        let body = host.decode(&bytes, charset.unwrap_or("utf-8"));
        Ok(Page {
            status: response.status,
            headers: response.headers,
            body,
        })
    };
    match patience {
        Patience::InAll(_) => within(host, time, exchange)
            .await
            .ok_or(Missed::Late(time))?,
        Patience::Silence(_) => exchange.await,
    }
}

fn charset(content_type: &str) -> Option<&str> {
    let mut parameters = content_type
        .split(';')
        .filter_map(|part| part.split_once('='));
    let (_, value) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Some(value.trim().trim_matches('"'))
}

impl Missed {
    fn into_error(self, node: &dyn NodeContext, url: &str) -> Error {
        let connection = ErrorKind::Connection {
            url: shown_url(url),
        };
        let (kind, trouble) = match self {
            Self::Denied(why) => (connection, format!("nothing was sent, since {why}")),
            Self::Unreachable(cause) => (connection, without_keys_of(url, &cause)),
            Self::Late(time) => (
                connection,
                format!("no answer came in {} seconds.", time.as_secs_f64()),
            ),
            Self::TooLarge(limit) => (
                ErrorKind::Server { status: None },
                format!("the body is over the limit of {limit} bytes."),
            ),
        };
        failure(node, url, kind, &trouble)
    }
}

impl Page {
    /// The error for a response that is of no use.
    fn refused(&self, node: &dyn NodeContext, url: &str, trouble: &str) -> Error {
        let (status, kind) = (
            self.status,
            ErrorKind::Server {
                status: Some(self.status),
            },
        );
        failure(
            node,
            url,
            kind,
            &format!("it answered with status {status}{trouble}."),
        )
    }
}

fn failure(node: &dyn NodeContext, url: &str, kind: ErrorKind, trouble: &str) -> Error {
    let (type_name, url) = (node.node().type_name(), shown_url(url));
    Error::new(kind, format!("{type_name} failed on {url}: {trouble}"))
}

fn seconds(seconds: f64, field: &str) -> Result<Duration> {
    Ok(Seconds::new(seconds).map_err(|it| it.in_field(field))?.0)
}
