//! The site as a whole: what its owner has published, newer versions of it, and publishing.

mod notices;
mod publish;

use std::cell::OnceCell;
use std::rc::Rc;

use leptos::prelude::*;

use super::parts;
use crate::browser::site;
use crate::chat::setup::site::{Published, SETUP_ZIP};
use crate::engine::Error;
pub use notices::SiteNotices;
pub use publish::PublishSection;

const OWN_TITLE: &str = "Tabloom";

thread_local! {
    static PUBLISHED: OnceCell<Rc<Published>> = const { OnceCell::new() };
}

/// Call it before the setup is loaded.
pub async fn load() {
    let published = fetch().await.unwrap_or_else(|cause| Published {
        errors: vec![Error::config(cause).in_file(SETUP_ZIP)],
        ..Published::default()
    });
    if !published.site.title.is_empty() {
        document().set_title(&published.site.title);
    }
    PUBLISHED.with(|cell| _ = cell.set(Rc::new(published)));
}

async fn fetch() -> Result<Published, String> {
    let zip = site::published_setup().await;
    let missing = |why| format!("it did not arrive ({why}). Check your connection, and reload.");
    let Some(zip) = zip.map_err(missing)? else {
        return Ok(Published::default());
    };
    let read = parts::published_reader().await;
    Ok(read.map_err(|cause| cause.to_string())?(zip))
}

/// What the site's owner has published. It stays the same until the page is reloaded.
pub fn published() -> Rc<Published> {
    PUBLISHED.with(|cell| cell.get().cloned().unwrap_or_default())
}

pub fn title() -> String {
    given(&published().site.title).unwrap_or_else(|| OWN_TITLE.to_owned())
}

pub fn greeting() -> Option<String> {
    given(&published().site.greeting)
}

fn given(text: &str) -> Option<String> {
    (!text.trim().is_empty()).then(|| text.to_owned())
}
