//! The log of messages. Only a window of a long chat is drawn.

use leptos::prelude::*;

use super::greeting::Greeting;
use super::message::{MessageView, Row};
use super::omissions::history_line;
use super::row_memo::row_memo;
use super::scroll::{Scroll, Side};
use super::window::MessageWindow;
use crate::app::storage::Id;
use crate::ui::open_chat::OpenChat;
use crate::ui::widgets::{Icon, IconButton};

/// `loaded` turns true once the chat has been read from storage.
pub(in crate::ui) fn message_log(chat: Id, loaded: ReadSignal<bool>) -> AnyView {
    let open = OpenChat::expect();
    let is_missing = move || open.chats.header(chat).is_none();
    let shown = MessageWindow::new(open.chats, chat);
    let scroll = Scroll::new(Signal::derive(move || shown.has_more(Side::Later)));
    let show_more = move |side| {
        if shown.has_more(side) {
            scroll.hold_place(side);
            shown.widen(side);
        }
    };
    let on_scroll = move |_| scroll.scrolled().into_iter().for_each(show_more);
    let go_to_end = move || {
        shown.go_to_end();
        scroll.follow();
    };
    // A new reply scrolls to the end. One that ends does not.
    let replying = Memo::new(move |_| open.is_replying());
    Effect::watch(
        move || replying.get(),
        move |replying, _, _| replying.then(go_to_end),
        false,
    );
    seek(open.sought, shown, scroll);
    let last = Memo::new(move |_| shown.branch.read().last().copied());
    let history_start = Memo::new(move |_| shown.history_start());
    let draw = move |id| {
        let is_last = row_memo(move || last.get() == Some(id));
        let starts_history = row_memo(move || history_start.get() == Some(id));
        let line = move || starts_history.get().then(history_line);
        let row = Row {
            open,
            chat,
            id,
            is_last,
        };
        (line, view! { <MessageView row /> }.into_any())
    };
    let more = move |side, label: &'static str| {
        view! {
            <Show when=move || shown.has_more(side)>
                <button class="log-more small" on:click=move |_| show_more(side)>{label}</button>
            </Show>
        }
        .into_any()
    };

    view! {
        <div class="viewport" tabindex="0" node_ref=scroll.viewport on:scroll=on_scroll>
            {more(Side::Earlier, "Show earlier messages")}
            <div class="log" role="log" aria-label="Conversation" node_ref=scroll.content>
                <For each=move || shown.ids.get() key=|id| *id children=draw />
            </div>
            {more(Side::Later, "Show later messages")}
        </div>
        <Show when=move || loaded.get() && last.get().is_none()>
            <Greeting missing=Signal::derive(is_missing) />
        </Show>
        <div class="to-end" hidden=scroll.following>
            <IconButton icon=Icon::ArrowDown label="Go to the end" on_click=go_to_end />
        </div>
    }
    .into_any()
}

/// Moves the window to the sought message, once that is on the branch.
fn seek(sought: RwSignal<Option<Id>>, shown: MessageWindow, scroll: Scroll) {
    // Before the first draw, so that the end of the chat is not drawn for nothing.
    if let Some(message) = sought.get_untracked() {
        shown.go_to(message);
    }
    Effect::new(move |_| {
        let message = sought.get().filter(|id| shown.branch.read().contains(id))?;
        sought.set(None);
        if !shown.ids.read_untracked().contains(&message) {
            shown.go_to(message);
        }
        scroll.go_to(message);
        Some(())
    });
}
