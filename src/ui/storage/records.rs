//! Reading and writing the records in IndexedDB's tables. One that cannot be read is never replaced.
//! One that cannot be written stays in the tab, where readers and backups find it.

use std::collections::BTreeSet;

use futures::FutureExt;
use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::app::storage::collect_by_inserting;
use crate::app::storage::record::{Record, Unreadable};
use crate::app::storage::shelf;
use crate::browser::storage::{StorageError, Table, Unsaved};
use crate::ui::widgets::{toast, toast_with_undo};

thread_local! {
    static RECORDS: Records = Records::default();
}

/// First call it before anything is drawn, so that its signals belong to no component.
pub fn records() -> Records {
    RECORDS.with(|records| *records)
}

#[derive(Clone)]
pub struct Unread {
    pub table: Table,
    pub key: String,
    pub why: Unreadable,
}

#[derive(Clone, Copy, Default)]
pub struct Records {
    pub unread: RwSignal<Vec<Unread>>,
    pub read_failure: RwSignal<Option<StorageError>>,
    /// Set for as long as something is left unsaved by it.
    pub write_failure: RwSignal<Option<StorageError>>,
    /// The latest write of each key, until it has succeeded or another tab has written that key.
    unsaved: StoredValue<[Unsaved; Table::ALL.len()]>,
}

impl Records {
    pub async fn list(self, table: Table) -> Vec<(String, String)> {
        self.list_under(table, "").await
    }

    /// The keys that start with `prefix`, sorted.
    pub(crate) async fn keys(self, table: Table, prefix: &str) -> Vec<String> {
        let stored = table.keys(prefix).await.unwrap_or_else(|error| {
            self.read_failure.set(Some(error));
            Vec::new()
        });
        let mut keys = BTreeSet::from_iter(stored);
        self.with_unsaved(table, |unsaved| {
            for (key, text) in unsaved.iter().filter(|(key, _)| key.starts_with(prefix)) {
                match text {
                    Some(_) => keys.insert(key.clone()),
                    None => keys.remove(key),
                };
            }
        });
        keys.into_iter().collect()
    }

    /// The records whose keys start with `prefix`, sorted.
    pub(crate) async fn list_under(self, table: Table, prefix: &str) -> Vec<(String, String)> {
        let stored = table.list(prefix).await.unwrap_or_else(|error| {
            self.read_failure.set(Some(error));
            Vec::new()
        });
        let stored = stored.into_iter().map(|(key, text)| (key, Some(text)));
        let unsaved = self
            .unsaved(table)
            .into_iter()
            .filter(|(key, _)| key.starts_with(prefix));
        let all: Unsaved = collect_by_inserting(stored.chain(unsaved));
        let present = all.into_iter().filter_map(|(key, text)| Some((key, text?)));
        present.collect()
    }

    pub(crate) async fn get(self, table: Table, key: &str) -> Result<Option<String>, StorageError> {
        let stored = table.get(key).await;
        let unsaved = self.with_unsaved(table, |unsaved| unsaved.get(key).cloned());
        unsaved.map_or(stored, Ok)
    }

    pub fn decode<T: Record>(self, table: Table, key: &str, text: &str) -> Option<T> {
        let is_own = |unsaved: &mut Unsaved| {
            unsaved
                .get(key)
                .is_some_and(|own| own.as_deref() == Some(text))
        };
        if !self.with_unsaved(table, is_own) {
            self.forget(table, key);
        }
        let note = |why| {
            let key = key.to_owned();
            self.unread.write().push(Unread { table, key, why });
        };
        T::decode(text).map_err(note).ok()
    }

    pub fn write(self, table: Table, writes: Vec<shelf::Write>) {
        spawn_local(self.store(table, writes));
    }

    /// Readers find the writes at once. The future ends when storage has taken or refused them.
    pub(crate) fn store(
        self,
        table: Table,
        mut writes: Vec<shelf::Write>,
    ) -> impl Future<Output = ()> {
        let unread = self.unread.get_untracked();
        writes.retain(|(key, _)| !unread.iter().any(|it| it.table == table && it.key == *key));
        self.with_unsaved(table, |unsaved| unsaved.extend(writes.iter().cloned()));
        async move {
            let written = table.write(writes.clone()).await;
            // A later write of the same key decides for itself.
            self.with_unsaved(table, |unsaved| {
                writes.retain(|(key, text)| unsaved.get(key) == Some(text));
            });
            match written {
                Ok(()) => writes.iter().for_each(|(key, _)| self.settle(table, key)),
                Err(_) if writes.is_empty() => {}
                Err(error) => self.write_failure.set(Some(error)),
            }
        }
    }

    pub fn write_again(self) {
        for table in Table::ALL {
            self.write(table, self.unsaved(table).into_iter().collect());
        }
    }

    pub(crate) fn unsaved(self, table: Table) -> Unsaved {
        self.with_unsaved(table, |unsaved| unsaved.clone())
    }

    pub(crate) fn has_unsaved(self, table: Table) -> bool {
        self.with_unsaved(table, |unsaved| !unsaved.is_empty())
    }

    /// From now on the browser asks before a tab with unsaved records closes.
    pub(crate) fn warn_before_leaving(self) {
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&window(), "beforeunload", options, move |event| {
            if self.write_failure.read_untracked().is_some() {
                event.prevent_default();
            }
        })
        .forget();
    }

    /// Deletes a damaged record, and offers Undo.
    pub fn discard(self, table: Table, key: &str) {
        self.forget(table, key);
        let removal = vec![(key.to_owned(), None)];
        spawn_local(async move {
            match table.replace(removal).await {
                Ok(old) => {
                    let undo = move || spawn_local(table.replace(old).map(drop));
                    toast_with_undo("Discarded the record.", undo);
                }
                Err(error) => toast(format!("It was not discarded, since {error}.")),
            }
        });
    }

    /// For a record that is gone, or is about to be read again.
    pub fn forget(self, table: Table, key: &str) {
        self.settle(table, key);
        self.unread
            .write()
            .retain(|it| it.table != table || it.key != key);
    }

    /// Drops a write that need not be retried.
    fn settle(self, table: Table, key: &str) {
        self.with_unsaved(table, |unsaved| unsaved.remove(key));
        if self.unsaved.read_value().iter().all(Unsaved::is_empty) {
            self.write_failure.maybe_update(|it| it.take().is_some());
        }
    }

    fn with_unsaved<T>(self, table: Table, change: impl FnOnce(&mut Unsaved) -> T) -> T {
        change(&mut self.unsaved.write_value()[table as usize])
    }
}
