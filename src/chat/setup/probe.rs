//! Finding out what kind of server is at an address, and which models it has.

use futures::StreamExt;
use futures::future::{LocalBoxFuture, join_all};
use serde_json::{Value, json};

use super::providers::{ANTHROPIC, KOBOLD_CPP, LLAMA_CPP, LM_STUDIO, OLLAMA};
use super::{Address, Failure, Model, Provider, Server};
use crate::engine::host::{HttpRequest, HttpResponse};
use crate::engine::limits;

/// Ollama sets memory aside for the whole context that a request asks for.
const OLLAMA_CONTEXT: usize = 8192;
/// Parts of the names of models that cannot chat.
const NOT_FOR_CHAT: [&str; 12] = [
    "embed",
    "rerank",
    "whisper",
    "tts",
    "dall-e",
    "moderation",
    "transcribe",
    "realtime",
    "-audio",
    "gpt-image",
    "davinci",
    "babbage",
];

pub struct Probe<'a> {
    /// Sends a request, and says why if no answer comes.
    pub send: &'a dyn Fn(HttpRequest) -> LocalBoxFuture<'static, Result<HttpResponse, Failure>>,
    pub address: &'a Address,
    /// The model that the user typed, if any. With one, the server need not list its models.
    pub model: &'a str,
}

impl Probe<'_> {
    pub async fn server(&self) -> Result<Server, Failure> {
        let usual = Provider::at(self.address);
        let list = self.model_list(usual).await?;
        let mut models = listed_models(&list);
        let provider = match usual {
            Some(provider) if provider.hosted => Some(provider),
            _ => self.recognise(&list, usual).await,
        };
        if !self.model.is_empty() && !models.iter().any(|model| model.name == self.model) {
            models.insert(0, Model::named(self.model));
        }
        if let Some(provider) = provider {
            self.ask_about(provider, &mut models).await?;
        }
        // A stable sort, so the first that can chat comes first.
        models.sort_by_key(|model| NOT_FOR_CHAT.iter().any(|part| model.name.contains(part)));
        let typed = models.iter().find(|model| model.name == self.model);
        let chosen = typed
            .or(models.first())
            .ok_or(Failure::NoModels)?
            .name
            .clone();

        let host = self.address.host();
        let mut server = Server {
            name: provider.map_or_else(|| host.replace(':', " "), |known| known.name.to_owned()),
            address: self.address.base().to_owned(),
            api_type: provider
                .map_or("Open-AI-API", |known| known.api_type)
                .to_owned(),
            max_concurrent: (provider == Some(&KOBOLD_CPP)).then_some(1),
            supports_prefill: provider.and_then(|known| known.hosted.then_some(false)),
            context: provider.and_then(|known| known.context),
            models,
            ..Server::default()
        };
        server.pick_model(&chosen);
        Ok(server)
    }

    async fn model_list(&self, usual: Option<&Provider>) -> Result<Value, Failure> {
        let mut request = get(self.address.url("/v1/models"));
        if usual == Some(&ANTHROPIC) {
            request.url.push_str("?limit=1000");
            request.headers = headers(&[
                ("anthropic-version", "2023-06-01"),
                ("anthropic-dangerous-direct-browser-access", "true"),
            ]);
        }
        match self.json(request).await {
            // Gemini's status for a bad key.
            Err(Failure::Status(400)) if usual.is_some_and(|known| known.hosted) => {
                Err(Failure::BadKey)
            }
            Err(Failure::Status(400 | 404 | 405 | 501)) => Ok(self.native_list().await),
            // A route that does not exist may lack the CORS headers that the chat route has.
            Err(Failure::Cors) if self.has_chat_route().await => Ok(Value::Null),
            other => other,
        }
    }

    async fn has_chat_route(&self) -> bool {
        let request = post(self.address.url("/v1/chat/completions"), &json!({}));
        (self.send)(request).await.is_ok()
    }

    /// Ollama's own list, for a proxy that passes on nothing else.
    async fn native_list(&self) -> Value {
        self.json(get(self.address.url("/api/tags")))
            .await
            .unwrap_or_default()
    }

    async fn recognise(
        &self,
        list: &Value,
        usual: Option<&'static Provider>,
    ) -> Option<&'static Provider> {
        match list["data"][0]["owned_by"].as_str() {
            Some("llamacpp") => return Some(&LLAMA_CPP),
            Some("koboldcpp") => return Some(&KOBOLD_CPP),
            _ => {}
        }
        let version = self.json(get(self.address.url("/api/version"))).await;
        if version.is_ok_and(|answer| answer["version"].is_string()) || list["models"].is_array() {
            return Some(&OLLAMA);
        }
        // The others that have a usual port would have been recognised by now.
        usual.filter(|known| **known == LM_STUDIO)
    }

    /// Adds the context sizes that the list did not give.
    async fn ask_about(&self, provider: &Provider, models: &mut [Model]) -> Result<(), Failure> {
        if *provider == OLLAMA {
            join_all(models.iter_mut().map(|model| self.ask_ollama(model))).await;
            return Ok(());
        }
        let (route, pointer) = match provider {
            known if *known == LLAMA_CPP => ("/props", "/default_generation_settings/n_ctx"),
            known if *known == KOBOLD_CPP => ("/api/extra/true_max_context_length", "/value"),
            _ => return Ok(()),
        };
        let context = match self.json(get(self.address.url(route))).await {
            // llama-server lists its models to anyone, so a bad key first shows here.
            Err(Failure::BadKey) => return Err(Failure::BadKey),
            answer => answer
                .ok()
                .and_then(|answer| size(answer.pointer(pointer)?)),
        };
        for model in models {
            model.context = model.context.or(context);
        }
        Ok(())
    }

    async fn ask_ollama(&self, model: &mut Model) {
        let request = post(
            self.address.url("/api/show"),
            &json!({ "model": model.name }),
        );
        let answer = self.json(request).await.unwrap_or_default();
        let mut facts = answer["model_info"].as_object().into_iter().flatten();
        let trained = facts.find(|(key, _)| key.ends_with(".context_length"));
        model.context = trained.and_then(|(_, value)| Some(size(value)?.min(OLLAMA_CONTEXT)));
    }

    /// An answer that is not JSON reads as null.
    async fn json(&self, request: HttpRequest) -> Result<Value, Failure> {
        let mut response = (self.send)(request).await?;
        match response.status {
            200..300 => {}
            401 | 403 => return Err(Failure::BadKey),
            status => return Err(Failure::Status(status)),
        }
        let mut body = Vec::new();
        while body.len() <= limits::TEXT_BYTES
            && let Some(chunk) = response.body.next().await
        {
            body.extend(chunk.map_err(|_| Failure::Dropped)?);
        }
        Ok(serde_json::from_slice(&body).unwrap_or_default())
    }
}

fn listed_models(list: &Value) -> Vec<Model> {
    const CONTEXTS: [&str; 5] = [
        "/meta/n_ctx",
        "/context_length",
        "/context_window",
        "/max_model_len",
        "/max_input_tokens",
    ];
    let model = |entry: &Value| {
        Some(Model {
            name: entry["id"].as_str().or(entry["name"].as_str())?.to_owned(),
            context: CONTEXTS.iter().find_map(|at| size(entry.pointer(at)?)),
        })
    };
    let entries = [&list["data"], &list["models"], list];
    let entries = entries.into_iter().find_map(Value::as_array);
    entries.into_iter().flatten().filter_map(model).collect()
}

fn size(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?)
        .ok()
        .filter(|size| *size > 0)
}

fn get(url: String) -> HttpRequest {
    HttpRequest {
        method: "GET".to_owned(),
        url,
        headers: Vec::new(),
        body: None,
        follow_redirects: true,
    }
}

fn post(url: String, body: &Value) -> HttpRequest {
    HttpRequest {
        method: "POST".to_owned(),
        headers: headers(&[("content-type", "application/json")]),
        body: Some(body.to_string()),
        ..get(url)
    }
}

fn headers(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    let owned = |&(name, value): &(&str, &str)| (name.to_owned(), value.to_owned());
    pairs.iter().map(owned).collect()
}
