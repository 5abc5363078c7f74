//! JSON-RPC, as MCP uses it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::Failure;

/// The version that has no handshake.
pub(super) const STATELESS_VERSION: &str = "2026-07-28";
/// The last version that has one.
pub(super) const HANDSHAKE_VERSION: &str = "2025-11-25";

/// The errors of the version without a handshake.
pub(super) const HEADER_MISMATCH: i64 = -32020;
pub(super) const MISSING_CAPABILITY: i64 = -32021;
pub(super) const UNSUPPORTED_VERSION: i64 = -32022;
const METHOD_NOT_FOUND: i64 = -32601;

pub(super) fn client_info() -> Value {
    json!({ "name": "tabloom", "version": env!("CARGO_PKG_VERSION") })
}

/// A request, or without an id a notification.
pub(super) struct Outgoing {
    pub id: Option<u64>,
    pub method: &'static str,
    pub params: Value,
}

impl Outgoing {
    pub fn notification(method: &'static str, params: Value) -> Self {
        let id = None;
        Self { id, method, params }
    }

    pub fn body(&self) -> String {
        let mut message = json!({ "jsonrpc": "2.0", "method": self.method, "params": self.params });
        if let Some(id) = self.id {
            message["id"] = id.into();
        }
        message.to_string()
    }
}

#[derive(Clone, Deserialize)]
pub(super) struct RpcError {
    #[serde(default)]
    pub code: i64,
    #[serde(default)]
    pub message: String,
    #[serde(default)]
    pub data: Value,
}

/// A response, a notification, or a request of the server's.
#[derive(Deserialize)]
pub(super) struct Incoming {
    #[serde(default)]
    id: Value,
    method: Option<String>,
    result: Option<Value>,
    pub error: Option<RpcError>,
}

impl Incoming {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// The id of the request that it answers.
    pub fn answers(&self) -> Option<u64> {
        let id = self.id.as_u64().or_else(|| self.id.as_str()?.parse().ok());
        id.filter(|_| self.method.is_none())
    }

    /// The body that answers it, if it is a request. Tabloom offers a server nothing but `ping`.
    pub fn reply(&self) -> Option<String> {
        let method = self.method.as_deref().filter(|_| !self.id.is_null())?;
        let mut reply = json!({ "jsonrpc": "2.0", "id": self.id });
        match method {
            "ping" => reply["result"] = json!({}),
            _ => reply["error"] = json!({ "code": METHOD_NOT_FOUND, "message": "Not supported" }),
        }
        Some(reply.to_string())
    }

    pub fn into_result(self) -> Result<Value, Failure> {
        match self.error {
            Some(error) => Err(Failure::Rpc(error)),
            None => self.result.ok_or(Failure::NotMcp),
        }
    }
}
