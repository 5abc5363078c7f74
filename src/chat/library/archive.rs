//! Chats read whole, for search and export, and taken back from a backup.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::key::{self, Key};
use super::pages::Page;
use super::shelves::Place;
use super::{Entry, Library};
use crate::chat::shelf::StorageError;
use crate::chat::{Header, Id, Message, Tree};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chat {
    pub header: Header,
    /// Of all branches, oldest first.
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    pub chats: Vec<Chat>,
    /// By key, the records that this version cannot make sense of.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unreadable: BTreeMap<String, String>,
}

impl Library {
    /// One chat, or all that are listed in their order, with what is still unsaved. It opens none.
    pub async fn archive(&self, only: Option<Id>) -> Result<Archive, StorageError> {
        self.load().await;
        let _busy = self.busy.lock().await;
        let prefixes = match only {
            Some(chat) => [Key::Header(chat).to_string(), key::pages_of(chat)],
            None => [key::READ_AT_START, key::PAGES].map(str::to_owned),
        };
        let mut archive = Archive::default();
        let mut stored = BTreeMap::<Id, Vec<Message>>::new();
        for prefix in prefixes {
            for (key, text) in self.shelves.list(&prefix).await? {
                let owner = key::chat_of(&key);
                let is_known =
                    owner.is_none_or(|chat| self.state.borrow().chats.contains_key(&chat));
                if let Some(Key::Page { chat, .. }) = Key::parse(&key).filter(|_| is_known) {
                    let page: Page = self.decode(&key, &text).unwrap_or_default();
                    stored.entry(chat).or_default().extend(page.0);
                }
                if !is_known || self.state.borrow().problems.contains_key(&key) {
                    archive.unreadable.insert(key, text);
                }
            }
        }
        for chat in only.map_or_else(|| self.list(), |chat| vec![chat]) {
            let stored = stored.remove(&chat).unwrap_or_default();
            archive
                .chats
                .extend(self.with_entry(chat, |entry| entry.whole(stored)));
        }
        Ok(archive)
    }

    /// Adds what the library lacks, and removes nothing. Returns how many chats gained by it.
    /// They are unsaved afterwards.
    pub async fn restore(&self, archive: Archive) -> Result<usize, StorageError> {
        self.load().await;
        let _busy = self.busy.lock().await;
        let mut gained = 0;
        for chat in archive.chats {
            self.read_pages(chat.header.id).await;
            gained += usize::from(self.restore_chat(chat));
        }
        for (key, text) in archive.unreadable {
            let is_ours = key.starts_with(key::READ_AT_START) || key.starts_with(key::PAGES);
            let is_replaced =
                matches!(Key::parse(&key), Some(Key::Header(id)) if self.header(id).is_some());
            if is_ours && !is_replaced && self.shelves.get(&key).await?.0.is_none() {
                self.put(&key, &text, Place::Local).await?;
                self.take_in(&key, Some(&text));
            }
        }
        Ok(gained)
    }

    fn restore_chat(&self, Chat { header, messages }: Chat) -> bool {
        let chat = header.id;
        let was_listed = self.header(chat).is_some();
        let changed = {
            let mut state = self.state.borrow_mut();
            let entry = state.chats.entry(chat).or_insert_with(|| Entry {
                header: header.clone(),
                is_open: true,
                ..Entry::default()
            });
            entry.header.deleted_at = None;
            entry.header.updated_at = entry.header.updated_at.max(header.updated_at);
            let changed = entry.tree.restore(messages);
            entry.pages.unsaved.extend(&changed);
            changed
        };
        self.header_changed(chat);
        self.messages_changed(chat, &changed);
        !was_listed || !changed.is_empty()
    }
}

impl Entry {
    fn whole(&self, stored: Vec<Message>) -> Chat {
        let in_memory = self.tree.stored().values().cloned();
        let tree: Tree = stored.into_iter().chain(in_memory).collect();
        Chat {
            header: self.header.clone(),
            messages: tree.into_stored(),
        }
    }
}
