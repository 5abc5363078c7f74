//! The arrow keys go through the search box, what it offers, and the chats.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, Node};

const STOPS: &str = ".chat-search input, .chat-command, .chat-row > a";

pub(super) fn move_focus(event: KeyboardEvent) {
    let step = match &*event.key() {
        "ArrowDown" => 1,
        "ArrowUp" => -1,
        _ => return,
    };
    event.prevent_default();
    let next = || {
        let (stops, own) = (
            document().query_selector_all(STOPS).ok()?,
            event_target::<Node>(&event),
        );
        let at = (0..stops.length()).find(|at| stops.get(*at).as_ref() == Some(&own))?;
        stops.get(at.checked_add_signed(step)?)
    };
    next().map(|next| next.unchecked_into::<HtmlElement>().focus());
}
