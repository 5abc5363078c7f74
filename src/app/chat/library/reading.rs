//! Loads stored records: at start-up, when a chat is opened, and when another tab has written.

use std::collections::BTreeMap;
use std::{iter, mem};

use super::key::{self, Key};
use super::pages::Page;
use super::{Entry, FEW_CHATS, Library, Topic};
use crate::app::chat::{Draft, Header, Message, Status};
use crate::app::storage::record::{Record, Unreadable};
use crate::app::storage::shelf::StorageError;
use crate::app::storage::{Id, collect_by_inserting};

impl Library {
    /// Reads every header and draft, unless that has been done.
    pub async fn load(&self) {
        let _busy = self.busy.lock().await;
        if self.is_loaded() {
            return;
        }
        for (key, text) in self.list_what_can_be(key::READ_AT_START).await {
            self.take_in(&key, Some(&text));
        }
        self.state.borrow_mut().is_loaded = true;
        self.surroundings.changed(Topic::List);
    }

    /// Reads a chat's messages, unless that has been done. Returns whether there is such a chat.
    pub async fn open(&self, chat: Id) -> bool {
        if self.with_entry(chat, |entry| entry.is_open) != Some(true) {
            self.load().await;
            let _busy = self.busy.lock().await;
            self.read_pages(chat).await;
        }
        self.with_entry(chat, |entry| entry.is_used = true);
        self.header(chat).is_some()
    }

    /// Reads the messages of every chat, unless that has been done.
    pub async fn open_all(&self) -> Result<(), StorageError> {
        self.load().await;
        let _busy = self.busy.lock().await;
        if self
            .state
            .borrow()
            .chats
            .values()
            .any(|entry| !entry.is_open)
        {
            self.read_all_pages().await?;
        }
        Ok(())
    }

    /// Reads a record again, since another tab has written it.
    pub async fn refresh(&self, key: &str) {
        let _busy = self.busy.lock().await;
        let matters = match Key::parse(key) {
            Some(Key::Page { chat, .. }) => {
                self.with_entry(chat, |entry| entry.is_open) == Some(true)
            }
            _ => key.starts_with(key::READ_AT_START),
        };
        if matters {
            match self.shelves.get(key).await {
                Ok((text, _)) => self.take_in(key, text.as_deref()),
                Err(failure) => self.set_failure(Some(failure)),
            }
        }
    }

    /// [`Self::refresh`] for any number. Many headers are taken in together, so that the list is drawn once.
    pub(crate) async fn refresh_all(&self, mut keys: Vec<String>) {
        if keys.len() > FEW_CHATS {
            let _busy = self.busy.lock().await;
            if let Ok(stored) = self.shelves.list(key::READ_AT_START).await {
                for key in keys.extract_if(.., |key| key.starts_with(key::READ_AT_START)) {
                    self.take_in(&key, stored.get(&key).map(String::as_str));
                }
            }
        }
        for key in keys {
            self.refresh(&key).await;
        }
    }

    /// The chats that were deleted at this time, as storage has them now. Another tab may have undone that.
    pub(crate) async fn still_deleted(&self, at: Option<i64>) -> Vec<Header> {
        let due = || self.deleted().into_iter().filter(|it| it.deleted_at == at);
        let keys = due().map(|header| Key::Header(header.id).to_string());
        self.refresh_all(keys.collect()).await;
        due().collect()
    }

    /// Ends a reply that no tab is writing any more. If that tab's last write arrives later, it overrides this.
    pub async fn end_abandoned_reply(&self, chat: Id, id: Id) {
        let pages = self.with_entry(chat, |entry| entry.pages.holding(id));
        for page in pages.unwrap_or_default() {
            self.refresh(&Key::Page { chat, page }.to_string()).await;
        }
        self.with_entry(chat, |entry| {
            let mut reply = entry.tree.get(id).filter(|m| m.is_streaming())?.clone();
            reply.status = Status::Interrupted;
            Some(entry.tree.merge(vec![reply]))
        });
        self.messages_changed(chat, &[id]);
    }

    async fn read_pages(&self, chat: Id) {
        if self.with_entry(chat, |entry| entry.is_open) == Some(false) {
            let mut records = self.list_what_can_be(&key::pages_of(chat)).await;
            self.open_from(chat, &mut records);
        }
    }

    async fn read_all_pages(&self) -> Result<(), StorageError> {
        let mut records = self.shelves.list(key::PAGES).await?;
        let chats: Vec<_> = self.state.borrow().chats.keys().copied().collect();
        for chat in chats {
            self.open_from(chat, &mut records);
        }
        Ok(())
    }

    /// Each text is freed once it is decoded, so that its messages reuse the memory. Fresh memory is slow to touch.
    fn open_from(&self, chat: Id, records: &mut BTreeMap<String, String>) {
        let prefix = key::pages_of(chat);
        let from_first = records.range_mut(prefix.clone()..);
        let own = from_first.take_while(|(key, _)| key.starts_with(&prefix));
        let mut pages = own.filter_map(|(key, text)| match Key::parse(key)? {
            Key::Page { page, .. } => Some((page, self.decode(key, &mem::take(text)).ok()?)),
            _ => None,
        });
        self.with_entry(chat, |entry| entry.is_open = true);
        self.take_in_pages(chat, &mut pages);
    }

    /// If the overflow shelf cannot be read, the chats on the local shelf still open.
    async fn list_what_can_be(&self, prefix: &str) -> BTreeMap<String, String> {
        match self.shelves.list(prefix).await {
            Ok(records) => records,
            Err(failure) => {
                self.set_failure(Some(failure));
                let local = self.shelves.local.list(prefix).await;
                collect_by_inserting(local.unwrap_or_default())
            }
        }
    }

    /// Also updates the list of unreadable records.
    pub(super) fn decode<T: Record>(&self, key: &str, text: &str) -> Result<T, Unreadable> {
        let decoded = T::decode(text);
        self.set_problem(key, decoded.as_ref().err().cloned());
        decoded
    }

    /// `None` means that the record is gone.
    pub(super) fn take_in(&self, key: &str, text: Option<&str>) {
        if text.is_none() {
            self.set_problem(key, None);
        }
        match (Key::parse(key), text) {
            (Some(Key::Header(chat)), Some(text)) => {
                self.take_in_header(chat, self.decode(key, text))
            }
            (Some(Key::Header(chat)), None) => self.header_gone(chat),
            (Some(Key::Draft(chat)), _) => {
                let draft = text.and_then(|text| self.decode(key, text).ok());
                self.take_in_draft(chat, draft.unwrap_or_default());
            }
            (Some(Key::Page { chat, page }), _) => {
                match text.and_then(|text| self.decode(key, text).ok()) {
                    Some(read) => self.take_in_pages(chat, &mut iter::once((page, read))),
                    None => self.page_gone(chat, page),
                }
            }
            (None, Some(_)) if key.contains(key::SET_ASIDE) => {
                let reason = Unreadable::Damaged("a new one has taken its place".to_owned());
                self.set_problem(key, Some(reason));
            }
            (None, _) => {}
        }
    }

    pub(super) fn take_in_header(&self, chat: Id, stored: Result<Header, Unreadable>) {
        let is_known = self.state.borrow().chats.contains_key(&chat);
        let stored = match stored {
            Ok(header) => Header { id: chat, ..header },
            Err(Unreadable::Damaged(_)) if !is_known => Header::recovered(chat),
            Err(_) => return,
        };
        let mut state = self.state.borrow_mut();
        let entry = state.touch(chat).or_default();
        match &entry.stored {
            Some(base) if *base == stored => return,
            Some(base) => entry.header.merge(base, &stored),
            None => entry.header.clone_from(&stored),
        }
        entry.stored = Some(stored);
        self.header_changed(chat);
    }

    /// A record that vanished without the chat being deleted was lost, so the chat is saved again if it is in memory.
    fn header_gone(&self, chat: Id) {
        let is_kept = self.with_entry(chat, |entry| {
            entry.stored = None;
            entry.pages.abandon_all();
            entry.is_open && entry.header.deleted_at.is_none()
        });
        if is_kept == Some(false) {
            self.forget(chat);
        }
    }

    pub(super) fn forget(&self, chat: Id) {
        let mut state = self.state.borrow_mut();
        state.chats.remove(&chat);
        state.drafts.remove(&Some(chat));
        state.streaming.retain(|_, id| *id != chat);
        state
            .problems
            .retain(|key, _| key::chat_of(key) != Some(chat));
        self.header_changed(chat);
        self.surroundings.changed(Topic::Health);
    }

    fn page_gone(&self, chat: Id, page: Id) {
        self.with_entry(chat, |entry| {
            if entry.header.deleted_at.is_none() {
                entry.pages.abandon(page);
            }
        });
    }

    fn take_in_draft(&self, chat: Option<Id>, draft: Draft) {
        let mut state = self.state.borrow_mut();
        let entry = state.drafts.entry(chat).or_default();
        if !entry.is_unsaved && entry.draft != draft {
            entry.draft = draft;
            self.surroundings.changed(Topic::Draft(chat));
        }
    }

    fn take_in_pages(&self, chat: Id, read: &mut dyn Iterator<Item = (Id, Page)>) {
        let mut copies = Vec::new();
        for (id, mut page) in read {
            self.with_entry(chat, |entry| entry.pages.observe(id, &page, &entry.tree));
            copies.append(&mut page.0);
        }
        let merged = self.with_entry(chat, |Entry { tree, .. }| {
            let comes_or_goes = |copy: &Message| copy.deleted == tree.get(copy.id).is_some();
            (copies.iter().any(comes_or_goes), tree.merge(copies))
        });
        let (reshaped, changed) = merged.unwrap_or_default();
        if reshaped {
            self.surroundings.changed(Topic::Shape(chat));
        }
        self.messages_changed(chat, &changed);
    }
}
