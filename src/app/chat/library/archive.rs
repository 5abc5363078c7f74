//! Reads whole chats for an export or a backup, and restores them from one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::key::{self, Key};
use super::shelves::Place;
use super::{Entry, Library, Page, Topic};
use crate::app::chat::{Draft, Header, Message, Tree};
use crate::app::storage::Id;
use crate::app::storage::record::is_default;
use crate::app::storage::shelf::StorageError;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chat {
    pub header: Header,
    /// Of all branches, oldest first.
    pub messages: Vec<Message>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub draft: Draft,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    pub chats: Vec<Chat>,
    /// The draft of the new chat, which does not exist until its first message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub draft: Draft,
    /// The records that this version cannot parse, by key.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unreadable: BTreeMap<String, String>,
}

impl Library {
    /// An open chat, with what is still unsaved.
    pub fn whole(&self, chat: Id) -> Option<Chat> {
        Some(Chat {
            header: self.header(chat)?,
            messages: self.with_tree(chat, |tree| tree.stored().to_vec())?,
            draft: self.draft(Some(chat)),
        })
    }

    /// Opens every chat, and gives those that are listed, in their order.
    pub async fn archive(&self) -> Result<Archive, StorageError> {
        self.open_all().await?;
        let mut chats = Vec::new();
        let mut collect = |chat| {
            chats.push(chat);
            Ok(())
        };
        let rest = self.each_chat(&mut collect).await?;
        Ok(Archive { chats, ..rest })
    }

    /// Hands over the listed chats one by one, and returns the rest of the archive. A chat that
    /// is not open stays out of memory afterwards.
    pub(crate) async fn each_chat(
        &self,
        take: &mut dyn FnMut(Chat) -> Result<(), StorageError>,
    ) -> Result<Archive, StorageError> {
        self.load().await;
        let _busy = self.busy.lock().await;
        let mut keys = self.shelves.keys(key::PAGES).await?;
        for id in self.list() {
            let Some(mut chat) = self.whole(id) else {
                continue;
            };
            if self.with_entry(id, |entry| entry.is_open) == Some(false) {
                chat.messages = self.stored_messages(id, &keys).await?;
            }
            take(chat)?;
        }
        keys.extend(self.shelves.keys(key::READ_AT_START).await?);
        let mut unreadable = BTreeMap::new();
        for key in keys.into_iter().filter(|key| self.is_unreadable(key)) {
            let (text, _) = self.shelves.get(&key).await?;
            unreadable.extend(text.map(|text| (key, text)));
        }
        Ok(Archive {
            chats: Vec::new(),
            draft: self.draft(None),
            unreadable,
        })
    }

    /// An archive that can restore a record that is about to be discarded. `None` for a header, since a replacement
    /// header takes its place.
    pub(crate) async fn copy_of_unreadable(&self, key: &str) -> Option<Archive> {
        let text = self.shelves.get(key).await.ok()?.0?;
        let is_header = matches!(Key::parse(key), Some(Key::Header(_)));
        (!is_header).then(|| Archive {
            unreadable: [(key.to_owned(), text)].into(),
            ..Archive::default()
        })
    }

    /// Of a chat's pages among `keys`.
    pub(super) async fn stored_messages(
        &self,
        chat: Id,
        keys: &BTreeSet<String>,
    ) -> Result<Vec<Message>, StorageError> {
        let prefix = key::pages_of(chat);
        let from_first = keys.range(prefix.clone()..);
        let mut copies = Vec::new();
        for key in from_first.take_while(|key| key.starts_with(&prefix)) {
            let (text, _) = self.shelves.get(key).await?;
            let page = text.and_then(|text| self.decode::<Page>(key, &text).ok());
            copies.extend(page.unwrap_or_default().0);
        }
        let mut tree = Tree::default();
        tree.merge(copies);
        Ok(tree.stored().to_vec())
    }

    /// Whether the record is damaged, too new, or a part of a chat whose header is.
    fn is_unreadable(&self, key: &str) -> bool {
        let state = self.state.borrow();
        let is_stray = key::chat_of(key).is_some_and(|chat| !state.chats.contains_key(&chat));
        is_stray || state.problems.contains_key(key)
    }

    /// Adds what the library lacks, and removes nothing. Returns how many chats changed. They still need to be saved.
    pub async fn restore(&self, archive: Archive) -> Result<usize, StorageError> {
        self.open_all().await?;
        let _busy = self.busy.lock().await;
        let mut gained = 0;
        for chat in archive.chats {
            gained += usize::from(self.restore_chat(chat));
        }
        self.restore_draft(None, archive.draft);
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

    fn restore_chat(&self, restored: Chat) -> bool {
        let (chat, header) = (restored.header.id, restored.header);
        let was_listed = self.header(chat).is_some();
        let changed = {
            let mut state = self.state.borrow_mut();
            let entry = state.touch(chat).or_insert_with(|| Entry {
                header: header.clone(),
                is_open: true,
                ..Entry::default()
            });
            if entry.header == Header::recovered(chat) {
                entry.header.clone_from(&header);
            }
            entry.header.deleted_at = None;
            entry.header.updated_at = entry.header.updated_at.max(header.updated_at);
            let changed = entry.tree.restore(restored.messages);
            entry.pages.unsaved.extend(&changed);
            changed
        };
        self.header_changed(chat);
        self.messages_changed(chat, &changed);
        self.restore_draft(Some(chat), restored.draft);
        !was_listed || !changed.is_empty()
    }

    fn restore_draft(&self, chat: Option<Id>, draft: Draft) {
        if is_default(&self.draft(chat)) && !is_default(&draft) {
            self.set_draft(chat, draft);
            self.surroundings.changed(Topic::Draft(chat));
        }
    }
}
