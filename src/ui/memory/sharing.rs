//! Chats that have one memory: a new chat can carry on another's, and a tag can name one.

use leptos::prelude::*;

use super::Remembered;
use super::remembered::{other_chats, others_with};
use crate::chat::Header;
use crate::ui::chat::OpenChat;
use crate::ui::route::Route;
use crate::ui::widgets::{Notice, focus};

/// Opens a new chat with the memory and the settings of the open one.
pub fn carry_on(
    Remembered {
        open, discussion, ..
    }: Remembered,
) {
    let header = open.header();
    open.edit_next(|next| next.carry_on(&header, &discussion.read()));
    Route::Chat(None).go();
    focus(".composer textarea");
}

/// Says whose memory this is. In a new chat it is a choice.
#[component]
pub fn Sharing(memory: Remembered) -> impl IntoView {
    let open = memory.open;
    if open.id().is_none() {
        return view! { <Source open /> }.into_any();
    }
    let words = move || {
        let (discussion, others) = (memory.discussion.get(), memory.shared_with.read());
        let is_tagged = !discussion.is_empty() && discussion != open.header().discussion_id;
        let tag = is_tagged.then(|| format!("A tag names this memory: {discussion}. "));
        let shared = (!others.is_empty()).then(|| format!("Shared with {}.", named(&others)));
        let words: String = tag.into_iter().chain(shared).collect();
        (!words.is_empty()).then(|| view! { <p class="hint">{words}</p> })
    };
    words.into_any()
}

#[component]
fn Source(open: OpenChat) -> impl IntoView {
    let options = move || {
        let chosen = open.header().discussion_id;
        let option = |header: Header| {
            let is_chosen = header.latest_discussion() == chosen;
            let (id, label) = (header.id.to_string(), header.label().to_owned());
            view! { <option value=id prop:selected=is_chosen>{label}</option> }
        };
        other_chats(open).into_iter().map(option).collect_view()
    };
    let choose = move |event| {
        let chat = event_target_value(&event).parse().ok();
        let source = chat.and_then(|chat| open.chats.header(chat));
        open.edit_next(|next| match &source {
            Some(source) => next.carry_on(source, source.latest_discussion()),
            None => next.discussion_id.clear(),
        });
    };
    view! {
        <label class="field" hidden=move || open.chats.list().is_empty()>
            <span>"Carry on the memory of"</span>
            <select on:change=choose>
                <option value="">"No other chat"</option>
                {options}
            </select>
        </label>
    }
    .into_any()
}

/// Shown in a new chat that does not start from nothing.
#[component]
pub fn CarriedOnNotice() -> impl IntoView {
    let open = OpenChat::expect();
    let sources = Memo::new(move |_| {
        let discussion = open.id().is_none().then(|| open.header().discussion_id);
        let others = others_with(open, &discussion.filter(|id| !id.is_empty())?);
        (!others.is_empty()).then(|| named(&others))
    });
    let start_afresh = move |_| open.edit_next(|next| next.discussion_id.clear());
    let notice = move |sources: String| {
        view! {
            <Notice>
                <div class="row">
                    <span class="grow">{format!("Carries on the memory of {sources}")}</span>
                    <button class="small" on:click=start_afresh>"Start afresh"</button>
                </div>
            </Notice>
        }
    };
    (move || sources.get().map(notice)).into_any()
}

fn named(chats: &[Header]) -> String {
    match chats {
        [] => String::new(),
        [only] => format!("“{}”", only.label()),
        [first, rest @ ..] => format!("“{}” and {} more", first.label(), rest.len()),
    }
}
