//! The one stream of events that a run emits. No event ever holds an endpoint's key.
//!
//! To read a run's state and not each event, fold them with a [`RunLog`](super::log::RunLog).

mod details;
mod fingerprint;
mod path;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use details::{APPENDED_PROMPT_SEPARATOR, FAILED_RESULT, TOOL_CALL};
pub use details::{FileChange, Found, NodeInfo, Retry, Route, SavedFile, SentRequest, ToolRequest};
pub use fingerprint::Fingerprint;
pub use path::NodePath;

pub use crate::engine::documents::Passage;

use crate::engine::Error;
use crate::engine::llm::Reply;

/// Something that has happened in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RunEvent {
    /// The node that it is about; empty for the run as a whole.
    pub path: NodePath,
    /// The host's clock, in milliseconds since 1970.
    pub at: i64,
    /// What happened.
    #[serde(flatten)]
    pub kind: RunEventKind,
}

/// What has happened. Later releases may add variants and fields.
///
/// A node may make several calls to models, even at once. It numbers them from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum RunEventKind {
    /// The first event of a node.
    NodeStarted(NodeInfo),
    /// A request goes to a model. Another for the same call is a retry or a backup's attempt, and
    /// the call's text starts over.
    #[non_exhaustive]
    RequestBuilt {
        /// The call's number.
        call: usize,
        /// What is sent.
        request: Arc<SentRequest>,
    },
    /// The next piece of a model's text.
    #[non_exhaustive]
    Text {
        /// The call's number.
        call: usize,
        /// After cleaning.
        text: String,
        /// Whether it is part of the reply to the user.
        reply: bool,
    },
    /// The next piece of a model's reasoning, which is never part of an output.
    #[non_exhaustive]
    Reasoning {
        /// The call's number.
        call: usize,
        /// The piece.
        text: String,
        /// Whether the call writes the reply to the user.
        reply: bool,
    },
    /// A request to a model, or for embeddings, has failed and will be sent again.
    #[cfg_attr(test, ts(skip))]
    Retrying(Retry),
    /// The server has refused a request over one of its parameters. A backup may still take over.
    #[non_exhaustive]
    #[cfg_attr(test, ts(skip))]
    ParameterRefused {
        /// The call's number.
        call: usize,
        /// As an endpoint's `omitParameters` takes it.
        parameter: String,
    },
    /// A model's answer is whole.
    #[non_exhaustive]
    #[serde(rename_all = "camelCase")]
    CallFinished {
        /// The call's number.
        call: usize,
        /// The whole answer.
        answer: Reply,
        /// It came from the turn's replay, and nothing was sent.
        reused: bool,
        /// How many of the prompt's tokens the server had in its cache, if it said so.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(test, ts(skip))]
        cached_tokens: Option<u64>,
    },
    /// A web node sends an HTTP request.
    #[non_exhaustive]
    Requested {
        /// Such as `GET`.
        method: String,
        /// Without credentials.
        url: String,
        /// The hash by which a replay recognises the request.
        fingerprint: Fingerprint,
        /// The turn's replay has the answer, and nothing is sent.
        reused: bool,
    },
    /// The step is a model's call of a tool. Its one input is the arguments, and its output the result.
    #[cfg_attr(test, ts(skip))]
    ToolCalled(ToolRequest),
    /// The node's script printed this.
    #[non_exhaustive]
    #[cfg_attr(test, ts(skip))]
    Printed {
        /// Standard output and standard error together.
        text: String,
    },
    /// The node chose among workflows or branches.
    Routed(Route),
    /// The node wrote a workspace file. A dry run has no such event.
    #[cfg_attr(test, ts(skip))]
    FileSaved(SavedFile),
    /// The node searched documents.
    #[cfg_attr(test, ts(skip))]
    Found(Found),
    /// Something went wrong, and the run goes on.
    #[non_exhaustive]
    Warning {
        /// For the user.
        message: String,
    },
    /// The last event of a node that has an output.
    #[non_exhaustive]
    NodeFinished {
        /// What later nodes get.
        output: Arc<str>,
        /// The output came from the turn's replay, and the node did not run.
        given: bool,
    },
    /// The last event of a node that failed. Those running beside it are cancelled, with no event.
    #[non_exhaustive]
    NodeFailed {
        /// With the node as its place.
        error: Error,
    },
    /// The reply is whole. This comes at most once, and nodes after the responder go on.
    #[non_exhaustive]
    Replied {
        /// The whole reply.
        answer: Reply,
    },
    /// The run has failed with no whole reply. A run that ends has either this or `Replied`.
    #[non_exhaustive]
    Failed {
        /// What ended it.
        error: Error,
    },
}

impl RunEventKind {
    /// Whether it tells of a fault. It may then quote an address, or a server that quotes a key.
    #[cfg(feature = "ui")]
    pub(crate) fn is_diagnostic(&self) -> bool {
        matches!(
            self,
            Self::Warning { .. }
                | Self::Retrying(_)
                | Self::NodeFailed { .. }
                | Self::Failed { .. }
        )
    }

    /// Whether it is a piece of streamed text or reasoning.
    pub(crate) fn is_piece(&self) -> bool {
        matches!(self, Self::Text { .. } | Self::Reasoning { .. })
    }
}
