//! The page's Python, which `www/lazy/python.ts` loads on first use.

use futures::future::LocalBoxFuture;
use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::js_runner::JsRunner;
use super::lazy;
use crate::engine::host::HostError;
use crate::engine::services::{Script, ScriptRunner};

#[wasm_bindgen]
extern "C" {
    type Module;

    #[wasm_bindgen(method, getter)]
    fn run(this: &Module) -> Function;
}

pub(crate) struct SandboxedPython;

impl ScriptRunner for SandboxedPython {
    fn run<'a>(&'a self, script: Script<'a>) -> LocalBoxFuture<'a, Result<String, HostError>> {
        Box::pin(async move {
            let module: Module = lazy::import("python").await.map_err(|_| {
                HostError("Python did not load. Check your connection, then reload. A published site has it only if its workflow uses it.".to_owned())
            })?;
            JsRunner(module.run()).run(script).await
        })
    }
}
