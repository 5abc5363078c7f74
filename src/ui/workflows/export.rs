use leptos::prelude::*;

use crate::app::publish::SETUP_ZIP;
use crate::app::workflows::{Export, export};
use crate::ui::secrets::{self, LeftOut};
use crate::ui::setup::Setup;
use crate::ui::widgets::{Icon, Notice, download, toast};

/// Downloads the setup as a zip.
#[component]
pub fn ExportButton(left_out: LeftOut) -> impl IntoView {
    let (include_keys, note) = (RwSignal::new(false), RwSignal::new(None));
    let save = move |_| {
        let setup = Setup::get();
        let key_for = move |origin: &str| setup.access.key(origin).map(|(key, _)| key);
        let (export, omissions) = if include_keys.get() {
            (export(&setup.files(), Some(&key_for)), Vec::new())
        } else {
            Export::without(&secrets::current(), &setup.files())
        };
        match export.zip() {
            Ok(zip) => download(SETUP_ZIP, "application/zip", &zip),
            Err(error) => return toast(format!("The zip could not be written: {error}")),
        }
        note.set(export.note_on_wilmer());
        left_out.show(omissions);
    };
    view! {
        <button on:click=save>{Icon::Download.view()} "Export"</button>
        <label class="check muted">
            <input type="checkbox" bind:checked=include_keys />
            "Include keys"
        </label>
        {move || note.get().map(|note| view! { <div class="export-note"><Notice>{note}</Notice></div> })}
    }
    .into_any()
}
