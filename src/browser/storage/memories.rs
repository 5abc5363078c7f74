//! The engine's store: what each discussion remembers, in IndexedDB and shared by all tabs.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use futures::future::LocalBoxFuture;

use super::{Lock, StorageError, Table, changes, lock, owned_key, preference};
use crate::app::backup::{Records, owner_of};
use crate::app::chat::Header;
use crate::app::chat::library::Library;
use crate::app::storage::Id;
use crate::app::storage::record::Record;
use crate::engine::host::{HostError, RecordKey, Store};
use crate::engine::memory::merge_into;

/// The preference that holds the header of the unsent new chat.
pub(crate) const NEXT_CHAT: &str = "next-chat";

pub struct MemoryStore {
    /// Called after each write of this tab, which [`on_change`](super::on_change) does not report.
    pub written: fn(),
}

impl MemoryStore {
    /// Deletes all of a discussion's records, once running memory updates have ended.
    pub async fn forget(&self, discussion: &str) -> Result<(), StorageError> {
        self.take(discussion).await.map(drop)
    }

    /// The same, and returns them by part, for [`merge_memory`].
    pub(crate) async fn take(&self, discussion: &str) -> Result<Records, StorageError> {
        let prefix = owned_key(discussion, "");
        for key in Table::Memories.keys(&prefix).await? {
            drop(lock_record(&key).await);
        }
        let parts = records_under(&prefix).await?;
        Table::Memories.delete_under(&prefix).await?;
        (self.written)();
        Ok(parts)
    }

    /// Frees a discussion id for reuse. Its memory is kept under these deleted chats, in case of an Undo.
    pub(crate) async fn set_aside(
        &self,
        discussion: &str,
        chats: &[Id],
    ) -> Result<(), StorageError> {
        let parts = records_under(&owned_key(discussion, "")).await?;
        for chat in chats {
            let prefix = aside(*chat) + &owned_key(discussion, "");
            let write =
                |(part, text): (_, &String)| (format!("{prefix}{part}"), Some(text.clone()));
            Table::Memories
                .write(parts.iter().map(write).collect())
                .await?;
        }
        self.forget(discussion).await
    }

    /// Adds to a discussion what [`MemoryStore::set_aside`] has left with this chat.
    pub(crate) async fn take_back(&self, discussion: &str, chat: Id) -> Result<(), StorageError> {
        let prefix = aside(chat) + &owned_key(discussion, "");
        let parts = records_under(&prefix).await?;
        if !parts.is_empty() {
            merge_memory(discussion, parts).await?;
            Table::Memories.delete_under(&prefix).await?;
        }
        Ok(())
    }
}

/// Adds another copy of a discussion's records, by part. Returns how many records changed.
pub(crate) async fn merge_memory(discussion: &str, parts: Records) -> Result<usize, StorageError> {
    let prefix = owned_key(discussion, "");
    let own = Table::Memories.keys(&prefix).await?;
    if own.is_empty() {
        // As they are, so that formats which this version does not know are kept too.
        let keyed = parts
            .into_iter()
            .map(|(part, text)| (format!("{prefix}{part}"), text));
        return Table::Memories.restore(keyed.collect()).await;
    }
    let gained = merge_into(&MemoryStore { written: || {} }, discussion, &parts).await;
    changes::tell_every_tab(Some(Table::Memories), own);
    gained.map_err(|error| StorageError::Failed(error.to_string()))
}

/// Merges a backup's records into the table. One discussion's failure does not stop the others.
pub(super) async fn restore(records: Records) -> Result<usize, StorageError> {
    let mut discussions = BTreeMap::<_, Records>::new();
    for (key, text) in records {
        if let Some((owner, part)) = key.split_once('/')
            && let Ok(discussion) = js_sys::decode_uri_component(owner)
        {
            let parts = discussions.entry(String::from(discussion)).or_default();
            parts.insert(part.to_owned(), text);
        }
    }
    let mut gains = Vec::new();
    for (discussion, parts) in discussions {
        gains.push(merge_memory(&discussion, parts).await);
    }
    gains.into_iter().sum()
}

/// Deletes the memory of deleted chats, unless another chat shares it or the new chat is set to use it.
pub(super) async fn purge(library: &Library, headers: &[Header]) -> Result<(), StorageError> {
    let next = preference(NEXT_CHAT).and_then(|text| Header::decode(&text).ok());
    let keys = Table::Memories.keys("").await?;
    let owners = BTreeSet::from_iter(keys.iter().map(|key| owner_of(key)));
    let has_records = |owner: &String| owners.contains(&*owned_key(owner, ""));
    let chats = BTreeSet::from_iter(headers.iter().map(|header| header.id));
    for header in headers {
        if header.discussions().any(has_records) {
            for discussion in library.discussions_only_of(header, &chats) {
                if !next
                    .as_ref()
                    .is_some_and(|it| it.has_discussion(&discussion))
                {
                    Table::Memories
                        .delete_under(&owned_key(&discussion, ""))
                        .await?;
                }
            }
        }
        if has_records(&header.id.to_string()) {
            Table::Memories.delete_under(&aside(header.id)).await?;
        }
    }
    Ok(())
}

/// The start of the keys of what has been set aside for a chat.
fn aside(chat: Id) -> String {
    owned_key(&chat.to_string(), "aside/")
}

/// By the rest of their keys.
async fn records_under(prefix: &str) -> Result<Records, StorageError> {
    let records = Table::Memories.list(prefix).await?.into_iter();
    let by_rest = |(key, text): (String, _)| Some((key.strip_prefix(prefix)?.to_owned(), text));
    Ok(records.filter_map(by_rest).collect())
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
