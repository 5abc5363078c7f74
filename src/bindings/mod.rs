//! The JavaScript API of the npm package. It converts values and delegates to the engine.
//!
//! No method takes `&mut self` or borrows `self` across an await, so calls may overlap freely.

mod body;
mod fetch;
mod options;
mod signal;
mod tasks;
mod tools;
mod types;
mod values;

use std::cell::RefCell;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::oneshot;
use futures::future::{AbortHandle, Abortable};
use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;

use crate::browser::js_host::JsHost;
use crate::browser::js_runner::JsRunner;
use crate::engine::event::{NodePath, RunEventKind};
use crate::engine::run::RunStream;
use crate::engine::{self, Error};
use options::{EngineOptions, PreviewOptions, RunOptions};
use signal::Watch;
use tasks::{Tasks, freed, promise};
use tools::Approver;
use values::{JsProblem, LongTexts, RunResult, event_for_js, to_js};

/// Runs the workflows in a set of files.
#[wasm_bindgen]
pub struct Engine {
    engine: UntilFreed,
    tasks: Rc<Tasks>,
    /// JavaScript owns it, since a client may keep it after the engine is freed or collected.
    fetch: Function,
}

#[derive(Clone)]
struct UntilFreed(Rc<RefCell<Option<engine::Engine>>>);

impl UntilFreed {
    fn get(&self) -> Result<engine::Engine, JsError> {
        self.0.borrow().clone().ok_or_else(freed)
    }
}

#[wasm_bindgen]
impl Engine {
    /// A broken file does not make this throw: see `check`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "EngineOptions")] options: JsValue,
    ) -> Result<Engine, JsError> {
        let options = EngineOptions::read(options)?;
        let host = JsHost::new(options.fetch, options.now);
        let mut engine = engine::Engine::new(options.files, Rc::new(host));
        if let Some(user) = &options.user {
            engine = engine.with_user(user);
        }
        if let Some(approve) = options.approve {
            engine = engine.with_permission(Rc::new(Approver(approve)));
        }
        if let Some(python) = options.python {
            engine = engine.with_script_runner(Rc::new(JsRunner(python)));
        }
        if let Some(oauth) = options.oauth {
            engine = engine.with_accounts(oauth.into());
        }
        if let Some(state) = options.state {
            let imported = engine.import_state(state);
            imported.map_err(|error| JsError::new(&format!("the option `state`: {error}")))?;
        }
        let tasks = Rc::new(Tasks::default());
        let engine = UntilFreed(Rc::new(RefCell::new(Some(engine))));
        let fetch = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new({
            let (engine, tasks) = (engine.clone(), tasks.clone());
            move |input: JsValue, init: JsValue| match engine.get() {
                Ok(engine) => fetch::answer(&engine, &tasks, &input, &init),
                Err(freed) => Promise::reject(&JsValue::from(freed)),
            }
        });
        Ok(Self {
            engine,
            tasks,
            fetch: fetch.into_js_value().unchecked_into(),
        })
    }

    /// Takes what `fetch` takes, and answers as an OpenAI server would. It is already bound.
    #[wasm_bindgen(getter, unchecked_return_type = "Fetch")]
    pub fn fetch(&self) -> Function {
        self.fetch.clone()
    }

    /// Resolves when no run is under way, nodes after a responder included.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn idle(&self) -> Promise {
        let tasks = self.tasks.clone();
        promise(async move {
            tasks.idle().await;
            Ok(JsValue::UNDEFINED)
        })
    }

    /// Every problem in the user's files.
    #[wasm_bindgen(unchecked_return_type = "Problem[]")]
    pub fn check(&self) -> Result<JsValue, JsError> {
        let problems = self.engine.get()?.check(None);
        to_js(&problems.iter().map(JsProblem::from).collect::<Vec<_>>())
    }

    /// Runs a turn to its end, nodes after the responder included, and gives its reply and events.
    #[wasm_bindgen(unchecked_return_type = "Promise<RunResult>")]
    pub fn run(
        &self,
        #[wasm_bindgen(unchecked_param_type = "RunOptions<InputMessage>")] options: JsValue,
    ) -> Promise {
        let started = RunOptions::read(options).and_then(|options| {
            let (stop, stopped) = AbortHandle::new_pair();
            let watch = Watch::new(options.signal, move || stop.abort());
            let run = self.engine.get()?.start(options.turn.into());
            let reported = report(run, options.on_event);
            let (done, result) = oneshot::channel();
            self.tasks.spawn(async move {
                if let Ok(result) = Abortable::new(reported, stopped).await {
                    let _ = done.send(result);
                }
            });
            Ok((watch, result))
        });
        promise(async move {
            let (watch, result) = started?;
            result.await.unwrap_or_else(|_| Err(watch.why_cancelled()))
        })
    }

    /// The request that a node would send. Nothing is sent, and no state changes.
    #[wasm_bindgen(unchecked_return_type = "Promise<SentRequest>")]
    pub fn preview(
        &self,
        #[wasm_bindgen(unchecked_param_type = "PreviewOptions<InputMessage>")] options: JsValue,
    ) -> Promise {
        let engine = self.engine.get();
        promise(async move {
            let options = PreviewOptions::read(options)?;
            let path = options.node.unwrap_or_else(|| NodePath::top(1));
            let request = engine?.preview(options.turn.into(), &path).await;
            Ok(to_js(&request.map_err(JsError::from)?)?)
        })
    }

    /// Times, memories and workspace files, for the option `state` of another engine.
    #[wasm_bindgen(js_name = exportState, unchecked_return_type = "State")]
    pub fn export_state(&self) -> Result<JsValue, JsError> {
        to_js(&self.engine.get()?.export_state())
    }

    /// Cancels all that is under way, and releases the engine's memory.
    // This replaces the generated `free`, since `Drop` cannot tell a call from garbage collection.
    pub fn free(&self) {
        self.tasks.cancel_all();
        self.engine.0.take();
    }
}

/// Passes each event to `on_event`, and makes the result of `run`.
async fn report(mut run: RunStream, on_event: Option<Function>) -> Result<JsValue, JsValue> {
    let (events, long_texts) = (js_sys::Array::new(), LongTexts::new());
    let mut outcome: Result<_, Error> = Ok(String::new());
    while let Some(event) = run.next().await {
        let Some(event) = event_for_js(event) else {
            continue;
        };
        let converted = long_texts.event_to_js(&event)?;
        events.push(&converted);
        if let Some(on_event) = &on_event {
            on_event.call1(&JsValue::UNDEFINED, &converted)?;
        }
        match event.kind {
            RunEventKind::Replied { answer } => outcome = Ok(answer.text),
            RunEventKind::Failed { error } => outcome = Err(error),
            _ => {}
        }
    }
    let reply = outcome.map_err(JsError::from)?;
    Ok(to_js(&RunResult { reply, events })?)
}
