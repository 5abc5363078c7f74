//! A form over a JSON object, drawn from the descriptions of its fields.

mod any_value;
mod controls;
mod dialog;
mod entries;
mod file_name;
mod python_file;
mod renaming;
mod row;
mod slot;
mod tools;

use std::collections::BTreeSet;

use leptos::prelude::*;
use serde_json::Value;

use super::widgets::Icon;
use crate::app::editor::value;
use crate::app::form::FormField;
use crate::app::setup::json_file::Object;
use crate::app::suggestions::Suggestion;
use crate::engine::Problem;
pub use crate::released::ui::form::*;
pub(crate) use dialog::FormDialog;
use renaming::OnRename;
pub use row::{problem_line, with_code};
use slot::{Slot, Surroundings};

/// A key and its new value, or none to remove it. [`value::set`] applies it.
pub type FieldEdit = (String, Option<Value>);

/// What every row of one form shares.
#[derive(Clone, Copy)]
struct Form {
    object: Signal<Object>,
    on_change: Callback<FieldEdit>,
    on_rename: Option<OnRename>,
    problems: Signal<Vec<Problem>>,
    variables: bool,
    around: Surroundings,
    /// The value that this form edits, if it lies within another form.
    outer: Option<Slot>,
}

/// Shows the common fields and those that are set, then the keys that `fields` does not describe.
///
/// A control's accessible name is its label and its key. Each of `problems` shows at the field that it names.
#[component]
pub(crate) fn ObjectForm(
    #[prop(into, optional)] fields: Signal<Vec<FormField>>,
    #[prop(into)] object: Signal<Object>,
    #[prop(into)] on_change: Callback<FieldEdit>,
    /// With it, undeclared keys can be renamed.
    #[prop(optional_no_strip)]
    on_rename: Option<OnRename>,
    /// The user whose files are offered as names. Default: the page's.
    #[prop(into, optional)]
    user: Signal<Option<String>>,
    #[prop(into, optional)] suggestions: Signal<Vec<Suggestion>>,
    #[prop(into, optional)] problems: Signal<Vec<Problem>>,
    /// Keys that are edited elsewhere.
    #[prop(optional)]
    without: &'static [&'static str],
    /// Whether undeclared string fields are templates.
    #[prop(optional)]
    variables: bool,
    /// Shows templates as they are written, with no chips.
    #[prop(optional)]
    raw_templates: bool,
) -> impl IntoView {
    let around = Surroundings {
        object,
        user,
        suggestions: Memo::new(move |_| suggestions.get()).into(),
        language: Memo::new(move |_| value::syntax_of(&object.read()).into()).into(),
        by_meaning: !raw_templates,
    };
    let form = Form {
        object,
        on_change,
        on_rename,
        problems,
        variables,
        around,
        outer: None,
    };
    draw(form, fields, without)
}

/// The form of an object that is the value of `slot`.
fn nested(slot: Slot, fields: Vec<FormField>) -> AnyView {
    let object = Signal::derive(move || slot.value.read().as_object().cloned().unwrap_or_default());
    let on_change = Callback::new(move |(key, new): FieldEdit| {
        let mut object = object.get_untracked();
        value::set(&mut object, &key, new);
        slot.set(object.into());
    });
    let form = Form {
        object,
        on_change,
        on_rename: None,
        problems: Signal::default(),
        variables: false,
        around: slot.around,
        outer: Some(slot),
    };
    draw(form, fields.into(), &[])
}

fn draw(form: Form, fields: Signal<Vec<FormField>>, without: &'static [&'static str]) -> AnyView {
    let described = Memo::new(move |_| {
        let mut fields = fields.get();
        fields.retain(|it| !without.contains(&it.field.key));
        fields.sort_by_key(FormField::place);
        fields
    });
    // A field that is cleared stays in view, so that it does not vanish under the pointer.
    let ever_set = Memo::new(move |before: Option<&BTreeSet<String>>| {
        let mut keys = before.cloned().unwrap_or_default();
        keys.extend(form.object.read().keys().cloned());
        let problems = form.problems.read();
        keys.extend(
            problems
                .iter()
                .filter_map(|it| it.error.place().field.clone()),
        );
        keys
    });
    let is_extra = move |it: &FormField| !it.common && !ever_set.read().contains(it.field.key);
    let extras = Memo::new(move |_| described.read().iter().filter(|it| is_extra(it)).count());
    let more = RwSignal::new(false);
    let shown = move || {
        let mut fields = described.get();
        fields.retain(|it| more.get() || !is_extra(it));
        fields
    };
    let others = move || {
        let (object, fields) = (form.object.read(), described.read());
        let is_other = |key: &&String| {
            !without.contains(&key.as_str()) && fields.iter().all(|it| it.field.key != *key)
        };
        object.keys().filter(is_other).cloned().collect::<Vec<_>>()
    };
    let toggle = move || match (more.get(), extras.get()) {
        (true, _) => (Icon::ArrowUp, "Fewer fields".to_owned()),
        (false, count) => (Icon::ChevronDown, format!("More fields ({count})")),
    };
    view! {
        <div class="form">
            <For each=shown key=|it| (it.field.key, it.label, it.field.help) children=move |field| row::declared(form, field) />
            <For each=others key=String::clone children=move |key| row::undeclared(form, key) />
            <button
                type="button"
                class="quiet small form-more"
                hidden=move || extras.get() == 0
                on:click=move |_| more.update(|more| *more = !*more)
            >
                {move || toggle().0.view()}
                {move || toggle().1}
            </button>
        </div>
    }
    .into_any()
}
