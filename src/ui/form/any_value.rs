//! The control for a value whose type is its author's choice.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::slot::Slot;
use super::{controls, entries};
use crate::app::editor::value;
use crate::app::form::ValueType;
use crate::engine::config::fields::FieldKind;
use crate::ui::widgets::{Icon, Language, MenuItem, Popover};

/// The control for the value's type, then a menu that changes the type.
pub(super) fn draw(slot: Slot, texts_are_templates: bool) -> AnyView {
    draw_with(slot, texts_are_templates, |inner| draw(inner, false))
}

/// The same for a value whose texts are templates at any depth.
pub(super) fn draw_argument(slot: Slot) -> AnyView {
    draw_with(slot, true, draw_argument)
}

fn draw_with(slot: Slot, texts_are_templates: bool, draw_inner: fn(Slot) -> AnyView) -> AnyView {
    // The box of a number or an empty value takes anything, and stays while it is typed in.
    let typed = RwSignal::new(None::<Value>);
    let guessing = Slot {
        write: Callback::new(move |value: Option<Value>| {
            typed.set(Some(value.clone().unwrap_or_default()));
            slot.write.run(value);
        }),
        ..slot
    };
    let shown = Memo::new(move |_| match ValueType::of(&slot.value.read()) {
        _ if typed.read().as_ref() == Some(&*slot.value.read()) => ValueType::Number,
        ValueType::Nothing => ValueType::Number,
        other => other,
    });
    let mut literal = slot;
    literal.around.suggestions = Signal::default();
    literal.around.language = Language::Text.into();
    let control = move |shown| match shown {
        ValueType::Number | ValueType::Nothing => controls::line(guessing, FieldKind::Json),
        ValueType::Text if texts_are_templates => controls::single(slot, FieldKind::Template),
        ValueType::Text => controls::single(literal, value::kind_of(&slot.value.read())),
        ValueType::Switch => controls::single(slot, FieldKind::Switch),
        ValueType::List => entries::list_of(slot, Value::Null, Arc::new(draw_inner)),
        ValueType::Group => entries::map_of(slot, Value::Null, Arc::new(draw_inner)),
    };
    let change_type = Callback::new(move |value| {
        typed.set(None);
        slot.set(value);
    });
    let control = move || {
        let shown = shown.get();
        untrack(|| control(shown))
    };
    (control, type_menu(slot, change_type)).into_any()
}

fn type_menu(slot: Slot, change: Callback<Value>) -> AnyView {
    let current = Memo::new(move |_| ValueType::of(&slot.value.read()));
    let item = move |to: ValueType| {
        let converted = to.convert(&slot.value.read_untracked())?;
        let icon = if to == current.get_untracked() {
            Icon::Check
        } else {
            Icon::ChevronRight
        };
        Some(
            view! { <MenuItem icon label=to.label() on_click=move || change.run(converted.clone()) /> },
        )
    };
    let menu = move || {
        let items: Vec<_> = ValueType::ALL.into_iter().filter_map(item).collect();
        let lacks_some = items.len() < ValueType::ALL.len();
        let hint =
            lacks_some.then(|| view! { <p class="hint">"Empty it for the other types."</p> });
        view! { <div class="menu">{items} {hint}</div> }
    };
    let text = Signal::derive(move || current.get().label().to_owned());
    let label = Signal::derive(move || format!("Type of {}: {}", slot.title.get(), text.get()));
    view! { <span class="form-type"><Popover icon=Icon::ChevronDown label text>{menu()}</Popover></span> }.into_any()
}
