//! JavaScript that is loaded on first use: `www/lazy/NAME.ts`, served as `lazy/NAME.js`.

use js_sys::Promise;
use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    /// The `import()` operator. It resolves paths against the page's script, at the site's root.
    #[wasm_bindgen(js_name = import)]
    fn import_module(path: &str) -> Promise;
}

/// The module's exports, as an `extern` type that declares them as its methods. The browser loads
/// each module once. The error is a sentence for the user.
pub async fn import<Module: JsCast>(name: &str) -> Result<Module, String> {
    let path = format!("lazy/{name}.js");
    let exports = JsFuture::from(import_module(&format!("./{path}"))).await;
    exports.map(JsCast::unchecked_into).map_err(|_| {
        format!("A part of the page, {path}, did not load. Check your connection, then reload.")
    })
}
