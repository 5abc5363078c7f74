//! Web Locks, which a page served over plain http from another machine does not have.

use futures::channel::oneshot;
use futures::future::select;
use js_sys::{Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use super::namespaced;

// web-sys has these only among its unstable APIs.
#[wasm_bindgen]
extern "C" {
    type LockManager;

    #[wasm_bindgen(method)]
    fn request(this: &LockManager, name: &str, on_granted: &JsValue) -> Promise;
}

/// Held until it is dropped, or its tab is gone.
#[must_use]
pub struct Lock {
    _release: oneshot::Sender<()>,
}

/// Joins the queue for `name` now, and resolves once no tab holds it. Without Web Locks it
/// resolves at once.
pub fn lock(name: &str) -> impl Future<Output = Lock> + use<> {
    let (grant, granted) = oneshot::channel::<()>();
    let (release, released) = oneshot::channel();
    let request = manager().map(|manager| {
        let on_granted = Closure::once_into_js(move || {
            drop(grant);
            future_to_promise(async { Ok(released.await.is_ok().into()) })
        });
        JsFuture::from(manager.request(&namespaced(name), &on_granted))
    });
    async move {
        if let Some(request) = request {
            // The request is refused where storage is switched off.
            select(granted, request).await;
        }
        Lock { _release: release }
    }
}

fn manager() -> Option<LockManager> {
    let locks = Reflect::get(&web_sys::window()?.navigator(), &"locks".into()).ok()?;
    locks.is_object().then(|| locks.unchecked_into())
}
