//! A form over a JSON object, drawn from the descriptions of its fields.

mod controls;
mod dialog;
mod row;

use std::collections::BTreeSet;

use leptos::prelude::*;
use serde_json::Value;

use super::widgets::Icon;
use crate::app::editor::value;
use crate::app::form::FormField;
use crate::app::setup::json_file::Object;
use crate::app::suggestions::Suggestion;
use crate::engine::Problem;
use crate::engine::config::fields::{Field, FieldKind};
use crate::engine::nodes::keys;
pub use crate::released::ui::form::*;
pub(crate) use dialog::FormDialog;
pub use row::{problem_line, with_code};

/// A key and its new value, or none to remove it. [`value::set`] applies it.
pub type FieldEdit = (String, Option<Value>);

/// What every row of one form shares.
#[derive(Clone, Copy)]
struct Form {
    object: Signal<Object>,
    on_change: Callback<FieldEdit>,
    user: Signal<Option<String>>,
    suggestions: Signal<Vec<Suggestion>>,
    problems: Signal<Vec<Problem>>,
}

/// Shows the common fields and those that are set, then the keys that `fields` does not describe.
///
/// A control's accessible name is its key. Each of `problems` shows at the field that it names.
#[component]
pub(crate) fn ObjectForm(
    #[prop(into, optional)] fields: Signal<Vec<FormField>>,
    #[prop(into)] object: Signal<Object>,
    #[prop(into)] on_change: Callback<FieldEdit>,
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
) -> impl IntoView {
    let form = Form {
        object,
        on_change,
        user,
        suggestions,
        problems,
    };
    let described = Memo::new(move |_| {
        let mut fields: Vec<_> = fields.read().iter().map(|it| it.field).collect();
        fields.retain(|field| !without.contains(&field.key));
        fields.sort_by_key(|field| (field.key != keys::TITLE, !field.common));
        fields
    });
    // A field that is cleared stays in view, so that it does not vanish under the pointer.
    let ever_set = Memo::new(move |before: Option<&BTreeSet<String>>| {
        let mut keys = before.cloned().unwrap_or_default();
        keys.extend(object.read().keys().cloned());
        let problems = problems.read();
        keys.extend(
            problems
                .iter()
                .filter_map(|p| p.error.place().field.clone()),
        );
        keys
    });
    let is_extra = move |field: &Field| !field.common && !ever_set.read().contains(field.key);
    let extras = Memo::new(move |_| described.read().iter().filter(|f| is_extra(f)).count());
    let more = RwSignal::new(false);
    let shown = move || {
        let fields = described.get().into_iter();
        let shown = fields.filter(|field| more.get() || !is_extra(field));
        shown.collect::<Vec<_>>()
    };
    let others = move || {
        let (object, fields) = (object.read(), described.read());
        let is_other = |key: &&String| {
            !without.contains(&key.as_str()) && fields.iter().all(|field| field.key != *key)
        };
        object.keys().filter(is_other).cloned().collect::<Vec<_>>()
    };
    let draw_other = move |key: String| {
        let kind = match object.read_untracked().get(&key) {
            Some(Value::String(_)) if variables => FieldKind::Template,
            value => value.map_or(FieldKind::Json, value::kind_of),
        };
        row::draw(form, key, kind, None)
    };
    let draw =
        move |field: &'static Field| row::draw(form, field.key.into(), field.kind, Some(field));
    let toggle = move || match (more.get(), extras.get()) {
        (true, _) => (Icon::ArrowUp, "Fewer fields".to_owned()),
        (false, count) => (Icon::ChevronDown, format!("More fields ({count})")),
    };
    view! {
        <div class="form">
            <For each=shown key=|field| (field.key, field.help) children=draw />
            <For each=others key=String::clone children=draw_other />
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
