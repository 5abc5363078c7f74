use std::cell::Cell;

use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use leptos::prelude::{StoredValue, document, event_target, request_animation_frame, window};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, HtmlSelectElement, KeyboardEvent};

/// Listens in the capture phase, for the life of the page.
pub(crate) fn capture(name: &'static str, listener: impl FnMut(&Event) + 'static) {
    capturing(name, listener).forget();
}

/// Gets each key before any element does, for as long as the component lives.
pub(crate) fn capture_keys(listener: impl Fn(&KeyboardEvent) + 'static) {
    let on_key = move |event: &Event| event.dyn_ref().into_iter().for_each(&listener);
    StoredValue::new_local(capturing("keydown", on_key));
}

fn capturing(name: &'static str, listener: impl FnMut(&Event) + 'static) -> EventListener {
    let options = EventListenerOptions {
        phase: EventListenerPhase::Capture,
        passive: false,
    };
    EventListener::new_with_options(&window(), name, options, listener)
}

/// Whether the key belongs to an input method that is composing a word.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    // Safari ends the composition before it sends the key, but still gives it this code.
    const IME_KEY_CODE: u32 = 229;
    event.is_composing() || event.key_code() == IME_KEY_CODE
}

/// Whether this is an Enter that submits: with no Shift, and not one that confirms an IME word.
pub fn is_enter(event: &KeyboardEvent) -> bool {
    event.key() == "Enter" && !event.shift_key() && !is_composing(event)
}

/// Whether the event's target is, or lies inside, an element that matches `selector`.
pub fn event_within(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|it| it.dyn_into::<Element>().ok());
    target.is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
}

/// The index of the option that a `select` has changed to.
pub fn chosen_index(event: &Event) -> usize {
    let index = event_target::<HtmlSelectElement>(event).selected_index();
    index.try_into().unwrap_or_default()
}

/// Moves the focus to the first element that matches `selector`, if there is one.
pub fn focus(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

thread_local! {
    static WANTED_FOCUS: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// For a link to a control on a screen that is not drawn yet. That screen calls [`focus_if_wanted`].
pub(crate) fn want_focus(selector: &'static str) {
    WANTED_FOCUS.set(Some(selector));
}

pub(crate) fn focus_if_wanted(selector: &'static str) {
    if WANTED_FOCUS.get() == Some(selector) {
        WANTED_FOCUS.take();
        request_animation_frame(|| focus(selector));
    }
}

/// Whether this is an Esc that no field has handled, and that closes no dialog or popover.
pub fn is_free_escape(event: &KeyboardEvent) -> bool {
    let overlay = || document().query_selector("dialog[open], :popover-open");
    event.key() == "Escape"
        && !event.default_prevented()
        && !is_composing(event)
        && !matches!(overlay(), Ok(Some(_)))
}
