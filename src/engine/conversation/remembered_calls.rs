//! The tool calls behind an earlier reply.
//!
//! They travel inside that reply's message, each with its result. So a window counts the reply as
//! one message, and trimming never parts a call from its result.

use serde_json::{Map, Value};

use super::{FunctionCall, Message, Role, ToolCall, estimate};

const RESULT: &str = "tabloom_result";

impl ToolCall {
    pub(crate) fn remembered(id: String, name: &str, arguments: &str, result: &str) -> Self {
        let rest = [("type", "function"), (RESULT, result)];
        let mut function = FunctionCall {
            name: name.to_owned(),
            arguments: arguments.into(),
        };
        function.make_sendable();
        Self {
            id: Some(id),
            rest: Map::from_iter(rest.map(|(key, text)| (key.to_owned(), text.into()))),
            function,
        }
    }

    pub(crate) fn answered_by(&self, result: &str) -> Message {
        Message {
            tool_call_id: self.id.clone(),
            ..Message::new(Role::Tool, result)
        }
    }

    fn result(&self) -> Option<&str> {
        self.rest.get(RESULT)?.as_str()
    }
}

impl Message {
    /// Of its text and its remembered calls.
    pub(crate) fn estimated_tokens(&self) -> usize {
        let remembered = |call: &ToolCall| Some(estimate(call.result()?) + call.estimated_tokens());
        estimate(&self.content) + self.tool_calls.iter().filter_map(remembered).sum::<usize>()
    }

    /// As servers take it: the calls, their results, and then the text. `with_calls` off leaves only that.
    pub(crate) fn unfolded(mut self, with_calls: bool) -> Vec<Self> {
        let is_remembered = |call: &mut ToolCall| call.result().is_some();
        let mut calls = Vec::from_iter(self.tool_calls.extract_if(.., is_remembered));
        let mut messages = Vec::new();
        let has_own_content = calls.is_empty() || !self.content.is_empty();
        if with_calls && !calls.is_empty() {
            for call in &mut calls {
                let result = call.rest.shift_remove(RESULT);
                messages.push(
                    call.answered_by(result.as_ref().and_then(Value::as_str).unwrap_or_default()),
                );
            }
            let calling = Self {
                tool_calls: calls,
                ..Self::new(Role::Assistant, "")
            };
            messages.insert(0, calling);
        }
        messages.extend(has_own_content.then_some(self));
        messages
    }
}
