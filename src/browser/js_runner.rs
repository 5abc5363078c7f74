//! Hands scripts to a JavaScript function, as `www/python/runner.ts` makes one.

use futures::future::LocalBoxFuture;
use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::http::{AbortOnDrop, host_error};
use crate::engine::host::HostError;
use crate::engine::services::{Script, ScriptRunner};

pub(crate) struct JsRunner(pub Function);

impl ScriptRunner for JsRunner {
    fn run<'a>(&'a self, script: Script<'a>) -> LocalBoxFuture<'a, Result<String, HostError>> {
        Box::pin(async move {
            let (guard, object) = (AbortOnDrop::new(), Object::new());
            let members: [(&str, JsValue); 6] = [
                ("source", script.source.into()),
                (
                    "arguments",
                    Array::from_iter(script.arguments.iter().copied().map(JsValue::from)).into(),
                ),
                (
                    "timeoutMs",
                    (script.timeout.as_millis().min(i32::MAX as u128) as u32).into(),
                ),
                ("isFromModel", script.is_from_model.into()),
                ("sandbox", script.sandbox.into()),
                ("signal", guard.signal().into()),
            ];
            for (name, value) in members {
                Reflect::set(&object, &name.into(), &value).map_err(host_error)?;
            }
            let running = self
                .0
                .call1(&JsValue::UNDEFINED, &object)
                .map_err(host_error)?;
            let result = JsFuture::from(Promise::resolve(&running)).await;
            guard.disarm();
            let text = result.map_err(host_error)?.as_string();
            text.ok_or_else(|| HostError("the runner for Python gave no string.".to_owned()))
        })
    }
}
