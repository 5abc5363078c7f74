//! The site that serves the page: what its owner has published, and newer versions of it.

mod look;
mod notices;
mod version;

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::app::publish::{Assistant, ChatDefaults, Published};
pub use look::{logo, set_accent};
pub use notices::SiteNotices;

pub const OWN_TITLE: &str = "Tabloom";
/// In the message box of a site that is only a chat.
pub const QUESTION_PROMPT: &str = "Ask a question";

thread_local! {
    static ASSISTANT: RefCell<Rc<Assistant>> = RefCell::default();
}

/// Call it before the setup is loaded.
pub async fn load() {
    ASSISTANT.set(version::load().await);
    if let Some(title) = given(&published().site.title) {
        document().set_title(&title);
    }
    if let Some(root) = document().document_element() {
        set_accent(root.unchecked_ref(), &assistant().page.accent);
    }
}

pub fn is_chat_only() -> bool {
    assistant().page.chat_only
}

/// Whether the site presents a workflow of its owner's, and not Tabloom itself.
pub(crate) fn is_assistant() -> bool {
    is_chat_only() || published().choice.is_some()
}

/// It stays the same until the page is reloaded.
pub fn assistant() -> Rc<Assistant> {
    ASSISTANT.with_borrow(Rc::clone)
}

/// What the site's owner has published.
pub fn published() -> Rc<Published> {
    assistant().published.clone()
}

/// The options that the site gives a new chat.
pub fn chat_defaults() -> ChatDefaults {
    assistant().chat.clone()
}

pub fn title() -> String {
    given(&published().site.title).unwrap_or_else(|| OWN_TITLE.to_owned())
}

pub fn greeting() -> Option<String> {
    given(&published().site.greeting)
}

/// `None` for blank text.
pub fn given(text: &str) -> Option<String> {
    (!text.trim().is_empty()).then(|| text.to_owned())
}
