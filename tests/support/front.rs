//! A client of the engine's OpenAI-compatible front.

use futures::{TryStreamExt, future};
use serde_json::{Value, json};
use tabloom::engine::{Engine, openai};

/// What the caller got.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    Reply {
        text: String,
        tool_calls: Vec<Value>,
    },
    /// The body of an error response or event.
    Error(String),
}

impl Outcome {
    #[track_caller]
    pub fn reply(&self) -> &str {
        match self {
            Self::Reply { text, .. } => text,
            Self::Error(error) => panic!("expected a reply, got {error}"),
        }
    }

    #[track_caller]
    pub fn error(&self) -> &str {
        match self {
            Self::Reply { text, .. } => panic!("expected an error, got the reply {text:?}"),
            Self::Error(error) => error,
        }
    }
}

/// Sends a request, and ends once the nodes after the responder have finished too.
pub async fn post(engine: &Engine, path: &str, request: &Value) -> Outcome {
    let exchange = openai::respond(engine, "POST", path, request.to_string().as_bytes());
    let read = async {
        let response = exchange.response.await;
        let body = response.body.try_concat().await.expect("a whole body");
        (
            response.status,
            String::from_utf8(body).expect("a body in UTF-8"),
        )
    };
    let ((status, body), ()) = future::join(read, exchange.work).await;
    if status >= 400 {
        return Outcome::Error(body);
    }
    let texts = match request["stream"] {
        Value::Bool(true) => body
            .lines()
            .filter_map(|line| line.strip_prefix("data: "))
            .collect(),
        _ => vec![&*body],
    };
    let texts = texts.into_iter().filter(|text| *text != "[DONE]");
    assemble(&Vec::from_iter(
        texts.map(|text| serde_json::from_str(text).expect("JSON")),
    ))
}

fn assemble(events: &[Value]) -> Outcome {
    if let Some(failure) = events.iter().find(|event| !event["error"].is_null()) {
        return Outcome::Error(failure.to_string());
    }
    let mut text = String::new();
    let mut tools: Vec<(String, String)> = Vec::new();
    for choice in events.iter().flat_map(|event| items(&event["choices"])) {
        let part = choice.get("delta").unwrap_or(&choice["message"]);
        text += text_of(part.get("content").unwrap_or(&choice["text"]));
        for (position, call) in items(&part["tool_calls"]).enumerate() {
            let index = call["index"]
                .as_u64()
                .map_or(position, |index| index as usize);
            tools.resize(tools.len().max(index + 1), Default::default());
            tools[index].0 += text_of(&call["function"]["name"]);
            tools[index].1 += text_of(&call["function"]["arguments"]);
        }
    }
    let tool_calls = tools.iter().map(|(name, arguments)| {
        let arguments = if arguments.is_empty() { "{}" } else { arguments };
        json!({ "name": name, "arguments": serde_json::from_str::<Value>(arguments).expect("JSON arguments") })
    });
    Outcome::Reply {
        text,
        tool_calls: tool_calls.collect(),
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
