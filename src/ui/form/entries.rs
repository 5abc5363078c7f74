//! The rows of a list, and of an object whose keys are its author's.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::controls;
use super::slot::Slot;
use crate::app::editor::value;
use crate::app::form::{KeyDrafts, Layout};
use crate::app::setup::json_file::Object;
use crate::ui::widgets::{Icon, IconButton, focus_control};

/// How many rows are drawn at first, and with each "Show more".
const ROWS_AT_ONCE: usize = 50;
/// How many levels are drawn at once.
const LEVELS_AT_ONCE: usize = 6;

/// Draws the control of one row.
type DrawValue = Arc<dyn Fn(Slot) -> AnyView + Send + Sync>;

pub(super) fn list(slot: Slot, item: Layout) -> AnyView {
    list_of(
        slot,
        item.blank(),
        Arc::new(move |it| controls::draw(it, item.clone())),
    )
}

pub(super) fn map(slot: Slot, entry: Layout) -> AnyView {
    map_of(
        slot,
        entry.blank(),
        Arc::new(move |it| controls::draw(it, entry.clone())),
    )
}

pub(super) fn list_of(slot: Slot, blank: Value, draw: DrawValue) -> AnyView {
    let row = move |index: usize| {
        let inner = item_slot(slot, index);
        view! { <div class="form-entry">{draw(inner)} {remove_button(inner)}</div> }.into_any()
    };
    let count = Memo::new(move |_| value::items(&slot.value.read()).len());
    let add = move |()| {
        let index = count.get_untracked();
        push(slot, blank.clone());
        index
    };
    rows(slot, count, Callback::new(row), Callback::new(add))
}

pub(super) fn push(list: Slot, item: Value) {
    change_items(list, |items| items.push(item));
}

pub(super) fn item_slot(list: Slot, index: usize) -> Slot {
    let value = Memo::new(move |_| {
        value::items(&list.value.read())
            .get(index)
            .cloned()
            .unwrap_or_default()
    });
    let write = Callback::new(move |new: Option<Value>| {
        change_items(list, |items| match (items.get_mut(index), new) {
            (Some(item), Some(new)) => *item = new,
            (Some(_), None) => _ = items.remove(index),
            (None, _) => {}
        });
    });
    list.inner((index + 1).to_string().into(), value, write)
}

fn change_items(list: Slot, change: impl FnOnce(&mut Vec<Value>)) {
    let mut items = value::items(&list.value.read_untracked()).to_vec();
    change(&mut items);
    list.set(items.into());
}

pub(super) fn map_of(slot: Slot, blank: Value, draw: DrawValue) -> AnyView {
    let drafts = RwSignal::new(KeyDrafts::default());
    let change = move |change: &dyn Fn(&mut Object)| {
        let mut object = slot
            .value
            .read_untracked()
            .as_object()
            .cloned()
            .unwrap_or_default();
        change(&mut object);
        slot.set(object.into());
    };
    // Rows go by position, so that a box keeps the focus while its key changes.
    let row = move |index: usize| {
        let key = Memo::new(move |_| entry_at(slot, index, |key, _| key.to_owned()));
        let value = Memo::new(move |_| entry_at(slot, index, |_, value| value.clone()));
        let write = Callback::new(move |new: Option<Value>| {
            change(&|object| match &new {
                Some(new) => _ = object.insert(key.get_untracked(), new.clone()),
                None => drafts.write().remove(object, &key.get_untracked()),
            });
        });
        let part = Signal::derive(move || match key.get() {
            key if key.is_empty() => format!("row {}", index + 1),
            key => key,
        });
        let inner = slot.inner(part, value, write);
        let rename = move |event| {
            change(&|object| {
                drafts
                    .write()
                    .retype(object, &key.get_untracked(), &event_target_value(&event))
            });
        };
        let draft = move || drafts.read().of(&key.read()).map(str::to_owned);
        let fault = move || match draft() {
            Some(_) => Some(format!(
                "Another row has this name, so this one is still saved as \"{}\".",
                key.get()
            )),
            None => (key.read().is_empty() && !value::is_blank(&value.read()))
                .then(|| "Give this row a name.".to_owned()),
        };
        let fault_line = move |text: String| view! { <div class="problem">{Icon::Warning.view()} <p>{text}</p></div> };
        view! {
            <div class="form-entry">
                <input
                    type="text"
                    class="form-entry-key"
                    autocomplete="off"
                    spellcheck="false"
                    placeholder="Name"
                    aria-label=move || format!("Name of row {} of {}", index + 1, slot.title.get())
                    aria-describedby=inner.id("fault")
                    aria-invalid=move || fault().is_some().to_string()
                    prop:value=move || draft().unwrap_or_else(|| key.get())
                    on:input=rename
                />
                {draw(inner)}
                {remove_button(inner)}
                <div class="form-entry-fault" id=inner.id("fault") role="status">{move || fault().map(fault_line)}</div>
            </div>
        }
        .into_any()
    };
    let count = Memo::new(move |_| slot.value.read().as_object().map_or(0, Object::len));
    // There can be only one row without a name, so a second click leads back to it.
    let add = move |()| {
        let unnamed = slot
            .value
            .read_untracked()
            .as_object()
            .and_then(|it| it.keys().position(String::is_empty));
        let index = unnamed.unwrap_or(count.get_untracked());
        change(&|object| _ = object.entry("").or_insert(blank.clone()));
        index
    };
    rows(slot, count, Callback::new(row), Callback::new(add))
}

/// Reactive.
fn entry_at<T: Default>(slot: Slot, index: usize, read: fn(&str, &Value) -> T) -> T {
    let value = slot.value.read();
    let entry = value.as_object().and_then(|it| it.iter().nth(index));
    entry
        .map(|(key, value)| read(key, value))
        .unwrap_or_default()
}

/// `add` gives the index of the new row.
fn rows(
    slot: Slot,
    count: Memo<usize>,
    row: Callback<usize, AnyView>,
    add: Callback<(), usize>,
) -> AnyView {
    let is_folded = (slot.depth + 1).is_multiple_of(LEVELS_AT_ONCE);
    let limit = RwSignal::new(if is_folded { 0 } else { ROWS_AT_ONCE });
    let hidden = move || count.get().saturating_sub(limit.get());
    let add = move |_| {
        let position = add.run(()) + 1;
        limit.update(|limit| *limit = position.max(*limit));
        let control = format!(
            "#{} > :nth-child({position}) :is(input, select, .code-editor)",
            slot.id("rows")
        );
        request_animation_frame(move || focus_control(&control, None));
    };
    view! {
        <div class="form-entries">
            <div class="form-entry-list" id=slot.id("rows")>
                <For each=move || 0..count.get().min(limit.get()) key=|index| *index children=move |index| row.run(index) />
            </div>
            <div class="row">
                <button type="button" class="small form-add" aria-label=move || format!("Add to {}", slot.title.get()) on:click=add>
                    {Icon::Plus.view()}
                    "Add"
                </button>
                <button type="button" class="quiet small" hidden=move || hidden() == 0 on:click=move |_| *limit.write() += ROWS_AT_ONCE>
                    {move || format!("Show more ({})", hidden())}
                </button>
            </div>
        </div>
    }
    .into_any()
}

pub(super) fn remove_button(slot: Slot) -> AnyView {
    let label = Signal::derive(move || format!("Remove {}", slot.title.get()));
    view! { <IconButton icon=Icon::Trash label on_click=move || slot.remove() /> }.into_any()
}
