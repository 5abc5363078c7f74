//! Putting files into the workspace, where nodes read them.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use super::report::{badge, row};
use crate::chat::setup::import::decode;
use crate::chat::setup::report::Presence;
use crate::engine::limits;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Dialog, picked_files, read_bytes, toast, toast_with_undo};

/// A file that a node reads, with the offer to supply it at that path.
#[component]
pub fn ReadRow(path: String, presence: Presence) -> impl IntoView {
    let state = match presence {
        Presence::Varies => {
            return row(&path, "Its path is known only during a run.", ().into_any());
        }
        Presence::Present => badge("success", "Present"),
        Presence::Missing => badge("warning", "Missing"),
    };
    let (writing, target) = (RwSignal::new(false), StoredValue::new(path.clone()));
    let end = view! {
        {state}
        <UploadButton path=path.clone() />
        <button class="small" aria-label=format!("Write {path}") on:click=move |_| writing.set(true)>"Write"</button>
        <Show when=move || writing.get()>
            <WriteDialog path=target.get_value() on_close=move || _ = writing.try_set(false) />
        </Show>
    };
    row(&path, "", end.into_any())
}

/// Uploads one file to `path`, or without it any number, each under its own name.
#[component]
pub fn UploadButton(#[prop(optional)] path: Option<String>) -> impl IntoView {
    let label = format!("Upload {}", path.as_deref().unwrap_or("to the workspace"));
    let multiple = path.is_none();
    let upload = move |event| {
        for file in picked_files(&event) {
            let path = path.clone().unwrap_or_else(|| file.name());
            spawn_local(async move {
                match text_of(&file).await {
                    Ok(text) => put(path, text),
                    Err(error) => toast(error),
                }
            });
        }
    };
    view! {
        <label class="button small file-button">
            "Upload" <input type="file" aria-label=label multiple=multiple on:change=upload />
        </label>
    }
    .into_any()
}

#[component]
fn WriteDialog(path: String, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let files = untrack(|| Setup::get().files());
    let text = RwSignal::new(files.get(&path).unwrap_or_default().to_owned());
    let title = path.clone();
    let save = move |_| {
        let (path, text) = (path.clone(), text.get());
        on_close.run(());
        Setup::get().edit(|files| files.insert(path, text));
    };
    view! {
        <Dialog title on_close>
            <textarea aria-label="Text of the file" rows="10" autofocus bind:value=text></textarea>
            <div class="dialog-actions">
                <button class="primary" on:click=save>"Save"</button>
            </div>
        </Dialog>
    }
    .into_any()
}

async fn text_of(file: &File) -> Result<String, String> {
    let named = |error: crate::engine::Error| error.in_file(&file.name()).to_string();
    limits::check_size("the file", file.size() as usize, limits::CONFIG_FILE_BYTES)
        .map_err(named)?;
    decode(read_bytes(file).await?).map_err(named)
}

fn put(path: String, text: String) {
    let setup = Setup::get();
    let mut before = None;
    setup.edit(|files| {
        before = files.remove(&path).filter(|before| **before != *text);
        files.insert(&path, text);
    });
    match before {
        Some(before) => toast_with_undo(format!("Replaced {path}."), move || {
            setup.edit(|files| files.insert(path, before))
        }),
        None => toast(format!("Added {path}.")),
    }
}
