//! Model files in the browser's Cache Storage, each under its model's name.

use js_sys::{Array, Promise, decode_uri_component, encode_uri_component};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Request, Response};

use crate::browser::storage::namespaced;

/// A cache's keys must be addresses. This one is never fetched; its path is the format's version.
const KEY_PREFIX: &str = "http://in-tab.invalid/v1/";

#[wasm_bindgen]
extern "C" {
    type Cache;
    /// It throws on a page served over plain http, and where storage is switched off. As an
    /// `async fn` it would catch only a rejection.
    #[wasm_bindgen(catch, js_namespace = caches, js_name = open)]
    fn open_cache(name: &str) -> Result<Promise, JsValue>;
    #[wasm_bindgen(catch, method)]
    async fn keys(this: &Cache) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, method, js_name = match)]
    async fn find(this: &Cache, key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, method)]
    async fn put(this: &Cache, key: &str, response: &Response) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, method)]
    async fn delete(this: &Cache, key: &str) -> Result<JsValue, JsValue>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub name: String,
    pub bytes: u64,
}

/// Empty if there is no cache.
pub async fn list() -> Vec<Stored> {
    let mut stored = Vec::new();
    for name in names().await.unwrap_or_default() {
        if let Some(file) = get(&name).await {
            let bytes = file.size() as u64;
            stored.push(Stored { name, bytes });
        }
    }
    stored
}

/// The blob stays on disk until it is read.
pub async fn get(name: &str) -> Option<Blob> {
    let found = open().await.ok()?.find(&key(name)).await.ok()?;
    let body = found.dyn_into::<Response>().ok()?.blob().ok()?;
    JsFuture::from(body).await.ok()?.dyn_into().ok()
}

pub async fn put(name: &str, file: &Blob) -> Result<(), String> {
    let put = async {
        let response = Response::new_with_opt_blob(Some(file))?;
        open().await?.put(&key(name), &response).await
    };
    put.await.map_err(|_| {
        format!("The browser would not store {name}, so it works only until this tab is reloaded or closed. Storage may be full or switched off, or the page may not use https.")
    })
}

pub async fn delete(name: &str) -> Result<(), String> {
    let delete = async { open().await?.delete(&key(name)).await };
    (delete.await.map(drop)).map_err(|_| {
        format!("The browser did not delete {name}. Clear this site's cache in its settings.")
    })
}

async fn open() -> Result<Cache, JsValue> {
    let opening = open_cache(&namespaced("models"))?;
    Ok(JsFuture::from(opening).await?.unchecked_into())
}

async fn names() -> Result<Vec<String>, JsValue> {
    let keys: Array = open().await?.keys().await?.unchecked_into();
    let name = |key: JsValue| {
        let url = key.unchecked_into::<Request>().url();
        Some(
            decode_uri_component(url.strip_prefix(KEY_PREFIX)?)
                .ok()?
                .into(),
        )
    };
    Ok(keys.iter().filter_map(name).collect())
}

fn key(name: &str) -> String {
    format!("{KEY_PREFIX}{}", encode_uri_component(name))
}
