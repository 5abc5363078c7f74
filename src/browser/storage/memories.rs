//! The engine's store: what each discussion remembers, in IndexedDB and shared by all tabs.

use std::any::Any;

use futures::future::LocalBoxFuture;

use super::{Lock, StorageError, Table, lock, owned_key};
use crate::engine::host::{HostError, RecordKey, Store};

pub struct MemoryStore {
    /// Called after each write of this tab, which [`on_change`](super::on_change) does not report.
    pub written: fn(),
}

impl MemoryStore {
    /// Deletes all of a discussion's records, once the passes that would write them back are over.
    pub async fn forget(&self, discussion: &str) -> Result<(), StorageError> {
        let prefix = owned_key(discussion, "");
        for key in Table::Memories.keys(&prefix).await? {
            drop(lock_record(&key).await);
        }
        Table::Memories.delete_under(&prefix).await?;
        (self.written)();
        Ok(())
    }
}

impl Store for MemoryStore {
    fn load(&self, key: &RecordKey) -> LocalBoxFuture<'_, Result<Option<String>, HostError>> {
        let key = table_key(key);
        Box::pin(async move { Table::Memories.get(&key).await.map_err(host_error) })
    }

    fn save(&self, records: Vec<(RecordKey, String)>) -> LocalBoxFuture<'_, Result<(), HostError>> {
        let write = |(key, text)| (table_key(&key), Some(text));
        let writes = records.into_iter().map(write).collect();
        Box::pin(async {
            Table::Memories.write(writes).await.map_err(host_error)?;
            (self.written)();
            Ok(())
        })
    }

    fn lock(&self, key: &RecordKey) -> LocalBoxFuture<'_, Box<dyn Any>> {
        let key = table_key(key);
        Box::pin(async move { Box::new(lock_record(&key).await) as Box<dyn Any> })
    }
}

fn table_key(key: &RecordKey) -> String {
    owned_key(&key.discussion, &key.part)
}

async fn lock_record(key: &str) -> Lock {
    lock(&format!("memory:{key}")).await
}

fn host_error(error: StorageError) -> HostError {
    HostError(format!("{error}."))
}
