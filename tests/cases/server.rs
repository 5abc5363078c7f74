//! The LLM's side of one turn. Calls pair with replies by content, so independent nodes may run in any order.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value, json};

use crate::compare::{differences, show};
use crate::support::{Call, Reply};

#[derive(Default)]
pub struct Server {
    /// Without them, calls are not compared and the replies go in order.
    expected: Option<Vec<Value>>,
    replies: Vec<Value>,
    answered: BTreeSet<usize>,
    /// A request that failed fails again, however often it is retried.
    failing: HashMap<String, Reply>,
    problems: Vec<String>,
}

impl Server {
    pub fn new(expected: Option<Vec<Value>>, replies: Vec<Value>) -> Self {
        Self {
            expected,
            replies,
            ..Self::default()
        }
    }

    pub fn answer(&mut self, call: &Call) -> Reply {
        let call = pinned_parts(call);
        if let Some(reply) = self.failing.get(&call.to_string()) {
            return reply.clone();
        }
        let index = self.index_of(&call);
        self.answered.insert(index);
        let reply = match self.replies.get(index) {
            None | Some(Value::Null) => Reply::from(format!("Reply {}.", index + 1)),
            Some(reply) => Reply::from(reply.clone()),
        };
        if reply.fails() {
            self.failing.insert(call.to_string(), reply.clone());
        }
        reply
    }

    pub fn problems(&self) -> Vec<String> {
        let missing = self
            .awaited()
            .map(|(index, _)| format!("call {} was never made", index + 1));
        self.problems.iter().cloned().chain(missing).collect()
    }

    fn awaited(&self) -> impl Iterator<Item = (usize, &Value)> {
        let expected = self.expected.iter().flatten().enumerate();
        expected.filter(|(index, _)| !self.answered.contains(index))
    }

    fn index_of(&mut self, call: &Value) -> usize {
        let compare = |(index, expected)| {
            (
                index,
                differences(Some(expected), Some(call), &format!("call {}", index + 1)),
            )
        };
        let closest = self
            .awaited()
            .map(compare)
            .min_by_key(|(_, found)| found.len());
        if let Some((index, found)) = closest {
            self.problems.extend(found);
            return index;
        }
        if self.expected.is_some() {
            self.problems
                .push(format!("an unexpected call: {}", show(Some(call))));
        }
        self.answered.len()
    }
}

/// The parts of a request that a case pins. Whether the engine asks for a stream is its own choice.
fn pinned_parts(call: &Call) -> Value {
    let mut parts =
        json!({ "url": call.url.replace("/api/extra/generate/stream", "/api/v1/generate") });
    if call.method != "POST" {
        parts["method"] = json!(call.method);
    }
    let headers = call.headers.iter().filter(|(name, value)| {
        let pinned =
            name == "authorization" || name == "anthropic-version" || name.starts_with("x-");
        pinned && !matches!(value.trim(), "" | "Bearer")
    });
    let headers: Map<_, _> = headers
        .map(|(name, value)| (name.clone(), json!(value)))
        .collect();
    if !headers.is_empty() {
        parts["headers"] = headers.into();
    }
    if !call.body.is_null() {
        parts["body"] = call.body.clone();
    }
    if let Some(Value::Object(body)) = parts.get_mut("body") {
        body.retain(|name, _| name != "stream" && name != "stream_options");
    }
    parts
}
