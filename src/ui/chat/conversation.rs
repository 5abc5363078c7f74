//! The area above the message box: a stored chat's log, or the greeting of a new one.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::greeting::Greeting;
use super::log::message_log;
use crate::app::storage::Id;
use crate::browser::site::load_styles;
use crate::ui::library::Chats;
use crate::ui::parts::{draw_with, part};

part!(log, log_view: fn(Id, ReadSignal<bool>) -> AnyView = message_log);

/// Starts the download, so that it is over by the time a message is sent.
pub(super) fn preload_log() {
    // A failure shows when the part is needed.
    spawn_local(async { _ = log_view().await });
    spawn_local(async { _ = load_styles().await });
}

/// `chat` is `None` for a new one.
#[component]
pub fn Conversation(chat: Option<Id>) -> impl IntoView {
    view! { <div class="conversation">{chat.map_or_else(empty, stored)}</div> }.into_any()
}

fn empty() -> AnyView {
    view! {
        <div class="viewport" tabindex="0">
            <div class="log" role="log" aria-label="Conversation"></div>
        </div>
        <Greeting missing=Signal::stored(false) />
    }
    .into_any()
}

/// Reads the chat while the code that draws it downloads.
fn stored(chat: Id) -> AnyView {
    let (chats, (loaded, set_loaded)) = (Chats::expect(), signal(false));
    spawn_local(async move {
        chats.open(chat).await;
        set_loaded.try_set(true);
    });
    draw_with(log_view(), move |draw| draw(chat, loaded))
}
