//! The form of release ca2f4ff, whose properties have no room for labels.

use leptos::prelude::*;

use crate::app::form::FormField;
use crate::app::setup::json_file::Object;
use crate::engine::Problem;
use crate::engine::config::fields::Field;
use crate::ui::form::{FieldEdit, ObjectForm};
use crate::ui::widgets::Completion;

/// Shows the common fields and those that are set, then the keys that `fields` does not describe.
///
/// A control's accessible name is its key. Each of `problems` shows at the field that it names.
#[component]
pub fn FieldForm(
    #[prop(into, optional)] fields: Signal<Vec<&'static Field>>,
    #[prop(into)] object: Signal<Object>,
    #[prop(into)] on_change: Callback<FieldEdit>,
    /// The user whose files are offered as names. Default: the page's.
    #[prop(into, optional)]
    user: Signal<Option<String>>,
    #[prop(into, optional)] completions: Signal<Vec<Completion>>,
    #[prop(into, optional)] problems: Signal<Vec<Problem>>,
    /// Keys that are edited elsewhere.
    #[prop(optional)]
    without: &'static [&'static str],
    /// Whether undeclared string fields are templates.
    #[prop(optional)]
    variables: bool,
) -> impl IntoView {
    let fields = Signal::derive(move || {
        fields
            .get()
            .into_iter()
            .map(FormField::unlabelled)
            .collect()
    });
    let suggestions =
        Signal::derive(move || completions.get().into_iter().map(Into::into).collect());
    view! { <ObjectForm fields object on_change user suggestions problems without variables raw_templates=true /> }
}
