//! The key of one origin, changed on its own.

use leptos::prelude::*;
use web_sys::{KeyboardEvent, SubmitEvent};

use super::Setup;
use crate::app::setup::{KeyPlace, origins};
use crate::ui::route::PageRoute;
use crate::ui::widgets::{Icon, IconButton, error_alert, is_composing, toast_with_undo};

#[component]
pub(crate) fn KeyField(origin: String, #[prop(into)] label: String) -> impl IntoView {
    let access = Setup::get().access;
    let origin = StoredValue::new(origin);
    let error = RwSignal::new(None);
    let is_typed = Memo::new(move |_| {
        !access
            .key_drafts
            .read()
            .get(&origin.read_value())
            .is_empty()
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        error.try_set(save_typed_key(origin.get_value()).err());
    };
    let own_keys = move || {
        let endpoints = origins::endpoints_at(&Setup::get().files(), &origin.read_value());
        let with_key = endpoints
            .into_iter()
            .filter(|it| it.key.is_some() && !it.is_managed);
        with_key.map(|it| own_key_note(it.path)).collect_view()
    };
    view! {
        <form class="key-field" on:submit=submit on:keydown=guard_composition>
            <KeyInput origin=origin.get_value() label />
            <Show when=move || is_typed.get()>
                <button type="submit" class="primary">"Save the key"</button>
                <TabOnly origin=Signal::derive(move || Some(origin.get_value())) label="For this tab only" />
            </Show>
            {move || error.get().map(error_alert)}
            {own_keys}
        </form>
    }
    .into_any()
}

/// The field, with what is kept and a button that forgets it.
pub(crate) fn key_line(origin: String, name: &str) -> AnyView {
    let access = Setup::get().access;
    let field = view! { <KeyField origin=origin.clone() label=format!("Key for {name}") /> };
    let name = name.to_owned();
    let kept = move || {
        let badge = match access.key(&origin)?.1 {
            KeyPlace::Stored => "Key stored",
            KeyPlace::ThisTab => "Key for this tab",
        };
        let origin = origin.clone();
        Some(view! {
            <span class="badge">{badge}</span>
            <IconButton icon=Icon::Close label=format!("Forget the key of {name}") on_click=move || forget_key(&origin) />
        })
    };
    view! { <div class="key-line">{field} {kept}</div> }.into_any()
}

fn forget_key(origin: &str) {
    let access = Setup::get().access;
    let undo = access.undo_point(origin);
    access.grant(origin, None);
    toast_with_undo(format!("The key for {origin} is removed."), undo);
}

#[component]
pub(super) fn KeyInput(origin: String, label: String) -> impl IntoView {
    let access = Setup::get().access;
    let origin = StoredValue::new(origin);
    let placeholder = move || match access.key(&origin.read_value()) {
        Some(_) => format!("A new key for {}", origin.read_value().as_str()),
        None => format!("A key for {}", origin.read_value().as_str()),
    };
    view! {
        <input
            type="password"
            autocomplete="off"
            aria-label=label
            placeholder=placeholder
            prop:value=move || access.key_drafts.read().get(&origin.read_value()).to_owned()
            on:input=move |event| access.key_drafts.write().set(&origin.read_value(), event_target_value(&event))
        />
    }
    .into_any()
}

#[component]
pub(super) fn TabOnly(origin: Signal<Option<String>>, label: &'static str) -> impl IntoView {
    let access = Setup::get().access;
    view! {
        <label class="check hint">
            <input
                type="checkbox"
                prop:checked=move || access.is_tab_only(origin.get().as_deref())
                on:change=move |event| access.wants_tab_only.set(Some(event_target_checked(&event)))
            />
            {label}
        </label>
    }
    .into_any()
}

/// Keeps the Enter that confirms an IME word from submitting a form.
pub(super) fn guard_composition(event: KeyboardEvent) {
    if event.key() == "Enter" && is_composing(&event) {
        event.prevent_default();
    }
}

fn own_key_note(path: String) -> AnyView {
    let href = PageRoute::Workflows(Some(path.clone())).href();
    view! { <p class="hint"><a href=href>{path}</a> " has a key of its own, and sends that one."</p> }
        .into_any()
}

/// Does nothing if no key is typed.
pub(super) fn save_typed_key(origin: String) -> Result<(), String> {
    let setup = Setup::get();
    if let Some(key) = setup.access.typed_key(&origin)? {
        setup.save_key(origin, key);
    }
    Ok(())
}

impl Setup {
    /// Offers Undo, since it may replace another.
    pub(crate) fn save_key(self, origin: String, key: (String, KeyPlace)) {
        let notice = format!("The key for {origin} is saved.");
        toast_with_undo(notice, replace_key(origin, key));
    }
}

/// Returns the undo.
pub(super) fn replace_key(origin: String, key: (String, KeyPlace)) -> impl FnOnce() {
    let setup = Setup::get();
    let undo_grant = setup.access.undo_point(&origin);
    let mut taken = Vec::new();
    setup.edit(|files| taken = origins::take_file_keys(files, &origin));
    setup.access.grant(&origin, Some(key));
    setup.access.key_drafts.write().set(&origin, String::new());
    move || {
        undo_grant();
        setup.edit(|files| origins::restore_file_keys(files, &origin, &taken));
    }
}
