//! Traces in IndexedDB, pruned by size.

use std::cell::Cell;

use leptos::task::spawn_local;

use crate::browser::storage::{StorageError, Table, owned_key};
use crate::chat::Id;
use crate::chat::record::Record;
use crate::chat::trace::Trace;
use crate::chat::trace::stored::{self, BUDGET};

/// Listing the keys takes a while, so a tab prunes at its first write and then after this much.
const PRUNE_AFTER_BYTES: usize = BUDGET / 25;

thread_local! {
    static WRITTEN: Cell<usize> = const { Cell::new(PRUNE_AFTER_BYTES) };
}

pub(super) fn prefix(chat: Id, reply: Id) -> String {
    owned_key(&chat.to_string(), &stored::prefix(reply))
}

/// The error says why one that is there cannot be read.
pub(super) async fn load(chat: Id, reply: Id) -> Result<Option<Trace>, String> {
    let found = Table::Traces.list(&prefix(chat, reply)).await;
    let found = found.map_err(|error| error.to_string())?;
    let Some((_, text)) = found.iter().max_by_key(|(_, text)| text.len()) else {
        return Ok(None);
    };
    let mut trace = Trace::decode(text).map_err(|error| error.to_string())?;
    trace.end();
    Ok(Some(trace))
}

/// Writes `text` under `key`, in place of what is under `replaced`.
pub(super) async fn save(
    key: String,
    text: String,
    replaced: Option<String>,
) -> Result<(), StorageError> {
    WRITTEN.set(WRITTEN.get().saturating_add(text.len()));
    let removal = replaced.map(|key| (key, None));
    let writes: Vec<_> = removal.into_iter().chain([(key, Some(text))]).collect();
    let written = Table::Traces.write(writes).await;
    if written == Err(StorageError::Full) {
        // Chats need the room more.
        prune(0).await?;
    } else if WRITTEN.get() >= PRUNE_AFTER_BYTES {
        prune(BUDGET).await?;
    }
    written
}

async fn prune(budget: usize) -> Result<(), StorageError> {
    WRITTEN.set(0);
    let surplus = stored::surplus(Table::Traces.keys("").await?, budget);
    let removals = surplus.into_iter().map(|key| (key, None));
    Table::Traces.write(removals.collect()).await
}

/// Deletes the traces of these replies.
pub fn forget(chat: Id, replies: Vec<Id>) {
    spawn_local(async move {
        for reply in replies {
            // One that stays behind is pruned in its turn.
            _ = Table::Traces.delete_under(&prefix(chat, reply)).await;
        }
    });
}
