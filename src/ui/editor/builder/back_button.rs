//! The browser's Back closes the panel while that covers the picture.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::Builder;

pub(super) fn closes_panel(builder: Builder) {
    let is_shown = builder.file.is_panel_shown;
    // The address of the entry that was added to the history. One serves every opening.
    let added = StoredValue::new(None::<String>);
    let add_entry = move || {
        if added.try_get_value() == Some(None) && panel_covers_picture() {
            let pushed = window()
                .history()
                .and_then(|it| it.push_state(&JsValue::NULL, ""));
            added.set_value(pushed.and_then(|()| location().href()).ok());
        }
    };
    Effect::new(move || {
        if is_shown.get() {
            request_animation_frame(add_entry);
        }
    });
    let listener = window_event_listener(ev::popstate, move |_| {
        let address = added.write_value().take();
        if address.is_none() || address != location().href().ok() {
            return;
        }
        match panel_covers_picture() {
            true => builder.close_panel(),
            // Its own button has closed it, so this Back is meant to leave the workflow.
            false => _ = window().history().and_then(|it| it.back()),
        }
    });
    on_cleanup(move || listener.remove());
}

/// The style sheet decides that, and shows the panel's own back button then.
fn panel_covers_picture() -> bool {
    let button = document().query_selector(".panel-back").ok().flatten();
    button.is_some_and(|it| it.client_width() > 0)
}
