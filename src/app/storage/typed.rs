//! Text that has been typed and not yet saved, by the place where it was typed.
//!
//! Each edit is stored twice. The tab's own copy survives a reload, whatever other tabs do. The shared copy survives
//! closing the tab, and shows in every tab that has no edit of its own at that place.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::record::{Record, is_default};
use super::shelf::Write;
use super::{Id, collect_by_inserting};

/// Starts the key of every copy.
pub(crate) const PREFIX: &str = "typed:";

/// How long a replaced copy is kept: a week.
const REPLACED_FOR_MS: i64 = 7 * 24 * 60 * 60 * 1000;

/// The prefix of a chat's places. `None` is the new chat, which has no id yet.
pub(crate) fn of_chat(chat: Option<Id>) -> String {
    chat.map_or_else(|| "chat/new/".to_owned(), |chat| format!("chat/{chat}/"))
}

/// Times are in milliseconds since 1970.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Edit {
    pub place: String,
    /// The page load that wrote it.
    pub writer: Id,
    /// When it was last changed.
    pub at: i64,
    /// The record that the place held when the typing began.
    pub base: Arc<str>,
    /// The record that was typed.
    pub value: Arc<str>,
    /// When another tab changed, saved or discarded it. Such a copy is hidden. It is kept since its
    /// writer may still show it, and so need the images that it names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replaced_at: Option<i64>,
}

impl Record for Edit {
    const VERSION: u32 = 1;
}

impl Edit {
    fn own_key(&self) -> String {
        format!("{PREFIX}{}", self.place)
    }

    fn shared_key(&self) -> String {
        format!("{PREFIX}{}/{}", self.place, self.writer)
    }

    fn is_replaced(&self) -> bool {
        self.replaced_at.is_some()
    }

    fn shows_at(&self, place: &str) -> bool {
        self.place == place && !self.is_replaced()
    }
}

/// The storage writes that a change needs.
#[derive(Default)]
#[must_use]
pub(crate) struct Writes {
    pub own: Vec<Write>,
    pub shared: Vec<Write>,
}

#[derive(Default)]
pub(crate) struct Edits {
    /// By place.
    own: BTreeMap<String, Edit>,
    /// By key.
    shared: BTreeMap<String, Edit>,
}

impl Edits {
    /// This tab's edit, else the latest of any other's.
    pub fn get(&self, place: &str) -> Option<&Edit> {
        let shared = self.shared.values().filter(|edit| edit.shows_at(place));
        let latest = || shared.max_by_key(|edit| edit.at);
        self.own.get(place).or_else(latest)
    }

    /// Whether the edit shown at `place` hides another tab's edit.
    pub fn hides_another(&self, place: &str) -> bool {
        let shown = self.get(place).map(|edit| edit.writer);
        let mut shared = self.shared.values();
        shared.any(|edit| edit.shows_at(place) && Some(edit.writer) != shown)
    }

    /// Every tab's edits whose places start with `prefix`, replaced ones included.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a Edit> {
        let all = self.own.values().chain(self.shared.values());
        all.filter(move |edit| edit.place.starts_with(prefix))
    }

    /// The places that show an edit and start with `prefix`, sorted.
    pub fn places(&self, prefix: &str) -> Vec<String> {
        let shown = self.under(prefix).filter(|edit| !edit.is_replaced());
        let places: BTreeSet<_> = collect_by_inserting(shown.map(|edit| edit.place.clone()));
        places.into_iter().collect()
    }

    /// Replaces the edit shown at its place.
    pub fn set(&mut self, edit: Edit) -> Writes {
        let mut writes = self.clear(&edit.place, edit.at);
        let (key, text) = (edit.shared_key(), edit.encode());
        writes.shared.retain(|(removed, _)| *removed != key);
        writes.shared.push((key.clone(), Some(text.clone())));
        writes.own = vec![(edit.own_key(), Some(text))];
        self.shared.insert(key, edit.clone());
        self.own.insert(edit.place.clone(), edit);
        writes
    }

    /// Removes the edit shown at `place`. Edits that this tab has not shown stay.
    pub fn clear(&mut self, place: &str, now: i64) -> Writes {
        let mut writes = Writes::default();
        if let Some(own) = self.own.remove(place) {
            writes.own.push((own.own_key(), None));
            let key = own.shared_key();
            // A duplicated tab starts with a copy of an edit that the original tab may have changed since.
            if self.shared.get(&key).is_none_or(|it| it.at <= own.at) {
                self.shared.remove(&key);
                writes.shared.push((key, None));
            }
        } else if let Some(mut shown) = self.get(place).cloned() {
            shown.replaced_at = Some(now);
            writes
                .shared
                .push((shown.shared_key(), Some(shown.encode())));
            self.shared.insert(shown.shared_key(), shown);
        }
        writes
    }

    /// Removes every tab's edits whose places start with `prefix`.
    pub fn purge(&mut self, prefix: &str) -> Writes {
        self.remove(&|edit| edit.place.starts_with(prefix))
    }

    /// Removes the copies that were replaced long ago.
    pub fn expire(&mut self, now: i64) -> Writes {
        let latest = now.saturating_sub(REPLACED_FOR_MS);
        self.remove(&|edit| edit.replaced_at.is_some_and(|at| at < latest))
    }

    /// This tab's edits that other tabs have replaced. A tab that closes shares them again.
    pub fn unshared(&self) -> Vec<Write> {
        let copies = self.own.values().map(|edit| (edit.shared_key(), edit));
        let missing = copies.filter(|(key, _)| self.shared.get(key).is_none_or(Edit::is_replaced));
        missing
            .map(|(key, edit)| (key, Some(edit.encode())))
            .collect()
    }

    /// For a backup: each live edit at a wanted place, and `None` for every other key.
    pub fn narrowed_to(&self, is_wanted: fn(&str) -> bool) -> Vec<Write> {
        let write = |edit: &Edit| {
            let stays = !edit.is_replaced() && is_wanted(&edit.place);
            (edit.shared_key(), stays.then(|| edit.encode()))
        };
        let own_last = self.shared.values().chain(self.own.values());
        own_last.map(write).collect()
    }

    pub fn take_in_own(&mut self, edit: Edit) {
        self.own.insert(edit.place.clone(), edit);
    }

    /// Takes what is stored under `key`, and returns the place that this concerns.
    pub fn take_in_shared(&mut self, key: String, edit: Option<Edit>) -> Option<String> {
        let Some(edit) = edit else {
            return self.shared.remove(&key).map(|edit| edit.place);
        };
        let place = edit.place.clone();
        self.shared.insert(key, edit);
        Some(place)
    }

    fn remove(&mut self, goes: &dyn Fn(&Edit) -> bool) -> Writes {
        let removals = |edits: &mut BTreeMap<String, Edit>, key: fn(&Edit) -> String| {
            let going = edits.values().filter(|edit| goes(edit));
            let removals = going.map(|edit| (key(edit), None)).collect();
            edits.retain(|_, edit| !goes(edit));
            removals
        };
        Writes {
            own: removals(&mut self.own, Edit::own_key),
            shared: removals(&mut self.shared, Edit::shared_key),
        }
    }
}
