//! Short notices that go away by themselves. They can be raised from anywhere, tasks included.
//!
//! They have a bar of their own below the page, so they cover nothing.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusEvent, KeyboardEvent};

use super::focus::Bookmark;
use super::{Icon, IconButton, capture, event_within, focus};

const SHOWN_FOR: Duration = Duration::from_secs(10);
const MOST_SHOWN: usize = 3;
/// What takes typed letters, and so keeps the focus.
const TEXT_BOX: &str = "textarea, select, [contenteditable], \
    input:not([type=checkbox], [type=radio], [type=file])";

struct Toast {
    id: u64,
    text: String,
    undo: Option<Box<dyn FnOnce()>>,
}

thread_local! {
    static NEXT_ID: Cell<u64> = const { Cell::new(0) };
    static TOASTS: ArcRwSignal<Vec<Toast>> = ArcRwSignal::default();
    /// The bars of the open dialogs. A dialog makes all else inert, so the last one shows the toasts.
    static DIALOG_BARS: ArcRwSignal<Vec<u64>> = ArcRwSignal::default();
    /// Toasts from this id on are newer than anything that the user has typed.
    static FIRST_SINCE_INPUT: Cell<u64> = const { Cell::new(0) };
    /// Where the focus was before it came to a toast.
    static CAME_FROM: RefCell<Bookmark> = RefCell::default();
}

pub fn toast(text: impl Into<String>) {
    show(text.into(), None);
}

/// `undo` outlives the component that calls this, so it must not read that component's signals.
///
/// The Undo button takes the focus, unless the user is typing.
pub fn toast_with_undo(text: impl Into<String>, undo: impl FnOnce() + 'static) {
    UndoOffer::new(text.into(), Box::new(undo));
}

/// A toast with Undo, for a change that can be undone in another way too.
#[derive(Clone, Copy)]
pub(crate) struct UndoOffer(u64);

impl UndoOffer {
    pub fn new(text: String, undo: Box<dyn FnOnce()>) -> Self {
        let id = show(text, Some(undo));
        if !has_focus(TEXT_BOX) {
            // By then the page is redrawn, and the focus is where it should later return to.
            set_timeout(move || focus(&format!("#toast-{id} .undo")), Duration::ZERO);
        }
        Self(id)
    }

    pub fn withdraw(self) {
        take(self.0);
    }
}

fn next_id() -> u64 {
    NEXT_ID.replace(NEXT_ID.get() + 1)
}

fn show(text: String, undo: Option<Box<dyn FnOnce()>>) -> u64 {
    let id = next_id();
    TOASTS.with(|toasts| toasts.write().push(Toast { id, text, undo }));
    set_timeout(move || drop(take(id)), SHOWN_FOR);
    id
}

fn take(id: u64) -> Option<Toast> {
    if has_focus(&format!("#toast-{id} *")) {
        give_focus_back();
    }
    TOASTS.with(|toasts| {
        let mut toasts = toasts.write();
        let at = toasts.iter().position(|toast| toast.id == id)?;
        Some(toasts.remove(at))
    })
}

fn undo(id: u64) {
    if let Some(undo) = take(id).and_then(|toast| toast.undo) {
        undo();
    }
}

fn has_focus(selector: &str) -> bool {
    let focused = document().active_element();
    focused.is_some_and(|it| it.matches(selector).unwrap_or_default())
}

/// With nowhere to go back to, the focus moves on as it does from any removed element.
fn give_focus_back() {
    CAME_FROM.take().restore();
}

/// Ctrl+Z takes the latest Undo, for the life of the page. After more typing it undoes that.
pub(crate) fn undo_by_keyboard() {
    capture("input", |_| FIRST_SINCE_INPUT.set(NEXT_ID.get()));
    capture("keydown", |event| {
        if !event.dyn_ref().is_some_and(is_undo_key) {
            return;
        }
        let latest = TOASTS.with(|toasts| {
            let toasts = toasts.read_untracked();
            Some(toasts.iter().rfind(|toast| toast.undo.is_some())?.id)
        });
        let is_meant = |id: &u64| *id >= FIRST_SINCE_INPUT.get() || event_within(event, ".toast");
        if let Some(id) = latest.filter(is_meant) {
            event.prevent_default();
            event.stop_propagation();
            undo(id);
        }
    });
}

fn is_undo_key(event: &KeyboardEvent) -> bool {
    (event.ctrl_key() || event.meta_key())
        && !(event.shift_key() || event.alt_key())
        && event.key().eq_ignore_ascii_case("z")
}

/// The page's bar for toasts.
#[component]
pub fn Toasts() -> impl IntoView {
    bar(None)
}

pub(super) fn dialog_toasts() -> AnyView {
    let id = next_id();
    DIALOG_BARS.with(|bars| bars.write().push(id));
    on_cleanup(move || DIALOG_BARS.with(|bars| bars.write().retain(|it| *it != id)));
    bar(Some(id))
}

fn bar(dialog: Option<u64>) -> AnyView {
    let rows = move || {
        if DIALOG_BARS.with(|bars| bars.read().last().copied()) != dialog {
            return Vec::new();
        }
        let row = |toast: &Toast| (toast.id, toast.text.clone(), toast.undo.is_some());
        let mut rows: Vec<_> = TOASTS.with(|toasts| toasts.read().iter().map(row).collect());
        rows.split_off(rows.len().saturating_sub(MOST_SHOWN))
    };
    let note_origin = |event: FocusEvent| {
        let origin = event.related_target().and_then(|it| it.dyn_into().ok());
        let is_outside = |origin: &Element| matches!(origin.closest(".toast"), Ok(None));
        if origin.as_ref().is_some_and(is_outside) {
            CAME_FROM.set(Bookmark::of(origin));
        }
    };
    // A user who keeps typing has not noticed that the focus moved.
    let pass_on_key = |event: KeyboardEvent| {
        const OWN_KEYS: [&str; 7] = ["Tab", "Enter", " ", "Shift", "Control", "Alt", "Meta"];
        if !OWN_KEYS.contains(&event.key().as_str()) {
            give_focus_back();
        }
    };
    view! {
        <div class="toasts" aria-live="polite" on:focusin=note_origin on:keydown=pass_on_key>
            <For each=rows key=|(id, ..)| *id children=|(id, text, undo)| draw(id, text, undo) />
        </div>
    }
    .into_any()
}

fn draw(id: u64, text: String, can_undo: bool) -> AnyView {
    let whole = text.clone();
    let undo_button = move || {
        view! { <button class="small undo" aria-keyshortcuts="Control+Z" on:click=move |_| undo(id)>"Undo"</button> }
    };
    view! {
        <div class="toast" id=format!("toast-{id}")>
            <span dir="auto" title=whole>{text}</span>
            {can_undo.then(undo_button)}
            <IconButton icon=Icon::Close label="Dismiss" on_click=move || drop(take(id)) />
        </div>
    }
    .into_any()
}
