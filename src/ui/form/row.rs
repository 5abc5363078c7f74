//! One field of a form: its label and key, its control, its help and its problems.

use leptos::prelude::*;

use super::slot::Slot;
use super::{Form, any_value, controls, renaming};
use crate::app::editor::value;
use crate::app::form::{FormField, Layout};
use crate::app::suggestions;
use crate::engine::config::fields::{Field, FieldKind, FieldRole};
use crate::engine::{Problem, Severity};
use crate::ui::secrets::secret_switch;
use crate::ui::widgets::{Icon, IconButton, Language, focus_control, wrapping_name};

pub(super) fn declared(form: Form, field: FormField) -> AnyView {
    let mut slot = slot(form, field.field.key, field.title(), &field.name());
    (slot.field, slot.role) = (Some(field.field), field.role);
    if field.role == Some(FieldRole::ChildTemplates) {
        slot.around.suggestions =
            Signal::derive(move || suggestions::for_child(form.around.suggestions.get()));
    }
    let is_switch = field.layout == Layout::Single(FieldKind::Switch);
    let is_wide = field.layout.is_wide();
    let control = controls::draw(slot, field.layout);
    let (before_label, control) = if is_switch {
        (Some(control), None)
    } else {
        (None, Some(control))
    };
    let key = field.field.key;
    let reset_label = Signal::derive(move || format!("Reset {}", slot.title.get()));
    view! {
        <div class="form-row" class:wide=is_wide id=slot.id("row") data-field=form.outer.is_none().then_some(key)>
            <div class="form-label">
                {before_label}
                {label(slot, field.label, key)}
                {field.field.required.then(|| view! { <span class="hint">"required"</span> })}
                <span class="form-reset" hidden=move || !form.object.read().contains_key(key)>
                    <IconButton icon=Icon::Undo label=reset_label on_click=move || slot.remove() />
                </span>
            </div>
            {control}
            {notes(slot)}
        </div>
    }
    .into_any()
}

pub(super) fn undeclared(form: Form, key: String) -> AnyView {
    let mut slot = slot(form, &key, &key, &key);
    slot.around.language = Language::Placeholders.into();
    let name = Signal::stored(key.clone());
    let renaming = form
        .on_rename
        .map(|it| renaming::draw(name, slot.id("name"), it));
    let (rename_button, name_box) = renaming.unzip();
    let remove_label = format!("Remove {}", slot.title.get_untracked());
    let is_wide = move || form.variables || value::needs_room(&slot.value.read());
    view! {
        <div class="form-row" class:wide=is_wide id=slot.id("row") data-field=form.outer.is_none().then(|| key.clone())>
            <div class="form-label">
                {label(slot, "", &key)}
                {secret_switch(name, slot.id("label"))}
                <span class="form-reset">
                    {rename_button}
                    <IconButton icon=Icon::Trash label=remove_label on_click=move || slot.remove() />
                </span>
            </div>
            {name_box}
            <div class="form-entry">{any_value::draw(slot, form.variables)}</div>
            {notes(slot)}
        </div>
    }
    .into_any()
}

fn slot(form: Form, key: &str, title: &str, name: &str) -> Slot {
    let key = StoredValue::new(key.to_owned());
    let within = |own: &str, of_outer: fn(Slot) -> Signal<String>| {
        let own = own.to_owned();
        match form.outer.map(of_outer) {
            Some(outer) => Signal::derive(move || format!("{} {own}", outer.get())),
            None => Signal::stored(own),
        }
    };
    let problems = Memo::new(move |_| {
        let is_here = |it: &&Problem| it.error.place().field.as_ref() == Some(&key.read_value());
        form.problems
            .read()
            .iter()
            .filter(is_here)
            .cloned()
            .collect()
    });
    Slot {
        around: form.around,
        title: within(title, |it| it.title),
        name: within(name, |it| it.name),
        value: Memo::new(move |_| {
            form.object
                .read()
                .get(&*key.read_value())
                .cloned()
                .unwrap_or_default()
        }),
        write: Callback::new(move |value| form.on_change.run((key.get_value(), value))),
        field: None,
        role: None,
        problems: problems.into(),
        depth: form.outer.map_or(0, |it| it.depth + 1),
        number: Slot::next_number(),
    }
}

fn label(slot: Slot, label: &'static str, key: &str) -> AnyView {
    // `for` cannot name a template box, which is no form element.
    let focus_template =
        move |_| focus_control(&format!("#{} > .code-editor", slot.id("row")), None);
    view! {
        <label id=slot.id("label") for=slot.id("control") on:click=focus_template>
            {(!label.is_empty()).then(|| view! { <span>{label}</span>" " })}
            <code>{wrapping_name(key)}</code>
        </label>
    }
    .into_any()
}

fn notes(slot: Slot) -> AnyView {
    view! {
        <div id=slot.id("help")>
            {move || slot.problems.read().iter().map(problem_line).collect_view()}
            {slot.field.map(help)}
        </div>
    }
    .into_any()
}

fn help(field: &Field) -> AnyView {
    let default = field.default.map(|json| format!(" Default: `{json}`."));
    let help = format!("{}{}", field.help, default.unwrap_or_default());
    view! { <p class="hint">{with_code(&help)}</p> }.into_any()
}

/// Draws text between backticks as code.
pub fn with_code(text: &str) -> AnyView {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    let parts = text.split('`').enumerate().map(part);
    parts.collect_view().into_any()
}

/// A problem, for a place that already shows which field it is about.
pub fn problem_line(Problem { severity, error }: &Problem) -> AnyView {
    let (class, icon) = match severity {
        Severity::Error => ("problem danger", Icon::Error),
        Severity::Warning => ("problem warning", Icon::Warning),
    };
    let position = error.place().position;
    let position = position.map(|at| format!("Line {}, column {}: ", at.line, at.column));
    let text = format!("{}{}", position.unwrap_or_default(), error.cause());
    view! { <div class=class>{icon.view()} <p>{wrapping_name(&text)}</p></div> }.into_any()
}
