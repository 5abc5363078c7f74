//! What the owner types and picks for a site. Typed text stays until it is published.

use std::sync::Arc;

use leptos::prelude::*;
use web_sys::Event;

use super::look::LookForm;
use crate::app::chat::Speakers;
use crate::app::publish::{
    ChatDefaults, DefaultModel, ModelSettings, Proposal, Site, VisitorPage, as_published_with,
    make_way_for,
};
use crate::app::setup::{Address, Choice};
use crate::browser::site::bundled_model;
use crate::engine::config::Files;
use crate::ui::open_chat::OpenChat;
use crate::ui::setup::{Setup, WorkflowSelect};
use crate::ui::site::{self, OWN_TITLE};
use crate::ui::storage::typed::TypedText;
use crate::ui::widgets::chosen_index;

#[derive(Clone, Copy)]
pub(super) struct SiteForm {
    title: TypedText,
    greeting: TypedText,
    system_prompt: TypedText,
    user_name: TypedText,
    assistant_name: TypedText,
    workflow: RwSignal<Choice>,
    model: RwSignal<DefaultModel>,
    look: LookForm,
    last_site: LastSite,
    /// Its switches, and the optional files that are ticked.
    pub page: RwSignal<VisitorPage>,
}

impl SiteForm {
    /// It starts from the last site that was published, and from how the owner's own chats start.
    pub fn new(open: OpenChat, workflow: Option<Choice>) -> Self {
        let last_site = LastSite::of(workflow.clone());
        let files = last_site.files.get();
        let last = Memo::new(move |_| Site::read(&last_site.files.read()).unwrap_or_default());
        let named = last.read().choice(&files).ok();
        let named = workflow.or(named.filter(|_| !last.read().workflow.is_empty()));
        let workflow = RwSignal::new(named.unwrap_or_else(|| Choice::new(open.header().workflow)));
        let speakers = Memo::new(move |_| speakers_in_use(open, &workflow.read()));
        Self {
            title: last_site.text_box("title", move || last.get().title),
            greeting: last_site.text_box("greeting", move || last.get().greeting),
            system_prompt: last_site.text_box("system-prompt", move || open.header().system_prompt),
            user_name: last_site.text_box("user-name", move || speakers.get().user),
            assistant_name: last_site.text_box("assistant-name", move || speakers.get().assistant),
            workflow,
            model: RwSignal::new(last.read().default_model()),
            look: LookForm::new(last_site),
            last_site,
            page: RwSignal::new(VisitorPage::to_propose(&files, bundled_model().is_some())),
        }
    }

    /// It reacts only to the workflow, since nothing else changes the list of files.
    pub fn proposal(self) -> Proposal {
        let choice = self.workflow.get();
        untrack(|| {
            let mut site = Site {
                title: self.title.get(),
                greeting: self.greeting.get(),
                ..Site::default()
            };
            site.choose(&choice);
            site.set_default_model(self.model.get());
            let chat = ChatDefaults {
                system_prompt: self.system_prompt.get(),
                user_name: self.user_name.get(),
                assistant_name: self.assistant_name.get(),
            };
            let mut page = self.look.add_to(self.page.get());
            page.auto_connect &= !site.server.is_empty();
            page.no_model_in_tab &= site.gguf.is_empty();
            Proposal { site, chat, page }
        })
    }

    /// Writes it into the setup, so that an export carries it and the dialog opens with it. The
    /// options of a chat stay typed, since the dialog takes those from the owner's chats.
    pub fn save(self) {
        let proposal = self.proposal();
        Setup::get().edit(|files| {
            make_way_for(files, &self.workflow.get_untracked());
            proposal.write(files);
        });
        self.last_site.workflow.set(None);
        self.title.typed.clear();
        self.greeting.typed.clear();
        self.look.clear();
    }

    pub fn preview(self) -> AnyView {
        self.look.preview(self.title, self.greeting)
    }

    pub fn view(self) -> AnyView {
        let workflow = Signal::derive(move || self.workflow.get().workflow);
        let pick = move |workflow| self.workflow.set(Choice::new(workflow));
        let settings = || {
            let summary = ModelSettings::of_owner(&Setup::get().files()).summary();
            let text = format!("A visitor's model starts with your settings: {summary}.");
            (!summary.is_empty()).then(|| view! { <p class="hint">{text}</p> })
        };
        view! {
            {title_line(self.title)}
            {area("Greeting", self.greeting)}
            {self.look.view()}
            <div class="field-pairs publish-choices">
                <label class="field">
                    <span>"Workflow"</span>
                    <WorkflowSelect value=workflow on_change=pick />
                </label>
                {self.model_field()}
            </div>
            <p class="hint" hidden=move || !self.server().is_some_and(|it| it.is_local())>
                "Visitors from the internet cannot reach this address. For them, use a public server that needs no key."
            </p>
            {self.switches()}
            {area("System prompt", self.system_prompt)}
            <div class="field-pairs">
                {line("The visitor's name", self.user_name)}
                {line("The assistant's name", self.assistant_name)}
            </div>
            {settings}
        }
        .into_any()
    }

    /// Reactive.
    fn server(self) -> Option<Address> {
        Address::parse(&self.model.read().server).ok()
    }

    fn switches(self) -> AnyView {
        let (page, model) = (self.page, self.model);
        let switch = move |label: &'static str,
                           of: fn(&mut VisitorPage) -> &mut bool,
                           ticked_is: bool,
                           is_shown: Signal<bool>| {
            let toggle =
                move |event| *of(&mut page.write()) = event_target_checked(&event) == ticked_is;
            view! {
                <label class="check" hidden=move || !is_shown.get()>
                    <input type="checkbox" prop:checked=move || *of(&mut page.get()) == ticked_is on:change=toggle />
                    <span>{label}</span>
                </label>
            }
        };
        let has_server = Signal::derive(move || !model.read().server.is_empty());
        let may_add_runtime = Signal::derive(move || {
            model.read().gguf.is_empty() && !site::assistant().page.no_model_in_tab
        });
        view! {
            <div class="field">
                {switch("Answer with this server at once. It must need no key", |it| &mut it.auto_connect, true, has_server)}
                {switch("Offer a model in the visitor's tab (28 MB more)", |it| &mut it.no_model_in_tab, false, may_add_runtime)}
                {switch("Only the chat, with no other screen", |it| &mut it.chat_only, true, true.into())}
                {switch("Let visitors open the steps of a reply", |it| &mut it.show_steps, true, Signal::derive(move || page.read().chat_only))}
            </div>
        }
        .into_any()
    }

    fn model_field(self) -> AnyView {
        let files = self.last_site.files.get_untracked();
        let mut models = DefaultModel::options(&files, &Site::read(&files).unwrap_or_default());
        // This site can pass on only the files that it has.
        models.retain(|it| it.gguf.is_empty() || !site::assistant().page.no_model_in_tab);
        let chosen = self.model.get_untracked();
        let option =
            |it: &DefaultModel| view! { <option selected={*it == chosen}>{it.label()}</option> };
        let options = models.iter().map(option).collect_view();
        let pick = move |event: Event| {
            let model = models.get(chosen_index(&event));
            let earlier = self.server().map(|it| it.origin());
            self.model.set(model.cloned().unwrap_or_default());
            let needs_no_key =
                |server: Address| Setup::get().access.key(&server.origin()).is_none();
            if self.server().map(|it| it.origin()) != earlier {
                self.page.write().auto_connect = self.server().is_some_and(needs_no_key);
            }
        };
        view! {
            <label class="field">
                <span>"Default model"</span>
                <select on:change=pick>{options}</select>
            </label>
        }
        .into_any()
    }
}

/// Names are set for each chat: those of the next, else of the latest on this workflow.
fn speakers_in_use(open: OpenChat, choice: &Choice) -> Speakers {
    let headers = open.chats.list().into_iter();
    let headers = headers.filter_map(|chat| open.chats.header(chat));
    let on_it = headers.filter(|header| header.workflow == choice.workflow);
    let latest = on_it.max_by_key(|header| header.updated_at);
    let next = Some(open.header().speakers).filter(|it| *it != Speakers::default());
    next.or(latest.map(|it| it.speakers)).unwrap_or_default()
}

/// The site whose choices the dialog starts from.
#[derive(Clone, Copy)]
pub(super) struct LastSite {
    /// The setup, with that site's file.
    pub files: Memo<Arc<Files>>,
    /// None for the one that was published last.
    workflow: RwSignal<Option<Choice>>,
    place: StoredValue<String>,
}

impl LastSite {
    /// Each collection has its own.
    fn of(workflow: Option<Choice>) -> Self {
        let label = workflow.as_ref().map(|it| format!("{}/", it.label));
        let workflow = RwSignal::new(workflow);
        let files = Memo::new(move |_| match &*workflow.read() {
            Some(workflow) => as_published_with(&Setup::get().files(), workflow).into(),
            None => Setup::get().files(),
        });
        let place = StoredValue::new(format!("publish/{}", label.unwrap_or_default()));
        Self {
            files,
            workflow,
            place,
        }
    }

    pub fn text_box(
        self,
        name: &str,
        saved: impl Fn() -> String + Send + Sync + 'static,
    ) -> TypedText {
        TypedText::at(
            &(self.place.get_value() + name),
            Memo::new(move |_| saved()),
        )
    }
}

fn title_line(text: TypedText) -> AnyView {
    let input = view! {
        <input dir="auto" autofocus placeholder=OWN_TITLE prop:value=move || text.get() on:input=text.on_input() />
    };
    field("Title", text, input.into_any())
}

fn line(label: &'static str, text: TypedText) -> AnyView {
    let input =
        view! { <input dir="auto" prop:value=move || text.get() on:input=text.on_input() /> };
    field(label, text, input.into_any())
}

pub(super) fn area(label: &'static str, text: TypedText) -> AnyView {
    let area = view! { <textarea rows="2" dir="auto" prop:value=move || text.get() on:input=text.on_input() /> };
    field(label, text, area.into_any())
}

fn field(label: &'static str, text: TypedText, control: AnyView) -> AnyView {
    let changed_since = move || {
        let saved = text.saved.get();
        let has_changed = text.typed.base().is_some_and(|base| base != saved);
        (has_changed && !saved.is_empty() && saved != text.get()).then(|| {
            let take = move |_| text.typed.discard("What you typed is replaced.");
            view! {
                <p class="hint">
                    {format!("Since you typed this, it was changed to “{saved}”. ")}
                    <button class="small" on:click=take>"Use that"</button>
                </p>
            }
        })
    };
    view! {
        <div>
            <label class="field"><span>{label}</span> {control}</label>
            {changed_since}
        </div>
    }
    .into_any()
}
