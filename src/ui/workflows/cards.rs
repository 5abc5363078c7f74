//! A card for each workflow, which opens the editor and offers a chat.

use leptos::prelude::*;

use super::report::badge;
use crate::app::editor::entry_file;
use crate::app::setup::Choice;
use crate::app::workflows::cards::{Card, Group};
use crate::app::workflows::report::{Report, Verdict};
use crate::ui::open_chat::OpenChat;
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Icon, wrapping_name};

/// How many cards a group shows at first, so that the rest of the screen stays within reach.
const FIRST_SHOWN: usize = 24;
/// With more cards than this there is a search box.
const FEW: usize = 15;

const GROUPS: [(Group, &str, &str); 3] = [
    (Group::Own, "Your workflows", ""),
    (
        Group::Samples,
        "Samples",
        "Chat with one, or open it to see how it works.",
    ),
    (
        Group::Parts,
        "Parts",
        "These need inputs, so other workflows run them.",
    ),
];

/// `beside` is drawn next to the search box.
pub(super) fn draw(report: Memo<Report>, beside: AnyView) -> AnyView {
    let all = Memo::new(move |_| Card::all(&report.read(), &Setup::get().files()));
    let query = RwSignal::new(String::new());
    let found = Memo::new(move |_| {
        let mut cards = all.get();
        cards.retain(|card| card.matches(&query.read()));
        cards
    });
    let absence = move || match (found.read().is_empty(), all.read().is_empty()) {
        (false, _) => None,
        (true, true) => Some("There is no workflow yet. Make one with New, or import yours."),
        (true, false) => Some("No workflow has these words in its name or its description."),
    };
    view! {
        <div class="workflow-groups">
            <div class="workflow-filters row">
                <input type="search" class="grow" aria-label="Find a workflow" placeholder="Find a workflow" bind:value=query
                    hidden=move || all.read().len() <= FEW && query.read().is_empty() />
                {beside}
            </div>
            {GROUPS.map(|it| group(it, found))}
            {move || absence().map(|text| view! { <p class="empty" role="status">{text}</p> })}
        </div>
    }
    .into_any()
}

fn group(
    (group, title, about): (Group, &'static str, &'static str),
    found: Memo<Vec<Card>>,
) -> AnyView {
    let cards = Memo::new(move |_| {
        let mut cards = found.get();
        cards.retain(|card| card.group == group);
        cards
    });
    let most = RwSignal::new(FIRST_SHOWN);
    let shown = move || {
        cards
            .read()
            .iter()
            .take(most.get())
            .map(card)
            .collect_view()
    };
    let toggle = move |_| {
        most.update(|most| {
            *most = if *most == FIRST_SHOWN {
                usize::MAX
            } else {
                FIRST_SHOWN
            }
        })
    };
    let toggle_label = move || match most.get() {
        FIRST_SHOWN => format!("Show all {}", cards.read().len()),
        _ => "Show fewer".to_owned(),
    };
    view! {
        <section class="stack" hidden=move || cards.read().is_empty()>
            <div><h2>{title}</h2> <p class="muted">{about}</p></div>
            <ul class="workflow-cards">{shown}</ul>
            <button class="workflow-more" hidden=move || cards.read().len() <= FIRST_SHOWN on:click=toggle>{toggle_label}</button>
        </section>
    }
    .into_any()
}

fn card(card: &Card) -> AnyView {
    let Choice { label, workflow } = &card.choice;
    let (open, workflow) = (OpenChat::expect(), workflow.clone());
    let user = workflow
        .user
        .as_deref()
        .map(|user| view! { <span class="hint truncate">{user.to_owned()}</span> });
    let problem = match card.verdict {
        Verdict::Ready => None,
        Verdict::NeedsModel => Some(badge("warning", "Needs a model")),
        Verdict::Broken => Some(badge("danger", "Has errors")),
    };
    let chat = (card.group != Group::Parts).then(|| {
        let workflow = workflow.clone();
        let start = move |_| {
            PageRoute::Chat(None).go();
            open.choose_workflow(workflow.clone());
        };
        view! { <button class="small" aria-label=format!("Chat with {label}") on:click=start>{Icon::Chat.view()} "Chat"</button> }
    });
    let edit =
        move |_| PageRoute::Workflows(Some(entry_file(&Setup::get().engine(), &workflow))).go();
    view! {
        <li class="card workflow-card">
            <h3><button aria-label=format!("Edit {label}") on:click=edit><span>{wrapping_name(label)}</span></button></h3>
            <p class="muted" dir="auto">{card.description.clone()}</p>
            <div class="workflow-card-foot">{problem} {user} {chat}</div>
        </li>
    }
    .into_any()
}
