//! A panic ends the wasm, so the notice of it is drawn by `www/crash.ts`.

use js_sys::WebAssembly::RuntimeError;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = reportError)]
    fn report_error(error: &RuntimeError);
}

/// Makes a panic an uncaught error with its own words, where it would only be `unreachable`.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        report_error(&RuntimeError::new(&panic.to_string()));
    }));
}
