//! Reading the responses of `fetch`, whoever called it.

use futures::{StreamExt, TryStreamExt, stream};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, AbortSignal, ReadableStreamDefaultReader, ReadableStreamReadResult, Response,
    TextDecoder,
};

use crate::engine::host::{HostError, HttpResponse};

/// Aborts a request when dropped.
pub struct AbortOnDrop {
    controller: AbortController,
    /// The request has ended by itself.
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

    /// For work that has ended by itself.
    pub(crate) fn disarm(mut self) {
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
    let body = Body {
        reader: response
            .body()
            .and_then(|body| ReadableStreamDefaultReader::new(&body).ok()),
        guard,
    };
    let reads = stream::try_unfold(body, Body::read);
    HttpResponse {
        status: response.status(),
        headers: headers.collect(),
        body: reads.map_err(host_error).boxed_local(),
    }
}

struct Body {
    /// None if there is nothing more to read.
    reader: Option<ReadableStreamDefaultReader>,
    guard: AbortOnDrop,
}

impl Body {
    async fn read(mut self) -> Result<Option<(Vec<u8>, Self)>, JsValue> {
        if let Some(reader) = &self.reader {
            let read: ReadableStreamReadResult =
                JsFuture::from(reader.read()).await?.unchecked_into();
            if read.get_done() != Some(true) {
                let bytes: Uint8Array = read.get_value().unchecked_into();
                return Ok(Some((bytes.to_vec(), self)));
            }
        }
        self.reader = None;
        self.guard.ended = true;
        Ok(None)
    }
}

/// The signal does not reach the body of a `fetch` that makes its own responses.
impl Drop for Body {
    fn drop(&mut self) {
        if let Some(reader) = &self.reader {
            // It rejects if the body has failed, and this takes the rejection.
            drop(JsFuture::from(reader.cancel()));
        }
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
