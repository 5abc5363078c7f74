//! The two generations of the protocol, and how a message is sent in each.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::failure::Failure;
use super::message::{HANDSHAKE_VERSION, Outgoing, STATELESS_VERSION, client_info};
use super::sse::Channel;
use super::transport::Transport;
use crate::engine::tools::http::header;

const VERSION_HEADER: &str = "mcp-protocol-version";
const SESSION_HEADER: &str = "mcp-session-id";

#[derive(Clone)]
pub(super) enum Session {
    /// Each request says who asks, and in which version.
    Stateless,
    /// With the headers that the handshake has settled.
    Initialized(Vec<(String, String)>),
    Sse(Rc<Channel>),
}

/// A session's requests must have ids of their own, whichever run sends them.
#[derive(Default)]
pub(super) struct Ids(Cell<u64>);

impl Ids {
    pub fn request(&self, method: &'static str, params: Value) -> Outgoing {
        self.0.set(self.0.get() + 1);
        let id = Some(self.0.get());
        Outgoing { id, method, params }
    }

    fn initialize(&self) -> Outgoing {
        let params = json!({ "protocolVersion": HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": client_info() });
        self.request("initialize", params)
    }
}

impl Session {
    pub async fn over_http(transport: &Transport<'_>, ids: &Ids) -> Result<Self, Failure> {
        let request = ids.initialize();
        let response = transport
            .post(&transport.server.url, request.body())
            .await?;
        let id = response.header(SESSION_HEADER);
        let mut headers = Vec::from_iter(id.map(|id| header(SESSION_HEADER, id)));
        let in_session = transport.with(headers.clone());
        let result = in_session
            .result(response, request.id.unwrap_or_default())
            .await?;
        let version = result["protocolVersion"].as_str().ok_or(Failure::NotMcp)?;
        headers.push(header(VERSION_HEADER, version));
        Self::Initialized(headers).confirmed(transport).await
    }

    pub async fn over_sse(transport: &Transport<'_>, ids: &Ids) -> Result<Self, Failure> {
        let session = Self::Sse(Channel::open(transport).await?.into());
        session.send(transport, ids.initialize()).await?;
        session.confirmed(transport).await
    }

    async fn confirmed(self, transport: &Transport<'_>) -> Result<Self, Failure> {
        let initialized = Outgoing::notification("notifications/initialized", json!({}));
        match self.send(transport, initialized).await {
            Err(failure) if failure.has_status(&[400]) && !self.has_id() => Err(Failure::Other(
                "has a session id that cannot be read here. Have it expose the header Mcp-Session-Id to CORS.".to_owned(),
            )),
            sent => sent.map(|_| self),
        }
    }

    pub fn has_id(&self) -> bool {
        match self {
            Self::Stateless => false,
            Self::Initialized(headers) => headers.iter().any(|(name, _)| name == SESSION_HEADER),
            Self::Sse(_) => true,
        }
    }

    /// Gives a request's result, and null for a notification.
    pub async fn send(
        &self,
        transport: &Transport<'_>,
        mut message: Outgoing,
    ) -> Result<Value, Failure> {
        let transport = match self {
            Self::Sse(channel) => return channel.send(transport, &message).await,
            Self::Initialized(headers) => transport.with(headers.clone()),
            Self::Stateless => {
                message.params["_meta"] = json!({
                    "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
                    "io.modelcontextprotocol/clientCapabilities": {},
                    "io.modelcontextprotocol/clientInfo": client_info(),
                });
                transport.with([
                    header(VERSION_HEADER, STATELESS_VERSION),
                    header("mcp-method", message.method),
                ])
            }
        };
        let response = transport
            .post(&transport.server.url, message.body())
            .await?;
        match message.id {
            Some(id) => transport.result(response, id).await,
            None => Ok(Value::Null),
        }
    }
}
