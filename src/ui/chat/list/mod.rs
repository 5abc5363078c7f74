//! The list of chats in the sidebar, and its search. A first visit has no chats, so the rows load on first use.

mod arrows;
mod commands;
mod export;
mod folders;
mod rename;
mod row;
pub(in crate::ui) mod rows;
mod selection;

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::Element;

use crate::app::chat::library::{Hit, Library, Topic};
use crate::browser::clock::sleep;
use crate::ui::backup::go_to_import;
use crate::ui::library::Chats;
use crate::ui::parts::{draw_with, part};
use crate::ui::site;
use crate::ui::widgets::{Icon, focus, is_composing, is_enter};

/// Rows are drawn this many at a time, as the list is scrolled.
const BATCH: usize = 50;
const NEAR_END_PX: i32 = 400;
const TYPING_PAUSE: Duration = Duration::from_millis(120);

/// `None` while there is no search.
pub type Hits = RwSignal<Option<Vec<Hit>>>;

part!(list, rows_view: fn(Hits, RwSignal<usize>) -> AnyView = rows::view);
part!(controls, commands_view: fn(RwSignal<String>) -> AnyView = commands::view);

#[component]
pub fn ChatList() -> impl IntoView {
    let chats = Chats::expect();
    let (query, hits) = (RwSignal::new(String::new()), Hits::new(None));
    let limit = RwSignal::new(BATCH);
    search_while_typing(chats, query, hits);
    let has_chats = Memo::new(move |_| chats.read(Topic::List, Library::has_chats));
    let has_commands = Memo::new(move |_| !query.read().trim().is_empty() && !site::is_chat_only());
    let on_scroll = move |event: ev::Event| {
        let list: Element = event_target(&event);
        if list.scroll_height() - list.scroll_top() - list.client_height() < NEAR_END_PX {
            *limit.write() += BATCH;
        }
    };
    let on_key = move |event: ev::KeyboardEvent| {
        if is_enter(&event) || (event.key() == "ArrowDown" && !is_composing(&event)) {
            event.prevent_default();
            focus(".chat-command, .chat-list a");
        } else if event.key() == "Escape" && !is_composing(&event) && !query.read().is_empty() {
            event.prevent_default();
            query.set(String::new());
        }
    };
    let remark = move || match hits.read().as_ref().map(Vec::is_empty) {
        Some(true) => "No chat has these words.",
        None if !has_chats.get() && chats.is_loaded() => "Your chats will be listed here.",
        _ => "",
    };
    view! {
        <label class="chat-search">
            {Icon::Search.view()}
            <input
                type="search"
                aria-label="Search"
                placeholder="Search"
                prop:value=query
                on:input=move |event| query.set(event_target_value(&event))
                on:keydown=on_key
            />
        </label>
        {move || has_commands.get().then(|| draw_with(commands_view(), move |draw| draw(query)))}
        <nav class="chat-list" aria-label="Chats" on:scroll=on_scroll>
            {move || has_chats.get().then(|| draw_with(rows_view(), move |draw| draw(hits, limit)))}
            <p class="hint" aria-live="polite">{remark}</p>
        </nav>
        <button class="quiet small chat-import" hidden=move || has_chats.get() || site::is_assistant() on:click=|_| go_to_import()>"Bring chats from another app"</button>
    }
    .into_any()
}

/// The search is made again whenever a chat changes or a reply ends.
fn search_while_typing(chats: Chats, query: RwSignal<String>, hits: Hits) {
    Effect::new(move || {
        let words = query.get();
        if words.trim().is_empty() {
            return hits.set(None);
        }
        chats.track_all();
        spawn_local(async move {
            sleep(TYPING_PAUSE).await;
            let is_current = || *query.read_untracked() == words;
            if is_current() {
                let found = chats.search(&words).await;
                if is_current() {
                    hits.set(Some(found));
                }
            }
        });
    });
}
