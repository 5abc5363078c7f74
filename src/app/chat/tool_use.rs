//! The tool calls behind a reply, as its message keeps them. The steps have their whole texts.

use serde::{Deserialize, Serialize};

use super::Message;
use crate::engine::conversation::ToolCall;
use crate::engine::event::FAILED_RESULT;
use crate::engine::log::Step;
use crate::engine::services::DENIED_BY_USER;
use crate::engine::text::cut_with_note;

/// Later turns send them again, and localStorage is small.
const ARGUMENT_CHARACTERS: usize = 16_000;
const RESULT_CHARACTERS: usize = 4_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ToolUse {
    pub name: String,
    pub arguments: String,
    /// None while it runs, and if the reply ended first.
    pub result: Option<String>,
}

impl ToolUse {
    pub(super) fn of(step: &Step) -> Self {
        let result = || cut_with_note(&step.output, RESULT_CHARACTERS);
        Self {
            name: step.node.title.clone(),
            arguments: cut_with_note(
                step.tool_arguments().unwrap_or_default(),
                ARGUMENT_CHARACTERS,
            ),
            result: step.has_output().then(result),
        }
    }

    pub fn was_denied(&self) -> bool {
        self.has_failed()
            && self
                .result
                .as_ref()
                .is_some_and(|it| it.ends_with(DENIED_BY_USER))
    }

    pub fn has_failed(&self) -> bool {
        self.result
            .as_ref()
            .is_some_and(|it| it.starts_with(FAILED_RESULT))
    }
}

impl Message {
    /// The calls that got a result, as later requests send them.
    pub(crate) fn remembered_calls(&self) -> Vec<ToolCall> {
        if self.tool_uses.is_empty() {
            return Vec::new();
        }
        let remembered = |(number, used): (usize, &ToolUse)| {
            let (id, result) = (format!("call_{}_{number}", self.id), used.result.as_ref()?);
            Some(ToolCall::remembered(
                id,
                &used.name,
                &used.arguments,
                result,
            ))
        };
        (1..).zip(&self.tool_uses).filter_map(remembered).collect()
    }
}

/// A call's arguments for reading: a line for each, and code as it was written.
pub(crate) fn readable_arguments(arguments: &str) -> String {
    let Ok(serde_json::Value::Object(members)) = serde_json::from_str(arguments) else {
        return arguments.to_owned();
    };
    let line = |(name, value): (&String, &serde_json::Value)| match value.as_str() {
        Some(text) if text.contains('\n') => format!("{name}:\n{text}"),
        Some(text) => format!("{name}: {text}"),
        None => format!("{name}: {value}"),
    };
    Vec::from_iter(members.iter().map(line)).join("\n")
}
