//! Edits a message. The result is another version of it, so the old one stays.

use leptos::prelude::*;
use leptos::{ev, html};

use super::composer::focus_composer;
use super::message::Row;
use crate::chat::Message;
use crate::ui::widgets::{is_composing, is_enter};

#[component]
pub fn Editor(row: Row, editing: RwSignal<bool>) -> impl IntoView {
    let is_users = row.is_users();
    let text = RwSignal::new(untrack(|| row.read(|message| message.text.clone())));
    let area = NodeRef::<html::Textarea>::new();
    area.on_load(|area| _ = area.focus());
    let has_attachments = row.part(|it| !it.files.is_empty() || !it.images.is_empty());
    let can_save = move || {
        let has_content = !text.read().trim().is_empty() || has_attachments.get();
        has_content && !row.open.is_replying()
    };
    let close = move || {
        editing.set(false);
        focus_composer();
    };
    let save = move || {
        if can_save() {
            add_version(row, text.get());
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
            <textarea aria-label="Edited text" dir="auto" rows="5" node_ref=area bind:value=text on:keydown=on_key />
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

fn add_version(row: Row, text: String) {
    let Row { open, chat, id, .. } = row;
    let version = open.chats.with_message(chat, id, |old| {
        let mut version = Message::new(old.role.clone(), text);
        version.files.clone_from(&old.files);
        version.images.clone_from(&old.images);
        version
    });
    match version {
        Some(version) if row.is_users() => open.ask(chat, row.parent(), version),
        Some(version) => _ = open.chats.add(chat, row.parent(), version),
        None => {}
    }
}
