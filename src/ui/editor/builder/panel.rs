//! The panel beside the picture: the open step, or else the workflow's own settings.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::{Builder, icon_of, step_form};
use crate::app::editor::picture::{Card, Direction, StepEdit, copied_step};
use crate::engine::nodes::{NodeId, NodeType, keys};
use crate::ui::editor::forms;
use crate::ui::editor::seek::reveal;
use crate::ui::form::with_code;
use crate::ui::widgets::{Icon, IconButton, Menu, MenuItem, focus, is_free_escape, manual_link};
use crate::ui::{playground, run_log};

pub(super) fn draw(builder: Builder) -> AnyView {
    let file = builder.file;
    // A step that the file has lost, in its JSON or in another tab, counts as none.
    let open = Memo::new(move |_| {
        file.open_node
            .get()
            .filter(|id| file.picture.read().card(id).is_some())
    });
    let contents = move || match open.get() {
        Some(id) => untrack(|| step(builder, id)),
        None => untrack(|| workflow(builder)),
    };
    let leave = move |event: KeyboardEvent| {
        if is_free_escape(&event) {
            event.prevent_default();
            builder.close_panel();
        }
    };
    let label = move || {
        if open.read().is_some() {
            "Step"
        } else {
            "Workflow settings"
        }
    };
    view! { <section class="builder-panel" aria-label=label on:keydown=leave>{contents}</section> }
        .into_any()
}

fn back_button(builder: Builder) -> AnyView {
    view! {
        <span class="panel-back">
            <IconButton icon=Icon::ChevronLeft label="Back to the picture" on_click=move || builder.close_panel() />
        </span>
    }
    .into_any()
}

fn workflow(builder: Builder) -> AnyView {
    view! {
        <div class="panel-head">{back_button(builder)} <h3 class="grow">"This workflow"</h3></div>
        <div class="panel-body">{forms::workflow_settings(builder.file)}</div>
    }
    .into_any()
}

fn step(builder: Builder, id: NodeId) -> AnyView {
    let id = StoredValue::new(id);
    let card = Memo::new(move |_| builder.card(&id.read_value()));
    let type_name = Memo::new(move |_| card.read().type_name);
    // The element is reused from form to form.
    Effect::new(move || {
        type_name.track();
        if let Ok(Some(body)) = document().query_selector(".panel-body") {
            body.set_scroll_top(0);
        }
    });
    let form = move || {
        let about = NodeType::named(type_name.get()).map(|it| {
            let reference = format!("nodes.md#{}", it.name.to_lowercase());
            (
                with_code(it.about),
                " ",
                manual_link(&reference, "Manual page"),
            )
        });
        let form = untrack(|| step_form::draw(builder, id.get_value(), card));
        view! { <p class="muted">{about}</p> {last_try(builder, id)} {form} }
    };
    view! { {head(builder, id, card)} <div class="panel-body">{form}</div> }.into_any()
}

fn head(builder: Builder, id: StoredValue<NodeId>, card: Memo<Card>) -> AnyView {
    let file = builder.file;
    let mover = move |icon, label: &'static str, direction| {
        let shift = move || {
            builder.shift(&id.get_value(), direction);
            // The panel is drawn anew, and the button is to be pressed again.
            request_animation_frame(move || focus(&format!(".panel-head [aria-label='{label}']")));
        };
        let disabled = Signal::derive(move || {
            file.picture
                .read()
                .gap_beside(&id.read_value(), direction)
                .is_none()
        });
        view! { <IconButton icon label disabled on_click=shift /> }
    };
    let duplicate = move || {
        let NodeId { list, number } = id.get_value();
        let copy = file.with_workflow(|json, profile| copied_step(&id.read_value(), json, profile));
        if let Some(copy) = copy.flatten() {
            file.edit_step(&StepEdit::Insert(list.node(number + 1), copy));
            reveal(file, Some(list.node(number + 1)), keys::TITLE);
        }
    };
    let play = move || playground::open(file.opening(&id.read_value()));
    let way = move || {
        let way = file.picture.read().way_to(&id.read_value().list);
        String::from_iter(way.iter().map(|name| format!("{name} › ")))
    };
    view! {
        <div class="panel-head">
            {back_button(builder)}
            <span class="step-icon">{move || icon_of(card.read().type_name, card.read().purpose).view()}</span>
            <div class="grow">
                <h3 class="truncate">{move || card.read().title.clone()}</h3>
                <p class="hint truncate">{way} {move || card.read().kind} " " <code>{move || card.read().type_name}</code></p>
            </div>
            {mover(Icon::ArrowUp, "Move the step up", Direction::Up)}
            {mover(Icon::ArrowDown, "Move the step down", Direction::Down)}
            <IconButton icon=Icon::Trash label="Remove the step" on_click=move || builder.remove(&id.get_value()) />
            <Menu label="Actions for this step">
                <MenuItem icon=Icon::Flask label="Open in the playground" on_click=play />
                <MenuItem icon=Icon::Copy label="Duplicate the step" on_click=duplicate />
            </Menu>
        </div>
    }
    .into_any()
}

/// What the step sent and gave when the workflow was last tried.
fn last_try(builder: Builder, id: StoredValue<NodeId>) -> AnyView {
    let step = Memo::new(move |_| {
        let path = builder.lights.read().get(&id.read_value())?.path.clone();
        builder.run.log.read().step(&path).cloned()
    });
    let has_run = Memo::new(move |_| step.read().is_some());
    let details = move || {
        let first = has_run.get().then(|| step.get_untracked()).flatten()?;
        let failed = first.error().is_some();
        let step = Memo::new(move |_| step.get().unwrap_or_else(|| first.clone()));
        Some(view! {
            <details class="last-try" open=failed>
                <summary>{Icon::ChevronRight.view()} "What it sent and gave in the last try"</summary>
                <div class="stack">{run_log::remarks(step)} {run_log::texts(step)}</div>
            </details>
        })
    };
    details.into_any()
}
