//! Small choices about the page's look, which must be known before it is first drawn.

use std::collections::BTreeMap;

use futures::FutureExt;
use serde::{Deserialize, Serialize};

use super::{Change, LocalRecord, LocalShelf};
use crate::app::storage::record::Record;
use crate::app::storage::shelf::Shelf;

#[derive(Serialize, Deserialize)]
struct Preference(String);

impl Record for Preference {
    const VERSION: u32 = 1;
}

pub fn preference(name: &str) -> Option<String> {
    Some(LocalRecord::<Preference>::at(&key(name)).get()?.0)
}

/// Returns whether it is stored.
pub fn set_preference(name: &str, value: &str) -> bool {
    LocalRecord::at(&key(name)).set(&Preference(value.to_owned()))
}

/// All that can be read, by name.
pub(super) fn preferences() -> BTreeMap<String, String> {
    let prefix = key("");
    let records = LocalShelf::open().and_then(|shelf| shelf.list(&prefix).now_or_never()?.ok());
    let decode = |(key, text): (String, String)| {
        let name = key.strip_prefix(&prefix)?.to_owned();
        Some((name, Preference::decode(&text).ok()?.0))
    };
    records.into_iter().flatten().filter_map(decode).collect()
}

/// The names of the preferences that `change` concerns.
pub(crate) fn changed_preferences(change: &Change) -> impl Iterator<Item = &str> {
    let keys = change.keys.iter().filter(|_| change.table.is_none());
    keys.filter_map(|name| name.strip_prefix(&key("")))
}

pub(super) fn key(name: &str) -> String {
    format!("preference:{name}")
}
