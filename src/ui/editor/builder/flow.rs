//! The lists of the picture: steps from top to bottom, branches side by side, loops in a frame.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::{Builder, Picking, branches, step_card};
use crate::app::editor::picture::Lane;
use crate::engine::nodes::{ListId, NodeId, Slot};
use crate::ui::editor::seek::reveal;
use crate::ui::widgets::Icon;

/// What the arrow keys walk over.
const STOPS: &str = ".flow-start, .step-title, .gap-add";

pub(super) fn draw(builder: Builder) -> AnyView {
    let file = builder.file;
    let is_empty = move || file.picture.read().cards(&ListId::default()).is_empty();
    view! {
        <div class="flow" on:keydown=walk>
            <button class="flow-start" class:chosen=move || file.open_node.read().is_none() on:click=move |_| reveal(file, None, "")>
                {Icon::Sliders.view()} "Description and variables"
            </button>
            {list(builder, Signal::default(), Signal::stored("Steps of the workflow".to_owned()))}
            <p class="flow-end" hidden=is_empty>"End"</p>
            <p class="hint flow-help" hidden=move || !is_empty()>"A workflow is steps that run from top to bottom."</p>
            <p class="hint flow-help flow-keys" id="flow-keys" hidden=is_empty>
                "Drag a step to move it, or press Alt with ↑ or ↓. Enter opens it, and Delete removes it."
            </p>
        </div>
    }
    .into_any()
}

/// A step keeps its elements when others move, since drawing branches anew would be slow.
fn list(builder: Builder, id: Signal<ListId>, name: Signal<String>) -> AnyView {
    let keys = Memo::new(move |_| builder.file.picture.read().keys(&id.read()));
    let count = Memo::new(move |_| keys.read().len());
    let last_gap = Memo::new(move |_| id.read().node(count.get() + 1));
    let step = move |key: (String, usize)| {
        let place = move |before: Option<&NodeId>| {
            let index = keys.read().iter().position(|it| *it == key);
            let now = index.map(|index| id.read().node(index + 1));
            now.or_else(|| before.cloned()).unwrap_or_default()
        };
        item(builder, Memo::new(place).into())
    };
    let is_outermost = id.read_untracked().holder().is_none();
    let end_label = Signal::derive(move || match is_outermost {
        true => "Add a step".to_owned(),
        false => format!("Add a step to {}", name.get()),
    });
    view! {
        <ol class="flow-list" aria-label=name hidden=move || count.get() == 0>
            <For each=move || keys.get() key=Clone::clone children=step />
        </ol>
        <div class="flow-last" class:alone=move || count.get() == 0 class:outermost=is_outermost>
            {gap(builder, last_gap.into(), end_label)}
        </div>
    }
    .into_any()
}

fn item(builder: Builder, id: Signal<NodeId>) -> AnyView {
    let card = Memo::new(move |_| builder.card(&id.read()));
    let slots = Memo::new(move |_| Vec::from_iter(card.read().lanes.iter().map(|it| it.slot)));
    let inner = move || match &slots.get()[..] {
        [] => ().into_any(),
        [Slot::Round] => {
            let title = Signal::derive(move || card.read().title.clone());
            let steps = untrack(|| list(builder, inner_list(id, Slot::Round), title));
            view! {
                <div class="flow-loop">
                    {steps}
                    <p class="flow-until">{Icon::Refresh.view()} <span>{move || card.read().links.ending.clone()}</span></p>
                </div>
            }
            .into_any()
        }
        slots => {
            let lane = |(at, slot): (usize, &Slot)| {
                let shown = Memo::new(move |_| card.read().lanes.get(at).cloned());
                untrack(|| branch(builder, id, *slot, shown))
            };
            let lanes = slots.iter().enumerate().map(lane).collect_view();
            view! { <div class="flow-lanes">{lanes}</div> }.into_any()
        }
    };
    let before = Signal::derive(move || format!("Add a step before {}", card.read().title));
    view! {
        <li class="flow-item" class:dragged=move || builder.drag.is_of(&id.read())>
            {gap(builder, id, before)}
            {step_card::draw(builder, id, card)}
            {inner}
        </li>
    }
    .into_any()
}

fn branch(
    builder: Builder,
    holder: Signal<NodeId>,
    slot: Slot,
    lane: Memo<Option<Lane>>,
) -> AnyView {
    let name = Signal::derive(move || lane.read().as_ref().map(Lane::name).unwrap_or_default());
    let when = move || lane.read().as_ref().map(|it| it.when.clone());
    let is_unlabelled = move || {
        lane.read()
            .as_ref()
            .is_some_and(|it| it.label.trim().is_empty())
    };
    let id = inner_list(holder, slot);
    let was_passed_by = Memo::new(move |_| {
        let lights = builder.lights.read();
        let has_chosen = lights.keys().any(|lit| holder.read().holds(&lit.list));
        has_chosen && !lights.contains_key(&id.read().node(1))
    });
    let open = move |_| branches::reveal_label(builder.file, holder.get_untracked(), slot);
    view! {
        <div class="flow-lane" class:passed-by=was_passed_by>
            <button
                class="lane-name"
                class:otherwise={slot == Slot::Otherwise}
                class:unlabelled=move || slot != Slot::Otherwise && is_unlabelled()
                title=when
                on:click=open
            >
                <span class="truncate">{name}</span>
            </button>
            {list(builder, id, name)}
        </div>
    }
    .into_any()
}

fn inner_list(holder: Signal<NodeId>, slot: Slot) -> Signal<ListId> {
    Memo::new(move |_| holder.read().inner(slot)).into()
}

/// The place above the step `id`, where one can be added or dropped.
fn gap(builder: Builder, id: Signal<NodeId>, label: Signal<String>) -> AnyView {
    view! {
        <div
            class="gap"
            class:targeted=move || builder.drag.is_over(&id.read())
            on:dragover=move |event| builder.drag.hover(&event, id.get_untracked())
            on:drop=move |event| builder.drag.release(&event, builder)
        >
            <button class="gap-add" aria-label=label title=label on:click=move |_| builder.picking.set(Some(Picking::NewStep(id.get_untracked())))>
                {Icon::Plus.view()} <span class="gap-words">"Add a step"</span>
            </button>
        </div>
    }
    .into_any()
}

fn walk(event: KeyboardEvent) {
    let Ok(stops) = document().query_selector_all(STOPS) else {
        return;
    };
    let is_focused =
        |at: &u32| stops.get(*at).map(JsCast::unchecked_into) == document().active_element();
    let at = (0..stops.length())
        .find(is_focused)
        .filter(|_| !event.alt_key());
    let to = match (event.key().as_str(), at) {
        ("ArrowDown", Some(at)) => at + 1,
        ("ArrowUp", Some(at)) => at.saturating_sub(1),
        ("Home", Some(_)) => 0,
        ("End", Some(_)) => stops.length() - 1,
        _ => return,
    };
    event.prevent_default();
    if let Some(stop) = stops.get(to) {
        _ = stop.unchecked_into::<HtmlElement>().focus();
    }
}
