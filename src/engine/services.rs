//! Optional services that a host gives the engine beside [`Host`](super::Host).
//!
//! | service | given with | without it |
//! | --- | --- | --- |
//! | [`Permission`] | `Engine::with_permission` | everything is allowed |
//! | [`Embedder`] | `Engine::with_embedder` | the endpoint is called over HTTP |
//! | [`LocalModel`](super::llm::LocalModel) | `Engine::with_local_model` | the endpoint is called over HTTP |
//! | [`ScriptRunner`] | `Engine::with_script_runner` | a node that runs a script fails |
//!
//! A dry run uses none of them. Dropping a future that a service returned cancels its work.

use std::time::Duration;

use futures::future::LocalBoxFuture;
use serde_json::{Map, Value};

use super::host::HostError;

/// Decides what a run may do, for example by asking the user.
pub trait Permission {
    /// The run waits for the answer, with no timeout. A denied request is not retried.
    fn ask<'a>(
        &'a self,
        request: PermissionRequest<'a>,
    ) -> LocalBoxFuture<'a, Result<(), PermissionDenied>>;
}

/// What a run is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PermissionRequest<'a> {
    /// Call a model or a web server. It is asked before each attempt.
    #[non_exhaustive]
    Contact {
        /// The whole URL, which may hold a key.
        url: &'a str,
    },
    /// Run a model's call of an MCP server's tool.
    #[non_exhaustive]
    CallTool {
        /// The server's name.
        server: &'a str,
        /// Its whole URL, which may hold a key.
        url: &'a str,
        /// The tool's name on that server.
        tool: &'a str,
        /// What the server says of the tool.
        description: &'a str,
        /// A hash that changes with the tool's description and schema.
        digest: &'a str,
        /// As the model wrote them.
        arguments: &'a Map<String, Value>,
    },
}

/// Why a [`PermissionRequest`] was denied. The text completes "Nothing was sent, since …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PermissionDenied(pub String);

/// The reason when a person has refused a call of a tool.
pub(crate) const DENIED_BY_USER: &str = "the user denied it.";

/// Computes embeddings without a server.
pub trait Embedder {
    /// One vector for each of `texts`, in order. `model` is the one that the endpoint names.
    fn embed<'a>(
        &'a self,
        model: &'a str,
        texts: &'a [&'a str],
    ) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>, HostError>>;
}

/// Runs scripts for nodes, in a sandbox of the host's choice.
///
/// The built-in nodes give it Python: it runs the source as a module, and calls its `Invoke` with the arguments.
pub trait ScriptRunner {
    /// The script's result, as text.
    fn run<'a>(&'a self, script: Script<'a>) -> LocalBoxFuture<'a, Result<String, HostError>>;
}

/// A file that a node wants run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Script<'a> {
    /// Its path, for messages.
    pub path: &'a str,
    /// Its text.
    pub source: &'a str,
    /// The arguments to call it with.
    pub arguments: &'a [&'a str],
    /// The runner ends it after this long. The time that an interpreter takes to start does not count.
    pub timeout: Duration,
    /// It runs code that a model has written. A runner that is no sandbox must refuse it.
    pub is_from_model: bool,
    /// Scripts may share an interpreter only if this is the same for them.
    pub sandbox: &'a str,
}
