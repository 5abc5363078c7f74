//! The message box. What is in it is the chat's draft, and survives a reload.

use std::sync::Arc;

use futures::lock::Mutex;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::{ev, html};
use web_sys::{DataTransfer, File};

use super::attachments::{Attachments, read_attachment};
use super::{OpenChat, images};
use crate::chat::{Attachment, Draft, Id};
use crate::engine::conversation::Role;
use crate::ui::memory::CarriedOnNotice;
use crate::ui::parts;
use crate::ui::widgets::{
    Alert, Icon, IconButton, files_in, focus, is_composing, is_enter, is_free_escape, picked_files,
};

/// For browsers that do not size the box to its text.
const MOST_ROWS: usize = 10;

/// Not on a touch screen, where the keyboard would cover the chat.
pub fn focus_composer() {
    let touch = window().match_media("(pointer: coarse)").ok().flatten();
    if !touch.is_some_and(|touch| touch.matches()) {
        focus(".composer textarea");
    }
}

#[derive(Clone, Copy)]
struct State {
    open: OpenChat,
    draft: RwSignal<Draft>,
    /// The draft was written in this tab, so that of another tab must not replace it.
    is_own: StoredValue<bool>,
    /// Why files could not be attached.
    refusals: RwSignal<Vec<String>>,
    /// Held while files are read, so that later files and Send wait their turn.
    reading: StoredValue<Arc<Mutex<()>>>,
}

impl State {
    fn edit(self, change: impl FnOnce(&mut Draft)) {
        parts::expect_talk();
        self.draft.update(change);
        self.is_own.set_value(!self.is_empty());
        self.open.chats.set_draft(self.open.id(), self.draft.get());
    }

    fn is_empty(self) -> bool {
        self.draft.read().is_blank()
    }

    fn send(self) {
        let (chat, reading) = (self.open.id(), self.reading.get_value());
        if reading.try_lock().is_some() {
            return self.send_now();
        }
        spawn_local(async move {
            let _turn = reading.lock().await;
            let all_were_read = self.refusals.try_with_untracked(Vec::is_empty) == Some(true);
            untrack(|| (all_were_read && chat == self.open.id()).then(|| self.send_now()));
        });
    }

    fn send_now(self) {
        if self.is_empty() || self.open.is_replying() {
            return;
        }
        self.open.send(self.draft.get().into_message(Role::User));
        self.edit(|draft| *draft = Draft::default());
        self.refusals.set(Vec::new());
    }

    fn stop(self) {
        if let Some(chat) = self.open.id() {
            self.open.replies.stop(chat);
        }
    }

    fn attach(self, files: Vec<File>) {
        let (chat, reading) = (self.open.id(), self.reading.get_value());
        self.refusals.set(Vec::new());
        spawn_local(async move {
            let _turn = reading.lock().await;
            for file in files {
                match read_attachment(chat, &file).await {
                    Ok(attachment) => untrack(|| self.add_to(chat, attachment)),
                    Err(refusal) => _ = self.refusals.try_update(|all| all.push(refusal)),
                }
            }
        });
    }

    /// The user may have left the chat while the file was read.
    fn add_to(self, chat: Option<Id>, attachment: Attachment) {
        if chat == self.open.id() && !self.draft.is_disposed() {
            return self.edit(|draft| draft.attach(attachment));
        }
        let mut draft = self.open.chats.draft(chat);
        draft.attach(attachment);
        self.open.chats.set_draft(chat, draft);
    }

    fn detach(self, attachment: Attachment) {
        self.edit(|draft| draft.detach(&attachment));
        if let Attachment::Image(id) = attachment {
            images::delete(self.open.id(), &[id]);
        }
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
    let (draft, refusals) = (RwSignal::default(), RwSignal::default());
    let state = State {
        open,
        draft,
        is_own: StoredValue::default(),
        refusals,
        reading: StoredValue::default(),
    };
    Effect::new(move |earlier: Option<Option<Id>>| {
        let (chat, stored) = (open.id(), open.chats.draft(open.id()));
        if earlier != Some(chat) || !state.is_own.get_value() {
            state.is_own.set_value(false);
            draft.set(stored);
        }
        chat
    });
    Effect::new(move || {
        open.id();
        refusals.set(Vec::new());
        focus_composer();
    });
    listen_on_window(state);

    let attached = Memo::new(move |_| draft.read().attachments());
    let alert = move || {
        let text = refusals.read().join("\n");
        (!text.is_empty()).then(|| view! { <Alert>{text}</Alert> })
    };
    view! {
        <div class="composer">
            <CarriedOnNotice />
            {alert}
            <div class="composer-box">
                <Attachments chat=Signal::derive(move || open.id()) attached on_remove=move |it| state.detach(it) />
                <TextBox state />
                <div class="composer-bar">
                    <AttachButton state />
                    <SendOrStop state />
                </div>
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn TextBox(state: State) -> impl IntoView {
    let text = Memo::new(move |_| state.draft.read().text.clone());
    let on_key = move |event: ev::KeyboardEvent| {
        if is_enter(&event) {
            event.prevent_default();
            state.send();
        } else if event.key() == "ArrowUp" && text.read().is_empty() && !is_composing(&event) {
            event.prevent_default();
            edit_last_question();
        }
    };
    let on_paste = move |event: ev::ClipboardEvent| {
        // An office program puts a picture of the copied text beside the text.
        let data = event.clipboard_data();
        let has_no_text = |data: &DataTransfer| !data.types().includes(&"text/plain".into(), 0);
        state.receive(&event, data.filter(has_no_text));
    };
    view! {
        <textarea
            aria-label="Message"
            placeholder="Write a message"
            dir="auto"
            enterkeyhint="send"
            rows=move || text.read().split('\n').take(MOST_ROWS).count()
            prop:value=text
            on:input=move |event| state.edit(|draft| draft.text = event_target_value(&event))
            on:keydown=on_key
            on:paste=on_paste
        />
    }
    .into_any()
}

fn edit_last_question() {
    use wasm_bindgen::JsCast;
    let buttons = document().query_selector_all(".message.user button[title=Edit]");
    let last = buttons
        .ok()
        .and_then(|all| all.get(all.length().checked_sub(1)?));
    if let Some(button) = last {
        button.unchecked_into::<web_sys::HtmlElement>().click();
    }
}

#[component]
fn AttachButton(state: State) -> impl IntoView {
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
fn SendOrStop(state: State) -> impl IntoView {
    let replying = Memo::new(move |_| state.open.is_replying());
    let label = move || if replying.get() { "Stop" } else { "Send" };
    let click = move |event: ev::MouseEvent| {
        if !replying.get() {
            state.send();
        } else if event.detail() < 2 {
            // The second half of a double click on Send does not count.
            state.stop();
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
fn listen_on_window(state: State) {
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
