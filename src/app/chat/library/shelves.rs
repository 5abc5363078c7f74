//! Two shelves as one: a small, quick one, and a large one for what does not fit there.
//!
//! A record moves only from the first to the second, and is copied before it is removed. So a
//! reader that looks in that order always finds it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::key::chat_of;
use crate::app::storage::shelf::{Shelf, StorageError};
use crate::app::storage::{Id, collect_by_inserting};

/// How much space is freed at a time, so that chats seldom need to move.
const SPARE_BYTES: usize = 256 * 1024;

/// A larger record would push out too many chats.
const LARGEST_LOCAL_BYTES: usize = 1024 * 1024;

#[derive(Clone)]
pub struct Shelves {
    pub local: Rc<dyn Shelf>,
    pub overflow: Rc<dyn Shelf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Place {
    #[default]
    Local,
    Overflow,
}

type Result<T> = std::result::Result<T, StorageError>;

impl Shelves {
    /// Also returns the shelf that holds the record, or that a new one would go to.
    pub(super) async fn get(&self, key: &str) -> Result<(Option<String>, Place)> {
        if let Some(text) = self.local.get(key).await? {
            return Ok((Some(text), Place::Local));
        }
        Ok(match self.overflow.get(key).await? {
            Some(text) => (Some(text), Place::Overflow),
            None => (None, Place::Local),
        })
    }

    pub(super) async fn list(&self, prefix: &str) -> Result<BTreeMap<String, String>> {
        let local = self.local.list(prefix).await?;
        let overflow = self.overflow.list(prefix).await?;
        Ok(collect_by_inserting(overflow.into_iter().chain(local)))
    }

    pub(super) async fn keys(&self, prefix: &str) -> Result<BTreeSet<String>> {
        let local = self.local.keys(prefix).await?;
        let overflow = self.overflow.keys(prefix).await?;
        Ok(collect_by_inserting(local.into_iter().chain(overflow)))
    }

    pub(super) async fn remove(&self, keys: Vec<String>) -> Result<()> {
        let removals: Vec<_> = keys.into_iter().map(|key| (key, None)).collect();
        self.overflow.write(removals.clone()).await?;
        self.local.write(removals).await
    }

    /// Frees space by moving chats to the overflow shelf, in the order that `least_used` gives. The record's own chat
    /// moves last.
    pub(super) async fn put(
        &self,
        key: &str,
        text: &str,
        place: Place,
        least_used: &dyn Fn() -> Vec<Id>,
    ) -> Result<()> {
        let write = || vec![(key.to_owned(), Some(text.to_owned()))];
        while place == Place::Local && text.len() <= LARGEST_LOCAL_BYTES {
            match self.local.write(write()).await {
                Err(StorageError::Full) => {}
                result => return result,
            }
            let own = chat_of(key);
            let others = least_used().into_iter().filter(|chat| Some(*chat) != own);
            if !self.move_out(others.collect(), text.len()).await? {
                self.move_out(own.into_iter().collect(), text.len()).await?;
                break;
            }
        }
        self.overflow.write(write()).await?;
        self.local.write(vec![(key.to_owned(), None)]).await
    }

    /// Moves the first of `chats`, enough to free `bytes`. Returns whether anything moved.
    async fn move_out(&self, chats: Vec<Id>, bytes: usize) -> Result<bool> {
        let mut by_chat = BTreeMap::<_, Vec<_>>::new();
        for (key, text) in self.local.list("").await? {
            by_chat.entry(chat_of(&key)).or_default().push((key, text));
        }
        let (mut copies, mut removals, mut freed) = (Vec::new(), Vec::new(), 0);
        for chat in chats {
            if freed >= bytes + SPARE_BYTES {
                break;
            }
            for (key, text) in by_chat.remove(&Some(chat)).unwrap_or_default() {
                freed += key.len() + text.len();
                removals.push((key.clone(), None));
                copies.push((key, Some(text)));
            }
        }
        if copies.is_empty() {
            return Ok(false);
        }
        self.overflow.write(copies).await?;
        self.local.write(removals).await?;
        Ok(true)
    }
}
