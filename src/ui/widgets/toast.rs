//! Short notices that go away by themselves. They can be raised from anywhere, tasks included.

use std::cell::Cell;
use std::time::Duration;

use leptos::prelude::*;

use super::{Icon, IconButton};

const SHOWN_FOR: Duration = Duration::from_secs(10);

struct Toast {
    id: u64,
    text: String,
    undo: Option<Box<dyn FnOnce()>>,
}

thread_local! {
    static NEXT_ID: Cell<u64> = const { Cell::new(0) };
    static TOASTS: ArcRwSignal<Vec<Toast>> = ArcRwSignal::default();
}

pub fn toast(text: impl Into<String>) {
    show(text.into(), None);
}

/// `undo` outlives the component that calls this, so it must not read that component's signals.
pub fn toast_with_undo(text: impl Into<String>, undo: impl FnOnce() + 'static) {
    show(text.into(), Some(Box::new(undo)));
}

fn show(text: String, undo: Option<Box<dyn FnOnce()>>) {
    let id = NEXT_ID.replace(NEXT_ID.get() + 1);
    TOASTS.with(|toasts| toasts.write().push(Toast { id, text, undo }));
    set_timeout(move || drop(take(id)), SHOWN_FOR);
}

fn take(id: u64) -> Option<Toast> {
    TOASTS.with(|toasts| {
        let mut toasts = toasts.write();
        let at = toasts.iter().position(|toast| toast.id == id)?;
        Some(toasts.remove(at))
    })
}

#[component]
pub fn Toasts() -> impl IntoView {
    let rows = || {
        let row = |toast: &Toast| (toast.id, toast.text.clone(), toast.undo.is_some());
        TOASTS.with(|toasts| toasts.read().iter().map(row).collect::<Vec<_>>())
    };
    view! {
        <div class="toasts" aria-live="polite">
            <For each=rows key=|(id, ..)| *id children=|(id, text, undo)| draw(id, text, undo) />
        </div>
    }
    .into_any()
}

fn draw(id: u64, text: String, can_undo: bool) -> AnyView {
    let undo = move |_| {
        if let Some(undo) = take(id).and_then(|toast| toast.undo) {
            undo();
        }
    };
    view! {
        <div class="toast">
            <span>{text}</span>
            {can_undo.then(|| view! { <button class="small" on:click=undo>"Undo"</button> })}
            <IconButton icon=Icon::Close label="Dismiss" on_click=move || drop(take(id)) />
        </div>
    }
    .into_any()
}
