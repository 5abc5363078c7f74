//! All chats, and the work of keeping them stored.
//!
//! A change takes effect in memory at once, and stays marked as unsaved until a write has
//! succeeded. Headers are read at start-up, and a chat's messages when it is opened.

mod archive;
mod editing;
mod entry;
mod importing;
mod key;
mod pages;
mod reading;
mod saving;
mod search;
mod shelves;

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, btree_map};

use futures::lock::Mutex;

pub use archive::{Archive, Chat};
use entry::Entry;
pub(crate) use importing::Receipt;
pub use pages::Page;
pub use search::{Excerpt, Hit};
pub use shelves::Shelves;

use super::{Draft, Header, Message, Tree};
use crate::app::storage::Id;
use crate::app::storage::record::Unreadable;
use crate::app::storage::shelf::StorageError;

/// The headers of more chats than this are read and written together.
const FEW_CHATS: usize = 20;

/// What the library needs from its environment.
pub trait Surroundings {
    /// In milliseconds since 1970.
    fn now(&self) -> i64;

    fn random(&self) -> u32;

    /// It must not call back into the library.
    fn changed(&self, topic: Topic);
}

/// A change that listeners are notified of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    /// Which chats there are, and their order.
    List,
    Header(Id),
    /// Which messages a chat has, and which branch is current.
    Shape(Id),
    Message(Id),
    Draft(Option<Id>),
    /// Which replies are streaming.
    Replying,
    /// Unreadable records, and the last failure.
    Health,
}

/// A record that cannot be read, and has been left as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub key: String,
    /// The title of its chat, if that is known.
    pub chat: Option<String>,
    pub reason: Unreadable,
}

/// What decides a chat's place in the list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub is_pinned: bool,
    pub updated_at: i64,
    pub chat: Id,
}

pub struct Library {
    shelves: Shelves,
    surroundings: Box<dyn Surroundings>,
    state: RefCell<State>,
    last_id: Cell<Id>,
    /// Held by whatever is reading or writing the shelves.
    busy: Mutex<()>,
}

#[derive(Default)]
struct State {
    is_loaded: bool,
    chats: BTreeMap<Id, Entry>,
    /// The chats that may be unsaved, so that a save need not compare every header.
    touched: BTreeSet<Id>,
    drafts: BTreeMap<Option<Id>, DraftEntry>,
    /// Each reply that is streaming, with its chat.
    streaming: BTreeMap<Id, Id>,
    problems: BTreeMap<String, Unreadable>,
    failure: Option<StorageError>,
}

impl State {
    /// The one way to add or change a chat.
    fn touch(&mut self, chat: Id) -> btree_map::Entry<'_, Id, Entry> {
        self.touched.insert(chat);
        self.chats.entry(chat)
    }
}

#[derive(Default)]
struct DraftEntry {
    draft: Draft,
    is_unsaved: bool,
}

impl Library {
    pub fn new(shelves: Shelves, surroundings: Box<dyn Surroundings>) -> Self {
        Self {
            shelves,
            surroundings,
            state: RefCell::default(),
            last_id: Cell::default(),
            busy: Mutex::default(),
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.state.borrow().is_loaded
    }

    /// Pinned chats first, then the latest first.
    pub fn list(&self) -> Vec<Id> {
        self.ranks().into_iter().map(|rank| rank.chat).collect()
    }

    pub(crate) fn has_chats(&self) -> bool {
        let state = self.state.borrow();
        let mut headers = state.chats.values().map(|entry| &entry.header);
        headers.any(|header| header.deleted_at.is_none())
    }

    /// In the order of [`Self::list`].
    pub(crate) fn ranks(&self) -> Vec<Rank> {
        let state = self.state.borrow();
        let headers = state.chats.values().map(|entry| &entry.header);
        let listed = headers.filter(|header| header.deleted_at.is_none());
        let mut ranks = Vec::from_iter(listed.map(|header| Rank {
            is_pinned: header.pinned,
            updated_at: header.updated_at,
            chat: header.id,
        }));
        ranks.sort_unstable_by_key(|rank| Reverse(*rank));
        ranks
    }

    pub fn header(&self, chat: Id) -> Option<Header> {
        let header = self.state.borrow().chats.get(&chat)?.header.clone();
        header.deleted_at.is_none().then_some(header)
    }

    pub fn with_tree<T>(&self, chat: Id, read: impl FnOnce(&Tree) -> T) -> Option<T> {
        Some(read(&self.state.borrow().chats.get(&chat)?.tree))
    }

    /// The messages of the current branch, in order.
    pub fn branch(&self, chat: Id) -> Vec<Id> {
        let state = self.state.borrow();
        let entry = state.chats.get(&chat);
        entry.map_or_else(Vec::new, |entry| entry.tree.branch(entry.header.selected))
    }

    pub fn draft(&self, chat: Option<Id>) -> Draft {
        let state = self.state.borrow();
        let entry = state.drafts.get(&chat);
        entry.map(|entry| entry.draft.clone()).unwrap_or_default()
    }

    /// Each reply that is streaming into an open chat, with that chat.
    pub fn streaming(&self) -> BTreeMap<Id, Id> {
        self.state.borrow().streaming.clone()
    }

    pub fn is_replying(&self, chat: Id) -> bool {
        self.state.borrow().streaming.values().any(|id| *id == chat)
    }

    pub fn problems(&self) -> Vec<Problem> {
        let state = self.state.borrow();
        let entry = |key| state.chats.get(&key::chat_of(key)?);
        let problems = state.problems.iter().map(|(key, reason)| Problem {
            key: key.clone(),
            chat: entry(key).map(|entry| entry.header.label().to_owned()),
            reason: reason.clone(),
        });
        problems.collect()
    }

    /// Why storage last failed, until a save succeeds.
    pub fn failure(&self) -> Option<StorageError> {
        self.state.borrow().failure.clone()
    }

    fn new_id(&self) -> Id {
        let (now, random) = (self.surroundings.now(), self.surroundings.random());
        self.last_id.set(self.last_id.get().successor(now, random));
        self.last_id.get()
    }

    fn with_entry<T>(&self, chat: Id, change: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        match self.state.borrow_mut().touch(chat) {
            btree_map::Entry::Occupied(entry) => Some(change(entry.into_mut())),
            btree_map::Entry::Vacant(_) => None,
        }
    }

    fn header_changed(&self, chat: Id) {
        for topic in [Topic::List, Topic::Header(chat), Topic::Shape(chat)] {
            self.surroundings.changed(topic);
        }
    }

    fn messages_changed(&self, chat: Id, ids: &[Id]) {
        let State {
            chats, streaming, ..
        } = &mut *self.state.borrow_mut();
        let tree = chats.get(&chat).map(|entry| &entry.tree);
        for &id in ids {
            let is_streaming = tree
                .and_then(|tree| tree.get(id))
                .is_some_and(Message::is_streaming);
            let before = if is_streaming {
                streaming.insert(id, chat)
            } else {
                streaming.remove(&id)
            };
            if before.is_some() != is_streaming {
                self.surroundings.changed(Topic::Replying);
            }
            self.surroundings.changed(Topic::Message(id));
        }
    }

    fn set_problem(&self, key: &str, reason: Option<Unreadable>) {
        let problems = &mut self.state.borrow_mut().problems;
        if problems.get(key) != reason.as_ref() {
            problems.remove(key);
            problems.extend(reason.map(|reason| (key.to_owned(), reason)));
            self.surroundings.changed(Topic::Health);
        }
    }

    fn set_failure(&self, failure: Option<StorageError>) {
        let known = &mut self.state.borrow_mut().failure;
        if *known != failure {
            *known = failure;
            self.surroundings.changed(Topic::Health);
        }
    }
}
