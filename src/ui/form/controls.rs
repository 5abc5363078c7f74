//! The control for each kind of value.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::slot::Slot;
use super::{any_value, entries, file_name, nested, python_file, tools};
use crate::app::editor::value;
use crate::app::form::Layout;
use crate::engine::config::fields::{FieldKind, FieldRole};
use crate::engine::nodes::keys;
use crate::ui::widgets::{CodeEditor, chosen_index};

pub(super) fn draw(slot: Slot, layout: Layout) -> AnyView {
    match layout {
        Layout::Single(kind) => single(slot, kind),
        Layout::Any => any_value::draw(slot, false),
        Layout::List(item) => entries::list(slot, *item),
        Layout::Map(entry) => if_object(slot, move || entries::map(slot, (*entry).clone())),
        Layout::Arguments => if_object(slot, move || {
            entries::map_of(slot, "".into(), Arc::new(any_value::draw_argument))
        }),
        Layout::Tools => tools::draw(slot),
        Layout::Object(fields) => if_object(slot, move || nested(slot, fields.clone())),
    }
}

/// A value of the wrong type shows as what it is, so that it can be corrected.
fn if_object(slot: Slot, draw: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let fits = Memo::new(move |_| matches!(*slot.value.read(), Value::Null | Value::Object(_)));
    let either = move || match fits.get() {
        true => untrack(&draw),
        false => untrack(|| {
            view! { <div class="form-entry">{any_value::draw(slot, false)}</div> }.into_any()
        }),
    };
    either.into_any()
}

pub(super) fn single(slot: Slot, kind: FieldKind) -> AnyView {
    match kind {
        FieldKind::Switch => switch(slot),
        FieldKind::Choice(choices) => choice(slot, choices),
        FieldKind::Name(kind) => file_name::draw(slot, kind),
        FieldKind::ReadPath if slot.field.is_some_and(|it| it.key == keys::MODULE_PATH) => {
            (template(slot), python_file::button(slot)).into_any()
        }
        FieldKind::Template | FieldKind::ReadPath => template(slot),
        _ => line(slot, kind),
    }
}

pub(super) fn line(slot: Slot, kind: FieldKind) -> AnyView {
    let (text, on_input) = slot.as_text(kind);
    // Null holds the key's place in the file while its box is being retyped.
    let drop_null = move |_| {
        if slot.field.is_some() && slot.value.try_with(Value::is_null) == Some(true) {
            slot.remove();
        }
    };
    let default = value::to_text(kind, &slot.default());
    let key = slot
        .field
        .map_or_else(|| slot.title.get_untracked(), |it| it.key.to_owned());
    let is_secret = key.eq_ignore_ascii_case("apiKey");
    let is_number = matches!(kind, FieldKind::Integer | FieldKind::Number);
    let takes_variables = is_number && slot.field.is_some_and(|field| field.early);
    view! {
        <input
            id=slot.id("control")
            type=if is_secret { "password" } else { "text" }
            autocomplete=if is_secret { "new-password" } else { "off" }
            spellcheck="false"
            list=takes_variables.then(|| slot.id("list"))
            placeholder=move || slot.value.read().is_null().then(|| default.clone())
            aria-label=slot.name
            aria-describedby=slot.described_by()
            aria-invalid=move || slot.is_invalid().to_string()
            prop:value=text
            on:input=move |event| on_input.run(event_target_value(&event))
            on:change=drop_null
        />
        {takes_variables.then(|| number_variables(slot))}
    }
    .into_any()
}

fn number_variables(slot: Slot) -> AnyView {
    let options = move || {
        let variables = slot.around.suggestions.get().into_iter();
        let numbers = variables.filter(|variable| variable.detail.parse::<f64>().is_ok());
        let option = |name| view! { <option value=format!("{{{name}}}") /> };
        numbers.map(|it| option(it.name)).collect_view()
    };
    view! { <datalist id=slot.id("list")>{options}</datalist> }.into_any()
}

fn switch(slot: Slot) -> AnyView {
    let is_on = move || match &*slot.value.read() {
        Value::Null => value::is_on(&slot.default()),
        value => value::is_on(value),
    };
    view! {
        <input
            id=slot.id("control")
            type="checkbox"
            aria-label=slot.name
            aria-describedby=slot.described_by()
            prop:checked=is_on
            on:change=move |event| slot.set(event_target_checked(&event).into())
        />
    }
    .into_any()
}

fn choice(slot: Slot, choices: &'static [&'static str]) -> AnyView {
    let option = |word: &&str| ((*word).to_owned(), (*word).to_owned());
    let options = Signal::stored(choices.iter().map(option).collect());
    select(slot, options, None)
}

/// `options` are values with their texts. With `on_other`, a last option asks to type another value.
pub(super) fn select(
    slot: Slot,
    options: Signal<Vec<(String, String)>>,
    on_other: Option<Callback<()>>,
) -> AnyView {
    let current = Memo::new(move |_| value::to_text(FieldKind::Template, &slot.value.read()));
    let all = Memo::new(move |_| {
        let unset = match value::to_text(FieldKind::Template, &slot.default()) {
            default if default.is_empty() => "(not set)".to_owned(),
            default => format!("Default: {default}"),
        };
        let mut all = vec![(String::new(), unset)];
        all.extend(options.get());
        if all.iter().all(|it| it.0 != *current.read()) {
            all.push((current.get(), current.get()));
        }
        all
    });
    let option = move |(value, text): (String, String)| {
        let own = value.clone();
        view! { <option value=value prop:selected=move || *current.read() == own>{text}</option> }
    };
    let choose = move |event| match all.get_untracked().into_iter().nth(chosen_index(&event)) {
        Some((value, _)) if value.is_empty() => slot.unset(),
        Some((value, _)) => slot.set(value.into()),
        None => on_other.into_iter().for_each(|it| it.run(())),
    };
    view! {
        <select
            id=slot.id("control")
            aria-label=slot.name
            aria-describedby=slot.described_by()
            aria-invalid=move || slot.is_invalid().to_string()
            on:change=choose
        >
            <For each=move || all.get() key=Clone::clone children=option />
            {on_other.map(|_| view! { <option>"Type a name or a variable…"</option> })}
        </select>
    }
    .into_any()
}

fn template(slot: Slot) -> AnyView {
    let (value, on_change) = slot.as_text(FieldKind::Template);
    let is_prompt = slot
        .field
        .is_some_and(|it| it.key.to_lowercase().ends_with("prompt"));
    let (placeholder, rows) = match slot.role {
        Some(FieldRole::HistoryIfBlank) => (
            "Write what to ask the model, or leave this empty to send the latest messages.",
            4,
        ),
        _ => ("", if is_prompt { 2 } else { 1 }),
    };
    view! {
        <CodeEditor
            label=slot.name
            value
            on_change
            language=slot.around.language
            suggestions=slot.around.suggestions
            by_meaning=slot.around.by_meaning
            problems=slot.problems
            placeholder
            rows
        />
    }
    .into_any()
}
