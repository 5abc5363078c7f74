//! Chats that have one memory: a new chat can carry on another's, and a tag can name one.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Remembered;
use super::actions::forget;
use super::remembered::{other_chats, others_with};
use crate::app::chat::Header;
use crate::ui::open_chat::OpenChat;
use crate::ui::parts::{act_with, part};
use crate::ui::reply::memory::{ShownBranch, deleted_with, is_in_use};
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Notice, focus};

/// Opens a new chat with the memory and the settings of the open one.
pub fn carry_on(
    Remembered {
        open, discussion, ..
    }: Remembered,
) {
    let header = open.header();
    change_next(open, |next| next.carry_on(&header, &discussion.read()));
    PageRoute::Chat(None).go();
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
    let of_deleted = move || {
        let is_deleted = carried_on(open)?.is_empty();
        is_deleted.then(|| view! { <option value="deleted" disabled prop:selected=true>"A deleted chat"</option> })
    };
    let choose = move |event| {
        let chat = event_target_value(&event).parse().ok();
        let source = chat.and_then(|chat| open.chats.header(chat));
        change_next(open, |next| match &source {
            Some(source) => next.carry_on(source, source.latest_discussion()),
            None => next.discussion_id.clear(),
        });
        if let Some(source) = source {
            spawn_local(record_branch(open, source));
        }
    };
    view! {
        <label class="field" hidden=move || open.chats.list().is_empty()>
            <span>"Carry on the memory of"</span>
            <select on:change=choose>
                <option value="">"No other chat"</option>
                {options}
                {of_deleted}
            </select>
        </label>
    }
    .into_any()
}

/// Shown in a new chat that does not start from nothing.
#[component]
pub fn CarriedOnNotice() -> impl IntoView {
    let open = OpenChat::expect();
    let sources = Memo::new(move |_| carried_on(open).map(|chats| named(&chats)));
    let start_afresh = move |_| change_next(open, |next| next.discussion_id.clear());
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

/// The chats whose memory the new chat that the user sees carries on, if it does. Reactive.
fn carried_on(open: OpenChat) -> Option<Vec<Header>> {
    let is_new = open.id().is_none() && open.chats.is_loaded();
    let discussion = is_new.then(|| open.header().discussion_id);
    Some(others_with(open, &discussion.filter(|id| !id.is_empty())?))
}

/// Changes the unsent new chat. A memory that was kept for it alone goes.
fn change_next(open: OpenChat, change: impl FnOnce(&mut Header)) {
    let mut dropped = None;
    open.edit_next(|next| {
        let before = next.discussion_id.clone();
        change(next);
        dropped = Some(before).filter(|it| !it.is_empty() && *it != next.discussion_id);
    });
    let is_orphan =
        |id: &String| !is_in_use(open.chats, id) && deleted_with(open.chats, id).is_empty();
    if let Some(discussion) = dropped.filter(is_orphan) {
        act_with(forgetter(), |forget| forget(discussion));
    }
}

part!(extras, forgetter: fn(String) = forget);

/// So that a chat which carries on this one's memory gets that of the displayed branch.
async fn record_branch(open: OpenChat, source: Header) {
    let engine = untrack(|| Setup::get().engine());
    let ShownBranch { turn, chat } = ShownBranch::of(open.chats, &source).await;
    // What cannot be read or saved shows in the pane, which lists the same memory.
    _ = engine.memory_overview(&turn, Some(chat)).await;
}

fn named(chats: &[Header]) -> String {
    match chats {
        [] => "a deleted chat".to_owned(),
        [only] => format!("“{}”", only.label()),
        [first, rest @ ..] => format!("“{}” and {} more", first.label(), rest.len()),
    }
}
