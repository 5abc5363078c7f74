//! Tool calls and their results as plain text, for history variables.

use serde_json::Value;

use super::{Message, Role, ToolCall};

const SUMMARY_CHARACTERS: usize = 200;

pub fn rewrite(mut message: Message, earlier: &[Message]) -> Message {
    match message.role {
        Role::Assistant if !message.tool_calls.is_empty() => {
            let text = Some(message.content.to_string()).filter(|text| !text.trim().is_empty());
            let line =
                |call: &ToolCall| format!("[Tool Call: {}] {}", call.function.name, summary(call));
            let lines = text.into_iter().chain(message.tool_calls.iter().map(line));
            message.content = lines.collect::<Vec<_>>().join("\n").into();
        }
        Role::Tool => {
            let label = label(&message, earlier);
            message.prepend(&format!("[Tool Result: {label}] "));
        }
        _ => {}
    }
    message
}

/// Some servers number their calls afresh in each reply, so the nearest call with the id counts.
fn label(result: &Message, earlier: &[Message]) -> String {
    let mut calls = earlier.iter().rev().flat_map(|m| &m.tool_calls);
    match calls.find(|call| call.id.is_some() && call.id == result.tool_call_id) {
        Some(call) => format!("{} {}", call.function.name, summary(call)),
        None => result.name.as_deref().unwrap_or("unknown_tool").to_owned(),
    }
}

/// The first string among the arguments, else their raw text.
fn summary(call: &ToolCall) -> String {
    let raw = call.function.arguments_text();
    let parsed: Value = serde_json::from_str(&raw).unwrap_or_default();
    let first_string = parsed
        .as_object()
        .and_then(|a| a.values().find_map(Value::as_str));
    let text = first_string.unwrap_or(&raw);
    text.chars().take(SUMMARY_CHARACTERS).collect()
}
