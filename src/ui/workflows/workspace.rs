//! Putting files into the workspace, where nodes read them.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use super::report::{badge, row};
use crate::app::editor::Folder;
use crate::app::workflows::import::decode;
use crate::app::workflows::report::Presence;
use crate::engine::limits;
use crate::ui::setup::Setup;
use crate::ui::storage::typed::{Typed, TypedText, place_in};
use crate::ui::widgets::{Dialog, Notice, picked_files, read_bytes, toast, toast_with_undo};

const TEXT: &str = "text";

/// A file that a node reads, with the offer to supply it at that path.
#[component]
pub fn ReadRow(path: String, presence: Presence) -> impl IntoView {
    let state = match presence {
        Presence::Varies => {
            return row(&path, "Its path is known only during a run.", ().into_any());
        }
        Presence::Present => view! { <span class="hint">"Present"</span> }.into_any(),
        Presence::Missing => badge("warning", "Missing"),
    };
    let (writing, target) = (RwSignal::new(false), StoredValue::new(path.clone()));
    let typed = Typed::<String>::at(&place_in(&path, TEXT));
    let end = view! {
        {move || typed.exists().then(|| badge("accent", "Unsaved text"))}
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
    let (setup, title, path) = (Setup::get(), path.clone(), StoredValue::new(path));
    let saved = Memo::new(move |_| {
        setup
            .files()
            .get(&path.read_value())
            .unwrap_or_default()
            .to_owned()
    });
    let text = TypedText::at(&place_in(&title, TEXT), saved);
    // Where the saved text goes, if it has changed since the typing began.
    let spare_path = Memo::new(move |_| {
        let has_changed = text.typed.base().is_some_and(|base| base != *saved.read());
        let is_lost = has_changed && !saved.read().is_empty() && text.get() != *saved.read();
        is_lost.then(|| Folder::spare_path(&path.read_value(), &setup.files()))
    });
    let save = move |_| {
        let (spare_path, other, own) = (spare_path.get(), saved.get(), text.get());
        setup.edit(|files| {
            files.insert(path.get_value(), own);
            if let Some(spare_path) = spare_path {
                toast(format!("Saved. The other version is kept as {spare_path}."));
                files.insert(spare_path, other);
            }
        });
        text.typed.clear();
        on_close.run(());
    };
    let cancel = move |_| {
        on_close.run(());
        text.typed.discard("Discarded the text.");
    };
    let clash = move || {
        let words = format!(
            "This file has changed since you began. Save keeps that version as {}.",
            spare_path.get()?
        );
        Some(view! { <Notice warning=true>{words}</Notice> })
    };
    view! {
        <Dialog title on_close>
            <textarea aria-label="Text of the file" rows="10" autofocus prop:value=move || text.get() on:input=text.on_input()></textarea>
            {clash}
            <div class="dialog-actions">
                <button on:click=cancel>"Cancel"</button>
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
    if untrack(|| setup.files())
        .get(&path)
        .is_some_and(|old| old != text)
    {
        let undo = setup.undoable_edit(|files| files.insert(&path, text));
        toast_with_undo(format!("Replaced {path}."), undo);
    } else {
        setup.edit(|files| files.insert(&path, text));
        toast(format!("Added {path}."));
    }
}
