//! The setup's secrets as they are now, and the ways in which the page keeps them to itself.

mod left_out;
mod marks;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::parts::part;
use super::setup::Setup;
use super::widgets::{download, toast};
use crate::app::secrets::Secrets;
use crate::app::setup::KeyPlace;
use crate::engine::config::Files;
use crate::engine::event::RunEvent;
use crate::engine::extras::load_for;
use crate::engine::parts::{NotLoaded, is_parser_missing};
pub(crate) use left_out::{LeftOut, left_out_notice};
pub(crate) use marks::{SecretMarks, secret_switch};

/// With the files and the typed keys that they were found in.
type Found = (Arc<Files>, Vec<String>, Rc<Secrets>);

thread_local! {
    static FOUND: RefCell<Option<Found>> = RefCell::default();
}

/// Without the engine's extras, it misses those that only a Jinja2 template leads to. Reactive.
pub(crate) fn current() -> Rc<Secrets> {
    let (files, keys) = (Setup::get().files(), Setup::get().access.keys());
    FOUND.with_borrow_mut(|found| {
        found.take_if(|found| !Arc::ptr_eq(&found.0, &files) || found.1 != keys);
        if let Some((.., secrets)) = found {
            return secrets.clone();
        }
        let secrets = Rc::new(Secrets::find(&files, &keys));
        *found = (!is_parser_missing()).then(|| (files, keys, secrets.clone()));
        secrets
    })
}

/// Which keys a backup with keys holds, as the end of a sentence. Reactive.
pub(crate) fn keys_in_backup() -> String {
    let access = Setup::get().access;
    let origins_with = |place: KeyPlace| {
        let mut origins = access.origins();
        origins.retain(|origin| access.key(origin).is_some_and(|key| key.1 == place));
        Some(origins.join(", ")).filter(|list| !list.is_empty())
    };
    let mut text = match origins_with(KeyPlace::Stored) {
        Some(origins) => format!("your keys for {origins}."),
        None => "no typed key.".to_owned(),
    };
    if let Some(origins) = origins_with(KeyPlace::ThisTab) {
        text += &format!(" A key that is kept for this tab only is left out: that of {origins}.");
    }
    text + " Secrets that are written in files or chats stay there."
}

/// A copy with the secrets hidden, if it holds any.
pub(crate) fn masked<T: Serialize + DeserializeOwned>(value: &T) -> Option<T> {
    untrack(current).mask().value(value)
}

type EventMasker = fn(&RunEvent) -> Option<RunEvent>;

part!(masking, event_masker: EventMasker = masked);

/// [`masked`], for code that may not have loaded what that takes. With no secrets, that is nothing.
pub(crate) async fn load_event_masker() -> Result<EventMasker, NotLoaded> {
    match load_for(|| untrack(current)).await?.mask().is_empty() {
        true => Ok(|_| None),
        false => event_masker().await,
    }
}

/// Downloads `text` with the secrets hidden, and says so if there were any.
pub(crate) fn download_masked(name: &str, media_type: &str, text: &str) {
    let masked = untrack(current).mask().json(text);
    download(
        name,
        media_type,
        masked.as_deref().unwrap_or(text).as_bytes(),
    );
    if masked.is_some() {
        toast(format!("A key or another secret is hidden in {name}."));
    }
}
