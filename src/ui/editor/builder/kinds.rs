//! The dialog that picks the kind of a step.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::{Builder, icon_of};
use crate::app::editor::picture::{StepEdit, changed_step, common_kinds, kinds_for, new_step};
use crate::app::form::NodeKind;
use crate::engine::nodes::{NodeId, NodeType};
use crate::ui::editor::open_file::OpenFile;
use crate::ui::editor::seek::enter_new_form;
use crate::ui::form::with_code;
use crate::ui::widgets::{Dialog, Icon, focus, is_enter};

#[derive(Clone)]
pub(super) enum Picking {
    /// For this gap.
    NewStep(NodeId),
    OtherKind(NodeId),
}

pub(super) fn dialog(builder: Builder, picking: Picking) -> AnyView {
    let title = match picking {
        Picking::NewStep(_) => "Add a step",
        Picking::OtherKind(_) => "Change the kind of step",
    };
    let close = move || _ = builder.picking.try_set(None);
    let pick = Callback::new(move |node_type| {
        let picking = picking.clone();
        close();
        match picking {
            Picking::NewStep(gap) => add(builder.file, gap, node_type),
            Picking::OtherKind(id) => change(builder.file, id, node_type),
        }
    });
    let (query, shows_all) = (RwSignal::new(String::new()), RwSignal::new(false));
    let is_searching = move || !query.read().trim().is_empty();
    let on_key = move |event: KeyboardEvent| {
        let best = kinds_for(&query.read()).into_iter().next();
        if let Some(best) = best.filter(|_| is_enter(&event) && is_searching()) {
            pick.run(best.node_type);
        } else if event.key() == "ArrowDown" {
            focus(".kind");
        } else {
            return;
        }
        event.prevent_default();
    };
    let offered = move || {
        if is_searching() {
            return match kinds_for(&query.read()) {
                found if found.is_empty() => view! {
                    <p class="muted" role="status">"No kind of step fits those words. These are the common ones."</p>
                    {kinds(&common_kinds(), pick)}
                }
                .into_any(),
                found => kinds(&found, pick),
            };
        }
        let group = |group: &[NodeKind]| view! { <h3>{group[0].purpose}</h3> {kinds(group, pick)} };
        let all = shows_all.get().then(NodeKind::all).unwrap_or_default();
        let groups = all
            .chunk_by(|one, other| one.purpose == other.purpose)
            .map(group);
        (kinds(&common_kinds(), pick), groups.collect_view()).into_any()
    };
    view! {
        <Dialog title on_close=close>
            <input type="search" autofocus aria-label="Search the kinds of step" placeholder="Search: web, memory, file…" bind:value=query on:keydown=on_key />
            <div class="kinds-offered">{offered}</div>
            <button class="quiet" hidden=move || shows_all.get() || is_searching() on:click=move |_| shows_all.set(true)>
                {Icon::ChevronDown.view()} "Show all kinds"
            </button>
        </Dialog>
    }
    .into_any()
}

fn add(file: OpenFile, gap: NodeId, node_type: &'static NodeType) {
    if let Some(step) = file.with_workflow(|json, profile| new_step(node_type, &gap, json, profile))
    {
        file.edit_step(&StepEdit::Insert(gap.clone(), step));
        enter_new_form(file, gap);
    }
}

fn change(file: OpenFile, id: NodeId, node_type: &'static NodeType) {
    let step = file.with_workflow(|json, profile| changed_step(node_type, &id, json, profile));
    if let Some(step) = step.flatten() {
        let notice = format!("Changed the step to \"{}\".", node_type.label());
        file.remove_from_steps(&StepEdit::Replace(id, step), notice);
    }
}

fn kinds(kinds: &[NodeKind], pick: Callback<&'static NodeType>) -> AnyView {
    let kind = |kind: &NodeKind| {
        let node_type = kind.node_type;
        view! {
            <li>
                <button class="kind" on:click=move |_| pick.run(node_type)>
                    <span class="step-icon">{icon_of(node_type.name, node_type.purpose()).view()}</span>
                    <span><strong>{kind.label}</strong> " " <code>{node_type.name}</code></span>
                    <span class="hint">{with_code(node_type.about)}</span>
                </button>
            </li>
        }
    };
    view! { <ul class="kinds">{kinds.iter().map(kind).collect_view()}</ul> }.into_any()
}
