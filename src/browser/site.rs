//! The site that the page came from: its setup, its model, and newer versions of it.
//!
//! The other half is `www/site/`, and `www/lazy/publish.ts`.

use std::cell::Cell;

use js_sys::Uint8Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, Blob};

use super::http::{AbortOnDrop, host_error};
use super::lazy;
use super::storage::Lock;
use crate::app::publish::{Feature, VisitorPage};

#[wasm_bindgen(raw_module = "./site.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = hostedSetup)]
    async fn fetch_setup() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = storedSetup)]
    async fn read_setup() -> JsValue;

    #[wasm_bindgen(js_name = storeSetup)]
    async fn write_setup(zip: Uint8Array);

    #[wasm_bindgen(catch, js_name = loadStyles)]
    async fn fetch_styles() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = watchHost)]
    fn watch(look: &JsValue);

    /// The model of `scripts/build --with-model`.
    #[wasm_bindgen(js_name = bundledModel)]
    pub fn bundled_model() -> Option<BundledModel>;

    #[wasm_bindgen(js_name = workOffline)]
    fn register_worker(offer: &JsValue);

    /// Whether the build has put an assistant over the manual into `help/`.
    #[wasm_bindgen(js_name = hasHelp)]
    pub(crate) fn has_help() -> bool;

    /// Reloads this tab with the newer version, once no tab is writing a reply.
    pub fn update();
}

#[wasm_bindgen]
extern "C" {
    pub type BundledModel;
    #[wasm_bindgen(method, getter)]
    pub fn url(this: &BundledModel) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn path(this: &BundledModel) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn bytes(this: &BundledModel) -> u32;

    type Packer;
    #[wasm_bindgen(catch, method, js_name = packSite)]
    async fn pack_site(
        this: &Packer,
        setup: Uint8Array,
        copy: &str,
        progress: &JsValue,
        cancel: &AbortSignal,
    ) -> Result<JsValue, JsValue>;
}

/// The zip beside the page, if there is one. The error is the browser's reason.
pub async fn published_setup() -> Result<Option<Vec<u8>>, String> {
    Ok(hosted_setup().await?.filter(|zip| !zip.is_empty()))
}

/// `None` if the host has no zip, and empty if the site has no assistant.
pub(crate) async fn hosted_setup() -> Result<Option<Vec<u8>>, String> {
    let zip = fetch_setup().await.map_err(|it| host_error(it).0)?;
    Ok(zip.dyn_ref().map(Uint8Array::to_vec))
}

pub(crate) async fn stored_setup() -> Option<Vec<u8>> {
    read_setup().await.dyn_ref().map(Uint8Array::to_vec)
}

/// Keeps it for use offline, where the browser allows that.
pub(crate) async fn store_setup(zip: &[u8]) {
    write_setup(zip.into()).await;
}

/// Calls `look` whenever the host may have something new.
pub(crate) fn watch_host(look: impl Fn() + 'static) {
    watch(&Closure::<dyn Fn()>::new(look).into_js_value());
}

/// Has the site stored for use offline. `offer` is called when a newer version is ready.
pub fn work_offline(offer: impl Fn() + 'static) {
    register_worker(&Closure::<dyn Fn()>::new(offer).into_js_value());
}

/// While it is held, no tab updates the site.
pub fn delay_updates() -> Lock {
    Lock::request("run")
}

/// How another site differs from this one, besides its setup. `SiteCopy` in `www/lazy/publish.ts` has the same fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SiteCopy {
    pub title: String,
    pub features: Vec<Feature>,
    /// The one that it is to ship.
    pub embedding_model: Option<String>,
}

impl SiteCopy {
    /// Its zip. `progress` gets the share that is done. Dropping the future stops it.
    pub async fn pack(
        &self,
        setup: &[u8],
        progress: impl Fn(f64) + 'static,
    ) -> Result<Blob, String> {
        self.pack_until(setup, progress, &AbortOnDrop::new().signal())
            .await
    }

    async fn pack_until(
        &self,
        setup: &[u8],
        progress: impl Fn(f64) + 'static,
        cancel: &AbortSignal,
    ) -> Result<Blob, String> {
        let packer: Packer = lazy::import("publish").await?;
        let (copy, progress) = (
            serde_json::json!(self).to_string(),
            Closure::<dyn Fn(f64)>::new(progress),
        );
        let zip = packer.pack_site(setup.into(), &copy, progress.as_ref(), cancel);
        (zip.await.map(JsCast::unchecked_into)).map_err(|thrown| host_error(thrown).0)
    }
}

/// A zip of this whole site with another setup and title. `progress` gets the share that is done.
pub async fn pack(
    setup: &[u8],
    title: &str,
    progress: impl Fn(f64) + 'static,
    cancel: &AbortSignal,
) -> Result<Blob, String> {
    let copy = SiteCopy {
        title: title.to_owned(),
        features: VisitorPage::default().features(true, true),
        embedding_model: None,
    };
    copy.pack_until(setup, progress, cancel).await
}

/// Loads the styles of the page's parts, and returns whether they are there. Once they are, it does not wait.
pub(crate) async fn load_styles() -> bool {
    thread_local! {
        static HAS_STYLES: Cell<bool> = const { Cell::new(false) };
    }
    if !HAS_STYLES.get() && fetch_styles().await.is_ok() {
        HAS_STYLES.set(true);
    }
    HAS_STYLES.get()
}
