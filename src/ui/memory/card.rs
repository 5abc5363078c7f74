//! One memory, summary or document, which can be edited or deleted.

use js_sys::Date;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::{ev, html};
use wasm_bindgen::JsValue;

use super::{Remembered, failure};
use crate::chat::memory::{Found, heading};
use crate::engine::memory::{Entry, EntryId};
use crate::ui::setup::Setup;
use crate::ui::widgets::{Confirm, Icon, IconButton, focus, is_composing, is_enter, toast};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Reading,
    Editing,
    Deleting,
}

#[derive(Clone, Copy)]
struct State {
    memory: Remembered,
    id: EntryId,
    mode: RwSignal<Mode>,
    is_saving: RwSignal<bool>,
    error: RwSignal<String>,
}

impl State {
    /// `None` deletes it.
    fn save(self, text: Option<String>) {
        let (engine, discussion) = (Setup::get().engine(), self.memory.discussion.get());
        self.is_saving.set(true);
        spawn_local(async move {
            let saved = engine
                .edit_memory(&discussion, self.id, text.as_deref())
                .await;
            let is_drawn = self.is_saving.try_set(false).is_none();
            match saved {
                Ok(()) if is_drawn => self.close(),
                Ok(()) => {}
                Err(error) if is_drawn => self.error.set(error.to_string()),
                Err(error) => toast(format!("The memory was not changed: {error}")),
            }
        });
    }

    fn close(self) {
        self.mode.set(Mode::Reading);
        self.error.set(String::new());
        focus(".inspector");
    }
}

#[component]
pub fn Card(memory: Remembered, found: Memo<Found>, id: EntryId) -> impl IntoView {
    let state = State {
        memory,
        id,
        mode: RwSignal::new(Mode::Reading),
        is_saving: RwSignal::new(false),
        error: RwSignal::default(),
    };
    let entry = Memo::new(move |_| found.read().get(id).cloned());
    let part = move |read: fn(&Entry) -> String| {
        Signal::derive(move || entry.read().as_ref().map(read).unwrap_or_default())
    };
    let name = part(|entry| heading(entry).to_owned());
    let text = part(|entry| entry.text.clone());
    let button = move |icon, label: &str, mode| {
        let on_click = move || state.mode.set(mode);
        view! { <IconButton icon label on_click disabled=state.is_saving /> }
    };
    let body = move || match state.mode.get() {
        Mode::Editing => editor(state, text.get_untracked()),
        _ => view! { <p class="memory-text" dir="auto">{text}</p> }.into_any(),
    };
    let question = move || {
        (state.mode.get() == Mode::Deleting).then(|| {
            let on_answer = move |agreed| {
                state.mode.set(Mode::Reading);
                if agreed {
                    state.save(None);
                }
            };
            let warning = "This cannot be undone. The chat itself stays as it is.";
            view! { <Confirm question="Delete this from the memory?" warning yes="Delete" on_answer /> }
        })
    };
    let mark = move || {
        let is_off = entry.read().as_ref()?.off_branch;
        let (class, words) = match memory.shared_with.read().is_empty() {
            true => ("badge warning", "No longer on this branch"),
            false => ("badge", "From another chat or branch"),
        };
        is_off.then(|| view! { <span class=class>{words}</span> })
    };
    view! {
        <div class="memory" role="group" aria-label=name>
            <div class="memory-bar">
                <h3 class="truncate" dir="auto">{name}</h3>
                <span class="hint grow">{part(day_stored)}</span>
                {button(Icon::Edit, "Edit", Mode::Editing)}
                {button(Icon::Trash, "Delete", Mode::Deleting)}
            </div>
            {body}
            {mark}
            <p class="hint" hidden=move || !state.is_saving.get()>"Waiting to save…"</p>
            {move || failure(state.error.get())}
            {question}
        </div>
    }
    .into_any()
}

fn editor(state: State, text: String) -> AnyView {
    let text = RwSignal::new(text);
    let area = NodeRef::<html::Textarea>::new();
    area.on_load(|area| _ = area.focus());
    let cannot_save = move || state.is_saving.get() || text.read().trim().is_empty();
    let save = move || state.save(Some(text.read().trim().to_owned()));
    let on_key = move |event: ev::KeyboardEvent| {
        if is_enter(&event) && (event.ctrl_key() || event.meta_key()) && !cannot_save() {
            save();
        } else if event.key() == "Escape" && !is_composing(&event) {
            event.prevent_default();
            state.close();
        }
    };
    view! {
        <textarea aria-label="Text to remember" dir="auto" rows="6" node_ref=area bind:value=text on:keydown=on_key />
        <div class="dialog-actions">
            <button class="small" on:click=move |_| state.close()>"Cancel"</button>
            <button class="small primary" disabled=cannot_save on:click=move |_| save()>"Save"</button>
        </div>
    }
    .into_any()
}

fn day_stored(entry: &Entry) -> String {
    let day = |seconds: i64| {
        let date = Date::new(&(seconds as f64 * 1000.0).into());
        date.to_locale_date_string("default", &JsValue::UNDEFINED)
            .into()
    };
    entry.stored_at.map(day).unwrap_or_default()
}
