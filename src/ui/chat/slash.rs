//! A message that starts with `/` and a name offers the workflows and assistants of that name.

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use crate::app::setup::Choice;
use crate::engine::fold::has_words;
use crate::ui::open_chat::OpenChat;
use crate::ui::setup::Setup;
use crate::ui::widgets::{capture_keys, event_within, is_composing, is_enter};

const BOX: &str = ".composer textarea";

/// What follows the whole name of `choice`, as in `/coach Read my CV`.
fn after_name<'a>(text: &'a str, choice: &Choice) -> Option<&'a str> {
    let (name, rest) = text
        .strip_prefix('/')?
        .split_at_checked(choice.label.len())?;
    let rest = rest.strip_prefix(char::is_whitespace);
    rest.filter(|_| name.to_lowercase() == choice.label.to_lowercase())
}

/// `set_text` writes the message box.
pub(super) fn menu(text: Memo<String>, set_text: Callback<String>) -> AnyView {
    let (open, is_dismissed, at) = (OpenChat::expect(), RwSignal::new(false), RwSignal::new(0));
    let found = Memo::new(move |_| {
        let (text, mut all) = (text.read(), Setup::get().choices());
        let name = text.strip_prefix('/').filter(|it| !it.contains('\n'));
        let fits = |choice: &Choice| {
            name.is_some_and(|name| has_words(&choice.label, name))
                || after_name(&text, choice).is_some()
        };
        all.retain(|choice| !is_dismissed.get() && fits(choice));
        all.sort_by_key(Choice::is_sample);
        all
    });
    Effect::new(move || found.with(|_| at.set(0)));
    let pick = move |choice: &Choice| {
        open.choose_workflow(choice.workflow.clone());
        set_text.run(
            after_name(&text.get_untracked(), choice)
                .unwrap_or_default()
                .to_owned(),
        );
    };
    let on_key = move |event: &KeyboardEvent| {
        let found = found.get_untracked();
        let (now, count) = (at.get_untracked(), found.len());
        match &*event.key() {
            _ if count == 0 || is_composing(event) || !event_within(event, BOX) => return,
            "ArrowDown" => at.set((now + 1) % count),
            "ArrowUp" => at.set((now + count - 1) % count),
            "Escape" => is_dismissed.set(true),
            _ if is_enter(event) => found.get(now).into_iter().for_each(pick),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    };
    // Before the box's own handler, which would send the text.
    capture_keys(on_key);
    Effect::new(move || {
        if let Some(option) = document().get_element_by_id(&format!("slash-{}", at.get())) {
            option.scroll_into_view_with_bool(false);
        }
    });
    let option = move |(index, choice): (usize, Choice)| {
        let (label, about) = (
            choice.label.clone(),
            Setup::get().description(&choice.workflow),
        );
        view! {
            <div
                id=format!("slash-{index}")
                role="option"
                aria-selected=move || (at.get() == index).to_string()
                on:mousedown=|event| event.prevent_default()
                on:click=move |_| pick(&choice)
            >
                <strong class="truncate" dir="auto">{label}</strong> " " <span class="hint truncate" dir="auto">{about}</span>
            </div>
        }
    };
    let chosen = move || {
        found
            .read()
            .get(at.get())
            .map(|it| format!("Enter picks {}", it.label))
    };
    view! {
        <div class="slash-menu" role="listbox" tabindex="0" aria-label="Assistants and workflows" hidden=move || found.read().is_empty()>
            {move || found.get().into_iter().enumerate().map(option).collect_view()}
        </div>
        <span class="visually-hidden" aria-live="polite">{chosen}</span>
    }
    .into_any()
}
