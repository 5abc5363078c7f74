//! The dialog that shows what a save will change, and then saves.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::controls::Select;
use super::results::differences;
use super::{Playground, stored_runs};
use crate::app::playground::{Binding, Destination, Difference, Input, Origin, Proposal};
use crate::app::setup::json_file::stem;
use crate::engine::suite::{DRAFT_SHEETS, sheet_path};
use crate::ui::form::{FormDialog, problem_line};
use crate::ui::setup::Setup;
use crate::ui::storage::typed::Typed;
use crate::ui::widgets::toast_with_undo;

/// Without an origin it makes a new workflow.
pub fn dialog(playground: Playground, origin: Option<Origin>, close: Callback<()>) -> AnyView {
    let (is_new, title) = (origin.is_none(), playground.snapshot().title());
    let typed = Typed::<String>::at(&format!("{}/name", playground.key()));
    let default = title.clone();
    let name = Memo::new(move |_| typed.get().unwrap_or_else(|| default.clone()));
    let origin = StoredValue::new(origin);
    let chosen = RwSignal::new(BTreeMap::<String, Binding>::new());
    let inputs = Memo::new(move |_| {
        let kept = playground.drafts.shown.read();
        let origin = origin.get_value();
        let mut inputs = kept.draft.inputs_to_save(origin.as_ref(), &kept.mapped);
        for input in &mut inputs {
            input.binding = *chosen.read().get(&input.name).unwrap_or(&input.binding);
        }
        inputs
    });
    let proposal = Memo::new(move |_| {
        let to = origin.get_value();
        let to = to.map_or_else(|| Destination::New(name.get()), Destination::Origin);
        playground.read(|draft| Proposal::new(&Setup::get().engine(), draft, &to, &inputs.read()))
    });
    let act = Callback::new(move |()| {
        let proposal = proposal.get_untracked().map_err(|it| it.to_string())?;
        if proposal.is_broken() {
            return Err(
                "Nothing was saved, since a template has a fault. Correct it first.".into(),
            );
        }
        save(playground, proposal, &inputs.read_untracked(), is_new);
        if is_new {
            typed.clear();
        }
        Ok(())
    });

    let rename = move |event| typed.set(&title, &event_target_value(&event));
    let lead = match origin.get_value() {
        Some(Origin { file, number, .. }) => {
            view! { <p>{format!("This changes node {number} of {}.", stem(&file))}</p> }.into_any()
        }
        None => view! {
            <label class="field">
                <span>"Name"</span>
                <input autofocus prop:value=name on:input=rename />
            </label>
            <p class="hint">"The workflow has this one node, and joins the chat's list."</p>
        }
        .into_any(),
    };
    let row = move |input: Input| input_row(input, inputs, chosen);
    let (title, verb) = match is_new {
        true => ("Save as a new workflow", "Create"),
        false => ("Save to workflow", "Save"),
    };
    view! {
        <FormDialog title verb act close typed=is_new.then_some(typed)>
            {lead}
            <p class="hint" hidden=move || playground.drafts.shown.read().suite.samplers.is_empty()>
                "The comparison's samplers are not saved. Set them for your model, or in the node's preset."
            </p>
            <div class="playground-inputs">
                <For each=move || inputs.get() key=|input| input.name.clone() children=row />
            </div>
            {move || match proposal.get() {
                Ok(proposal) => changes(&proposal, is_new),
                Err(error) => view! { <p class="hint sentence">{error.to_string()}</p> }.into_any(),
            }}
        </FormDialog>
    }
    .into_any()
}

fn save(playground: Playground, proposal: Proposal, inputs: &[Input], is_new: bool) {
    let Proposal { origin, files, .. } = proposal;
    let place = if is_new { "as" } else { "to" };
    let notice = format!("Saved {place} {}.", stem(origin.path()));
    let (key, before) = (playground.key(), playground.snapshot().origin);
    let old_sheet = untrack(|| playground.sheet_path());
    let new_sheet = sheet_path(origin.path()).filter(|_| is_new);
    let mapped = inputs.iter().filter(|it| it.binding == Binding::Message);
    playground.drafts.change(|kept| {
        kept.mapped = mapped.map(|input| input.name.clone()).collect();
        kept.edit(|draft| draft.saved_as(origin));
    });
    let undo_write = Setup::get().undoable_write(&files);
    let undo_sheet = new_sheet.map(|new_sheet| hand_over_sheet(old_sheet, new_sheet));
    toast_with_undo(notice, move || {
        undo_sheet.into_iter().for_each(|undo| undo());
        undo_write();
        playground.edit_at(&key, |draft| draft.origin = before);
    });
}

/// A new workflow gets a copy of another's tests, or the draft's own with their runs. Returns the undo.
fn hand_over_sheet(from: String, to: String) -> impl FnOnce() {
    let moves = from.starts_with(DRAFT_SHEETS);
    let undo = Setup::get().undoable_edit(|files| {
        let sheet = if moves {
            files.remove(&from)
        } else {
            files.get(&from).map(Into::into)
        };
        sheet.into_iter().for_each(|sheet| files.insert(&to, sheet));
    });
    let move_runs = move |from: &String, to: &String| {
        if moves {
            spawn_local(stored_runs::follow_sheet(from.clone(), to.clone()));
        }
    };
    move_runs(&from, &to);
    move || {
        undo();
        move_runs(&to, &from);
    }
}

fn input_row(
    Input { name, choices, .. }: Input,
    inputs: Memo<Vec<Input>>,
    chosen: RwSignal<BTreeMap<String, Binding>>,
) -> AnyView {
    let label = |binding: &Binding| match binding {
        Binding::Unsaved => "Do not save its value".to_owned(),
        Binding::Value => "Save the value typed here".to_owned(),
        Binding::Message => "Use the user's message".to_owned(),
    };
    let (key, bindings) = (StoredValue::new(name.clone()), StoredValue::new(choices));
    let choices = Signal::derive(move || {
        let (inputs, bindings) = (inputs.read(), bindings.read_value());
        let input = inputs.iter().find(|it| it.name == *key.read_value());
        let at = input.and_then(|input| bindings.iter().position(|it| *it == input.binding));
        (bindings.iter().map(label).collect(), at.unwrap_or_default())
    });
    let on_choice = move |at: usize| {
        if let Some(binding) = bindings.read_value().get(at) {
            chosen.write().insert(key.get_value(), *binding);
        }
    };
    view! {
        <code class="truncate">{name.clone()}</code>
        <Select label=format!("What becomes of {name}") choices on_choice />
    }
    .into_any()
}

fn changes(proposal: &Proposal, is_new: bool) -> AnyView {
    let block = |Difference { key, before, after }: &Difference| {
        let marked = (!is_new).then(|| differences(before, after)).flatten();
        let text = marked.unwrap_or_else(|| after.clone().into_any());
        view! { <div><code>{key.clone()}</code><pre>{text}</pre></div> }
    };
    let is_empty = proposal.differences.is_empty();
    view! {
        <section class="playground-changes" aria-label="Changes" tabindex="0">
            {proposal.differences.iter().map(block).collect_view()}
            {is_empty.then(|| view! { <p class="muted">"The workflow has all this already."</p> })}
        </section>
        {proposal.problems.iter().map(problem_line).collect_view()}
    }
    .into_any()
}
