//! Writing what is unsaved, and removing what was deleted. The caller keeps other tabs out.

use std::collections::{BTreeMap, BTreeSet};

use futures::FutureExt;
use xxhash_rust::xxh64::xxh64;

use super::key::{self, Key};
use super::pages::{Page, PageWrite};
use super::shelves::Place;
use super::{Entry, FEW_CHATS, Library, State};
use crate::app::chat::{Draft, Header};
use crate::app::storage::record::{Record, Unreadable};
use crate::app::storage::shelf::{StorageError, Write};
use crate::app::storage::{Id, collect_by_inserting};

type Result<T = ()> = std::result::Result<T, StorageError>;

impl Library {
    pub fn has_unsaved(&self) -> bool {
        !self.unsaved_chats().is_empty() || !self.unsaved_drafts().is_empty()
    }

    /// What cannot be written stays unsaved, and [`Library::failure`] says why.
    pub async fn save(&self) {
        let _busy = self.busy.lock().await;
        let mut failure = None;
        let mut unsaved = self.unsaved_chats();
        if unsaved.len() > FEW_CHATS {
            // What it cannot write is tried again below, and reported there.
            _ = self.save_overflow_headers(&unsaved).await;
            unsaved = self.unsaved_chats();
        }
        for chat in unsaved {
            failure = self.save_header(chat).await.err().or(failure);
            failure = self.save_messages(chat).await.err().or(failure);
        }
        for (chat, draft) in self.unsaved_drafts() {
            failure = self.save_draft(chat, draft).await.err().or(failure);
        }
        self.set_failure(failure);
    }

    /// For a tab that is closing: writes what is unsaved to the local shelf, with no wait for a
    /// lock or for room. Returns the writes that did not fit.
    pub fn rescue(&self) -> Vec<Write> {
        let mut writes = Vec::new();
        for chat in self.unsaved_chats() {
            let key = Key::Header(chat).to_string();
            if let Some(Ok(Some(text))) = self.shelves.local.get(&key).now_or_never() {
                self.take_in(&key, Some(&text));
            }
            self.with_entry(chat, |entry| {
                writes.push((key, Some(entry.header.encode())));
                if !entry.pages.unsaved.is_empty() {
                    let page = self.new_id();
                    let text = entry.pages.rescue(&entry.tree, page).encode();
                    writes.push((Key::Page { chat, page }.to_string(), Some(text)));
                }
            });
        }
        for (chat, draft) in self.unsaved_drafts() {
            writes.push((Key::Draft(chat).to_string(), Some(draft.encode())));
        }
        writes.retain(|(key, _)| !self.state.borrow().problems.contains_key(key));
        writes.retain(|write| {
            let written = self.shelves.local.write(vec![write.clone()]);
            written.now_or_never() != Some(Ok(()))
        });
        writes
    }

    /// The chats that are deleted and not yet purged.
    pub fn deleted(&self) -> Vec<Header> {
        let state = self.state.borrow();
        let headers = state.chats.values().map(|entry| &entry.header);
        let deleted = headers.filter(|header| header.deleted_at.is_some());
        deleted.cloned().collect()
    }

    /// The discussions of this chat that no other chat has, or may have.
    pub fn unshared_discussions(&self, header: &Header) -> Vec<String> {
        self.discussions_only_of(header, &BTreeSet::from([header.id]))
    }

    /// The same for one of several `chats` that go together.
    pub(crate) fn discussions_only_of(&self, header: &Header, chats: &BTreeSet<Id>) -> Vec<String> {
        let state = self.state.borrow();
        let is_header =
            |key: &String| matches!(Key::parse(key), Some(Key::Header(id)) if id != header.id);
        let is_shared = |id: &str| {
            let mut others = state.chats.values().map(|entry| &entry.header);
            others.any(|other| other.has_discussion(id) && !chats.contains(&other.id))
                || (id != header.id.to_string() && state.problems.keys().any(is_header))
        };
        let unshared = header.discussions().filter(|id| !is_shared(id));
        unshared.cloned().collect()
    }

    /// Removes a chat's records permanently. The header is removed last, so that an interrupted purge is retried.
    pub async fn purge(&self, chat: Id) -> Result {
        self.purge_all(&BTreeSet::from([chat])).await
    }

    pub(crate) async fn purge_all(&self, chats: &BTreeSet<Id>) -> Result {
        let _busy = self.busy.lock().await;
        let is_theirs = |key: &String| key::chat_of(key).is_some_and(|it| chats.contains(&it));
        for prefix in [key::PAGES, key::READ_AT_START] {
            let keys = self.shelves.keys(prefix).await?.into_iter();
            self.shelves
                .remove(keys.filter(is_theirs).collect())
                .await?;
        }
        chats.iter().for_each(|chat| self.forget(*chat));
        Ok(())
    }

    /// Removes a record that cannot be read, at the user's wish.
    pub async fn discard(&self, key: &str) -> Result {
        let _busy = self.busy.lock().await;
        self.shelves.remove(vec![key.to_owned()]).await?;
        self.set_problem(key, None);
        if let Some(Key::Header(chat)) = Key::parse(key) {
            // Its replacement header must be saved.
            self.with_entry(chat, |entry| entry.stored = None);
        }
        Ok(())
    }

    fn unsaved_chats(&self) -> Vec<Id> {
        let State { chats, touched, .. } = &mut *self.state.borrow_mut();
        touched.retain(|chat| chats.get(chat).is_some_and(Entry::is_unsaved));
        touched.iter().copied().collect()
    }

    fn unsaved_drafts(&self) -> Vec<(Option<Id>, Draft)> {
        let state = self.state.borrow();
        let unsaved = state.drafts.iter().filter(|(_, entry)| entry.is_unsaved);
        unsaved
            .map(|(chat, entry)| (*chat, entry.draft.clone()))
            .collect()
    }

    async fn save_header(&self, chat: Id) -> Result {
        let key = Key::Header(chat).to_string();
        let (mut text, mut place) = (None, Place::Local);
        if self.with_entry(chat, |entry| entry.stored.is_some()) == Some(true) {
            (text, place) = self.shelves.get(&key).await?;
            self.take_in(&key, text.as_deref());
        }
        let changed = self.with_entry(chat, |Entry { header, stored, .. }| {
            (stored.as_ref() != Some(header)).then(|| header.clone())
        });
        if let Some(header) = changed.flatten() {
            if self.make_way(&key, text.as_deref()).await? {
                self.put(&key, &header.encode(), place).await?;
            }
            self.with_entry(chat, |entry| entry.stored = Some(header));
        }
        Ok(())
    }

    /// A transaction for each would take many seconds for thousands of chats.
    async fn save_overflow_headers(&self, chats: &[Id]) -> Result {
        let local: BTreeSet<_> =
            collect_by_inserting(self.shelves.local.keys(key::READ_AT_START).await?);
        let stored: BTreeMap<_, _> =
            collect_by_inserting(self.shelves.overflow.list(key::READ_AT_START).await?);
        let mut headers = Vec::new();
        for chat in chats {
            let key = Key::Header(*chat).to_string();
            if let Some(text) = stored.get(&key).filter(|_| !local.contains(&key)) {
                self.take_in(&key, Some(text));
                let is_readable = !self.state.borrow().problems.contains_key(&key);
                headers.extend(
                    self.with_entry(*chat, |it| it.header.clone())
                        .filter(|_| is_readable),
                );
            }
        }
        let write = |header: &Header| (Key::Header(header.id).to_string(), Some(header.encode()));
        self.shelves
            .overflow
            .write(headers.iter().map(write).collect())
            .await?;
        for header in headers {
            self.with_entry(header.id, |entry| entry.stored = Some(header));
        }
        Ok(())
    }

    async fn save_messages(&self, chat: Id) -> Result {
        'plan: loop {
            let plan = self.with_entry(chat, |Entry { tree, pages, .. }| {
                pages.plan(tree, &|| self.new_id())
            });
            let plan = plan.unwrap_or_default();
            for write in &plan {
                if !self.save_page(chat, write).await? {
                    self.with_entry(chat, |entry| entry.pages.abandon(write.page));
                    continue 'plan;
                }
            }
            self.with_entry(chat, |entry| entry.pages.mark_saved(&plan, &entry.tree));
            return Ok(());
        }
    }

    /// Returns false if the stored page is gone or cannot be read, and so has been left alone.
    async fn save_page(&self, chat: Id, write: &PageWrite) -> Result<bool> {
        let key = Key::Page {
            chat,
            page: write.page,
        }
        .to_string();
        let (page, place) = if write.is_new {
            (Some(Page::default()), Place::Local)
        } else {
            let (text, place) = self.shelves.get(&key).await?;
            (text.and_then(|text| self.decode(&key, &text).ok()), place)
        };
        let Some(mut page) = page else {
            return Ok(false);
        };
        page.merge(&write.messages);
        self.put(&key, &page.encode(), place).await?;
        Ok(true)
    }

    async fn save_draft(&self, chat: Option<Id>, draft: Draft) -> Result {
        let key = Key::Draft(chat).to_string();
        let (text, place) = self.shelves.get(&key).await?;
        self.take_in(&key, text.as_deref());
        if self.make_way(&key, text.as_deref()).await? {
            if draft != Draft::default() {
                self.put(&key, &draft.encode(), place).await?;
            } else if text.is_some() {
                self.shelves.remove(vec![key]).await?;
            }
        }
        if let Some(entry) = self.state.borrow_mut().drafts.get_mut(&chat) {
            entry.is_unsaved = entry.draft != draft;
        }
        Ok(())
    }

    /// Whether `key` may be written. A damaged `text` there is first copied aside.
    async fn make_way(&self, key: &str, text: Option<&str>) -> Result<bool> {
        let problem = self.state.borrow().problems.get(key).cloned();
        match (problem, text) {
            (Some(Unreadable::Newer(_)), _) => return Ok(false),
            (Some(Unreadable::Damaged(_)), Some(text)) => {
                let aside = format!("{key}{}{:x}", key::SET_ASIDE, xxh64(text.as_bytes(), 0));
                self.put(&aside, text, Place::Local).await?;
                self.take_in(&aside, Some(text));
                self.set_problem(key, None);
            }
            _ => {}
        }
        Ok(true)
    }

    pub(super) async fn put(&self, key: &str, text: &str, place: Place) -> Result {
        let least_used = || {
            let state = self.state.borrow();
            let rank = |entry: &Entry| (entry.is_used, entry.header.updated_at, entry.header.id);
            let mut ranks: Vec<_> = state.chats.values().map(rank).collect();
            ranks.sort_unstable();
            ranks.into_iter().map(|(.., id)| id).collect()
        };
        self.shelves.put(key, text, place, &least_used).await
    }
}
