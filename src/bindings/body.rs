//! The body of a response, as a web stream.

use std::cell::Cell;
use std::rc::Rc;

use futures::future::{AbortHandle, Abortable};
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt};
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    QueuingStrategy, ReadableStream, ReadableStreamDefaultController as Controller, Request,
    UnderlyingSource,
};

use super::signal::Watch;
use super::tasks::promise;
use crate::engine::host::HostError;

type Reads = LocalBoxStream<'static, Result<Vec<u8>, HostError>>;

struct Source {
    reads: Abortable<Reads>,
    watch: Watch,
    /// Its signal stops following the caller's once it is collected.
    _request: Request,
}

/// Cancelling the stream drops `reads`, and once the signal has fired it fails with the reason.
pub fn readable(reads: Reads, watch: Watch, request: Request) -> Result<ReadableStream, JsValue> {
    let (stop, stopped) = AbortHandle::new_pair();
    let source = Source {
        reads: Abortable::new(reads, stopped),
        watch,
        _request: request,
    };
    // A pull has the source for as long as it waits.
    let resting = Rc::new(Cell::new(Some(source)));
    let cancel = Closure::<dyn Fn()>::new({
        let resting = resting.clone();
        move || {
            stop.abort();
            resting.take();
        }
    });
    let pull = Closure::<dyn Fn(Controller) -> Promise>::new(move |controller| {
        let resting = resting.clone();
        promise(async move {
            if let Some(source) = resting.take() {
                resting.set(source.pull(&controller).await?);
            }
            Ok(JsValue::UNDEFINED)
        })
    });

    let callbacks = UnderlyingSource::new();
    callbacks.set_pull(&pull.into_js_value().unchecked_into());
    callbacks.set_cancel(&cancel.into_js_value().unchecked_into());
    let on_demand = QueuingStrategy::new();
    on_demand.set_high_water_mark(0.0);
    ReadableStream::new_with_underlying_source_and_strategy(&callbacks, &on_demand)
}

impl Source {
    /// Passes on all that is ready as one chunk, and gives the source back unless it has ended.
    async fn pull(mut self, controller: &Controller) -> Result<Option<Self>, JsValue> {
        let mut next = Some(self.reads.next().await);
        if self.reads.is_aborted() {
            return Ok(None);
        }
        if let Some(reason) = self.watch.reason() {
            return Err(reason);
        }
        let mut ready = Vec::new();
        while let Some(Some(read)) = next {
            ready.extend(read.map_err(JsError::from)?);
            next = self.reads.next().now_or_never();
        }
        if !ready.is_empty() {
            controller.enqueue_with_chunk(&Uint8Array::from(&ready[..]))?;
        }
        if next.is_none() {
            return Ok(Some(self));
        }
        controller.close()?;
        Ok(None)
    }
}
