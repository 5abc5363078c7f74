//! Requests to MCP servers and to those that sign users in.

use std::rc::Rc;
use std::time::Duration;

use futures::StreamExt;

use crate::engine::Host;
use crate::engine::host::{HostError, HttpRequest, HttpResponse};
use crate::engine::limits::{MB, TEXT_BYTES};
use crate::engine::llm::{Client, StreamFailure, within};
use crate::engine::services::PermissionDenied;

#[derive(Clone)]
pub(crate) struct Http {
    pub host: Rc<dyn Host>,
    /// It asks for permission.
    pub client: Rc<Client>,
}

/// Why there is no whole response. It prints as what the server did.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoResponse {
    #[error("was not contacted, since {0}")]
    Denied(#[from] PermissionDenied),
    #[error("could not be reached: {0}")]
    Unreachable(HostError),
    #[error("lost its connection: {0}")]
    Broken(HostError),
    #[error("gave no answer in {} seconds.", .0.as_secs_f64())]
    Late(Duration),
    #[error("sent more than the limit of {} MB. Ask it for less.", TEXT_BYTES / MB)]
    TooLarge,
}

impl From<StreamFailure> for NoResponse {
    fn from(failure: StreamFailure) -> Self {
        match failure {
            StreamFailure::Broken(why) => Self::Broken(why),
            StreamFailure::TooLarge => Self::TooLarge,
        }
    }
}

impl Http {
    /// The caller has asked for permission, so that no timeout runs while a user decides.
    pub(super) async fn send(&self, request: HttpRequest) -> Result<HttpResponse, NoResponse> {
        let sent = self.host.send(request).await;
        sent.map_err(NoResponse::Unreachable)
    }

    /// Asks for permission, and gives the status and the body.
    pub(super) async fn fetch(
        &self,
        request: HttpRequest,
        time: Duration,
    ) -> Result<(u16, String), NoResponse> {
        self.client.ask_to_contact(&request.url).await?;
        let exchange = async {
            let response = self.send(request).await?;
            Ok((response.status, text_of(response).await?))
        };
        let ended = within(&*self.host, time, exchange).await;
        ended.unwrap_or(Err(NoResponse::Late(time)))
    }
}

pub(super) async fn text_of(mut response: HttpResponse) -> Result<String, NoResponse> {
    let mut bytes = Vec::new();
    while let Some(read) = response.body.next().await {
        bytes.extend(read.map_err(NoResponse::Broken)?);
        if bytes.len() > TEXT_BYTES {
            return Err(NoResponse::TooLarge);
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn header(name: &str, value: impl Into<String>) -> (String, String) {
    (name.to_owned(), value.into())
}
