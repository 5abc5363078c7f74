//! Reads and indexes documents off the main thread. `www/page-worker.ts` starts this same wasm in a worker, where
//! only [`work`] runs.

use std::borrow::Cow;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use js_sys::{Function, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::parts::part;
use crate::app::documents::{self, FileOutcome};
use crate::app::workflows::import::Upload;
use crate::browser::worker;
use crate::engine::documents::{Document, Indexer, Library, Segment};
use crate::engine::parts::NotLoaded;
use crate::engine::{Error, ErrorKind, Result};

thread_local! {
    static LIBRARY: Rc<Library> = Library::with_indexer(Box::new(WorkerIndexer)).into();
}

#[derive(Serialize, Deserialize)]
enum Job<'a> {
    /// The file's bytes come beside it.
    Read {
        path: Cow<'a, str>,
        known_pdfs: Cow<'a, [String]>,
    },
    Index(Cow<'a, [Document]>),
}

/// The page's indexes, which its engine shares.
pub(super) fn library() -> Rc<Library> {
    LIBRARY.with(Rc::clone)
}

/// `progress` counts the files of a zip.
pub(super) async fn read(
    path: &str,
    file: &File,
    known_pdfs: &[String],
    progress: Box<dyn Fn(usize, usize)>,
) -> Vec<FileOutcome> {
    if let Some(read) = FileOutcome::by_name(path, file.size() as usize) {
        return vec![read];
    }
    let read = async {
        let gone = |_| {
            Error::config(
                "this file cannot be read. Check that it is still there, and pick it again.",
            )
        };
        let bytes = Uint8Array::new(&JsFuture::from(file.array_buffer()).await.map_err(gone)?);
        let (path, known_pdfs) = (path.into(), known_pdfs.into());
        ask(&Job::Read { path, known_pdfs }, &bytes, progress).await
    };
    read.await
        .unwrap_or_else(|error| vec![FileOutcome::refused(path, error)])
}

struct WorkerIndexer;

impl Indexer for WorkerIndexer {
    fn index<'a>(&'a self, documents: &'a [Document]) -> LocalBoxFuture<'a, Result<Segment>> {
        async move { indexer().await.map_err(NotLoaded::into_error)?(documents).await }
            .boxed_local()
    }
}

part!(search, indexer: fn(&[Document]) -> LocalBoxFuture<'_, Result<Segment>> = |documents| index(documents).boxed_local());

async fn index(documents: &[Document]) -> Result<Segment> {
    let no_bytes = Uint8Array::new_with_length(0);
    ask(
        &Job::Index(documents.into()),
        &no_bytes,
        Box::new(|_, _| {}),
    )
    .await
}

async fn ask<T: DeserializeOwned>(
    job: &Job<'_>,
    bytes: &Uint8Array,
    progress: Box<dyn Fn(usize, usize)>,
) -> Result<T> {
    let failed = |cause| Error::new(ErrorKind::Request, cause);
    let answer = worker::run(&json(job), bytes, progress)
        .await
        .map_err(failed)?;
    serde_json::from_str(&answer)
        .map_err(|_| failed("the site has been updated. Reload the page.".to_owned()))
}

type Perform = fn(String, Vec<u8>, Function) -> LocalBoxFuture<'static, Option<String>>;

part!(worker, performer: Perform = |job, bytes, progress| perform(job, bytes, progress).boxed_local());

/// The worker's entry point. It gives the JSON of the job's result.
#[wasm_bindgen]
pub async fn work(job: String, bytes: Vec<u8>, progress: Function) -> Result<String, JsError> {
    Ok(performer().await?(job, bytes, progress)
        .await
        .unwrap_or_default())
}

async fn perform(job: String, bytes: Vec<u8>, progress: Function) -> Option<String> {
    Some(match serde_json::from_str(&job).ok()? {
        Job::Index(documents) => json(&Segment::of(&documents)),
        Job::Read { path, known_pdfs } => {
            let progress = |done: usize, total: usize| {
                _ = progress.call2(&JsValue::NULL, &done.into(), &total.into())
            };
            let (path, read_pdf) = (path.into_owned(), |bytes| {
                worker::read_pdf(bytes).boxed_local()
            });
            json(&documents::read(Upload { path, bytes }, &known_pdfs, &read_pdf, &progress).await)
        }
    })
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("its keys are strings")
}
