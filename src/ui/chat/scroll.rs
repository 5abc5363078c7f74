//! Keeps the end of the conversation in view for as long as the reader stays there.
//!
//! Sizes are read only in scroll events and resize callbacks, so a reply forces no layout.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, HtmlElement, ResizeObserver};

use crate::chat::Id;

/// How near the end, in pixels, a reader who scrolls down must come to be taken along again.
const NEAR_END: i32 = 32;
/// How near the top the reader may come before earlier messages are drawn.
const NEAR_TOP: i32 = 400;

#[derive(Clone, Copy)]
pub struct Scroll {
    pub viewport: NodeRef<html::Div>,
    pub content: NodeRef<html::Div>,
    pub following: RwSignal<bool>,
    /// Where the viewport's lower edge was last seen in the content.
    lower_edge: StoredValue<i32>,
    /// A message, and its offset in the content before others were put above it.
    anchor: StoredValue<Option<(HtmlElement, i32)>, LocalStorage>,
    /// A message to put at the top, once it is drawn.
    goal: StoredValue<Option<Id>>,
}

impl Scroll {
    pub fn new() -> Self {
        let scroll = Self {
            viewport: NodeRef::new(),
            content: NodeRef::new(),
            following: RwSignal::new(true),
            lower_edge: StoredValue::new(0),
            anchor: StoredValue::new_local(None),
            goal: StoredValue::new(None),
        };
        // The effect owns the observer, as its value.
        Effect::new(move |_| {
            let (viewport, content) = scroll.viewport.get().zip(scroll.content.get())?;
            Observer::new(&[&viewport, &content], move || scroll.resized())
        });
        scroll
    }

    /// Goes to the end, and stays there.
    pub fn follow(self) {
        self.following.set(true);
        self.resized();
        // What is drawn next may move the view; that is not the reader leaving.
        self.lower_edge.set_value(0);
    }

    pub fn go_to(self, message: Id) {
        self.goal.set_value(Some(message));
        request_animation_frame(move || self.resized());
    }

    /// Notes a scroll event, and says whether the reader has come near the top.
    pub fn scrolled(self) -> bool {
        let Some(viewport) = self.viewport.get_untracked() else {
            return false;
        };
        let edge = viewport.scroll_top() + viewport.client_height();
        let below = viewport.scroll_height() - edge;
        let following = if edge < self.lower_edge.get_value() {
            below <= 1
        } else {
            self.following.get_untracked() || below <= NEAR_END
        };
        self.lower_edge.set_value(edge);
        if following != self.following.get_untracked() {
            self.following.set(following);
        }
        !following && viewport.scroll_top() < NEAR_TOP
    }

    /// Call it before messages are put above those on show, to keep those where they are.
    pub fn hold_place(self) {
        let Some(viewport) = self.viewport.get_untracked() else {
            return;
        };
        let first = viewport.query_selector("article").ok().flatten();
        self.anchor.set_value(first.map(|first| {
            let first: HtmlElement = first.unchecked_into();
            let offset = first.offset_top() - viewport.scroll_top();
            (first, offset)
        }));
    }

    fn resized(self) {
        let Some(viewport) = self.viewport.try_get_untracked().flatten() else {
            return;
        };
        let anchor = self.anchor.write_value().take();
        if let Some(message) = self.drawn_goal(&viewport) {
            self.goal.set_value(None);
            viewport.set_scroll_top(message.offset_top());
            let edge = viewport.scroll_top() + viewport.client_height();
            self.following.set(viewport.scroll_height() - edge <= 1);
        } else if self.following.get_untracked() {
            viewport.set_scroll_top(viewport.scroll_height());
        } else if let Some((message, offset)) = anchor {
            viewport.set_scroll_top(message.offset_top() - offset);
        }
        self.lower_edge
            .set_value(viewport.scroll_top() + viewport.client_height());
    }

    fn drawn_goal(self, viewport: &Element) -> Option<HtmlElement> {
        let selector = format!("article[data-id='{}']", self.goal.get_value()?);
        Some(viewport.query_selector(&selector).ok()??.unchecked_into())
    }
}

/// Calls back when an element changes size, until it is dropped.
struct Observer {
    observer: ResizeObserver,
    _callback: Closure<dyn Fn()>,
}

impl Observer {
    fn new(elements: &[&Element], callback: impl Fn() + 'static) -> Option<Self> {
        let callback = Closure::<dyn Fn()>::new(callback);
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        elements.iter().for_each(|it| observer.observe(it));
        Some(Self {
            observer,
            _callback: callback,
        })
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}
