//! One step in the picture.

use leptos::ev::{DragEvent, KeyboardEvent};
use leptos::prelude::*;
use web_sys::Element;

use super::{Builder, element_id, icon_of};
use crate::app::editor::picture::{Card, Direction, Light};
use crate::engine::Severity;
use crate::engine::nodes::NodeId;
use crate::ui::editor::seek::{enter_form, reveal};
use crate::ui::run_log::look;

pub(super) fn draw(builder: Builder, id: Signal<NodeId>, card: Memo<Card>) -> AnyView {
    let (file, element) = (builder.file, move || element_id(&id.read()));
    let is_nested = id.read_untracked().list.holder().is_some();
    let is_open = Memo::new(move |_| file.open_node.read().as_ref() == Some(&id.read()));
    let light = Memo::new(move |_| builder.lights.read().get(&id.read()).cloned());
    let trouble = Memo::new(move |_| builder.troubles.read().get(&id.read()).copied());
    let is_alone = Memo::new(move |_| file.picture.read().cards(&id.read().list).len() == 1);

    let on_key = move |event: KeyboardEvent| {
        let id = id.get_untracked();
        let shift = |direction| {
            builder.shift(&id, direction);
            builder.focus_open_card();
        };
        match (event.key().as_str(), event.alt_key()) {
            ("ArrowUp", true) => shift(Direction::Up),
            ("ArrowDown", true) => shift(Direction::Down),
            ("Enter" | " ", false) => enter_form(file, id),
            ("Delete" | "Backspace", false) => builder.remove(&id),
            _ => return,
        }
        event.prevent_default();
    };
    let this = NodeRef::<leptos::html::Div>::new();
    let hover = move |event: DragEvent| {
        let Some(area) = this
            .get_untracked()
            .map(|it| Element::get_bounding_client_rect(&it))
        else {
            return;
        };
        let NodeId { list, number } = id.get_untracked();
        let is_lower = f64::from(event.client_y()) > area.top() + area.height() / 2.0;
        builder
            .drag
            .hover(&event, list.node(number + usize::from(is_lower)));
    };
    let details = move || {
        let card = card.read();
        let role = match is_nested {
            _ if !card.responds => None,
            true => (!is_alone.get()).then_some("Result"),
            false => Some("Reply"),
        };
        details(&card, role, trouble.get(), is_nested)
    };
    let icon = Memo::new(move |_| icon_of(card.read().type_name, card.read().purpose));
    view! {
        <div
            class="step-card"
            draggable="true"
            node_ref=this
            class:chosen=is_open
            class:feeds=move || builder.feeding.read().contains(&id.read())
            on:click=move |_| reveal(file, Some(id.get_untracked()), "")
            on:keydown=on_key
            on:dragstart=move |event| builder.drag.start(&event, id.get_untracked())
            on:dragend=move |_| builder.drag.end()
            on:dragover=hover
            on:drop=move |event| builder.drag.release(&event, builder)
        >
            <div class="step-face">
                <span class="step-icon">{move || icon.get().view()}</span>
                // Not a button element, by which Firefox cannot drag.
                <strong
                    class="step-title"
                    id=element
                    role="button"
                    tabindex="0"
                    aria-describedby=move || format!("{}-about flow-keys", element())
                    aria-current=move || is_open.get().then_some("true")
                >
                    {move || card.read().title.clone()}
                </strong>
                <span class="step-number">{move || id.read().number}</span>
                <div class="step-details" id=move || format!("{}-about", element())>{details}</div>
            </div>
            {move || light.get().map(lit)}
        </div>
    }
    .into_any()
}

fn details(
    card: &Card,
    role: Option<&'static str>,
    trouble: Option<Severity>,
    is_nested: bool,
) -> AnyView {
    let uses = &card.links.uses;
    let about = [
        (!card.title.starts_with(card.kind)).then(|| card.kind.to_owned()),
        (!uses.is_empty()).then(|| format!("uses {}", uses.join(", "))),
        (card.follows_responder && !is_nested).then(|| "runs after the reply".to_owned()),
    ];
    let about = Vec::from_iter(about.into_iter().flatten()).join(" · ");
    let has_badge = role.is_some() || trouble.is_some();
    let trouble = trouble.map(|severity| match severity {
        Severity::Error => view! { <span class="badge danger">"Error"</span> },
        Severity::Warning => view! { <span class="badge warning">"Warning"</span> },
    });
    view! {
        <p class="hint step-about">{about}</p>
        <p class="step-badges" hidden=!has_badge>
            {role.map(|role| view! { <span class="badge accent">{role}</span> })}
            {trouble}
        </p>
    }
    .into_any()
}

fn lit(light: Light) -> AnyView {
    let (tone, icon) = look(&light.state, light.warned);
    view! {
        <div class=format!("step-light {tone}")>
            {icon.view()}
            <span class="visually-hidden">{light.state.label()}</span>
            <p dir="auto">{light.text}</p>
        </div>
    }
    .into_any()
}
