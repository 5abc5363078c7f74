//! Reading and writing the setup's records. One that cannot be read is never replaced, and a write
//! that fails can be made again.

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
    pub read_failure: RwSignal<Option<StorageError>>,
    /// Set for as long as something is left unsaved by it.
    pub write_failure: RwSignal<Option<StorageError>>,
    /// The latest write of each key, until it has succeeded or what is stored has been read again.
    unsaved: StoredValue<Vec<(Table, shelf::Write)>>,
}

impl Records {
    pub async fn list(self, table: Table) -> Vec<(String, String)> {
        self.settle(table, &|_| true);
        table.list("").await.unwrap_or_else(|error| {
            self.read_failure.set(Some(error));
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
        self.unsaved.update_value(|unsaved| {
            unsaved.retain(|(of, old)| *of != table || writes.iter().all(|new| new.0 != old.0));
            unsaved.extend(writes.iter().map(|write| (table, write.clone())));
        });
        spawn_local(async move {
            match table.write(writes.clone()).await {
                Ok(()) => self.settle(table, &|write| writes.contains(write)),
                Err(error) => self.write_failure.set(Some(error)),
            }
        });
    }

    pub fn write_again(self) {
        let unsaved = self.unsaved.get_value();
        for table in Table::ALL {
            let own = unsaved.iter().filter(|(of, _)| *of == table);
            self.write(table, own.map(|(_, write)| write.clone()).collect());
        }
    }

    /// Lets go of writes that need not be made again.
    fn settle(self, table: Table, is_settled: &dyn Fn(&shelf::Write) -> bool) {
        let mut unsaved = self.unsaved.write_value();
        unsaved.retain(|(of, write)| *of != table || !is_settled(write));
        if unsaved.is_empty() {
            self.write_failure.maybe_update(|it| it.take().is_some());
        }
    }

    /// Deletes a damaged record, at the user's wish.
    pub fn discard(self, table: Table, key: &str) {
        self.forget(table, key);
        self.write(table, vec![(key.to_owned(), None)]);
    }

    /// For a record that is gone, or is about to be read again.
    pub fn forget(self, table: Table, key: &str) {
        self.settle(table, &|write| write.0 == key);
        self.unread
            .write()
            .retain(|it| it.table != table || it.key != key);
    }
}
