//! Scrolling an element into view.

use leptos::html::ElementType;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};

/// Scrolls only as far as it takes to show `element`.
pub(crate) fn scroll_to_nearest(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// For an element that scrolls into view after each change of what `track` reads.
pub(crate) fn scrolled_to_after<E>(track: impl Fn() + 'static) -> NodeRef<E>
where
    E: ElementType<Output: JsCast + Clone + 'static>,
{
    let element = NodeRef::<E>::new();
    let scroll = move || {
        if let Some(element) = element.try_get_untracked().flatten() {
            scroll_to_nearest(element.unchecked_ref());
        }
    };
    Effect::watch(
        track,
        move |(), _, _| request_animation_frame(scroll),
        false,
    );
    element
}
