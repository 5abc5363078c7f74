//! What goes to a model and what comes back, whatever the wire format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::conversation::{Message, ToolCall, estimate};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Prompt {
    /// For a chat back end.
    Chat { messages: Vec<Message> },
    /// For a completion back end.
    Completion { text: String, images: Vec<Arc<str>> },
}

impl Prompt {
    pub fn estimated_tokens(&self) -> usize {
        match self {
            Self::Chat { messages } => messages.iter().map(|m| estimate(&m.content)).sum(),
            Self::Completion { text, .. } => estimate(text),
        }
    }

    /// None for a completion back end.
    pub(super) fn messages(&self) -> &[Message] {
        match self {
            Self::Chat { messages } => messages,
            Self::Completion { .. } => &[],
        }
    }

    /// Empty for a chat back end.
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Chat { .. } => "",
            Self::Completion { text, .. } => text,
        }
    }
}

/// The caller's `tools` and `tool_choice`, in OpenAI's shape. Servers get them as they were given.
#[derive(Clone, Debug, PartialEq)]
pub struct Tools {
    pub definitions: Vec<Value>,
    pub choice: Option<Value>,
}

/// The next part of a reply that is still arriving.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// Cleaned. The pieces of one call join to [`Reply::text`].
    Text(String),
    /// Separate reasoning, or the inside of a think block that cleaning removes.
    Reasoning(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Reply {
    /// After cleaning.
    pub text: String,
    /// As the model wrote it.
    pub raw: String,
    pub reasoning: String,
    pub tool_calls: Vec<ToolCall>,
    pub finish: Finish,
    /// If the server gave it.
    pub usage: Option<Usage>,
}

impl Reply {
    /// A reply that no model wrote.
    pub fn of_text(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            raw: text.to_owned(),
            ..Self::default()
        }
    }
}

/// Why a reply ended. The names are OpenAI's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    #[default]
    Stop,
    Length,
    ToolCalls,
    ContentFilter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}
