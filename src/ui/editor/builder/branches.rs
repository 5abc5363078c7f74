//! The rows in which a step's branches are named, added and removed.

use leptos::prelude::*;

use super::Builder;
use crate::app::editor::picture::{Card, Lane, StepEdit, new_branch};
use crate::engine::nodes::{NodeId, Slot, keys};
use crate::ui::editor::open_file::OpenFile;
use crate::ui::editor::seek::reveal;
use crate::ui::widgets::{Icon, IconButton, focus};

pub(super) fn draw(builder: Builder, id: NodeId, card: Memo<Card>) -> AnyView {
    let (file, id) = (builder.file, StoredValue::new(id));
    // The last lane is Otherwise.
    let count = Memo::new(move |_| card.read().lanes.len().saturating_sub(1));
    let add = move |_| {
        if let Some(branch) = file.with_workflow(new_branch) {
            file.edit_step(&StepEdit::AddBranch(id.get_value(), branch));
            reveal_label(
                file,
                id.get_value(),
                Slot::Branch(count.get_untracked().saturating_sub(1)),
            );
        }
    };
    let row = move |index: usize| {
        let lane = move || card.read().lanes.get(index).cloned();
        let text_box = move |key: &'static str,
                             label: String,
                             example,
                             text: fn(Lane) -> String| {
            let set = move |event| {
                file.edit_step(&StepEdit::SetInBranch(
                    id.get_value(),
                    index,
                    key,
                    event_target_value(&event),
                ))
            };
            let value = move || lane().map(text).unwrap_or_default();
            match key {
                keys::WHEN => view! { <textarea rows="1" aria-label=label placeholder=example prop:value=value on:input=set></textarea> }.into_any(),
                _ => view! { <input type="text" autocomplete="off" aria-label=label placeholder=example prop:value=value on:input=set /> }.into_any(),
            }
        };
        let remove = move || {
            let name = lane().map(|it| it.name()).unwrap_or_default();
            let notice = format!("Removed \"{name}\" and its steps.");
            file.remove_from_steps(&StepEdit::RemoveBranch(id.get_value(), index), notice);
        };
        let number = index + 1;
        view! {
            <div class="branch-row" data-branch=index>
                {text_box(keys::LABEL, format!("Label of branch {number}"), "A word", |it| it.label)}
                {text_box(keys::WHEN, format!("What branch {number} is for"), "When to take it", |it| it.when)}
                <IconButton icon=Icon::Trash label=format!("Remove branch {number}") on_click=remove />
            </div>
        }
    };
    view! {
        <fieldset class="branches" data-field=keys::BRANCHES>
            <legend>"Branches " <code>{keys::BRANCHES}</code></legend>
            <div class="branch-row hint" aria-hidden="true" hidden=move || count.get() == 0>
                <span>"Label"</span> <span>"What it is for"</span>
            </div>
            <For each=move || 0..count.get() key=|index| *index children=row />
            <button class="small form-add" on:click=add>{Icon::Plus.view()} "Add a branch"</button>
            <p class="hint">"One branch runs. Otherwise runs if no label fits. Choose a step in the picture to say what its branch does."</p>
        </fieldset>
    }
    .into_any()
}

/// Opens the form of `holder` at the label of one of its branches.
pub(super) fn reveal_label(file: OpenFile, holder: NodeId, slot: Slot) {
    reveal(file, Some(holder), "");
    if let Slot::Branch(index) = slot {
        request_animation_frame(move || focus(&format!("[data-branch='{index}'] input")));
    }
}
