//! Renaming a key that is its author's, such as a variable.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use crate::ui::widgets::{Icon, IconButton, focus, is_enter};

/// The old name and the new one. The answer is why that cannot be.
pub(crate) type OnRename = Callback<(String, String), Result<(), String>>;

/// A button, and the box that it opens. The name changes on Enter, or when the focus leaves the box.
pub(super) fn draw(key: Signal<String>, id: String, on_rename: OnRename) -> (AnyView, AnyView) {
    let (typed, refusal) = (RwSignal::new(None::<String>), RwSignal::new(None::<String>));
    let selector = format!("#{id}");
    let open = move || {
        typed.update(|typed| _ = typed.get_or_insert_with(|| key.get_untracked()));
        let selector = selector.clone();
        request_animation_frame(move || focus(&selector));
    };
    let commit = move || {
        let (from, to) = (
            key.try_get_untracked()?,
            typed.try_get_untracked()??.trim().to_owned(),
        );
        let outcome = if from == to {
            Ok(())
        } else {
            on_rename.try_run((from, to.clone()))?
        };
        if outcome.is_ok() {
            typed.try_set(None);
        }
        refusal.try_set(outcome.clone().err());
        outcome.ok().map(|()| to)
    };
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            event.prevent_default();
            typed.set(Some(key.get_untracked()));
        } else if !is_enter(&event) {
            return;
        }
        if let Some(name) = commit() {
            request_animation_frame(move || {
                focus(&format!("[aria-label={:?}]", format!("Rename {name}")))
            });
        }
    };
    let button = view! { <IconButton icon=Icon::Edit label=format!("Rename {}", key.get_untracked()) on_click=open /> };
    let refusal_line = |text| view! { <div class="problem danger" role="alert">{Icon::Error.view()} <p>{text}</p></div> };
    let name_box = view! {
        <input
            id=id
            type="text"
            autocomplete="off"
            spellcheck="false"
            hidden=move || typed.read().is_none()
            aria-label=format!("New name for {}", key.get_untracked())
            prop:value=move || typed.get().unwrap_or_default()
            on:input=move |event| typed.set(Some(event_target_value(&event)))
            on:keydown=on_key
            on:blur=move |_| _ = commit()
        />
        {move || refusal.get().map(refusal_line)}
    };
    (button.into_any(), name_box.into_any())
}
