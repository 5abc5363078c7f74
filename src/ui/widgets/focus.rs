//! Restores keyboard focus when the focused element is moved or removed.

use std::cell::RefCell;
use std::iter::successors;

use gloo_events::EventListener;
use js_sys::Array;
use leptos::prelude::document;
use wasm_bindgen::prelude::*;
use web_sys::{
    Element, FocusOptions, HtmlElement, MutationObserver, MutationObserverInit, MutationRecord,
};

use super::events::capture;

/// No text boxes: on a touch screen they would bring up the keyboard.
const CONTROL: &str = "a[href], button:enabled, summary";
/// Marks a container that was given the focus because it has no control.
const RESTING: &str = "data-focus-resting";

thread_local! {
    static LAST: RefCell<Bookmark> = RefCell::default();
}

/// An element and its surroundings, to find its place again once it is gone.
#[derive(Clone, Default)]
pub(super) struct Bookmark(Vec<Level>);

/// The element, or one of its ancestors.
#[derive(Clone)]
struct Level {
    element: Element,
    neighbours: [Option<Element>; 2],
}

impl Bookmark {
    pub fn of(element: Option<Element>) -> Self {
        let below_body =
            successors(element, |it| it.parent_element()).take_while(|it| !is_body(it));
        let level = |element: Element| Level {
            neighbours: [
                element.next_element_sibling(),
                element.previous_element_sibling(),
            ],
            element,
        };
        Self(below_body.map(level).collect())
    }

    /// Focuses the element, else the next row of its list, else what contained it.
    /// Returns whether any of them is left.
    pub fn restore(&self) -> bool {
        self.0.iter().any(|level| {
            if level.element.is_connected() {
                takes_focus(&level.element) || rests_on(&level.element)
            } else {
                level.neighbouring_controls().any(|it| takes_focus(&it))
            }
        })
    }

    fn was_removed_by(&self, change: &MutationRecord) -> bool {
        let removed = Array::from(&change.removed_nodes());
        let is_removed = |level: &Level| removed.includes(&level.element, 0);
        self.0.iter().any(is_removed)
    }
}

impl Level {
    fn neighbouring_controls(&self) -> impl Iterator<Item = Element> {
        // Not `class_name`, which is no string on an SVG element.
        let kind = |element: &Element| (element.tag_name(), element.get_attribute("class"));
        let neighbours = self.neighbours.iter().flatten();
        neighbours
            .filter(move |it| kind(it) == kind(&self.element))
            .filter_map(|row| row.query_selector(CONTROL).ok()?)
    }
}

/// For the life of the page.
pub(crate) fn keep_focus_on_page() {
    // The neighbours may have changed since the focus came, so each action notes them again.
    for name in ["focusin", "click", "keydown"] {
        capture(name, |_| {
            LAST.set(Bookmark::of(document().active_element()))
        });
    }
    let on_change = Closure::<dyn Fn(Vec<MutationRecord>)>::new(|changes: Vec<_>| {
        if document().active_element().is_none_or(|it| is_body(&it)) {
            let last = LAST.with_borrow(Bookmark::clone);
            if changes.iter().any(|change| last.was_removed_by(change)) {
                last.restore();
            }
        }
    });
    let options = MutationObserverInit::new();
    options.set_child_list(true);
    options.set_subtree(true);
    if let Ok(observer) = MutationObserver::new(on_change.into_js_value().unchecked_ref()) {
        _ = observer.observe_with_options(&document(), &options);
    }
}

/// Makes the focused field fire its `change` now, while its component can still take the value.
pub(crate) fn commit_focused_field() {
    if let Ok(Some(field)) = document().query_selector("main :is(input, textarea):focus") {
        _ = field.unchecked_ref::<HtmlElement>().blur();
        takes_focus(&field);
    }
}

fn is_body(element: &Element) -> bool {
    element.tag_name() == "BODY"
}

fn takes_focus(element: &Element) -> bool {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    _ = element
        .unchecked_ref::<HtmlElement>()
        .focus_with_options(&options);
    document().active_element().as_ref() == Some(element)
}

/// Makes a container focusable for as long as it has the focus.
fn rests_on(container: &Element) -> bool {
    const ATTRIBUTES: [(&str, &str); 2] = [("tabindex", "-1"), (RESTING, "")];
    if container.has_attribute("tabindex") {
        return false;
    }
    for (name, value) in ATTRIBUTES {
        _ = container.set_attribute(name, value);
    }
    let marked = container.clone();
    let unmark = move || {
        for (name, _) in ATTRIBUTES {
            _ = marked.remove_attribute(name);
        }
    };
    let has_focus = takes_focus(container);
    if has_focus {
        EventListener::once(container, "blur", move |_| unmark()).forget();
    } else {
        unmark();
    }
    has_focus
}
