//! The pane that shows what a chat's discussion remembers, and lets the user correct it.

mod actions;
mod card;
mod rebuild;
mod remembered;
mod sharing;

use leptos::prelude::*;

use actions::Actions;
use card::Card;
use remembered::Remembered;
pub use remembered::{STORE, note_discussion};
pub use sharing::CarriedOnNotice;
use sharing::Sharing;

use super::chat::OpenChat;
use super::setup::Setup;
use super::widgets::{Icon, error_alert};
use crate::chat::memory::Found;
use crate::chat::setup::Choice;
use crate::engine::memory::Entry;

/// How many memories are drawn at a time.
const PAGE: usize = 50;
const SAMPLES_WITH_MEMORY: [&str; 2] = ["Long chat", "Recall by search"];

#[component]
pub fn MemoryPane() -> impl IntoView {
    let open = OpenChat::expect();
    // A search or an edit does not follow the user into another chat.
    (move || {
        open.id();
        untrack(|| pane(Remembered::watch(open)))
    })
    .into_any()
}

fn pane(memory: Remembered) -> AnyView {
    let is_empty = Memo::new(move |_| {
        let listing = memory.listing.read();
        listing.as_ref().map(|listing| listing.entries.is_empty())
    });
    let body = move || match is_empty.get()? {
        true => Some(view! { <Empty open=memory.open /> }.into_any()),
        false => Some(view! { <Entries memory /> }.into_any()),
    };
    let problems = move || {
        let listing = memory.listing.read();
        let problems = listing.iter().flat_map(|listing| &listing.problems);
        let lines: Vec<_> = problems.map(ToString::to_string).collect();
        failure(lines.join("\n"))
    };
    view! {
        <Sharing memory />
        <Actions memory />
        {problems}
        {body}
    }
    .into_any()
}

/// An alert, unless the text is empty.
fn failure(text: String) -> Option<AnyView> {
    (!text.is_empty()).then(|| error_alert(text))
}

#[component]
fn Entries(memory: Remembered) -> impl IntoView {
    let (query, most) = (RwSignal::new(String::new()), RwSignal::new(PAGE));
    let found = Memo::new(move |_| {
        let listing = memory.listing.read();
        let entries = listing.as_ref().map_or(&[][..], |it| &it.entries);
        Found::among(entries, &query.read(), most.get())
    });
    let cards = move |part: fn(&Found) -> &[Entry]| {
        let ids = move || {
            part(&found.read())
                .iter()
                .map(|it| it.id)
                .collect::<Vec<_>>()
        };
        let card = move |id| view! { <Card memory found id /> };
        view! { <For each=ids key=|id| *id children=card /> }.into_any()
    };
    let count = move || match found.read().total {
        0 if query.read().trim().is_empty() => String::new(),
        0 => "No memory holds these words.".to_owned(),
        1 => "1 memory".to_owned(),
        count => format!("{count} memories, newest first"),
    };
    view! {
        <input type="search" aria-label="Search the memory" placeholder="Search" bind:value=query />
        {cards(|found| &found.texts)}
        <p class="hint" role="status">{count}</p>
        {cards(|found| &found.memories)}
        <button hidden=move || found.read().total <= most.get() on:click=move |_| *most.write() += PAGE>
            "Show older memories"
        </button>
    }
    .into_any()
}

#[component]
fn Empty(open: OpenChat) -> impl IntoView {
    let offer = move |Choice { label, workflow }| {
        view! { <button on:click=move |_| open.choose_workflow(workflow.clone())>"Use " {label}</button> }
    };
    let advice = move || {
        let mut samples = Setup::get().choices();
        samples
            .retain(|it| it.workflow.user.is_none() && SAMPLES_WITH_MEMORY.contains(&&*it.label));
        let current = open.header().workflow;
        let text = if samples.iter().any(|it| it.workflow == current) {
            samples.clear();
            "This workflow starts to remember after a few turns."
        } else {
            "A workflow with memory nodes writes here as the chat grows."
        };
        view! {
            <p>{text}</p>
            <div class="row">{samples.into_iter().map(offer).collect_view()}</div>
        }
    };
    view! {
        <div class="empty memory-empty">
            {Icon::Bulb.view()}
            <h3>"Nothing is remembered yet"</h3>
            {advice}
        </div>
    }
    .into_any()
}
