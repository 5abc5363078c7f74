//! Which message is on which stored page.
//!
//! A tab adds messages only to pages that it began itself, so two tabs that write one chat never
//! race for a record. A message may be on several pages; its latest copy counts.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::app::chat::{Message, Tree};
use crate::app::storage::Id;
use crate::app::storage::record::{Record, Upgrade};

/// A page that has reached this size gets no more messages.
const PAGE_BYTES: usize = 32 * 1024;

#[derive(Default, Serialize, Deserialize)]
pub struct Page(pub Vec<Message>);

impl Record for Page {
    const VERSION: u32 = 2;
    const UPGRADES: &'static [Upgrade] = &[Upgrade::ADDITIONS];
}

impl Page {
    pub(super) fn filled_with(messages: Vec<Message>) -> Vec<Self> {
        let (mut pages, mut bytes) = (Vec::<Self>::new(), 0);
        for message in messages {
            let size = size(&message);
            match pages.last_mut().filter(|_| bytes < PAGE_BYTES) {
                Some(page) => {
                    page.0.push(message);
                    bytes += size;
                }
                None => {
                    pages.push(Self(vec![message]));
                    bytes = size;
                }
            }
        }
        pages
    }

    /// Keeps the later copy of each message.
    pub fn merge(&mut self, copies: &[Message]) {
        for copy in copies {
            match self.0.iter_mut().find(|message| message.id == copy.id) {
                Some(message) if copy.supersedes(message) => message.clone_from(copy),
                Some(_) => {}
                None => self.0.push(copy.clone()),
            }
        }
    }
}

/// Messages that are to be merged into a page.
pub struct PageWrite {
    pub page: Id,
    /// Nothing is stored under it yet.
    pub is_new: bool,
    pub messages: Vec<Message>,
}

#[derive(Default)]
pub struct Pages {
    contents: BTreeMap<Id, BTreeSet<Id>>,
    /// The page that this tab is filling.
    last: Option<Id>,
    pub unsaved: BTreeSet<Id>,
}

impl Pages {
    pub fn holding(&self, message: Id) -> Vec<Id> {
        let pages = self.contents.iter();
        let holding = pages.filter(|(_, ids)| ids.contains(&message));
        holding.map(|(page, _)| *page).collect()
    }

    /// Records what a stored page contains. Messages that are missing from it, or outdated in it, are marked unsaved.
    pub fn observe(&mut self, id: Id, page: &Page, tree: &Tree) {
        let held: BTreeSet<_> = page.0.iter().map(|message| message.id).collect();
        let old = page.0.iter().filter(|copy| is_outdated(copy, tree));
        self.unsaved.extend(old.map(|copy| copy.id));
        if let Some(expected) = self.contents.get(&id) {
            self.unsaved.extend(expected.difference(&held));
        }
        self.contents.insert(id, held);
    }

    /// Forgets a page that is missing or unreadable. Its messages will be saved to another page.
    pub fn abandon(&mut self, page: Id) {
        self.unsaved
            .extend(self.contents.remove(&page).unwrap_or_default());
        self.last.take_if(|last| *last == page);
    }

    pub fn abandon_all(&mut self) {
        self.unsaved
            .extend(std::mem::take(&mut self.contents).into_values().flatten());
        self.last = None;
    }

    /// The writes that save all that is unsaved.
    pub fn plan(&mut self, tree: &Tree, new_id: &dyn Fn() -> Id) -> Vec<PageWrite> {
        let known: BTreeSet<_> = self.contents.keys().copied().collect();
        let mut homeless = self.unsaved.clone();
        for held in self.contents.values() {
            for id in held.intersection(&self.unsaved) {
                homeless.remove(id);
            }
        }
        for id in homeless {
            let page = self.page_with_room(tree).unwrap_or_else(new_id);
            self.contents.entry(page).or_default().insert(id);
            self.last = Some(page);
        }
        let write = |(page, held): (&Id, &BTreeSet<Id>)| PageWrite {
            page: *page,
            is_new: !known.contains(page),
            messages: copies(held.intersection(&self.unsaved), tree),
        };
        let writes = self.contents.iter().map(write);
        writes.filter(|write| !write.messages.is_empty()).collect()
    }

    /// All unsaved messages as a new page, which can be written without a lock or a read.
    pub fn rescue(&mut self, tree: &Tree, id: Id) -> Page {
        self.contents.insert(id, self.unsaved.clone());
        Page(copies(&self.unsaved, tree))
    }

    /// A message that has changed since these copies were made stays unsaved.
    pub fn mark_saved(&mut self, written: &[PageWrite], tree: &Tree) {
        for copy in written.iter().flat_map(|write| &write.messages) {
            if !is_outdated(copy, tree) {
                self.unsaved.remove(&copy.id);
            }
        }
    }

    fn page_with_room(&self, tree: &Tree) -> Option<Id> {
        let held = self.contents.get(&self.last?)?;
        let bytes: usize = held.iter().filter_map(|id| tree.get(*id)).map(size).sum();
        self.last.filter(|_| bytes < PAGE_BYTES)
    }
}

fn is_outdated(copy: &Message, tree: &Tree) -> bool {
    let known = tree.stored_copy(copy.id);
    known.is_some_and(|known| known.supersedes(copy))
}

fn copies<'a>(ids: impl IntoIterator<Item = &'a Id>, tree: &Tree) -> Vec<Message> {
    let messages = ids.into_iter().filter_map(|id| tree.stored_copy(*id));
    messages.cloned().collect()
}

fn size(message: &Message) -> usize {
    const OTHER_FIELDS: usize = 150;
    let files: usize = message.files.iter().map(|file| file.text.len()).sum();
    OTHER_FIELDS + message.text.len() + message.reasoning.len() + files
}
