//! The site's one IndexedDB database: tables of texts by key. Where IndexedDB is switched off,
//! the tables live in memory.

use std::collections::BTreeSet;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{LocalBoxFuture, Shared, try_join};
use idb::{Database, KeyRange, ObjectStore, Query, TransactionMode};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::text::text_of;
use super::{Change, StorageError, changes, namespaced, storage_error};
use crate::app::backup::owner_of;
use crate::app::storage::shelf::{MemoryShelf, Shelf, Write};

/// Raise it when a table is added.
const SCHEMA_VERSION: u32 = 1;

/// Each text is a [`Record`](crate::app::storage::record::Record).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Table {
    /// What did not fit in localStorage.
    Chats,
    /// By [`owned_key`] of a chat's id, and deleted with that chat.
    Traces,
    /// By [`owned_key`] of a chat's id, and deleted with that chat.
    Images,
    /// By [`owned_key`] of a discussion id, and deleted with its last chat.
    Memories,
    Setup,
    /// Left out of a backup unless the user asks for them.
    Keys,
    /// Anything else, such as the playground's drafts.
    Misc,
}

/// The key of a record that belongs to a chat or a discussion. With an empty `part` it is the
/// prefix of them all, and of no other owner's.
pub fn owned_key(owner: &str, part: &str) -> String {
    format!("{}/{part}", js_sys::encode_uri_component(owner))
}

/// If not, nothing in a table outlasts the tab.
pub async fn database_is_on() -> bool {
    matches!(*backend().await, Backend::Disk(_))
}

enum Backend {
    Disk(Database),
    Memory([MemoryShelf; Table::ALL.len()]),
}

fn backend() -> Shared<LocalBoxFuture<'static, Rc<Backend>>> {
    thread_local! {
        static BACKEND: Shared<LocalBoxFuture<'static, Rc<Backend>>> =
            open().map(Rc::new).boxed_local().shared();
    }
    BACKEND.with(Shared::clone)
}

async fn open() -> Backend {
    changes::watch_unloading();
    let mut builder = Database::builder(&namespaced("data")).version(SCHEMA_VERSION);
    for table in Table::ALL {
        builder = builder.add_object_store(ObjectStore::builder(table.name()));
    }
    let opened = builder.build().await;
    opened.map_or_else(|_| Backend::Memory(Default::default()), Backend::Disk)
}

impl Table {
    pub const ALL: [Self; 7] = [
        Self::Chats,
        Self::Traces,
        Self::Images,
        Self::Memories,
        Self::Setup,
        Self::Keys,
        Self::Misc,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chats => "chats",
            Self::Traces => "traces",
            Self::Images => "images",
            Self::Memories => "memories",
            Self::Setup => "setup",
            Self::Keys => "keys",
            Self::Misc => "misc",
        }
    }

    pub async fn get(self, key: &str) -> Result<Option<String>, StorageError> {
        match &*backend().await {
            Backend::Memory(tables) => tables[self as usize].get(key).await,
            Backend::Disk(database) => {
                let found = outcome(self.reader(database)?.get(JsValue::from_str(key))?).await?;
                Ok(found.as_ref().map(text_of))
            }
        }
    }

    /// The keys that start with `prefix`, sorted, each with its text.
    pub async fn list(self, prefix: &str) -> Result<Vec<(String, String)>, StorageError> {
        match &*backend().await {
            Backend::Memory(tables) => tables[self as usize].list(prefix).await,
            Backend::Disk(database) => {
                let store = self.reader(database)?;
                let keys = store.get_all_keys(Some(starting_with(prefix)?), None)?;
                let texts = store.get_all(Some(starting_with(prefix)?), None)?;
                let (keys, texts) = try_join(outcome(keys), outcome(texts)).await?;
                let texts = texts.iter().map(text_of);
                Ok(names(&keys).zip(texts).collect())
            }
        }
    }

    /// The keys that start with `prefix`, sorted. No text is read.
    pub async fn keys(self, prefix: &str) -> Result<Vec<String>, StorageError> {
        match &*backend().await {
            Backend::Memory(tables) => {
                let entries = tables[self as usize].list(prefix).await?;
                Ok(entries.into_iter().map(|(key, _)| key).collect())
            }
            Backend::Disk(database) => {
                let range = Some(starting_with(prefix)?);
                let keys = outcome(self.reader(database)?.get_all_keys(range, None)?).await?;
                Ok(names(&keys).collect())
            }
        }
    }

    pub async fn put(self, key: &str, text: String) -> Result<(), StorageError> {
        self.write(vec![(key.to_owned(), Some(text))]).await
    }

    pub async fn delete(self, key: &str) -> Result<(), StorageError> {
        self.write(vec![(key.to_owned(), None)]).await
    }

    pub async fn delete_under(self, prefix: &str) -> Result<(), StorageError> {
        let removals = self.keys(prefix).await?.into_iter().map(|key| (key, None));
        self.write(removals.collect()).await
    }

    /// `owners` are [`owned_key`]s with no part.
    pub(super) async fn delete_owned_by(
        self,
        owners: &BTreeSet<String>,
    ) -> Result<(), StorageError> {
        let keys = self.keys("").await?.into_iter();
        let owned = keys.filter(|key| owners.contains(owner_of(key)));
        self.write(owned.map(|key| (key, None)).collect()).await
    }

    /// Makes all of the writes or none, and tells the other tabs.
    pub async fn write(self, writes: Vec<Write>) -> Result<(), StorageError> {
        match &*backend().await {
            _ if writes.is_empty() => Ok(()),
            Backend::Memory(tables) => tables[self as usize].write(writes).await,
            Backend::Disk(database) => {
                let committed = self.commit(database, &writes)?;
                let change = Change {
                    table: Some(self),
                    keys: writes.into_iter().map(|(key, _)| key).collect(),
                };
                changes::announce(change, committed).await
            }
        }
    }

    /// Queues the transaction at once. The future gives its outcome.
    fn commit(
        self,
        database: &Database,
        writes: &[Write],
    ) -> Result<impl Future<Output = Result<(), StorageError>> + use<>, StorageError> {
        let transaction = database.transaction(&[self.name()], TransactionMode::ReadWrite)?;
        let store = transaction.object_store(self.name())?;
        let queued = writes.iter().try_for_each(|(key, text)| {
            let key = JsValue::from_str(key);
            match text {
                Some(text) => store.put(&JsValue::from_str(text), Some(&key)).map(drop),
                None => store.delete(key).map(drop),
            }
        });
        if let Err(error) = queued {
            transaction.abort()?;
            return Err(error.into());
        }
        // An explicit commit goes through even if the tab closes next.
        let ended = outcome(transaction.commit()?);
        Ok(async move {
            if ended.await?.is_committed() {
                return Ok(());
            }
            let aborted = || StorageError::Failed("the write was cancelled".to_owned());
            let cause = store.transaction().error();
            Err(cause.map_or_else(aborted, |cause| storage_error(cause.into())))
        })
    }

    fn reader(self, database: &Database) -> Result<ObjectStore, idb::Error> {
        let transaction = database.transaction(&[self.name()], TransactionMode::ReadOnly)?;
        transaction.object_store(self.name())
    }
}

/// An IndexedDB request cannot be cancelled, and its callback throws if its future was dropped. So a separate task
/// awaits it, and outlives a cancelled caller.
fn outcome<T: 'static>(
    request: impl IntoFuture<Output = Result<T, idb::Error>, IntoFuture: 'static>,
) -> impl Future<Output = Result<T, idb::Error>> {
    let (sender, outcome) = oneshot::channel();
    spawn_local(request.into_future().map(|result| _ = sender.send(result)));
    outcome.map(|result| result.expect("the task ends only by sending"))
}

fn starting_with(prefix: &str) -> Result<Query, idb::Error> {
    let end = format!("{prefix}\u{ffff}");
    KeyRange::bound(&prefix.into(), &end.into(), None, None).map(Query::from)
}

fn names(keys: &[JsValue]) -> impl Iterator<Item = String> {
    keys.iter().map(|key| key.as_string().unwrap_or_default())
}

impl From<idb::Error> for StorageError {
    fn from(error: idb::Error) -> Self {
        match error {
            idb::Error::DomException(error) => storage_error(error.into()),
            other => Self::Failed(other.to_string()),
        }
    }
}
