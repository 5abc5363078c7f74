//! What the larger events carry.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Fingerprint;
use crate::engine::documents::Passage;
use crate::engine::llm::Prompt;
use crate::engine::template::Filled;

/// Separates a user's message from a node's prompt that is appended to it.
pub(crate) const APPENDED_PROMPT_SEPARATOR: &str = "\n\n---\n\n";

/// The type of a step that is a model's call of a tool, and no node of any file.
pub(crate) const TOOL_CALL: &str = "ToolCall";
/// How the result of a call starts that has failed.
pub(crate) const FAILED_RESULT: &str = "Error: ";

/// A node as it starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NodeInfo {
    /// Its `title`, else its `agentName`, else its type.
    pub title: String,
    /// The name of its type, or `ToolCall` for a model's call of a tool, which has no file.
    pub node_type: String,
    /// The path of its workflow's file. For a node inside another, `#` and the JSON pointer of its
    /// list follow, as in `Router.json#/0/branches/1/nodes`.
    pub file: String,
    /// Whether its output is that of its workflow.
    pub responder: bool,
    /// Whether its workflow's output stays hidden from the user.
    pub silent: bool,
    /// Its workflow's `agent<N>Input` values.
    pub inputs: Vec<Arc<str>>,
}

/// A request to a model, and what it was made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SentRequest {
    /// The endpoint's name.
    pub endpoint: String,
    /// The model's name.
    pub model: String,
    /// The address, without a key.
    pub url: String,
    /// A placeholder stands where the key was.
    pub headers: Vec<(String, String)>,
    /// The JSON, exactly as sent.
    pub body: String,
    /// The node's system prompt, filled in.
    pub system_prompt: Filled,
    /// The node's prompt, filled in.
    pub prompt: Filled,
    /// The messages or the one string that those became.
    pub sent: Prompt,
    /// The model's context in tokens, if the endpoint gives it.
    pub context_size: Option<usize>,
    /// The reply limit in tokens. 0 if the server is told that there is none.
    pub max_tokens: usize,
}

impl SentRequest {
    /// The hash by which a replay recognises this request.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&[&self.url, &self.body])
    }

    /// Whether it holds the latest messages themselves, and not only what a template made of them.
    pub(crate) fn sends_history(&self) -> bool {
        let Some(appended) = self.prompt_as_appended() else {
            return true;
        };
        match &self.sent {
            Prompt::Chat { messages } => messages.iter().any(|it| it.content.contains(&appended)),
            Prompt::Completion { text, .. } => text.contains(&appended),
        }
    }

    /// The prompt as it would follow a user's message, unless it is blank.
    pub(crate) fn prompt_as_appended(&self) -> Option<String> {
        let prompt = self.prompt.text.trim();
        (!prompt.is_empty()).then(|| [APPENDED_PROMPT_SEPARATOR, prompt].concat())
    }
}

/// A model's call of a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolRequest {
    /// Whose tool it is, such as `the MCP server tides`. Empty for a tool that nobody offered.
    pub origin: String,
    /// The hash by which a replay recognises the call.
    pub fingerprint: Fingerprint,
    /// The turn's replay has the result, and nothing is called.
    pub reused: bool,
}

/// A choice among workflows, or among the branches of a Choose node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Route {
    /// The text that decided: the categorizer's output, or the filled-in key.
    pub key: String,
    /// The category, entry or label that it matched, if any.
    pub matched: Option<String>,
    /// The workflow that runs; none for a branch, and if default content is given instead.
    pub workflow: Option<String>,
}

/// A failed request that is about to be sent again. It prints as a warning for the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Retry {
    /// The attempt that has failed, counted from 1.
    pub attempt: usize,
    /// The wait before the next one, from the time of the event.
    pub pause: Duration,
    /// Why it failed.
    pub cause: String,
}

impl fmt::Display for Retry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { attempt, cause, .. } = self;
        if self.pause.is_zero() {
            return write!(f, "Attempt {attempt} is repeated, since {cause}");
        }
        let seconds = (self.pause.as_secs_f64() * 10.0).round() / 10.0;
        write!(
            f,
            "Attempt {attempt} is repeated in {seconds} s, since {cause}"
        )
    }
}

/// A write to a workspace file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SavedFile {
    /// Its path among the engine's files.
    pub file: String,
    /// What it takes to undo the write, or to make it again.
    pub change: FileChange,
    /// Whether the reply had been given by then.
    pub after_reply: bool,
}

/// How a workspace file has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum FileChange {
    /// Text was added at its end.
    Appended {
        /// Its length before, in bytes. `None` if it did not exist.
        offset: Option<usize>,
        /// What was added.
        text: String,
    },
    /// It was written whole.
    Replaced {
        /// Its text before. `None` if it did not exist.
        before: Option<String>,
        /// Its text now.
        after: String,
    },
}

/// The passages that a search gave, which a reply may cite by their numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Found {
    /// That of the first passage. The others count on from it.
    pub first_number: usize,
    /// Best first.
    pub passages: Vec<Passage>,
}

impl Found {
    /// Each passage with its number.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &Passage)> {
        (self.first_number..=usize::MAX).zip(&self.passages)
    }
}
