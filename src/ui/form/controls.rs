//! The control for each kind of field.

use leptos::prelude::*;
use serde_json::Value;

use super::row::{Row, problem_line};
use crate::app::editor::{self, Named, value};
use crate::engine::config::FileKind;
use crate::engine::config::fields::FieldKind;
use crate::engine::{Problem, Severity};
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{CodeEditor, Icon, IconButton, Language, MenuItem, Popover};

pub(super) fn draw(row: Row) -> AnyView {
    match row.kind {
        FieldKind::Switch => switch(row),
        FieldKind::Choice(choices) => choice(row, choices),
        FieldKind::Name(kind) => name(row, kind),
        FieldKind::Template | FieldKind::ReadPath => template(row),
        FieldKind::Texts => list(row, FieldKind::Text),
        FieldKind::Templates => list(row, FieldKind::Template),
        FieldKind::Json => json(row),
        FieldKind::Text | FieldKind::Integer | FieldKind::Number => line(row),
    }
}

/// A value as text. What was typed stays as typed for as long as it means the current value.
fn as_text(
    kind: FieldKind,
    value: Signal<Value>,
    set: Callback<Value>,
) -> (Signal<String>, Callback<String>) {
    let typed = RwSignal::new(None::<(String, Value)>);
    let text = Signal::derive(move || match &*typed.read() {
        Some((text, meant)) if *meant == *value.read() => text.clone(),
        _ => value::to_text(kind, &value.read()),
    });
    let on_input = Callback::new(move |text: String| {
        let meant = value::from_text(kind, &text);
        typed.set(Some((text, meant.clone())));
        set.run(meant);
    });
    (text, on_input)
}

fn row_as_text(row: Row) -> (Signal<String>, Callback<String>) {
    let set = Callback::new(move |value| row.set(Some(value)));
    as_text(row.kind, row.value.into(), set)
}

fn line(row: Row) -> AnyView {
    let (text, on_input) = row_as_text(row);
    // Null holds the key's place in the file while its box is being retyped.
    let drop_null = move |_| {
        if row.field.is_some() && row.value.try_with(Value::is_null) == Some(true) {
            row.set(None);
        }
    };
    let default = value::to_text(row.kind, &row.default());
    let is_secret = row.key.read_untracked().eq_ignore_ascii_case("apiKey");
    let is_number = matches!(row.kind, FieldKind::Integer | FieldKind::Number);
    let takes_variables = is_number && row.field.is_some_and(|field| field.early);
    view! {
        <input
            id=row.id("control")
            type=if is_secret { "password" } else { "text" }
            autocomplete=if is_secret { "new-password" } else { "off" }
            spellcheck="false"
            list=takes_variables.then(|| row.id("list"))
            placeholder=move || row.value.read().is_null().then(|| default.clone())
            aria-describedby=row.id("help")
            aria-invalid=move || row.is_invalid().to_string()
            prop:value=text
            on:input=move |event| on_input.run(event_target_value(&event))
            on:change=drop_null
        />
        {takes_variables.then(|| number_variables(row))}
    }
    .into_any()
}

fn number_variables(row: Row) -> AnyView {
    let options = move || {
        let variables = row.form.suggestions.get().into_iter();
        let numbers = variables.filter(|variable| variable.detail.parse::<f64>().is_ok());
        let option = |name| view! { <option value=format!("{{{name}}}") /> };
        numbers.map(|it| option(it.name)).collect_view()
    };
    view! { <datalist id=row.id("list")>{options}</datalist> }.into_any()
}

fn switch(row: Row) -> AnyView {
    let is_on = move || match &*row.value.read() {
        Value::Null => value::is_on(&row.default()),
        value => value::is_on(value),
    };
    view! {
        <input
            id=row.id("control")
            type="checkbox"
            aria-describedby=row.id("help")
            prop:checked=is_on
            on:change=move |event| row.set(Some(event_target_checked(&event).into()))
        />
    }
    .into_any()
}

fn choice(row: Row, choices: &'static [&'static str]) -> AnyView {
    let current = move || value::to_text(row.kind, &row.value.read());
    let option = move |choice: String| {
        let label = if choice.is_empty() {
            "(not set)"
        } else {
            &choice
        }
        .to_owned();
        let value = choice.clone();
        view! { <option value=value prop:selected=move || current() == choice>{label}</option> }
    };
    let options = move || {
        let mut all: Vec<_> = [""]
            .iter()
            .chain(choices)
            .map(|it| (*it).to_owned())
            .collect();
        all.extend(Some(current()).filter(|current| !all.contains(current)));
        all
    };
    let choose = move |event| {
        let choice = event_target_value(&event);
        row.set((!choice.is_empty()).then(|| choice.into()));
    };
    view! {
        <select id=row.id("control") aria-describedby=row.id("help") on:change=choose>
            <For each=options key=String::clone children=option />
        </select>
    }
    .into_any()
}

/// A box, since a name may hold placeholders or be that of a file yet to come, and a list beside it.
fn name(row: Row, kind: FileKind) -> AnyView {
    let names = Memo::new(move |_| {
        let profile = Setup::get()
            .engine()
            .profile(row.form.user.get().as_deref());
        let names = profile.map(|profile| editor::names(&profile, kind, &row.form.object.read()));
        names.unwrap_or_default()
    });
    let item = move |Named { name, .. }| {
        let label = name.clone();
        view! { <MenuItem icon=Icon::File label on_click=move || row.set(Some(name.as_str().into())) /> }
    };
    let open = move || {
        let named = names
            .get()
            .into_iter()
            .find(|it| *row.value.read() == it.name)?;
        let label = format!("Open the {} {}", kind.noun(), named.name);
        let go = move || PageRoute::Workflows(Some(named.path.clone())).go();
        Some(view! { <IconButton icon=Icon::Edit label on_click=go /> })
    };
    view! {
        <div class="form-line">
            {line(row)}
            <Popover icon=Icon::ChevronDown label=format!("Pick {}", row.key.get_untracked())>
                <div class="menu">
                    {names.get().into_iter().map(item).collect_view()}
                    {names.read().is_empty().then(|| view! { <p class="hint">"There is no such file yet."</p> })}
                </div>
            </Popover>
            {open}
        </div>
    }
    .into_any()
}

fn language(row: Row) -> Memo<Language> {
    Memo::new(move |_| match row.field {
        Some(_) => value::syntax_of(&row.form.object.read()).into(),
        None => Language::Placeholders,
    })
}

fn template(row: Row) -> AnyView {
    let (value, on_change) = row_as_text(row);
    let is_prompt = row.key.read_untracked().to_lowercase().ends_with("prompt");
    view! {
        <CodeEditor
            label=row.key
            value
            on_change
            language=language(row)
            suggestions=row.form.suggestions
            problems=row.problems
            rows=if is_prompt { 3 } else { 1 }
        />
    }
    .into_any()
}

fn json(row: Row) -> AnyView {
    let (value, on_change) = row_as_text(row);
    let problems = Memo::new(move |_| {
        let severity = Severity::Error;
        Vec::from_iter(value::json_error(&value.read()).map(|error| Problem { severity, error }))
    });
    view! {
        <CodeEditor label=row.key value on_change language=Language::Json problems rows=1 />
        {move || problems.read().first().map(problem_line)}
    }
    .into_any()
}

fn list(row: Row, kind: FieldKind) -> AnyView {
    let change = move |change: &dyn Fn(&mut Vec<Value>)| {
        let mut items = value::items(&row.value.read_untracked()).to_vec();
        change(&mut items);
        row.set(Some(items.into()));
    };
    let item = move |index: usize| {
        let label = format!("{} {}", row.key.get_untracked(), index + 1);
        let item = move || value::items(&row.value.read()).get(index).cloned();
        let set = Callback::new(move |new: Value| {
            change(&|items| _ = items.get_mut(index).map(|item| item.clone_from(&new)));
        });
        let (value, on_change) = as_text(
            kind,
            Signal::derive(move || item().unwrap_or_default()),
            set,
        );
        let language = match kind {
            FieldKind::Template => language(row).into(),
            _ => Signal::stored(Language::Text),
        };
        let remove =
            move || change(&|items| _ = (index < items.len()).then(|| items.remove(index)));
        view! {
            <div class="form-line">
                <CodeEditor label=label.clone() value on_change language suggestions=row.form.suggestions rows=1 />
                <IconButton icon=Icon::Trash label=format!("Remove {label}") on_click=remove />
            </div>
        }
    };
    view! {
        <For each=move || 0..value::items(&row.value.read()).len() key=|index| *index children=item />
        <button
            type="button"
            class="small form-add"
            aria-label=format!("Add to {}", row.key.get_untracked())
            on:click=move |_| change(&|items| items.push("".into()))
        >
            {Icon::Plus.view()}
            "Add"
        </button>
    }
    .into_any()
}
