//! What goes to a model and what comes back, whatever the wire format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::conversation::{Message, ToolCall, estimate};

/// What a model is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Prompt {
    /// For a chat back end.
    Chat {
        /// Oldest first.
        messages: Vec<Message>,
    },
    /// For a completion back end.
    Completion {
        /// The whole prompt.
        text: String,
        /// The images that go with it.
        images: Vec<Arc<str>>,
    },
}

impl Prompt {
    /// An estimate that errs high, of the text alone.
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tools {
    /// The value of `tools`.
    pub definitions: Vec<Value>,
    /// The value of `tool_choice`.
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

/// A model's answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Answer"))]
pub struct Reply {
    /// After cleaning.
    pub text: String,
    /// As the model wrote it.
    pub raw: String,
    /// The model's reasoning, which is not part of the text.
    pub reasoning: String,
    /// The tools that the model calls.
    #[cfg_attr(test, ts(type = "ToolCall[]"))]
    pub tool_calls: Vec<ToolCall>,
    /// Why it ended.
    pub finish: Finish,
    /// If the server gave it.
    pub usage: Option<Usage>,
}

impl Reply {
    pub(crate) const BETWEEN_ROUNDS: &str = "\n\n";

    /// A reply that no model wrote.
    pub fn of_text(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            raw: text.to_owned(),
            ..Self::default()
        }
    }

    /// One reply of two answers, between which tools were called.
    pub(crate) fn followed_by(&self, next: &Self) -> Self {
        let joined = |first: &str, second: &str| match first.is_empty() || second.is_empty() {
            true => [first, second].concat(),
            false => [first, Self::BETWEEN_ROUNDS, second].concat(),
        };
        let usage = self.usage.zip(next.usage).map(|(first, second)| Usage {
            prompt_tokens: first.prompt_tokens.saturating_add(second.prompt_tokens),
            completion_tokens: (first.completion_tokens).saturating_add(second.completion_tokens),
        });
        Self {
            text: joined(&self.text, &next.text),
            raw: joined(&self.raw, &next.raw),
            reasoning: joined(&self.reasoning, &next.reasoning),
            usage,
            ..next.clone()
        }
    }
}

/// Why a reply ended. The names are OpenAI's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Finish {
    /// The model ended it.
    #[default]
    Stop,
    /// It reached the token limit.
    Length,
    /// The model calls tools.
    ToolCalls,
    /// The provider's filter ended it.
    ContentFilter,
}

/// The tokens of one call, as the server counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Usage {
    /// The tokens that were sent.
    pub prompt_tokens: u64,
    /// The tokens that the model wrote.
    pub completion_tokens: u64,
}
