//! The dialog that makes a site of one workflow.

use futures::FutureExt;
use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;

use super::contents::{self, SiteContents};
use super::form::SiteForm;
use crate::app::documents::{Indexing, in_tab_model};
use crate::app::publish::{Proposal, embed_tag};
use crate::app::setup::Choice;
use crate::browser::site::SiteCopy;
use crate::ui::open_chat::OpenChat;
use crate::ui::secrets::LeftOut;
use crate::ui::setup::Setup;
use crate::ui::site::{OWN_TITLE, given};
use crate::ui::storage::typed;
use crate::ui::widgets::{Alert, CopyButton, Dialog, Glyph, Icon, Notice, download_blob, toast};

const SITE_ZIP: &str = "tabloom-site.zip";

/// The dialog, and what it leaves on the screen.
#[derive(Clone, Copy)]
pub(crate) struct Publisher {
    is_open: RwSignal<bool>,
    /// Default: that of the last site.
    workflow: StoredValue<Option<Choice>>,
    /// The tag that embeds the site that was downloaded last.
    tag: RwSignal<Option<String>>,
    left_out: LeftOut,
}

impl Publisher {
    pub fn new() -> Self {
        Self {
            is_open: RwSignal::default(),
            workflow: StoredValue::default(),
            tag: RwSignal::default(),
            left_out: LeftOut::new(SITE_ZIP),
        }
    }

    pub fn open(self, workflow: Option<Choice>) {
        self.workflow.set_value(workflow);
        self.is_open.set(true);
    }

    pub fn button(self) -> AnyView {
        let about = || match typed::places("publish/").is_empty() {
            true => "Put an assistant on any static host",
            false => "What you typed there is kept",
        };
        view! { <button title=about on:click=move |_| self.open(None)>{Glyph::GLOBE.view()} "Publish"</button> }.into_any()
    }

    pub fn view(self) -> AnyView {
        let embedding = move |tag: String| {
            view! {
                <Notice>
                    <p>"To add the assistant to the pages of any site, give them this tag, with the folder's address in it."</p>
                    <div class="row embed-tag">
                        <code class="grow">{tag.clone()}</code>
                        <CopyButton label="Copy the tag" text=move || tag.clone() />
                    </div>
                </Notice>
            }
        };
        view! {
            {move || self.tag.get().map(embedding)}
            {self.left_out.view()}
            <Show when=move || self.is_open.get()>
                <PublishDialog publisher=self />
            </Show>
        }
        .into_any()
    }
}

#[derive(Clone, Copy)]
struct Packing {
    /// The fraction done, while packing.
    progress: RwSignal<Option<f64>>,
    error: RwSignal<Option<String>>,
    /// Closing the dialog stops the packing.
    task: StoredValue<Option<AbortHandle>>,
    publisher: Publisher,
}

#[component]
fn PublishDialog(publisher: Publisher) -> impl IntoView {
    let form = untrack(|| SiteForm::new(OpenChat::expect(), publisher.workflow.get_value()));
    let contents = Memo::new_with_compare(move |_| SiteContents::of(&form.proposal()), |_, _| true);
    let packing = Packing {
        progress: RwSignal::default(),
        error: RwSignal::default(),
        task: StoredValue::default(),
        publisher,
    };
    on_cleanup(move || packing.task.get_value().iter().for_each(AbortHandle::abort));
    let is_busy = move || packing.progress.get().is_some();
    let cannot_start = move || is_busy() || contents.read().is_err();
    view! {
        <Dialog title="Make a site" on_close=move || _ = publisher.is_open.try_set(false)>
            <p class="muted">"You get one zip, to unpack on any static host. It needs no server, and no key of yours."</p>
            <div class="publish-columns">
                <div class="stack">{form.view()}</div>
                <div class="stack">
                    {form.preview()}
                    {move || contents::draw(&contents.read(), form.page)}
                </div>
            </div>
            {move || packing.error.get().map(|error| view! { <Alert>{error}</Alert> })}
            <div class="dialog-actions publish-actions">
                <progress aria-label="Packing" hidden=move || !is_busy() value=packing.progress />
                <button class="primary" disabled=cannot_start on:click=move |_| packing.start(form)>
                    {Icon::Download.view()}
                    "Download the site"
                </button>
            </div>
        </Dialog>
    }
    .into_any()
}

impl Packing {
    fn start(self, form: SiteForm) {
        let proposal = form.proposal();
        let contents = SiteContents::of(&proposal);
        form.save();
        self.error.set(None);
        self.progress.set(Some(0.0));
        let (work, task) = abortable(async move {
            let packed = async {
                let mut contents = contents?;
                Ok((
                    self.pack(&proposal, &mut contents).await?,
                    contents.omissions,
                ))
            };
            match packed.await {
                Ok((zip, omissions)) => {
                    download_blob(SITE_ZIP, zip);
                    toast(format!(
                        "Unpack {SITE_ZIP} into a folder of any static host."
                    ));
                    self.publisher.left_out.show(omissions);
                    self.publisher.tag.set(Some(embed_tag(&proposal.page)));
                    self.publisher.is_open.set(false);
                }
                Err(error) => {
                    self.progress.set(None);
                    self.error.set(Some(error));
                }
            }
        });
        self.task.set_value(Some(task));
        spawn_local(work.map(drop));
    }

    async fn pack(self, proposal: &Proposal, contents: &mut SiteContents) -> Result<Blob, String> {
        let SiteContents {
            export,
            searched,
            runs_python,
            ..
        } = contents;
        let progress = move |share| _ = self.progress.try_set(Some(share));
        let on_embedded = |done, total| progress(done as f64 / total as f64);
        let engine = untrack(|| Setup::get().engine());
        let indexing = Indexing {
            on_embedded: &on_embedded,
            ..Indexing::new(&engine, Some(&proposal.site.user))
        };
        let indexed = indexing.add_to_site(&mut export.files, searched).await;
        indexed.map_err(|error| format!("The documents could not be indexed: {error}"))?;

        let embedding_model = in_tab_model(&export.files);
        let copy = SiteCopy {
            title: given(&proposal.site.title).unwrap_or(OWN_TITLE.to_owned()),
            features: proposal
                .page
                .features(embedding_model.is_some(), *runs_python),
            embedding_model,
        };
        copy.pack(&export.zip().map_err(|error| error.to_string())?, progress)
            .await
    }
}
