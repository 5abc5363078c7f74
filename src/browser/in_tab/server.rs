//! OpenAI's chat route, answered by the model in this tab.

use futures::channel::mpsc;
use futures::stream::{self, LocalBoxStream, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::model;
use crate::browser::http::AbortOnDrop;
use crate::engine::host::{HttpRequest, HttpResponse};
use crate::engine::openai::json_response;

#[derive(Deserialize)]
struct Call {
    model: String,
    #[serde(default)]
    stream: bool,
}

/// Dropping the future or the response's body stops the model.
pub async fn send(request: HttpRequest) -> HttpResponse {
    let body = request.body.unwrap_or_default();
    let call = serde_json::from_str::<Call>(&body).ok();
    let Some(call) = call.filter(|_| request.url.ends_with("/chat/completions")) else {
        return refusal("The model in this tab answers only chat requests that name a model.");
    };
    if body.contains(r#""type":"image_url""#) {
        return refusal("The model in this tab cannot see images. Use a server's model for them.");
    }
    let mut parts = generate(call.model, body);
    let first = match parts.next().await {
        Some(Ok(first)) => first,
        Some(Err(message)) => return refusal(&message),
        None => return refusal("The model in this tab gave no answer."),
    };
    let parts = stream::iter([Ok(first)]).chain(parts);
    let parts = parts.map(|part| part.unwrap_or_else(|message| error(&message).to_string()));
    if !call.stream {
        return success("application/json", parts.boxed_local());
    }
    let events = parts.chain(stream::iter(["[DONE]".to_owned()]));
    let events = events.map(|data| format!("data: {data}\n\n"));
    success("text/event-stream", events.boxed_local())
}

/// The call runs as a task of its own, since it must keep its turn until the model has stopped.
fn generate(name: String, body: String) -> LocalBoxStream<'static, Result<String, String>> {
    let (sender, parts) = mpsc::unbounded();
    let cancel = AbortOnDrop::new();
    let signal = cancel.signal();
    spawn_local(async move {
        let chunks = sender.clone();
        let emit = move |chunk| _ = chunks.unbounded_send(Ok(chunk));
        if let Err(message) = model::complete(&name, &body, emit, &signal).await {
            _ = sender.unbounded_send(Err(message));
        }
    });
    let next = async |(mut parts, cancel): (mpsc::UnboundedReceiver<_>, _)| {
        Some((parts.next().await?, (parts, cancel)))
    };
    stream::unfold((parts, cancel), next).boxed_local()
}

/// The status is one that the engine does not retry.
fn refusal(message: &str) -> HttpResponse {
    json_response(400, &error(message))
}

fn error(message: &str) -> Value {
    json!({ "error": { "message": message } })
}

fn success(media_type: &str, body: LocalBoxStream<'static, String>) -> HttpResponse {
    HttpResponse {
        status: 200,
        headers: vec![("content-type".to_owned(), media_type.to_owned())],
        body: body.map(|text| Ok(text.into_bytes())).boxed_local(),
    }
}
