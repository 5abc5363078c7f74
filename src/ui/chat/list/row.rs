//! A chat in the list, and what can be done to it there.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::arrows::move_focus;
use super::export::{ExportFormat, export};
use super::rename::{title_box, typed_title};
use super::rows::List;
use crate::app::chat::library::Excerpt;
use crate::app::markdown::direction;
use crate::app::storage::Id;
use crate::app::wording::counted;
use crate::ui::open_chat::OpenChat;
use crate::ui::route::PageRoute;
use crate::ui::widgets::{Icon, Menu, MenuItem, event_within, focus, toast_with_undo};

pub(super) fn chat_row(list: List, chat: Id) -> AnyView {
    let (open, hits) = (OpenChat::expect(), list.hits);
    let chats = open.chats;
    let renaming = RwSignal::new(false);
    let title = move || chats.header(chat).map(|it| it.label().to_owned());
    let is_pinned = move || chats.header(chat).is_some_and(|header| header.pinned);
    let hit = move || {
        hits.read()
            .iter()
            .flatten()
            .find(|it| it.chat == chat)
            .cloned()
    };
    let show_hit = move |_| {
        let found = hit().and_then(|hit| hit.message);
        if let Some(message) = found.filter(|id| !chats.branch(chat).contains(id)) {
            chats.select(chat, message);
        }
        open.sought.set(found);
    };
    let select_range = move |event: MouseEvent| {
        if event.shift_key() && event_within(&event, ".chat-tick") {
            request_animation_frame(move || _ = list.selection.extend_to(chat, &list.chats()));
        }
    };
    let details = move || {
        let mut details = Vec::new();
        if chats.is_replying(chat) {
            details.push(mark("Replying", "chat-mark replying", ().into_any()));
        } else if typed_title(chat).exists() {
            details.push(mark("Has an unsaved title", "chat-mark", Icon::Edit.view()));
        } else if is_pinned() {
            details.push(mark("Pinned", "chat-mark", Icon::Pin.view()));
        }
        details.extend(hit().and_then(|hit| hit.excerpt).map(excerpt));
        details
    };
    let actions = move || {
        let pin = if is_pinned() { "Unpin" } else { "Pin" };
        let item = move |icon, label: &'static str, danger, act: fn(OpenChat, Id)| {
            view! { <MenuItem icon label danger on_click=move || act(open, chat) /> }.into_any()
        };
        vec![
            view! { <MenuItem icon=Icon::Edit label="Rename" on_click=move || renaming.set(true) /> }.into_any(),
            item(Icon::Pin, pin, false, toggle_pin),
            view! { <MenuItem icon=Icon::Folder label="Move to a folder" on_click=move || list.moving.set(Some(vec![chat])) /> }.into_any(),
            view! { <MenuItem icon=Icon::Check label="Select" on_click=move || list.selection.set(&[chat], true) /> }.into_any(),
            item(Icon::File, "Export as Markdown", false, |open, chat| export(open.chats, vec![chat], ExportFormat::Markdown)),
            item(Icon::Download, "Export as JSON", false, |open, chat| export(open.chats, vec![chat], ExportFormat::Json)),
            item(Icon::Trash, "Delete", true, |open, chat| delete(open, vec![chat])),
        ]
    };
    view! {
        <div class="chat-row" on:click=select_range>
            {list.selection.checkbox(Signal::derive(move || title().unwrap_or_default()), Signal::stored(vec![chat]))}
            <a
                class="truncate"
                dir=move || direction::of_text(&title().unwrap_or_default())
                href=route_of(chat).href()
                title=title
                aria-current=move || (open.id() == Some(chat)).then_some("page")
                on:click=show_hit
                on:keydown=move_focus
            >
                {title}
            </a>
            {details}
            <Menu label="Actions">{untrack(actions)}</Menu>
            {move || renaming.get().then(|| title_box(chats, chat, renaming, focus_row))}
        </div>
    }
    .into_any()
}

fn route_of(chat: Id) -> PageRoute {
    PageRoute::Chat(Some(chat.to_string()))
}

fn focus_row(chat: Id) {
    focus(&format!(".chat-row a[href='{}']", route_of(chat).href()));
}

fn mark(label: &'static str, class: &'static str, icon: AnyView) -> AnyView {
    view! { <span class=class role="img" aria-label=label title=label>{icon}</span> }.into_any()
}

fn excerpt(text: Excerpt) -> AnyView {
    view! { <p class="hint" dir="auto">{text.before}<mark>{text.found}</mark>{text.after}</p> }
        .into_any()
}

fn toggle_pin(open: OpenChat, chat: Id) {
    open.chats.edit(chat, |header| header.pinned ^= true);
}

pub(super) fn delete(open: OpenChat, chats: Vec<Id>) {
    let what = match chats[..] {
        [only] => format!("“{}”", open.chats.header(only).unwrap_or_default().label()),
        _ => counted(chats.len(), "chat"),
    };
    let was_open = open.id().filter(|chat| chats.contains(chat));
    chats.iter().for_each(|chat| open.replies.stop(*chat));
    open.chats.keeper().delete_all(&chats);
    if was_open.is_some() {
        PageRoute::Chat(None).replace();
    }
    toast_with_undo(format!("Deleted {what}"), move || {
        for chat in &chats {
            open.chats.edit(*chat, |header| header.deleted_at = None);
        }
        match was_open.filter(|_| PageRoute::current() == PageRoute::Chat(None)) {
            Some(chat) => route_of(chat).replace(),
            None => request_animation_frame(move || chats.into_iter().take(1).for_each(focus_row)),
        }
    });
}
