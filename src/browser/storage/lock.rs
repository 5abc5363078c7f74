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
    /// The grant, and the request, which is refused where storage is switched off.
    waiting: Option<(oneshot::Receiver<()>, JsFuture)>,
}

/// Resolves once no other holder of `name` is left in any tab. Without Web Locks, at once.
pub async fn lock(name: &str) -> Lock {
    let mut lock = Lock::request(name);
    if let Some((granted, request)) = lock.waiting.take() {
        select(granted, request).await;
    }
    lock
}

impl Lock {
    /// Joins the queue, and does not wait for its turn.
    pub fn request(name: &str) -> Self {
        let (grant, granted) = oneshot::channel();
        let (release, released) = oneshot::channel();
        let waiting = manager().map(|manager| {
            let on_granted = Closure::once_into_js(move || {
                drop(grant);
                future_to_promise(async { Ok(released.await.is_ok().into()) })
            });
            (
                granted,
                manager.request(&namespaced(name), &on_granted).into(),
            )
        });
        Self {
            _release: release,
            waiting,
        }
    }
}

fn manager() -> Option<LockManager> {
    let locks = Reflect::get(&web_sys::window()?.navigator(), &"locks".into()).ok()?;
    locks.is_object().then(|| locks.unchecked_into())
}
