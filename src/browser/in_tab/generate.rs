//! The model in this tab, as the engine calls it.

use futures::channel::mpsc;
use futures::stream::{self, LocalBoxStream};
use futures::{StreamExt, TryStreamExt};
use wasm_bindgen_futures::spawn_local;

use super::model;
use crate::browser::http::AbortOnDrop;
use crate::engine::host::HostError;
use crate::engine::llm::{LocalModel, ModelOutput, Request};

#[derive(Clone, Copy)]
pub(crate) struct InTabModel {
    /// The context size that the user has set for the model of this name.
    pub context_of: fn(&str) -> Option<usize>,
    /// Gets the percentage of a prompt that has been read, and then None.
    pub on_progress: fn(Option<u32>),
}

impl Default for InTabModel {
    fn default() -> Self {
        Self {
            context_of: |_| None,
            on_progress: |_| {},
        }
    }
}

impl LocalModel for InTabModel {
    fn generate(
        &self,
        request: &Request,
    ) -> LocalBoxStream<'static, Result<ModelOutput, HostError>> {
        let chunks = complete(
            *self,
            &request.url,
            request.model.clone(),
            request.body.clone(),
        );
        chunks.map_ok(ModelOutput::Json).boxed_local()
    }
}

/// wllama takes and gives the JSON of OpenAI's chat route. Dropping the stream stops the model.
pub(crate) fn complete(
    page: InTabModel,
    url: &str,
    name: String,
    body: String,
) -> LocalBoxStream<'static, Result<String, HostError>> {
    if let Some(why) = unsupported(url, &name, &body) {
        return stream::iter([Err(HostError(why.to_owned()))]).boxed_local();
    }
    let (sender, chunks) = mpsc::unbounded();
    let cancel = AbortOnDrop::new();
    let signal = cancel.signal();
    // A task of its own, since the call must hold the model's lock until the model has stopped.
    spawn_local(async move {
        let failures = sender.clone();
        let emit = move |chunk| _ = sender.unbounded_send(Ok(chunk));
        if let Err(why) = model::complete(page, &name, &body, emit, &signal).await {
            _ = failures.unbounded_send(Err(HostError(why)));
        }
    });
    let next = async |(mut chunks, cancel): (mpsc::UnboundedReceiver<_>, _)| {
        Some((chunks.next().await?, (chunks, cancel)))
    };
    stream::unfold((chunks, cancel), next).boxed_local()
}

fn unsupported(url: &str, name: &str, body: &str) -> Option<&'static str> {
    if name.is_empty() || !url.ends_with("/chat/completions") {
        Some("The model in this tab answers only chat requests that name a model.")
    } else if body.contains(r#""type":"image_url""#) {
        Some("The model in this tab cannot see images. Use a server's model for them.")
    } else {
        None
    }
}
