//! Taking in files, a folder or a zip, by picker or by a drop anywhere on the screen.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::app::wording::counted;
use crate::app::workflows::import::{Import, Upload, listed};
use crate::engine::config::Files;
use crate::ui::setup::Setup;
use crate::ui::uploads::{self, PickedFile};
use crate::ui::widgets::{
    Alert, Dialog, Icon, Notice, accept_drops, composed, manual_link, picked_files,
    text_with_button, toast, toast_with_undo,
};

thread_local! {
    /// The imported versions of files that clash. They wait for an answer, on any screen.
    static CLASHING: ArcRwSignal<Files> = ArcRwSignal::default();
}

#[derive(Clone, Copy, Default)]
pub(super) struct Importer {
    /// Whether the question about the clashes is open.
    asking: RwSignal<bool>,
    status: RwSignal<Option<String>>,
    warnings: RwSignal<Vec<String>>,
    error: RwSignal<Option<String>>,
}

impl Importer {
    pub fn files_button(self) -> AnyView {
        view! {
            <label class="button file-button">
                {Icon::Upload.view()} "Import files"
                <input type="file" multiple accept=".json,.zip,.txt,.md" on:change=move |event| self.pick(&event) />
            </label>
        }
        .into_any()
    }

    pub fn drop_zone(self) -> AnyView {
        let hovering = accept_drops(move |transfer| {
            let given = uploads::dropped(transfer);
            spawn_local(async move { self.read(given.await).await });
        });
        let folder_input = NodeRef::<leptos::html::Input>::new();
        folder_input.on_load(|input| input.set_webkitdirectory(true));
        view! {
            <section class="section">
                <div class="drop-zone" class:hovering=hovering>
                    <p>
                        "Drop workflows, a zip or a whole WilmerAI " <code>"Configs"</code> " folder anywhere on this screen. "
                        {manual_link("wilmerai.md", "Coming from WilmerAI")}
                    </p>
                    <label class="button file-button">
                        {Icon::Folder.view()} "Import a folder"
                        <input type="file" node_ref=folder_input on:change=move |event| self.pick(&event) />
                    </label>
                </div>
            </section>
        }
        .into_any()
    }

    /// How the last import went.
    pub fn notices(self) -> AnyView {
        view! {
            {move || self.status.get().map(|status| view! { <Notice>{status}</Notice> })}
            {move || self.warnings.get().into_iter().map(|it| view! { <Notice warning=true>{it}</Notice> }).collect_view()}
            {move || self.error.get().map(|error| view! { <Alert>{error}</Alert> })}
            {move || self.clash_notice()}
            {move || self.asking.get().then(|| self.question())}
        }
        .into_any()
    }

    fn pick(self, event: &web_sys::Event) {
        spawn_local(self.read(Ok(uploads::picked(picked_files(event)))));
    }

    /// The user may leave the screen meanwhile, and its signals go with it.
    async fn read(self, given: Result<Vec<PickedFile>, String>) {
        // The notices are at the top, and a drop may come anywhere.
        if let Ok(Some(body)) = document().query_selector(".screen-body:has(> .workflow-notices)") {
            body.set_scroll_top(0);
        }
        self.error.try_set(None);
        self.warnings.try_set(Vec::new());
        self.status.try_set(Some("Reading…".to_owned()));
        let uploads = async { uploads::read(given?).await }.await;
        self.status.try_set(None);
        match uploads {
            Ok(uploads) => untrack(|| self.take_in(uploads)),
            Err(error) => tell(self.error, error),
        }
    }

    /// All that does not clash is imported at once.
    fn take_in(self, uploads: Vec<Upload>) {
        let files = Setup::get().files();
        let (import, warnings) = Import::read_with_warnings(uploads, &files, composed);
        let (clashes, mut taken) = (import.clashes(&files), 0);
        Setup::get().edit(|files| taken = import.apply(files, &clashes));
        CLASHING.with(|waiting| import.set_aside(&clashes, &mut waiting.write()));
        self.asking.try_set(!clashes.is_empty());

        let errors: Vec<_> = import.errors.iter().map(ToString::to_string).collect();
        let mut status = format!("Imported {}.", counted(taken, "file"));
        if !import.ignored.is_empty() {
            status += &format!(" Skipped {}.", counted(import.ignored.len(), "other file"));
        }
        if self.status.is_disposed() && !clashes.is_empty() {
            status += " Under Workflows, say whether the rest is to replace yours.";
        }
        if taken > 0 || (errors.is_empty() && clashes.is_empty()) || self.status.is_disposed() {
            tell(self.status, status);
        }
        if !errors.is_empty() {
            tell(self.error, format!("Not imported:\n{}", listed(&errors)));
        }
        self.warnings
            .try_set(warnings)
            .into_iter()
            .flatten()
            .for_each(toast);
    }

    /// Reactive.
    fn clash_notice(self) -> Option<AnyView> {
        let count = clashing_paths().len();
        (count > 0 && !self.asking.get()).then(|| {
            let text = format!(
                "Not imported yet: {} that would replace yours.",
                counted(count, "file")
            );
            let ask = Callback::new(move |()| self.asking.set(true));
            view! { <Notice warning=true>{text_with_button(text, "Decide", ask)}</Notice> }
                .into_any()
        })
    }

    /// Reactive.
    fn question(self) -> AnyView {
        let paths = clashing_paths();
        let (count, names) = (counted(paths.len(), "file"), listed(&paths));
        let answer = move |replace: bool| {
            self.asking.set(false);
            let files = CLASHING.with(|waiting| std::mem::take(&mut *waiting.write()));
            if replace {
                let notice = format!("Replaced {}.", counted(files.iter().count(), "file"));
                toast_with_undo(notice, Setup::get().undoable_write(&files));
            }
        };
        view! {
            <Dialog title=format!("Replace {count}?") on_close=move || _ = self.asking.try_set(false)>
                <p>"Your setup already has other versions of these. The rest has been imported."</p>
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

/// Reactive.
fn clashing_paths() -> Vec<String> {
    CLASHING.with(|waiting| waiting.read().paths_under("").map(str::to_owned).collect())
}

/// Shows `text` in its place on the screen, or in a toast if the screen has been left.
fn tell(place: RwSignal<Option<String>>, text: String) {
    if let Some(Some(text)) = place.try_set(Some(text)) {
        toast(text);
    }
}
