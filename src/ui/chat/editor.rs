//! Edits a message. The result is another version of it, so the old one stays.

use leptos::prelude::*;
use leptos::{ev, html};

use super::attachments::Attachments;
use super::composer::focus_composer;
use super::message::Row;
use crate::chat::Draft;
use crate::ui::widgets::{is_composing, is_enter};

#[component]
pub fn Editor(row: Row, editing: RwSignal<bool>) -> impl IntoView {
    let is_users = row.is_users();
    let draft = RwSignal::new(untrack(|| row.read(Draft::of)));
    let attached = Memo::new(move |_| draft.read().attachments());
    let area = NodeRef::<html::Textarea>::new();
    area.on_load(|area| _ = area.focus());
    let can_save = move || !draft.read().is_blank() && !row.open.is_replying();
    let close = move || {
        editing.set(false);
        focus_composer();
    };
    let save = move || {
        if can_save() {
            add_version(row, draft.get());
            close();
        }
    };
    let on_key = move |event: ev::KeyboardEvent| {
        // In a reply, which has many lines, Enter alone starts another.
        if is_enter(&event) && (is_users || event.ctrl_key() || event.meta_key()) {
            event.prevent_default();
            save();
        } else if event.key() == "Escape" && !is_composing(&event) {
            event.prevent_default();
            close();
        }
    };
    view! {
        <div class="message-editor">
            <Attachments chat=Some(row.chat) attached on_remove=move |it| draft.write().detach(&it) />
            <textarea
                aria-label="Edited text"
                dir="auto"
                rows="5"
                node_ref=area
                prop:value=draft.get_untracked().text
                on:input=move |event| draft.write().text = event_target_value(&event)
                on:keydown=on_key
            />
            <div class="dialog-actions">
                <button on:click=move |_| close()>"Cancel"</button>
                <button class="primary" disabled=move || !can_save() on:click=move |_| save()>
                    {if is_users { "Save and ask" } else { "Save" }}
                </button>
            </div>
        </div>
    }
    .into_any()
}

fn add_version(row: Row, draft: Draft) {
    let Row { open, chat, id, .. } = row;
    let version = open
        .chats
        .with_message(chat, id, |old| draft.into_message(old.role.clone()));
    match version {
        Some(version) if row.is_users() => open.ask(chat, row.parent(), version),
        Some(version) => _ = open.chats.add(chat, row.parent(), version),
        None => {}
    }
}
