//! The model that is in memory, and the lock that its callers queue for.

use std::cell::RefCell;
use std::sync::LazyLock;

use futures::lock::Mutex;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, Blob};

use super::generate::InTabModel;
use super::{cache, shards};
use crate::app::in_tab::CONTEXT;
use crate::browser::http::{AbortOnDrop, host_error};
use crate::browser::lazy;

#[wasm_bindgen]
extern "C" {
    type Runner;
    #[wasm_bindgen(catch, method, js_name = fetchRuntime)]
    async fn fetch_runtime(this: &Runner, cancel: &AbortSignal) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, method)]
    async fn load(
        this: &Runner,
        files: &Array,
        context: usize,
        unload: &AbortSignal,
    ) -> Result<JsValue, JsValue>;

    #[derive(Clone)]
    type Model;
    #[wasm_bindgen(method, getter)]
    fn context(this: &Model) -> usize;
    #[wasm_bindgen(method, getter)]
    fn crashed(this: &Model) -> bool;
    #[wasm_bindgen(catch, method)]
    async fn complete(
        this: &Model,
        body: &str,
        emit: &JsValue,
        cancel: &AbortSignal,
        progress: &JsValue,
    ) -> Result<(), JsValue>;
}

struct Running {
    name: String,
    model: Model,
    /// It has less if it was trained on less.
    asked_context: usize,
    _unload: AbortOnDrop,
}

thread_local! {
    static RUNNING: RefCell<Option<Running>> = const { RefCell::new(None) };
}

/// Held for a whole call or load. Runs of several chats share the model.
static MODEL_LOCK: LazyLock<Mutex<()>> = LazyLock::new(Mutex::default);

/// Puts a model in the place of the one in memory, and gives its context size.
pub async fn start(name: &str, file: &Blob) -> Result<usize, String> {
    let _lock = MODEL_LOCK.lock().await;
    Ok(load(name, file, CONTEXT).await?.context())
}

/// Frees the model's memory, if it is the one that runs. A call that is under way fails.
pub fn stop(name: &str) {
    RUNNING.with_borrow_mut(|running| running.take_if(|running| running.name == name));
}

/// Answers the body of an OpenAI chat request. `emit` gets each chunk, or the whole reply, as JSON.
pub(super) async fn complete(
    page: InTabModel,
    name: &str,
    body: &str,
    emit: impl Fn(String) + 'static,
    cancel: &AbortSignal,
) -> Result<(), String> {
    let _lock = MODEL_LOCK.lock().await;
    if cancel.aborted() {
        return Ok(());
    }
    let model = ready(name, (page.context_of)(name).unwrap_or(CONTEXT)).await?;
    let emit = Closure::<dyn Fn(String)>::new(emit);
    let progress = Closure::<dyn Fn(Option<u32>)>::new(page.on_progress);
    let outcome = model
        .complete(body, emit.as_ref(), cancel, progress.as_ref())
        .await;
    (page.on_progress)(None);
    outcome.map_err(|thrown| format!("{name} failed in this tab: {}", host_error(thrown)))
}

/// After a reload, a crash, or a change of model or context, this loads it from the cache.
async fn ready(name: &str, context: usize) -> Result<Model, String> {
    let running = RUNNING.with_borrow(|running| {
        let usable = |Running {
                          name: own,
                          model,
                          asked_context,
                          ..
                      }: &&Running| {
            own == name && !model.crashed() && [*asked_context, model.context()].contains(&context)
        };
        running
            .as_ref()
            .filter(usable)
            .map(|running| running.model.clone())
    });
    if let Some(model) = running {
        return Ok(model);
    }
    let file = cache::get(name).await.ok_or_else(|| {
        format!("{name} is not stored in this browser. Add it in Settings, under Run a model in this tab.")
    })?;
    load(name, &file, context).await
}

async fn load(name: &str, file: &Blob, context: usize) -> Result<Model, String> {
    let runner: Runner = lazy::import("wllama").await?;
    let unload = AbortOnDrop::new();
    runner.fetch_runtime(&unload.signal()).await.map_err(|thrown| {
        format!(
            "wllama, which runs {name}, did not load from this site ({}). Check your connection and try again, or use a newer browser.",
            host_error(thrown)
        )
    })?;
    // Two models may not fit in memory.
    RUNNING.take();
    let model = runner.load(&shards::split(file), context, &unload.signal()).await.map_err(|thrown| {
        format!(
            "{name} did not start ({}). The file may be damaged, or too large for this device. Get it again, or choose a smaller model or context.",
            host_error(thrown)
        )
    })?;
    let model: Model = model.unchecked_into();
    RUNNING.set(Some(Running {
        name: name.to_owned(),
        model: model.clone(),
        asked_context: context,
        _unload: unload,
    }));
    Ok(model)
}
