//! The message box. What is in it is the chat's draft, and survives a reload.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::{ev, html};
use web_sys::{DataTransfer, File};

use super::attachments::{Attachments, detach, read_attachment};
use super::conversation::preload_log;
use super::slash;
use super::text_files::{EncodingChoice, FileRefusal, attach_long_text};
use super::unsaved_edit::UnsavedEditNotice;
use crate::app::chat::Attachment;
use crate::app::markdown::direction;
use crate::app::setup::{Address, is_built_in};
use crate::app::storage::Id;
use crate::engine::conversation::Role;
use crate::ui::library::{TypedDraft, images};
use crate::ui::memory::CarriedOnNotice;
use crate::ui::open_chat::{OpenChat, open_editor};
use crate::ui::parts::{draw_with, part};
use crate::ui::setup::Setup;
use crate::ui::widgets::{
    Alert, Icon, IconButton, files_in, focus, is_composing, is_enter, is_free_escape, picked_files,
};
use crate::ui::{reply, site, tools};

/// For browsers that do not size the box to its text.
const MOST_ROWS: usize = 10;

/// Not on a touch screen, where the keyboard would cover the chat.
pub fn focus_composer() {
    if !is_touch_screen() {
        focus(".composer textarea");
    }
}

/// A touch keyboard has no Shift+Enter, so there Enter starts a line and the button sends.
pub(super) fn is_submit(event: &ev::KeyboardEvent) -> bool {
    is_enter(event) && (event.ctrl_key() || event.meta_key() || !is_touch_screen())
}

pub(super) fn enter_key_hint() -> &'static str {
    if is_touch_screen() { "enter" } else { "send" }
}

fn is_touch_screen() -> bool {
    let touch = window().match_media("(pointer: coarse)").ok().flatten();
    touch.is_some_and(|touch| touch.matches())
}

#[derive(Clone, Copy)]
struct ComposerState {
    open: OpenChat,
    text: Memo<String>,
    attached: Memo<Vec<Attachment>>,
    refusals: RwSignal<Vec<FileRefusal>>,
    /// Held while files are read, so that later files and Send wait their turn.
    reading: StoredValue<Arc<Mutex<()>>>,
}

type ReadFile = fn(Option<Id>, &File) -> LocalBoxFuture<'_, Result<Attachment, FileRefusal>>;

/// What is needed once there is something to attach.
#[derive(Clone, Copy)]
struct AttachmentTools {
    read: ReadFile,
    draw: fn(ComposerState) -> AnyView,
    draw_encoding_choice: fn(ComposerState, String, Arc<[u8]>) -> AnyView,
}

part!(controls, attachment_tools: AttachmentTools = AttachmentTools {
    read: |chat, file| read_attachment(chat, file).boxed_local(),
    draw: attachments,
    draw_encoding_choice: encoding_choice,
});

part!(controls, slash_menu: fn(Memo<String>, Callback<String>) -> AnyView = slash::menu);

impl ComposerState {
    fn new(open: OpenChat) -> Self {
        let draft = move || TypedDraft::of_chat(open.chats, open.id());
        Self {
            open,
            text: Memo::new(move |_| draft().text()),
            attached: Memo::new(move |_| draft().attached().attachments()),
            refusals: RwSignal::default(),
            reading: StoredValue::default(),
        }
    }

    /// For a change to the open chat's draft.
    fn draft(self) -> TypedDraft {
        reply::preload(untrack(|| self.open.header().workflow));
        preload_log();
        TypedDraft::of_chat(self.open.chats, untrack(|| self.open.id()))
    }

    fn is_empty(self) -> bool {
        self.text.read().trim().is_empty() && self.attached.read().is_empty()
    }

    fn send(self) {
        let (draft, reading) = (self.draft(), self.reading.get_value());
        let was_reading = reading.try_lock().is_none();
        if !was_reading && draft.attached().images.is_empty() {
            return self.send_now();
        }
        spawn_local(async move {
            let _turn = reading.lock().await;
            if !images::are_there(draft.chat, &untrack(|| draft.attached()).images).await {
                let text = "An attached image is not stored here. Remove it, or attach it again.";
                self.refusals.try_set(vec![text.to_owned().into()]);
                return;
            }
            let may_go = self
                .refusals
                .try_with_untracked(|all| !was_reading || all.is_empty());
            untrack(|| {
                (may_go == Some(true) && draft.chat == self.open.id()).then(|| self.send_now())
            });
        });
    }

    fn send_now(self) {
        if self.is_empty() || self.open.is_replying() {
            return;
        }
        let draft = self.draft();
        self.open.send(draft.get().into_message(Role::User));
        draft.clear();
        self.refusals.set(Vec::new());
    }

    fn stop(self) {
        if let Some(chat) = self.open.id() {
            self.open.replies.stop(chat);
        }
    }

    /// They go to the chat that is open now, even if the user leaves it while they are read.
    fn attach(self, files: Vec<File>) {
        let (draft, reading) = (self.draft(), self.reading.get_value());
        self.refusals.set(Vec::new());
        spawn_local(async move {
            let _turn = reading.lock().await;
            for file in files {
                let read = async {
                    let tools = attachment_tools().await.map_err(|it| it.to_string())?;
                    (tools.read)(draft.chat, &file).await
                };
                match read.await {
                    Ok(attachment) => draft.change_attached(|draft| draft.attach(attachment)),
                    Err(refusal) => _ = self.refusals.try_update(|all| all.push(refusal)),
                }
            }
        });
    }

    /// Attaches the files of a paste or a drop, and leaves text to the browser.
    fn receive(self, event: &ev::Event, data: Option<DataTransfer>) {
        let files = files_in(data.and_then(|data| data.files()));
        if !files.is_empty() {
            event.prevent_default();
            self.attach(files);
        }
    }
}

#[component]
pub fn Composer() -> impl IntoView {
    let open = OpenChat::expect();
    let state = ComposerState::new(open);
    Effect::new(move || {
        open.id();
        state.refusals.set(Vec::new());
        focus_composer();
    });
    listen_on_window(state);
    let is_command =
        Memo::new(move |_| state.text.read().starts_with('/') && !site::is_chat_only());
    let set_text = Callback::new(move |text| state.draft().set_text(text));
    view! {
        <div class="composer">
            <CarriedOnNotice />
            <UnsavedEditNotice />
            <div class="refusals"><Refusals state /></div>
            <div class="composer-box">
                <Show when=move || !state.attached.read().is_empty()>
                    {draw_with(attachment_tools(), move |tools| (tools.draw)(state))}
                </Show>
                {move || is_command.get().then(|| draw_with(slash_menu(), move |draw| draw(state.text, set_text)))}
                <TextBox state />
                <div class="composer-bar">
                    <AttachButton state />
                    {(!site::is_chat_only()).then(tools::tools_button)}
                    <SendOrStop state />
                </div>
            </div>
            {destination}
        </div>
    }
    .into_any()
}

/// Where a visitor's messages go, on a site that connects its own server. Reactive.
fn destination() -> Option<AnyView> {
    let assistant = Some(site::assistant()).filter(|it| it.page.auto_connect)?;
    let address = Setup::get()
        .my_server()
        .map_or(assistant.published.site.server.clone(), |it| it.address);
    let address = Address::parse(&address)
        .ok()
        .filter(|it| !is_built_in(&it.origin()))?;
    Some(view! { <p class="hint composer-note">{format!("Your messages are sent to {}.", address.host())}</p> }.into_any())
}

fn attachments(state: ComposerState) -> AnyView {
    let chat = Signal::derive(move || state.open.id());
    view! { <Attachments chat attached=state.attached on_remove=move |it| detach(state.draft(), it) /> }
        .into_any()
}

fn encoding_choice(state: ComposerState, name: String, bytes: Arc<[u8]>) -> AnyView {
    let refusal = FileRefusal::NotUtf8 {
        name: name.clone(),
        bytes: bytes.clone(),
    };
    let on_attach = move |attachment| {
        state
            .draft()
            .change_attached(|draft| draft.attach(attachment));
        state.refusals.write().retain(|other| *other != refusal);
        focus_composer();
    };
    view! { <EncodingChoice name bytes on_attach /> }.into_any()
}

/// Why files could not be attached.
#[component]
fn Refusals(state: ComposerState) -> impl IntoView {
    let draw = move || {
        let (mut sentences, mut choices) = (Vec::new(), Vec::new());
        for refusal in state.refusals.get() {
            match refusal {
                FileRefusal::Final(sentence) => sentences.push(sentence),
                FileRefusal::NotUtf8 { name, bytes } => {
                    choices.push(draw_with(attachment_tools(), move |tools| {
                        (tools.draw_encoding_choice)(state, name.clone(), bytes.clone())
                    }));
                }
            }
        }
        let alert =
            (!sentences.is_empty()).then(|| view! { <Alert>{sentences.join("\n")}</Alert> });
        (alert, choices)
    };
    draw.into_any()
}

#[component]
fn TextBox(state: ComposerState) -> impl IntoView {
    let text = state.text;
    let on_key = move |event: ev::KeyboardEvent| {
        if is_submit(&event) {
            event.prevent_default();
            state.send();
        } else if event.key() == "ArrowUp" && text.read().is_empty() && !is_composing(&event) {
            event.prevent_default();
            edit_last_question(state.open);
        }
    };
    let on_paste = move |event: ev::ClipboardEvent| {
        // An office program puts a picture of the copied text beside the text.
        let data = event.clipboard_data();
        let has_no_text = |data: &DataTransfer| !data.types().includes(&"text/plain".into(), 0);
        state.receive(&event, data.clone().filter(has_no_text));
        attach_long_text(state.draft(), &event, data);
    };
    view! {
        <textarea
            aria-label="Message"
            placeholder=if site::is_chat_only() { site::QUESTION_PROMPT } else { "Write a message" }
            dir=move || direction::of_text(&text.read())
            enterkeyhint=enter_key_hint()
            rows=move || text.read().split('\n').take(MOST_ROWS).count()
            prop:value=text
            on:input=move |event| state.draft().set_text(event_target_value(&event))
            on:keydown=on_key
            on:paste=on_paste
            on:drop=move |event| attach_long_text(state.draft(), &event, event.data_transfer())
        />
    }
    .into_any()
}

fn edit_last_question(open: OpenChat) {
    let Some(chat) = open.id().filter(|_| !open.is_replying()) else {
        return;
    };
    let is_question = |id: &Id| {
        open.chats
            .with_message(chat, *id, |it| it.role == Role::User)
            == Some(true)
    };
    if let Some(question) = open.chats.branch(chat).into_iter().rfind(is_question) {
        open_editor(open, chat, question);
    }
}

#[component]
fn AttachButton(state: ComposerState) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let pick = move || {
        if let Some(input) = input.get() {
            input.click();
        }
    };
    view! {
        <IconButton icon=Icon::Attach label="Attach files" on_click=pick />
        <input type="file" multiple hidden node_ref=input on:change=move |event| state.attach(picked_files(&event)) />
    }
    .into_any()
}

#[component]
fn SendOrStop(state: ComposerState) -> impl IntoView {
    let replying = Memo::new(move |_| state.open.is_replying());
    let label = move || if replying.get() { "Stop" } else { "Send" };
    let click = move |_| {
        match replying.get() {
            true => state.stop(),
            false => state.send(),
        }
        focus_composer();
    };
    view! {
        <button
            class="primary composer-submit"
            class:stop=replying
            aria-label=label
            title=label
            disabled=move || !replying.get() && state.is_empty()
            on:click=click
        >
            {move || if replying.get() { Icon::Stop } else { Icon::ArrowUp }.view()}
        </button>
    }
    .into_any()
}

/// Esc stops the reply, and files may be dropped, wherever on the screen it happens.
fn listen_on_window(state: ComposerState) {
    let on_key = move |event: ev::KeyboardEvent| match event.shift_key() {
        _ if !is_free_escape(&event) => {}
        true => focus(".composer textarea"),
        false => state.stop(),
    };
    let allow_files = |event: ev::DragEvent| {
        let types = event.data_transfer().map(|data| data.types());
        if types.is_some_and(|types| types.includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
    };
    let listeners = [
        window_event_listener(ev::keydown, on_key),
        window_event_listener(ev::dragover, allow_files),
        window_event_listener(ev::drop, move |event| {
            state.receive(&event, event.data_transfer())
        }),
    ];
    on_cleanup(|| listeners.into_iter().for_each(WindowListenerHandle::remove));
}
