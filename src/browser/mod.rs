//! The web platform behind the traits of the pure layers.

pub mod clock;
#[cfg(feature = "ui")]
pub(crate) mod exports;
pub mod http;
#[cfg(feature = "ui")]
pub mod in_tab;
#[cfg(any(feature = "bindings", feature = "cli"))]
pub(crate) mod js_host;
#[cfg(any(feature = "bindings", feature = "cli", feature = "ui"))]
pub(crate) mod js_runner;
#[cfg(feature = "ui")]
pub mod lazy;
#[cfg(feature = "ui")]
pub(crate) mod local_network;
#[cfg(feature = "ui")]
pub mod network;
#[cfg(feature = "ui")]
pub(crate) mod python;
#[cfg(any(feature = "bindings", feature = "ui"))]
pub(crate) mod random;
#[cfg(feature = "ui")]
pub mod site;
#[cfg(feature = "ui")]
pub mod storage;
#[cfg(any(feature = "bindings", feature = "cli"))]
mod timers;
#[cfg(feature = "ui")]
pub(crate) mod worker;

/// Of a JavaScript list of `Float32Array`s.
#[cfg(any(feature = "ui", feature = "cli"))]
pub(crate) fn vectors_in(list: &wasm_bindgen::JsValue) -> Vec<Vec<f32>> {
    let vectors = js_sys::Array::from(list).into_iter();
    vectors
        .map(|it| js_sys::Float32Array::from(it).to_vec())
        .collect()
}
