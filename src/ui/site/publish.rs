//! The dialog that makes a site of one workflow.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::Event;

use super::{OWN_TITLE, given};
use crate::browser::http::AbortOnDrop;
use crate::browser::site;
use crate::chat::setup::Choice;
use crate::chat::setup::site::{DefaultModel, Publication, Site};
use crate::ui::chat::OpenChat;
use crate::ui::setup::{Setup, WorkflowSelect};
use crate::ui::widgets::{
    Alert, Dialog, Icon, Notice, Section, chosen_index, download_blob, toast,
};

const SITE_ZIP: &str = "tabloom-site.zip";

#[component]
pub fn PublishSection() -> impl IntoView {
    let open = RwSignal::new(false);
    view! {
        <Section title="A site of your own" about="Put an assistant on any static host. It needs no server, and no key of yours.">
            <div>
                <button on:click=move |_| open.set(true)>{Icon::Upload.view()} "Publish"</button>
            </div>
        </Section>
        <Show when=move || open.get()>
            <PublishDialog on_close=Callback::new(move |()| open.set(false)) />
        </Show>
    }
    .into_any()
}

#[derive(Clone, Copy)]
struct Form {
    title: RwSignal<String>,
    greeting: RwSignal<String>,
    workflow: RwSignal<Choice>,
    model: RwSignal<DefaultModel>,
    /// Those of the optional files that are ticked.
    added: RwSignal<Vec<String>>,
    /// The share that is packed, while that goes on.
    progress: RwSignal<Option<f64>>,
    error: RwSignal<Option<String>>,
    /// Closing the dialog stops the packing.
    cancel: StoredValue<AbortOnDrop, LocalStorage>,
}

#[component]
fn PublishDialog(on_close: Callback<()>) -> impl IntoView {
    let files = untrack(|| Setup::get().files());
    let last = Site::read(&files).unwrap_or_default();
    let named = last
        .choice(&files)
        .ok()
        .filter(|_| !last.workflow.is_empty());
    let in_use = || Choice::new(untrack(|| OpenChat::expect().header()).workflow);
    let models = DefaultModel::options(&files, &last);
    let form = Form {
        workflow: RwSignal::new(named.unwrap_or_else(in_use)),
        model: RwSignal::new(last.default_model()),
        title: RwSignal::new(last.title),
        greeting: RwSignal::new(last.greeting),
        added: RwSignal::default(),
        progress: RwSignal::default(),
        error: RwSignal::default(),
        cancel: StoredValue::new_local(AbortOnDrop::new()),
    };
    let workflow = Signal::derive(move || form.workflow.get().workflow);
    let is_busy = move || form.progress.get().is_some();
    view! {
        <Dialog title="Make a site" on_close>
            <p class="muted">
                "You get this page as one zip. Visitors land in your workflow, with a model of their own."
            </p>
            <label class="field">
                <span>"Title"</span>
                <input autofocus placeholder=OWN_TITLE bind:value=form.title />
            </label>
            <label class="field">
                <span>"Greeting"</span>
                <textarea rows="2" bind:value=form.greeting></textarea>
            </label>
            <div class="field-pairs publish-choices">
                <label class="field">
                    <span>"Workflow"</span>
                    <WorkflowSelect value=workflow on_change=move |it| form.workflow.set(Choice::new(it)) />
                </label>
                {form.model_field(models)}
            </div>
            {move || form.contents()}
            {move || form.error.get().map(|error| view! { <Alert>{error}</Alert> })}
            <div class="dialog-actions publish-actions">
                <progress aria-label="Packing" hidden=move || !is_busy() value=form.progress />
                <button class="primary" disabled=is_busy on:click=move |_| form.download(on_close)>
                    {Icon::Download.view()}
                    "Download the site"
                </button>
            </div>
        </Dialog>
    }
    .into_any()
}

impl Form {
    fn model_field(self, models: Vec<DefaultModel>) -> AnyView {
        let chosen = self.model.get_untracked();
        let option =
            |it: &DefaultModel| view! { <option selected={*it == chosen}>{it.label()}</option> };
        let options = models.iter().map(option).collect_view();
        let pick = move |event: Event| {
            let model = models.get(chosen_index(&event));
            self.model.set(model.cloned().unwrap_or_default());
        };
        view! {
            <label class="field">
                <span>"Default model"</span>
                <select on:change=pick>{options}</select>
            </label>
        }
        .into_any()
    }

    /// Typing changes no list of files, so the texts are not tracked.
    fn site(self) -> Site {
        let mut site = Site {
            title: self.title.get_untracked(),
            greeting: self.greeting.get_untracked(),
            ..Site::default()
        };
        site.choose(&self.workflow.read());
        site.set_default_model(self.model.get_untracked());
        site
    }

    fn publication(self, added: &[String]) -> Result<Publication, String> {
        let setup = Setup::get();
        let keys = setup.access.keys();
        Publication::of(&setup.files(), &self.site(), added, &keys).map_err(|it| it.to_string())
    }

    fn contents(self) -> AnyView {
        let Publication { export, optional } = match self.publication(&[]) {
            Ok(publication) => publication,
            Err(error) => return view! { <Alert>{error}</Alert> }.into_any(),
        };
        let paths = export.files.paths_under("");
        let needed = paths.map(|path| view! { <li>{path.to_owned()}</li> }.into_any());
        let has_optional = !optional.is_empty();
        let rows: Vec<_> = needed
            .chain(optional.into_iter().map(|it| self.optional_row(it)))
            .collect();
        let left_out = export
            .warnings()
            .map(|text| view! { <Notice warning=true>{text}</Notice> });
        view! {
            <div class="field">
                <span>"Files that go in"</span>
                <ul class="publish-files mono" aria-label="Files that go in" tabindex="0">{rows}</ul>
                <small>
                    {has_optional.then_some("A node reads a path that is known only during a run. Tick the files that it needs. ")}
                    "Anyone who visits can read them. Your keys and chats stay out."
                </small>
            </div>
            {left_out.collect_view()}
        }
        .into_any()
    }

    fn optional_row(self, path: String) -> AnyView {
        let (label, ticked) = (path.clone(), self.added.read_untracked().contains(&path));
        let toggle = move |event: Event| {
            let mut added = self.added.write();
            added.retain(|it| *it != path);
            added.extend(event_target_checked(&event).then(|| path.clone()));
        };
        view! {
            <li>
                <label class="check"><input type="checkbox" checked=ticked on:change=toggle />{label}</label>
            </li>
        }
        .into_any()
    }

    fn download(self, on_done: Callback<()>) {
        let site = self.site();
        // The dialog opens with it next time, and an export carries it.
        Setup::get().edit(|files| site.write(files));
        let setup = self.publication(&self.added.read());
        let setup = setup.and_then(|it| it.export.zip().map_err(|error| error.to_string()));
        let title = given(site.title.trim()).unwrap_or_else(|| OWN_TITLE.to_owned());
        let cancel = self.cancel.read_value().signal();
        self.error.set(None);
        self.progress.set(Some(0.0));
        spawn_local(async move {
            let progress = move |share| _ = self.progress.try_set(Some(share));
            match async { site::pack(&setup?, &title, progress, &cancel).await }.await {
                Ok(zip) => {
                    download_blob(SITE_ZIP, zip);
                    toast(format!(
                        "Unpack {SITE_ZIP} into a folder of any static host."
                    ));
                    on_done.try_run(());
                }
                Err(error) => {
                    self.progress.try_set(None);
                    self.error.try_set(Some(error));
                }
            }
        });
    }
}
