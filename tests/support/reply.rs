//! What the scripted server answers.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

/// The fields are those of "Replies" in `tests/cases/README.md`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Reply {
    pub text: String,
    pub chunks: Option<Vec<String>>,
    pub reasoning: Option<String>,
    pub tool_calls: Vec<ToolCall>,
    pub finish: Option<String>,
    pub frames: Option<Vec<String>>,
    pub cut_after: Option<usize>,
    pub status: Option<u16>,
    pub body: Option<Value>,
    pub headers: BTreeMap<String, String>,
    pub embeddings: Option<Vec<Value>>,
    pub network_error: bool,
    /// How long the server thinks, on the host's pretend timer.
    #[serde(skip)]
    pub delay: Duration,
}

#[derive(Clone, Debug, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
}

impl Reply {
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub fn fails(&self) -> bool {
        self.network_error || self.status >= Some(400)
    }

    /// The pieces that the text is streamed in.
    pub fn pieces(&self) -> Vec<String> {
        self.chunks.clone().unwrap_or_else(|| {
            let characters: Vec<_> = self.text.chars().collect();
            characters.chunks(4).map(String::from_iter).collect()
        })
    }
}

impl From<&str> for Reply {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Reply {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

/// A reply as a case writes it: the model's text, or an object.
impl From<Value> for Reply {
    fn from(value: Value) -> Self {
        match value {
            Value::String(text) => text.into(),
            fields => serde_json::from_value(fields).expect("a well-formed reply"),
        }
    }
}
