//! A workflow as a list of nodes, of which one is open as a form.

use leptos::prelude::*;

use super::forms::form;
use super::open_file::OpenFile;
use super::seek::reveal;
use crate::app::editor::{self, Edit, Part};
use crate::app::form::FormField;
use crate::app::playground::Opening;
use crate::app::setup::MY_MODEL;
use crate::app::setup::json_file::text;
use crate::engine::Severity;
use crate::engine::nodes::{NODE_TYPES, NodeType, STANDARD, keys};
use crate::ui::form::{problem_line, with_code};
use crate::ui::playground;
use crate::ui::widgets::{Icon, IconButton, Menu, MenuItem, focus};

pub fn draw(file: OpenFile) -> AnyView {
    let add = Callback::new(move |name: String| {
        let Some(node_type) = NodeType::named(&name) else {
            return;
        };
        let node = editor::new_node(node_type, &file.parsed.get().unwrap_or_default(), MY_MODEL);
        let number = file.outline.read().len() + 1;
        file.apply(&Edit::Insert(number, node));
        reveal(file, number, keys::TITLE);
    });
    let new_type = RwSignal::new(STANDARD.name.to_owned());
    view! {
        <ol class="nodes" aria-label="Nodes">
            <For each=move || 1..=file.outline.read().len() key=|number| *number children=move |number| card(file, number) />
        </ol>
        <div class="row">
            {type_select("Type of a new node", new_type.into(), Callback::new(move |name| new_type.set(name)))}
            <button on:click=move |_| add.run(new_type.get())>{Icon::Plus.view()} "Add a node"</button>
        </div>
    }
    .into_any()
}

fn card(file: OpenFile, number: usize) -> AnyView {
    let node = Memo::new(move |_| {
        file.outline
            .read()
            .get(number - 1)
            .cloned()
            .unwrap_or_default()
    });
    let is_open = Memo::new(move |_| file.open_node.get() == Some(number));
    let problems = move || {
        let problems = file.problems_of(Some(number));
        let (class, noun) = match problems.iter().map(|it| it.severity).min()? {
            Severity::Error => ("badge danger", "Error"),
            Severity::Warning => ("badge warning", "Warning"),
        };
        Some(view! { <span class=class>{noun}</span> })
    };
    let mover = move |icon, way: &'static str, to: usize| {
        let shift = move || {
            file.apply(&Edit::Move { from: number, to });
            // The focus follows the node, so that the key can be pressed again.
            focus(&format!("[aria-label='Move node {to} {way}']"));
        };
        let disabled = Signal::derive(move || to == 0 || to > file.outline.read().len());
        view! { <IconButton icon label=format!("Move node {number} {way}") disabled on_click=shift /> }
    };
    let duplicate = move || {
        file.apply(&Edit::Insert(
            number + 1,
            file.read(&Part::Node(number)).into(),
        ));
        reveal(file, number + 1, keys::TITLE);
    };
    let remove = move || file.remove(&Edit::Remove(number), format!("Removed node {number}."));
    let play = move || {
        playground::open(Opening {
            user: file.user.get(),
            file: file.path(),
            number,
            values: None,
        });
    };
    view! {
        <li class="node" id=format!("node-{number}")>
            <div class="node-head">
                <button class="node-name" aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| file.open_node.set((!is_open.get()).then_some(number))>
                    <span class="node-number">{number}</span>
                    <strong class="truncate">{move || node.get().title}</strong>
                    <span class="hint truncate">{move || node.read().node_type}</span>
                    <span class="badge accent" hidden=move || !node.read().responds>"Responds"</span>
                    {problems}
                </button>
                {mover(Icon::ArrowUp, "up", number - 1)}
                {mover(Icon::ArrowDown, "down", number + 1)}
                <Menu label=format!("Actions for node {number}")>
                    <MenuItem icon=Icon::Flask label="Open in the playground" on_click=play />
                    <MenuItem icon=Icon::Copy label="Duplicate the node" on_click=duplicate />
                    <MenuItem icon=Icon::Trash label="Remove the node" danger=true on_click=remove />
                </Menu>
            </div>
            {move || is_open.get().then(|| untrack(|| body(file, number, Memo::new(move |_| node.read().node_type))))}
        </li>
    }
    .into_any()
}

fn body(file: OpenFile, number: usize, type_name: Memo<&'static str>) -> AnyView {
    let part = Part::Node(number);
    let node_type = move || NodeType::named(type_name.get());
    let fields = Signal::derive(move || node_type().map(FormField::of_node).unwrap_or_default());
    let written = Signal::derive(move || match node_type() {
        Some(known) => known.name.to_owned(),
        None => text(&file.read(&Part::Node(number)), keys::TYPE).to_owned(),
    });
    let set_type = Callback::new(move |name: String| {
        file.apply(&Edit::Set(
            Part::Node(number),
            keys::TYPE.into(),
            Some(name.into()),
        ));
    });
    let fieldless = move || {
        let mut problems = file.problems_of(Some(number));
        problems.retain(|it| {
            it.error
                .place()
                .field
                .as_deref()
                .is_none_or(|key| key == keys::TYPE)
        });
        problems.iter().map(problem_line).collect_view()
    };
    view! {
        <div class="node-body stack">
            <div class="row" data-field=keys::TYPE>
                {type_select(keys::TYPE, written, set_type)}
                <p class="hint">{move || node_type().map(|it| with_code(it.about))}</p>
            </div>
            {fieldless}
            {form(file, part, fields, false)}
        </div>
    }
    .into_any()
}

fn type_select(label: &'static str, value: Signal<String>, on_change: Callback<String>) -> AnyView {
    let options = move || {
        let value = value.get();
        let unknown = NodeType::named(&value).is_none().then_some(&*value);
        let names = unknown
            .into_iter()
            .chain(NODE_TYPES.iter().map(|it| it.name));
        let option =
            |name: &str| view! { <option prop:selected={name == value}>{name.to_owned()}</option> };
        names.map(option).collect_view()
    };
    view! { <select aria-label=label on:change=move |event| on_change.run(event_target_value(&event))>{options}</select> }
        .into_any()
}
