use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The binding in web-sys takes only a Rust string.
    type TextEncoder;

    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;

    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &JsValue) -> Vec<u8>;
}

/// A stored value as text. `JsValue::as_string` copies a character at a time, which is slow for a long chat.
pub fn text_of(value: &JsValue) -> String {
    thread_local! {
        static ENCODER: TextEncoder = TextEncoder::new();
    }
    String::from_utf8(ENCODER.with(|it| it.encode(value))).unwrap_or_default()
}
