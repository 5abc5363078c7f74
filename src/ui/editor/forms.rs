//! The forms for each shape of file. A workflow's steps have theirs beside the picture.

use leptos::context::Provider;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::open_file::{OpenFile, USER_VARIABLES};
use super::seek::focus_field;
use crate::app::editor::{Edit, NODES, Part, value};
use crate::app::form::{FormField, removal_notice};
use crate::app::secrets::{MARKS, marks_with};
use crate::app::setup::json_file::text;
use crate::engine::config::fields::FieldKind;
use crate::engine::nodes::keys;
use crate::engine::shape::Shape;
use crate::ui::form::{FieldEdit, ObjectForm};
use crate::ui::secrets::SecretMarks;
use crate::ui::storage::typed::{TypedText, place_in};
use crate::ui::widgets::{Icon, IconButton, Section};

/// Reactive.
pub fn draw(file: OpenFile) -> AnyView {
    let shape = file.shape.get();
    untrack(|| match shape {
        Shape::Routes => routes(file),
        Shape::Verbatim => {
            let adder = adder(file, Part::Root, "field", None);
            (form(file, Part::Root, Vec::new().into(), false), adder).into_any()
        }
        _ => {
            let user_wide = || variables(file, Part::Member(USER_VARIABLES.into()));
            let own = form(file, Part::Root, FormField::of_file(shape).into(), false);
            (own, (shape == Shape::User).then(user_wide)).into_any()
        }
    })
}

pub fn workflow_settings(file: OpenFile) -> AnyView {
    let description = move || text(&file.read(&Part::Root), keys::DESCRIPTION).to_owned();
    let describe = move |event| {
        let text = Some(event_target_value(&event)).filter(|text| !text.is_empty());
        file.apply(&Edit::Set(
            Part::Root,
            keys::DESCRIPTION.into(),
            text.map(Value::from),
        ));
    };
    view! {
        <label class="field" data-field=keys::DESCRIPTION>
            <span>"Description"</span>
            <textarea rows="2" placeholder="What it is for, as its card and the picker will say" prop:value=description on:input=describe></textarea>
        </label>
        {variables(file, Part::Root)}
    }
    .into_any()
}

/// With `variables`, the keys are the author's own.
pub fn form(
    file: OpenFile,
    part: Part,
    fields: Signal<Vec<FormField>>,
    variables: bool,
) -> AnyView {
    let without: &[&str] = match part {
        Part::Root if variables => &[NODES, MARKS, keys::DESCRIPTION],
        _ if variables => &[MARKS],
        _ => &[USER_VARIABLES],
    };
    let part = StoredValue::new(part);
    let on_change = Callback::new(move |(key, value): FieldEdit| {
        let old = file
            .read(&part.read_value())
            .remove(&key)
            .unwrap_or_default();
        let notice = removal_notice(&fields.read(), &key, &old, value.as_ref());
        let edit = Edit::Set(part.get_value(), key, value);
        match notice {
            Some(notice) => file.remove(&edit, notice),
            None => file.apply(&edit),
        }
    });
    // Elsewhere, an undeclared key is one that nothing reads.
    let can_rename = variables || file.shape.get_untracked() == Shape::Verbatim;
    let rename =
        move |(from, to): (String, String)| file.rename_key(&part.read_value(), &from, &to);
    view! {
        <ObjectForm
            fields
            object=Memo::new(move |_| file.read(&part.read_value()))
            on_change
            on_rename=can_rename.then(|| Callback::new(rename))
            user=file.user
            suggestions=Signal::derive(move || file.all_suggestions())
            problems=Memo::new(move |_| file.problems_of(None))
            without
            variables
        />
    }
    .into_any()
}

fn variables(file: OpenFile, part: Part) -> AnyView {
    let stored = StoredValue::new(part.clone());
    let mark = move |(name, is_secret): (String, bool)| {
        let marks = marks_with(&file.read(&stored.read_value()), &name, is_secret);
        file.apply(&Edit::Set(stored.get_value(), MARKS.into(), Some(marks)));
    };
    let marks = SecretMarks {
        path: Signal::stored(file.path()),
        on_mark: Callback::new(mark),
    };
    view! {
        <Section title="Variables" about="Any template can use these by name. A secret stays out of exports, backups and sites.">
            <Provider value=marks>{form(file, stored.get_value(), Vec::new().into(), true)}</Provider>
            {adder(file, part, "variable", Some("".into()))}
        </Section>
    }
    .into_any()
}

fn routes(file: OpenFile) -> AnyView {
    let category = move |name: String| {
        let (title, label) = (name.clone(), format!("Remove {name}"));
        let fields = FormField::of_file(Shape::Routes).into();
        let form = form(file, Part::Member(name.clone()), fields, false);
        let key = name.clone();
        let remove = move || {
            let edit = Edit::Set(Part::Root, name.clone(), None);
            file.remove(&edit, format!("Removed {name}."));
        };
        view! {
            <div class="card stack">
                <div class="row"><h3 class="grow">{title}</h3> <IconButton icon=Icon::Trash label on_click=remove /></div>
                <div data-field=key>{form}</div>
            </div>
        }
        .into_any()
    };
    let names = move || file.read(&Part::Root).keys().cloned().collect::<Vec<_>>();
    view! {
        <For each=names key=String::clone children=category />
        {adder(file, Part::Root, "category", Some(json!({})))}
    }
    .into_any()
}

/// Adds a key with the value `blank`. Without that it asks for the value too, and reads it as JSON.
fn adder(file: OpenFile, part: Part, noun: &str, blank: Option<Value>) -> AnyView {
    let text = |name| {
        TypedText::at(
            &place_in(&file.path(), &format!("new-{noun}/{name}")),
            String::new(),
        )
    };
    let (name, content) = (text("name"), text("value"));
    let (label, asks_value) = (format!("Name of a new {noun}"), blank.is_none());
    let part = StoredValue::new(part);
    let key = move || name.get().trim().to_owned();
    let is_taken = move || key() == NODES || file.read(&part.read_value()).contains_key(&key());
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let typed_value = || value::from_text(FieldKind::Json, &content.get());
        let value = blank.clone().unwrap_or_else(typed_value);
        file.apply(&Edit::Set(part.get_value(), key(), Some(value)));
        if !asks_value {
            focus_field(&key());
        }
        name.typed.clear();
        content.typed.clear();
    };
    view! {
        <form class="row" on:submit=add>
            <input type="text" aria-label=label.clone() placeholder=label prop:value=move || name.get() on:input=name.on_input() />
            <input type="text" aria-label="Its value" placeholder="Its value" hidden=!asks_value required=asks_value prop:value=move || content.get() on:input=content.on_input() />
            <button disabled=move || key().is_empty() || is_taken()>{format!("Add the {noun}")}</button>
        </form>
    }
    .into_any()
}
