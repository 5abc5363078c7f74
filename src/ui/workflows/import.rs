//! Taking in files, a folder or a zip, by picker or by a drop anywhere on the screen.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::uploads::{self, Given};
use crate::chat::setup::import::Import;
use crate::chat::wording::counted;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Alert, Dialog, Icon, Notice, composed, picked_files};

/// How many errors or clashes are spelled out.
const LISTED: usize = 12;

#[derive(Clone, Copy, Default)]
struct Importer {
    /// An import that waits for an answer, and the paths at which it clashes.
    pending: RwSignal<Option<(Import, Vec<String>)>>,
    status: RwSignal<Option<String>>,
    error: RwSignal<Option<String>>,
}

#[component]
pub fn ImportSection() -> impl IntoView {
    let importer = Importer::default();
    let hovering = importer.accept_drops();
    let pick = move |event| {
        let given = uploads::picked(picked_files(&event));
        spawn_local(importer.read(Ok(given)));
    };
    let folder_input = NodeRef::<leptos::html::Input>::new();
    folder_input.on_load(|input| input.set_webkitdirectory(true));
    view! {
        <section class="section">
            <div class="drop-zone" class:hovering=hovering>
                <p>"Drop workflows, a zip or a whole WilmerAI " <code>"Configs"</code> " folder here."</p>
                <div class="row">
                    <label class="button file-button">
                        {Icon::Upload.view()} "Import files"
                        <input type="file" multiple accept=".json,.zip,.txt,.md" on:change=pick />
                    </label>
                    <label class="button file-button">
                        {Icon::Folder.view()} "Import a folder"
                        <input type="file" node_ref=folder_input on:change=pick />
                    </label>
                </div>
            </div>
            {move || importer.status.get().map(|status| view! { <Notice>{status}</Notice> })}
            {move || importer.error.get().map(|error| view! { <Alert>{error}</Alert> })}
            {move || importer.pending.read().as_ref().map(|(_, clashes)| importer.ask_about(clashes))}
        </section>
    }
    .into_any()
}

impl Importer {
    /// Returns whether files are being dragged over the window.
    fn accept_drops(self) -> RwSignal<bool> {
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
                if let Some(given) = with_files(&event).as_ref().map(uploads::dropped) {
                    spawn_local(async move { self.read(given.await).await });
                }
            }),
        ];
        on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
        hovering
    }

    /// The user may leave the screen meanwhile, and its signals go with it.
    async fn read(self, given: Result<Vec<Given>, String>) {
        self.error.try_set(None);
        self.status.try_set(Some("Reading…".to_owned()));
        let uploads = async { uploads::read(given?).await }.await;
        self.status.try_set(None);
        let uploads = match uploads {
            Ok(uploads) => uploads,
            Err(error) => return drop(self.error.try_set(Some(error))),
        };
        let files = untrack(|| Setup::get().files());
        let import = Import::read(uploads, &files, composed);
        match import.clashes(&files) {
            clashes if clashes.is_empty() => self.apply(&import, &[]),
            clashes => _ = self.pending.try_set(Some((import, clashes))),
        }
    }

    fn apply(self, import: &Import, keep: &[String]) {
        let mut taken = 0;
        Setup::get().edit(|files| taken = import.apply(files, keep));
        let errors: Vec<_> = import.errors.iter().map(ToString::to_string).collect();
        let mut status = format!("Imported {}.", counted(taken, "file"));
        if !import.ignored.is_empty() {
            status += &format!(
                " Skipped {} that no setup can use.",
                counted(import.ignored.len(), "file")
            );
        }
        self.status
            .try_set((taken > 0 || errors.is_empty()).then_some(status));
        self.error
            .try_set((!errors.is_empty()).then(|| format!("Not imported:\n{}", lines(&errors))));
    }

    fn ask_about(self, clashes: &[String]) -> AnyView {
        let answer = move |replace: bool| {
            if let Some((import, clashes)) = self.pending.try_update(Option::take).flatten() {
                self.apply(&import, if replace { &[] } else { &clashes });
            }
        };
        let names = lines(clashes);
        view! {
            <Dialog title=format!("Replace {}?", counted(clashes.len(), "file")) on_close=move || self.pending.set(None)>
                <p>"Your setup already has other versions of these. The rest is imported either way."</p>
                <pre class="file-text">{names}</pre>
                <div class="dialog-actions">
                    <button autofocus on:click=move |_| answer(false)>"Keep mine"</button>
                    <button class="primary" on:click=move |_| answer(true)>"Replace"</button>
                </div>
            </Dialog>
        }
        .into_any()
    }
}

fn lines(items: &[String]) -> String {
    match items.split_at_checked(LISTED) {
        Some((listed, rest)) if !rest.is_empty() => {
            format!("{}\nand {} more", listed.join("\n"), rest.len())
        }
        _ => items.join("\n"),
    }
}
