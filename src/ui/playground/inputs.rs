//! What the templates are filled in from, and the rest of the node.

use leptos::prelude::*;

use super::controls::{Action, Fold, TimeBox};
use super::{Insight, Playground, conversation};
use crate::app::playground::{Piece, PlaygroundDraft, PromptField};
use crate::app::wording::counted;
use crate::engine::nodes::keys;
use crate::ui::form::{FieldEdit, ObjectForm};
use crate::ui::storage::typed::Typed;
use crate::ui::widgets::{Alert, Icon};

/// The keys that have a control of their own, and the one that cannot be changed here.
const NOT_IN_FORM: &[&str] = &[
    keys::SYSTEM_PROMPT,
    keys::PROMPT,
    keys::JINJA2,
    keys::TYPE,
    keys::NODES,
    keys::BRANCHES,
    keys::OTHERWISE,
];

pub fn folds(playground: Playground, insight: Insight) -> AnyView {
    let names = playground.watch(|draft| {
        let names: Vec<_> = draft.variables.keys().map(String::as_str).collect();
        names.join(", ")
    });
    let messages = playground.watch(|draft| counted(draft.messages.len(), "message"));
    let time = playground.watch(|draft| draft.clock.map_or("the present", |_| "fixed").to_owned());
    let faults = Signal::derive(move || {
        let problems = insight.problems.read();
        let fields = problems
            .iter()
            .filter_map(|it| it.error.place().field.as_deref());
        match fields.filter(|field| !NOT_IN_FORM.contains(field)).count() {
            0 => String::new(),
            count => counted(count, "problem"),
        }
    });
    let has_prompts = playground.snapshot().has_field(PromptField::Prompt.key());
    view! {
        <Fold title="Variables" summary=names open=true>{variables(playground, insight)}</Fold>
        <Fold title="Conversation" summary=messages>{conversation::editor(playground)}</Fold>
        <Fold title="Clock" summary=time>{clock(playground)}</Fold>
        <Fold title="Node properties" summary=faults open=!has_prompts>
            {properties(playground, insight)}
        </Fold>
    }
    .into_any()
}

fn variables(playground: Playground, insight: Insight) -> AnyView {
    let on_change = move |(name, value): FieldEdit| match value {
        Some(value) => playground.edit(|draft| draft.set_variable(&name, value)),
        None => playground.remove(Piece::Variable(name)),
    };
    let typed = Typed::<String>::at(&format!("{}/variable", playground.key()));
    let name = move || typed.get().unwrap_or_default();
    let refusal = RwSignal::new(None);
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let added = playground.edit(|draft| draft.add_typed_variable(&untrack(name)));
        refusal.set(added.map(|()| typed.clear()).err());
    };
    view! {
        <ObjectForm
            object=playground.watch(|draft| draft.variables.clone())
            on_change
            suggestions=insight.suggestions
            variables=true
            raw_templates=true
        />
        <form class="row" on:submit=add>
            <input
                class="grow"
                prop:value=name
                on:input=move |event| typed.set(&String::new(), &event_target_value(&event))
                aria-label="Name of a new variable"
                placeholder="A name, such as tone or agent2Output"
            />
            <button>"Add"</button>
        </form>
        {move || refusal.get().map(|text: &str| view! { <Alert>{text}</Alert> })}
    }
    .into_any()
}

fn clock(playground: Playground) -> AnyView {
    let value = Signal::derive(move || {
        Some(
            playground
                .read(|draft| draft.time(playground.now.get()))
                .timestamp(),
        )
    });
    let set = move |time| playground.edit(|draft| draft.clock = time);
    // A date that is half typed is no reason to jump to the present.
    let on_change = move |time: Option<i64>| time.into_iter().for_each(|time| set(Some(time)));
    view! {
        <p class="hint">"The time that dates and timestamps count from."</p>
        <div class="row">
            <TimeBox label="Date and time" value on_change />
            <span hidden=move || playground.read(|draft| draft.clock.is_none())>
                <Action icon=Icon::Clock label="Use the present" on_click=move || set(None) />
            </span>
        </div>
    }
    .into_any()
}

fn properties(playground: Playground, insight: Insight) -> AnyView {
    let on_change = move |(key, value): FieldEdit| {
        // An emptied box has left a null, which is nothing to bring back.
        let is_set = |draft: &PlaygroundDraft| draft.node.get(&key).is_some_and(|it| !it.is_null());
        match value.is_none() && untrack(|| playground.read(is_set)) {
            true => playground.remove(Piece::Field(key)),
            false => playground.edit(|draft| draft.set_field(&key, value)),
        }
    };
    view! {
        <ObjectForm
            fields=playground.watch(PlaygroundDraft::form_fields)
            object=playground.watch(|draft| draft.node.clone())
            on_change
            user=playground.watch(|draft| draft.user.clone())
            suggestions=insight.suggestions
            problems=insight.problems
            without=NOT_IN_FORM
            raw_templates=true
        />
    }
    .into_any()
}
