//! One node of a run, and its calls.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LoggedRequest, Shortened};
use crate::engine::Error;
use crate::engine::conversation::estimate;
use crate::engine::event::{Fingerprint, NodeInfo, NodePath, Route, SentRequest, ToolRequest};
use crate::engine::llm::Reply;

/// One run of one node.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its place in the run.
    pub path: NodePath,
    /// The node as it started.
    pub node: NodeInfo,
    /// How far it has come.
    pub state: StepState,
    /// Whether it started after the reply was given.
    pub after_reply: bool,
    /// Empty until it [has one](Self::has_output).
    pub output: Arc<str>,
    /// In the order in which they came.
    pub warnings: Vec<String>,
    /// In the order of their requests. Each attempt is a call of its own.
    pub calls: Vec<ModelCall>,
    /// The latest HTTP request of a web node.
    pub fetch: Option<WebRequest>,
    /// The workflow that it chose, if it chooses among several.
    pub route: Option<Route>,
    /// Present if it is a model's call of a tool.
    pub tool: Option<ToolRequest>,
    /// What its script printed.
    pub printed: String,
    /// In milliseconds since 1970.
    pub(crate) began: i64,
    pub(crate) ended: Option<i64>,
    /// The node did not run, since the turn gave its output.
    pub(crate) is_given: bool,
    pub(crate) shortened: Shortened,
}

/// How far a [`Step`] has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StepState {
    /// It has started and not ended.
    Running,
    /// It ran and gave its output.
    Done,
    /// Its result is that of an earlier run, and nothing was sent.
    Reused,
    /// The caller gave an output of its own, and the node did not run.
    Changed,
    /// It ended with this error.
    Failed(Error),
    /// The run, or the workflow around it, ended first.
    Cancelled,
}

/// One request to a model, and its answer.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelCall {
    /// What was sent, in a form for reading.
    pub request: Arc<LoggedRequest>,
    /// As far as it has arrived.
    pub answer: Reply,
    /// `None` while it runs, and if its step failed or was cancelled.
    pub end: Option<CallEnd>,
    /// The number that its events have, which all attempts of one call share.
    pub(crate) number: usize,
    /// The whole request, unless the log keeps excerpts.
    pub(crate) sent: Option<Arc<SentRequest>>,
    /// How many of the prompt's tokens the server had in its cache, if it said so.
    pub(crate) cached_tokens: Option<u64>,
    pub(crate) refused_parameter: Option<String>,
}

/// How a [`ModelCall`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CallEnd {
    /// The server gave a whole answer.
    Answered,
    /// The answer was that of an earlier run, and nothing was sent.
    Reused,
    /// It was retried, or given to a backup.
    Replaced,
}

/// An HTTP request that a web node sent.
#[derive(Clone, Debug, PartialEq)]
pub struct WebRequest {
    /// Such as `GET`.
    pub method: String,
    /// Without credentials.
    pub url: String,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) reused: bool,
}

/// The tokens of one or more calls. It prints as `120 tokens in, 41 out`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    /// Of the prompts.
    pub sent: u64,
    /// Of the answers, including their reasoning.
    pub received: u64,
    /// Some server gave no count.
    pub estimated: bool,
}

impl Step {
    /// Whether it has ended with an output.
    pub fn has_output(&self) -> bool {
        use StepState::{Changed, Done, Reused};
        matches!(self.state, Done | Reused | Changed)
    }

    /// As the model wrote them, if it is a call of a tool.
    pub fn tool_arguments(&self) -> Option<&str> {
        self.tool
            .as_ref()
            .and(self.node.inputs.first())
            .map(|it| &**it)
    }

    /// Why it failed, if it did.
    pub fn error(&self) -> Option<&Error> {
        match &self.state {
            StepState::Failed(error) => Some(error),
            _ => None,
        }
    }

    /// Of its own calls, without attempts that were replaced. `None` if it made no call.
    pub fn tokens(&self) -> Option<Tokens> {
        let counts = self.calls.iter().filter_map(ModelCall::tokens);
        counts.reduce(Tokens::plus)
    }

    /// How many of the tokens sent came from a prompt cache. `None` unless a server said so.
    pub fn cached_tokens(&self) -> Option<u64> {
        let counts = self.calls.iter().filter_map(|call| call.cached_tokens);
        counts.reduce(u64::saturating_add)
    }
}

impl ModelCall {
    fn tokens(&self) -> Option<Tokens> {
        let Reply {
            text,
            reasoning,
            usage,
            ..
        } = &self.answer;
        let tokens = match usage {
            Some(usage) => Tokens {
                sent: usage.prompt_tokens,
                received: usage.completion_tokens,
                estimated: false,
            },
            None => Tokens {
                sent: self.request.estimated_tokens,
                received: (estimate(text) + estimate(reasoning)) as u64,
                estimated: true,
            },
        };
        (self.end != Some(CallEnd::Replaced)).then_some(tokens)
    }
}

impl Tokens {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            sent: self.sent.saturating_add(other.sent),
            received: self.received.saturating_add(other.received),
            estimated: self.estimated || other.estimated,
        }
    }

    fn about(self) -> &'static str {
        if self.estimated { "~" } else { "" }
    }

    /// Sent and received together, such as `~161`.
    pub(crate) fn total(self) -> String {
        let sum = self.sent.saturating_add(self.received);
        format!("{}{sum}", self.about())
    }
}

impl fmt::Display for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (about, Self { sent, received, .. }) = (self.about(), self);
        write!(f, "{about}{sent} tokens in, {about}{received} out")
    }
}
