//! Reading the responses of `fetch`, whoever called it.

use futures::{StreamExt, stream};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{AbortController, AbortSignal, Response, TextDecoder};

use crate::engine::host::{HostError, HttpResponse};

/// Aborts a request when dropped.
pub struct AbortOnDrop {
    controller: AbortController,
    ended: bool,
}

impl Default for AbortOnDrop {
    fn default() -> Self {
        Self::new()
    }
}

impl AbortOnDrop {
    pub fn new() -> Self {
        Self {
            controller: AbortController::new().unwrap_throw(),
            ended: false,
        }
    }

    pub fn signal(&self) -> AbortSignal {
        self.controller.signal()
    }

    /// For a request that has ended by itself.
    fn disarm(mut self) {
        self.ended = true;
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        if !self.ended {
            self.controller.abort();
        }
    }
}

/// The body is read as it arrives. Dropping it before its end aborts the request.
pub fn read_response(response: Response, guard: AbortOnDrop) -> HttpResponse {
    let headers = Array::from(&response.headers())
        .into_iter()
        .filter_map(|entry| {
            let entry: Array = entry.unchecked_into();
            entry.get(0).as_string().zip(entry.get(1).as_string())
        });
    let chunks = response
        .body()
        .map(|body| wasm_streams::ReadableStream::from_raw(body).try_into_stream());
    let chunks = stream::iter(chunks.and_then(Result::ok))
        .flatten()
        .map(|chunk| match chunk {
            Ok(bytes) => Ok(bytes.unchecked_into::<Uint8Array>().to_vec()),
            Err(thrown) => Err(host_error(thrown)),
        });
    let end = stream::once(async move { guard.disarm() }).filter_map(|()| async { None });
    HttpResponse {
        status: response.status(),
        headers: headers.collect(),
        body: chunks.chain(end).boxed_local(),
    }
}

/// An unknown `charset` means UTF-8.
pub fn decode(bytes: &[u8], charset: &str) -> String {
    let decoded = TextDecoder::new_with_label(charset).and_then(|d| d.decode_with_u8_array(bytes));
    decoded.unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned())
}

/// The words of whatever JavaScript threw.
pub fn host_error(thrown: JsValue) -> HostError {
    let message = thrown
        .dyn_ref::<js_sys::Error>()
        .map(|error| error.message().into());
    HostError(
        message
            .or_else(|| thrown.as_string())
            .unwrap_or_else(|| format!("{thrown:?}")),
    )
}
