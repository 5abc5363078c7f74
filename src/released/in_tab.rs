//! The model in this tab as an OpenAI server.

use futures::stream::{self, LocalBoxStream, StreamExt};
use serde_json::{Value, json};

use crate::browser::in_tab::generate::{InTabModel, complete};
use crate::engine::host::{HostError, HttpRequest, HttpResponse};
use crate::engine::openai::json_response;

/// Answers OpenAI's chat route. Dropping the future or the response's body stops the model.
#[deprecated = "The page gives the engine this model as a `LocalModel`."]
pub async fn send(request: HttpRequest) -> HttpResponse {
    let body = request.body.unwrap_or_default();
    let call: Value = serde_json::from_str(&body).unwrap_or_default();
    let name = call["model"].as_str().unwrap_or_default().to_owned();
    let mut chunks = complete(InTabModel::default(), &request.url, name, body);
    let no_answer = || Err(HostError("The model in this tab gave no answer.".into()));
    let first = match chunks.next().await.unwrap_or_else(no_answer) {
        Ok(first) => first,
        Err(why) => return json_response(400, &error(why)),
    };
    let rest = chunks.map(|chunk| chunk.unwrap_or_else(|why| error(why).to_string()));
    let chunks = stream::iter([first]).chain(rest);
    if call["stream"] != true {
        return success("application/json", chunks.boxed_local());
    }
    let events = chunks.chain(stream::iter(["[DONE]".to_owned()]));
    let events = events.map(|data| format!("data: {data}\n\n"));
    success("text/event-stream", events.boxed_local())
}

fn error(HostError(message): HostError) -> Value {
    json!({ "error": { "message": message } })
}

fn success(media_type: &str, body: LocalBoxStream<'static, String>) -> HttpResponse {
    HttpResponse {
        status: 200,
        headers: vec![("content-type".to_owned(), media_type.to_owned())],
        body: body.map(|text| Ok(text.into_bytes())).boxed_local(),
    }
}
