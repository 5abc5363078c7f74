use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::estimate;
use super::tool_name;
use crate::engine::template::python;

/// The text of a last message that invites the model to speak.
pub const ASSISTANT_CUE: &str = "Assistant:";

/// One message of a conversation. Cloning it copies no long text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SentMessage"))]
pub struct Message {
    /// Who it is from.
    #[cfg_attr(test, ts(type = "string"))]
    pub role: Role,
    /// Its text.
    pub content: Arc<str>,
    /// The author's name, if the caller gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub name: Option<String>,
    /// The tools that an assistant's message calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(type = "ToolCall[]"))]
    pub tool_calls: Vec<ToolCall>,
    /// The call that a tool's message answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub tool_call_id: Option<String>,
    /// URLs, data URIs or bare base64.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Arc<str>>,
    /// In seconds since 1970. The engine dates the messages that come without a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(skip))]
    pub sent_at: Option<i64>,
}

impl Message {
    /// A message with text only.
    pub fn new(role: Role, content: impl Into<Arc<str>>) -> Self {
        Self {
            role,
            content: content.into(),
            name: None,
            tool_calls: Vec::new(),
            tool_call_id: None,
            images: Vec::new(),
            sent_at: None,
        }
    }

    /// Puts `text` before its content.
    pub fn prepend(&mut self, text: &str) {
        self.content = [text, &self.content].concat().into();
    }

    /// Puts `text` after its content.
    pub fn append(&mut self, text: &str) {
        self.content = [&self.content, text].concat().into();
    }

    /// Whether this is the bare `Assistant:` that invites the model to speak.
    pub fn is_assistant_cue(&self) -> bool {
        self.role == Role::Assistant
            && self.tool_calls.is_empty()
            && self.content.trim() == ASSISTANT_CUE
    }
}

/// Who a message is from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Role {
    /// Instructions for the model.
    System,
    /// The user.
    User,
    /// The model.
    Assistant,
    /// The result of a tool call.
    Tool,
    /// A system note that stays in the history. Chat back ends receive it as `system`.
    SystemMes,
    /// Any other role, as the caller wrote it.
    Other(String),
}

impl Role {
    /// The role as it is written in JSON.
    pub fn as_str(&self) -> &str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::SystemMes => "systemMes",
            Self::Other(role) => role,
        }
    }
}

impl From<String> for Role {
    fn from(role: String) -> Self {
        match role.as_str() {
            "system" => Self::System,
            "user" => Self::User,
            "assistant" => Self::Assistant,
            "tool" => Self::Tool,
            "systemMes" => Self::SystemMes,
            _ => Self::Other(role),
        }
    }
}

impl From<Role> for String {
    fn from(role: Role) -> Self {
        role.as_str().to_owned()
    }
}

/// A call of a tool, in OpenAI's shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// What the result's [`Message::tool_call_id`] refers to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// `type`, and whatever else the provider wants to see again.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
    /// The function and its arguments.
    pub function: FunctionCall,
}

impl ToolCall {
    pub(crate) fn estimated_tokens(&self) -> usize {
        estimate(&self.function.name) + estimate(&self.function.arguments_text())
    }
}

/// The function that a [`ToolCall`] calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionCall {
    /// The function's name.
    #[serde(default)]
    pub name: String,
    /// JSON text, which may be invalid. Some clients send the object itself.
    #[serde(default)]
    pub arguments: Value,
}

impl FunctionCall {
    pub(crate) fn arguments_text(&self) -> Cow<'_, str> {
        match &self.arguments {
            Value::String(text) => text.into(),
            Value::Null => "".into(),
            parsed => python::spaced_json(parsed).into(),
        }
    }

    /// For a call that a model has made of a node's own tools, under any name.
    pub(crate) fn make_sendable(&mut self) {
        self.name = tool_name::allowed(&self.name, tool_name::LONGEST);
        self.wrap_unless_object();
    }

    /// Servers refuse an earlier call whose arguments are no object, but the model should see its slip.
    pub(crate) fn wrap_unless_object(&mut self) {
        if let Value::String(text) = &mut self.arguments
            && !matches!(serde_json::from_str(text), Ok(Value::Object(_)))
        {
            *text = match text.trim() {
                "" => json!({}).to_string(),
                text => json!({ "invalid_json": text }).to_string(),
            };
        }
    }
}
