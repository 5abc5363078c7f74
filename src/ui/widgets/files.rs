//! Files that the user picks or saves.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use js_sys::{Array, JsString, Promise, Uint8Array};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, DataTransfer, Event, File, FileList, FileReader, HtmlAnchorElement,
    HtmlInputElement, Url,
};

use super::toast;
use crate::app::storage::file_kind::HEAD_BYTES;

/// How much of a [`Download`] the tab holds at a time.
const PIECE_BYTES: usize = 4 << 20;

/// The files of an input's `change` event. The input is cleared, so they can be picked again.
pub fn picked_files(event: &Event) -> Vec<File> {
    let input: HtmlInputElement = event_target(event);
    let files = files_in(input.files());
    input.set_value("");
    files
}

/// Takes files that are dropped anywhere in the window, for as long as the component lives. Returns
/// whether some are being dragged over it.
pub(crate) fn accept_drops(on_drop: impl Fn(&DataTransfer) + 'static) -> RwSignal<bool> {
    let hovering = RwSignal::new(false);
    let with_files = |event: &ev::DragEvent| {
        let transfer = event.data_transfer()?;
        transfer.types().includes(&"Files".into(), 0).then(|| {
            event.prevent_default();
            transfer
        })
    };
    let listeners = [
        window_event_listener(ev::dragover, move |event| {
            hovering.set(with_files(&event).is_some())
        }),
        window_event_listener(ev::dragleave, move |_| hovering.set(false)),
        window_event_listener(ev::drop, move |event| {
            hovering.set(false);
            with_files(&event).inspect(&on_drop);
        }),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    hovering
}

pub fn files_in(list: Option<FileList>) -> Vec<File> {
    list.map(|list| (0..list.length()).filter_map(|at| list.get(at)).collect())
        .unwrap_or_default()
}

/// The error is a sentence for the user.
pub async fn read_bytes(file: &File) -> Result<Vec<u8>, String> {
    bytes_of(file).await.map_err(|_| unreadable(file))
}

/// The start of a file of any size, from which its kind can be told. The error is a sentence for the user.
pub(crate) async fn read_head(file: &File) -> Result<Vec<u8>, String> {
    let head = async { bytes_of(&file.slice_with_f64_and_f64(0.0, HEAD_BYTES as f64)?).await };
    head.await.map_err(|_| unreadable(file))
}

async fn bytes_of(blob: &Blob) -> Result<Vec<u8>, JsValue> {
    let buffer = JsFuture::from(blob.array_buffer()).await?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

/// As UTF-8, unless a byte order mark says otherwise. The error is a sentence for the user.
pub async fn read_text(file: &File) -> Result<String, String> {
    let reader = FileReader::new().map_err(|_| unreadable(file))?;
    let ended = Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    if reader.read_as_text(file).is_ok() {
        _ = JsFuture::from(ended).await;
    }
    let text = reader.result().ok().and_then(|text| text.as_string());
    text.ok_or_else(|| unreadable(file))
}

fn unreadable(file: &File) -> String {
    let name = file.name();
    format!("{name} cannot be read. Check that it is still there, and pick it again.")
}

/// As a file manager shows it: `12 kB`, `491 MB`, `1.1 GB`.
pub fn byte_size(bytes: u64) -> String {
    // In whole numbers, which keeps Rust's printer of floats out of the first download.
    let in_tenths = |unit: u64| {
        let tenths = bytes.saturating_add(unit / 20) / (unit / 10);
        format!("{}.{}", tenths / 10, tenths % 10)
    };
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        1_000_000..10_000_000 => format!("{} MB", in_tenths(1_000_000)),
        10_000_000..1_000_000_000 => format!("{} MB", bytes / 1_000_000),
        _ => format!("{} GB", in_tenths(1_000_000_000)),
    }
}

/// A path in Unicode's composed form.
pub fn composed(path: &str) -> String {
    JsString::from(path).normalize("NFC").into()
}

/// Saves `bytes` as a file.
pub fn download(name: &str, media_type: &str, bytes: &[u8]) {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    let parts = Array::of1(&Uint8Array::from(bytes));
    save(
        name,
        Blob::new_with_u8_array_sequence_and_options(&parts, &options),
    );
}

pub fn download_blob(name: &str, blob: Blob) {
    save(name, Ok(blob));
}

/// A file that is written in pieces. Each goes to the browser, which may keep it on disk.
pub(crate) struct Download(Array);

impl Download {
    pub fn buffered() -> BufWriter<Self> {
        BufWriter::with_capacity(PIECE_BYTES, Self(Array::new()))
    }

    /// Saves what has been flushed.
    pub fn save(&self, name: &str, media_type: &str) {
        let options = BlobPropertyBag::new();
        options.set_type(media_type);
        save(
            name,
            Blob::new_with_blob_sequence_and_options(&self.0, &options),
        );
    }
}

impl Write for Download {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
        let piece = piece.map_err(|_| io::Error::other("it has no room for the file"))?;
        self.0.push(&piece);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn save(name: &str, blob: Result<Blob, JsValue>) {
    if blob.and_then(|blob| start_download(name, &blob)).is_err() {
        toast(format!("The browser did not let {name} be saved."));
    }
}

fn start_download(name: &str, blob: &Blob) -> Result<(), JsValue> {
    let url = Url::create_object_url_with_blob(blob)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    // Nothing says when the browser has read it.
    set_timeout(
        move || _ = Url::revoke_object_url(&url),
        Duration::from_secs(60),
    );
    Ok(())
}
