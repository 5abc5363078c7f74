//! A reply while it arrives: what a wire format has read of it, before any cleaning.

use indexmap::IndexMap;
use serde_json::Value;

use super::parameters::Object;
use super::{Finish, Usage};
use crate::engine::conversation::{FunctionCall, ToolCall};

/// What comes after the finish marker is ignored, except for the token counts.
#[derive(Default)]
pub struct Draft {
    pub text: String,
    pub reasoning: String,
    calls: IndexMap<String, CallPart>,
    /// Of all that has been added.
    bytes: usize,
    pub usage: Option<Usage>,
    /// Set by the finish marker.
    pub finish: Option<Finish>,
    /// Nothing more will come, not even the token counts.
    pub closed: bool,
    /// Whether the end of the body stands for the finish marker, once an event has shown that.
    pub ends_with_body: Option<bool>,
}

/// A tool call, or one of the parts in which it is streamed.
#[derive(Default)]
pub struct CallPart {
    pub id: String,
    pub name: String,
    pub arguments: String,
    /// Whatever else the provider wants to see again, such as Gemini's thought signature.
    pub extra: Object,
}

impl Draft {
    pub fn add_text(&mut self, text: &str) {
        if self.takes(text.len()) {
            self.text.push_str(text);
        }
    }

    pub fn add_reasoning(&mut self, text: &str) {
        if self.takes(text.len()) {
            self.reasoning.push_str(text);
        }
    }

    /// Parts with one `index` join. Without one they join by id, else a name starts the next call.
    pub fn add_call(&mut self, index: Option<u64>, part: CallPart) {
        let extra = part.extra.values().map(|value| value.to_string().len());
        let texts = [&part.id, &part.name, &part.arguments].map(String::len);
        if !self.takes(size_of::<CallPart>() + extra.chain(texts).sum::<usize>()) {
            return;
        }
        let key = match (index, self.calls.last()) {
            (Some(index), _) => format!("index {index}"),
            _ if !part.id.is_empty() => format!("id {}", part.id),
            (_, Some((last, _))) if part.name.is_empty() => last.clone(),
            _ => format!("place {}", self.calls.len()),
        };
        let call = self.calls.entry(key).or_default();
        for (known, new) in [(&mut call.id, part.id), (&mut call.name, part.name)] {
            if known.is_empty() {
                *known = new;
            }
        }
        call.arguments.push_str(&part.arguments);
        call.extra.extend(part.extra);
    }

    pub fn add_whole_call(&mut self, call: CallPart) {
        self.add_call(Some(self.calls.len() as u64), call);
    }

    /// Takes the counts that are given, and keeps the others.
    pub fn count(&mut self, prompt: Option<u64>, completion: Option<u64>) {
        if prompt.or(completion).is_some() {
            let usage = self.usage.get_or_insert_default();
            usage.prompt_tokens = prompt.unwrap_or(usage.prompt_tokens);
            usage.completion_tokens = completion.unwrap_or(usage.completion_tokens);
        }
    }

    /// Marks the finish, with the reason in any provider's words.
    pub fn finish(&mut self, reason: &str) {
        self.finish.get_or_insert(match reason {
            "length" | "max_tokens" | "model_context_window_exceeded" => Finish::Length,
            "content_filter" | "refusal" => Finish::ContentFilter,
            _ => Finish::Stop,
        });
    }

    /// Marks the finish, and that nothing follows it.
    pub fn close(&mut self, reason: &str) {
        self.finish(reason);
        self.closed = true;
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The calls that have a name, in order.
    pub fn take_calls(&mut self) -> Vec<CallPart> {
        let calls = self.calls.drain(..).map(|(_, call)| call);
        calls.filter(|call| !call.name.is_empty()).collect()
    }

    fn takes(&mut self, bytes: usize) -> bool {
        let open = self.finish.is_none();
        if open {
            self.bytes = self.bytes.saturating_add(bytes);
        }
        open
    }
}

impl CallPart {
    /// The whole call in OpenAI's shape, with `spare_id` if the server gave it none.
    pub fn into_call(mut self, spare_id: impl FnOnce() -> String) -> ToolCall {
        if !matches!(serde_json::from_str(&self.arguments), Ok(Value::Object(_))) {
            self.arguments = "{}".to_owned();
        }
        self.extra.insert("type".to_owned(), "function".into());
        ToolCall {
            id: Some(if self.id.is_empty() {
                spare_id()
            } else {
                self.id
            }),
            rest: self.extra,
            function: FunctionCall {
                name: self.name,
                arguments: self.arguments.into(),
            },
        }
    }
}
