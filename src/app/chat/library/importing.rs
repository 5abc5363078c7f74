//! Stores another app's chats, thousands at a time, without opening them.

use std::collections::{BTreeMap, BTreeSet};

use super::key::{self, Key};
use super::pages::Page;
use super::{Chat, Library};
use crate::app::chat::{Header, Message, Tree};
use crate::app::storage::Id;
use crate::app::storage::record::Record;
use crate::app::storage::shelf::{StorageError, Write};

/// What an import has changed, so that it can be undone.
#[derive(Default)]
pub(crate) struct Receipt {
    /// Each new chat, as it arrived.
    pub added: BTreeMap<Id, Header>,
    /// The messages that each chat which was here already has gained.
    pub extended: BTreeMap<Id, BTreeSet<Id>>,
}

impl Library {
    /// Adds what is missing, all or nothing. The headers of chats that were here still need to be saved.
    pub(crate) async fn import(
        &self,
        chats: Vec<Chat>,
        receipt: &mut Receipt,
    ) -> Result<(), StorageError> {
        self.load().await;
        let _busy = self.busy.lock().await;
        let is_known = |chat: Id| self.with_entry(chat, |_| ()).is_some();
        let keys = match chats.iter().any(|chat| is_known(chat.header.id)) {
            true => self.shelves.keys(key::PAGES).await?,
            false => Default::default(),
        };
        let (mut writes, mut arrivals) = (Vec::new(), Vec::new());
        for Chat {
            header,
            mut messages,
            ..
        } in chats
        {
            let header_key = Key::Header(header.id).to_string();
            if is_known(header.id) {
                let stored = self.stored_messages(header.id, &keys).await?;
                messages = missing(messages, stored.into_iter().collect());
            } else if self.state.borrow().problems.contains_key(&header_key) {
                // A newer Tabloom has stored it.
                continue;
            } else {
                writes.push((header_key, Some(header.encode())));
            }
            let gained = Vec::from_iter(messages.iter().map(|message| message.id));
            writes.extend(self.pages_of(header.id, messages));
            arrivals.push((header, gained));
        }
        let is_open =
            |key: &str| key::chat_of(key).and_then(|chat| self.with_entry(chat, |it| it.is_open));
        let of_open_chats = Vec::from_iter(
            writes
                .iter()
                .filter(|(key, _)| is_open(key) == Some(true))
                .cloned(),
        );
        self.shelves.overflow.write(writes).await?;
        for (key, text) in of_open_chats {
            self.take_in(&key, text.as_deref());
        }
        for (header, gained) in arrivals {
            self.note_arrival(header, gained, receipt);
        }
        Ok(())
    }

    fn pages_of(&self, chat: Id, messages: Vec<Message>) -> impl Iterator<Item = Write> {
        Page::filled_with(messages).into_iter().map(move |filled| {
            let page = self.new_id();
            (Key::Page { chat, page }.to_string(), Some(filled.encode()))
        })
    }

    fn note_arrival(&self, imported: Header, gained: Vec<Id>, receipt: &mut Receipt) {
        let (chat, was_listed) = (imported.id, self.header(imported.id).is_some());
        if self.with_entry(chat, |_| ()).is_none() {
            self.take_in_header(chat, Ok(imported));
        } else if !was_listed || !gained.is_empty() {
            self.edit(chat, |header| {
                header.deleted_at = None;
                if imported.updated_at > header.updated_at {
                    (header.updated_at, header.selected) = (imported.updated_at, imported.selected);
                }
            });
        }
        if !was_listed || receipt.added.contains_key(&chat) {
            (receipt.added).extend(self.header(chat).map(|it| (chat, it)));
        } else if !gained.is_empty() {
            receipt.extended.entry(chat).or_default().extend(gained);
        }
    }

    /// Removes the messages that an import has added to chats. Gives the new chats that can go, and
    /// the number of chats that stay as they are, since the user has gone on from them, renamed or pinned them.
    pub(crate) async fn take_back(&self, receipt: &Receipt) -> (Vec<Id>, usize) {
        let mut kept = 0;
        for (chat, gained) in &receipt.extended {
            self.open(*chat).await;
            let is_gained = |id: Id| gained.contains(&id);
            let goes_on = |tree: &Tree| {
                tree.messages()
                    .any(|it| !is_gained(it.id) && it.parent.is_some_and(is_gained))
            };
            match self.with_tree(*chat, goes_on) {
                Some(false) => gained.iter().rev().for_each(|id| self.remove(*chat, *id)),
                _ => kept += 1,
            }
        }
        let arrivals = receipt.added.values();
        let listed = arrivals.filter_map(|arrived| Some((self.header(arrived.id)?, arrived)));
        let marks = |it: &Header| (it.updated_at, it.pinned, it.title.clone());
        let (untouched, written): (Vec<_>, Vec<_>) =
            listed.partition(|(now, arrived)| marks(now) == marks(arrived));
        (
            untouched.iter().map(|(header, _)| header.id).collect(),
            kept + written.len(),
        )
    }
}

/// As with a backup, a message that was deleted here comes back.
fn missing(messages: Vec<Message>, mut stored: Tree) -> Vec<Message> {
    let gained = stored.restore(messages);
    let copies = gained.into_iter().filter_map(|id| stored.get(id));
    copies.cloned().collect()
}
