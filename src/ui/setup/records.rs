//! Reading and writing the setup's records, so that one that cannot be read is never replaced.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::browser::storage::{StorageError, Table};
use crate::chat::record::{Record, Unreadable};
use crate::chat::shelf;

#[derive(Clone)]
pub struct Unread {
    pub table: Table,
    pub key: String,
    pub why: Unreadable,
}

#[derive(Clone, Copy, Default)]
pub struct Records {
    pub unread: RwSignal<Vec<Unread>>,
    pub failure: RwSignal<Option<StorageError>>,
}

impl Records {
    pub async fn list(self, table: Table) -> Vec<(String, String)> {
        table.list("").await.unwrap_or_else(|error| {
            self.failure.set(Some(error));
            Vec::new()
        })
    }

    pub fn decode<T: Record>(self, table: Table, key: &str, text: &str) -> Option<T> {
        self.forget(table, key);
        let note = |why| {
            let key = key.to_owned();
            self.unread.write().push(Unread { table, key, why });
        };
        T::decode(text).map_err(note).ok()
    }

    pub fn write(self, table: Table, mut writes: Vec<shelf::Write>) {
        let unread = self.unread.get_untracked();
        writes.retain(|(key, _)| !unread.iter().any(|it| it.table == table && it.key == *key));
        spawn_local(async move {
            if let Err(error) = table.write(writes).await {
                self.failure.set(Some(error));
            }
        });
    }

    /// Deletes a damaged record, at the user's wish.
    pub fn discard(self, table: Table, key: &str) {
        self.forget(table, key);
        self.write(table, vec![(key.to_owned(), None)]);
    }

    /// For a record that is gone, or is about to be read again.
    pub fn forget(self, table: Table, key: &str) {
        self.unread
            .write()
            .retain(|it| it.table != table || it.key != key);
    }
}
