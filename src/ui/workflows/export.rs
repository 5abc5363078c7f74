use leptos::prelude::*;

use crate::chat::setup::export;
use crate::chat::setup::site::SETUP_ZIP;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Icon, download, toast};

/// Downloads the setup as a zip.
#[component]
pub fn ExportButton() -> impl IntoView {
    let include_keys = RwSignal::new(false);
    let save = move |_| {
        let setup = Setup::get();
        let key_for = move |origin: &str| setup.access.key(origin).map(|(key, _)| key);
        let export = if include_keys.get() {
            export(&setup.files(), Some(&key_for))
        } else {
            let mut export = export(&setup.files(), None);
            export.erase(&setup.access.keys());
            export
        };
        match export.zip() {
            Ok(zip) => download(SETUP_ZIP, "application/zip", &zip),
            Err(error) => toast(format!("The zip could not be written: {error}")),
        }
        export.warnings().for_each(toast);
    };
    view! {
        <label class="check muted">
            <input type="checkbox" bind:checked=include_keys />
            "Include keys"
        </label>
        <button on:click=save>{Icon::Download.view()} "Export"</button>
    }
    .into_any()
}
