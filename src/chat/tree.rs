//! A chat's messages as a tree. Edits and regenerated replies are siblings.
//!
//! The shape is derived from the set of messages alone, so tabs that hold the same messages show
//! the same tree, in whatever order they learned of them.

use std::collections::BTreeMap;
use std::iter::successors;

use super::{Id, Message};

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Deleted ones too.
    messages: BTreeMap<Id, Message>,
    /// Between the messages that are not deleted. `None` stands for the start of the chat.
    parents: BTreeMap<Id, Option<Id>>,
    children: BTreeMap<Option<Id>, Vec<Id>>,
}

impl Tree {
    pub fn get(&self, id: Id) -> Option<&Message> {
        self.messages.get(&id).filter(|message| !message.deleted)
    }

    /// The images of every branch.
    pub fn images(&self) -> Vec<Id> {
        let messages = self.stored().values();
        messages.flat_map(|it| &it.images).copied().collect()
    }

    /// The messages of all branches, oldest first.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.messages.values().filter(|message| !message.deleted)
    }

    pub fn parent(&self, id: Id) -> Option<Id> {
        *self.parents.get(&id)?
    }

    /// The versions of a message, itself among them, oldest first.
    pub fn siblings(&self, id: Id) -> &[Id] {
        let parent = self.parents.get(&id);
        parent.map_or(&[], |parent| self.children(*parent))
    }

    /// The ids from the start of the chat to `id`.
    pub fn path(&self, id: Id) -> Vec<Id> {
        let last = self.get(id).map(|message| message.id);
        let mut path: Vec<_> = successors(last, |id| self.parent(*id)).collect();
        path.reverse();
        path
    }

    /// The path to `selected`, and on from there through the newest version of each message.
    pub fn branch(&self, selected: Option<Id>) -> Vec<Id> {
        let mut branch = selected.map(|id| self.path(id)).unwrap_or_default();
        while let Some(next) = self.children(branch.last().copied()).last() {
            branch.push(*next);
        }
        branch
    }

    /// What deleting `id` removes: itself, and if it is one of several versions, all that
    /// follows that version.
    pub fn removed_with(&self, id: Id) -> Vec<Id> {
        if self.siblings(id).len() < 2 {
            return self.get(id).map(|m| m.id).into_iter().collect();
        }
        let (mut removed, mut waiting) = (Vec::new(), vec![id]);
        while let Some(id) = waiting.pop() {
            removed.push(id);
            waiting.extend(self.children(Some(id)));
        }
        removed
    }

    /// Adds a message whose id is later than all here. If something already follows `parent`,
    /// this starts a branch.
    pub fn add(&mut self, parent: Option<Id>, mut message: Message) {
        let parent = parent.filter(|id| self.messages.contains_key(id));
        (message.parent, message.fork) = (parent, !self.children(parent).is_empty());
        let id = message.id;
        self.messages.insert(id, message);
        if parent.is_none_or(|parent| self.get(parent).is_some()) {
            self.link(parent, id);
        } else {
            self.relink();
        }
    }

    /// Whether there was such a message.
    pub fn update(&mut self, id: Id, change: impl FnOnce(&mut Message)) -> bool {
        let Some(message) = self.messages.get_mut(&id).filter(|m| !m.deleted) else {
            return false;
        };
        change(message);
        message.revision = message.revision.saturating_add(1);
        true
    }

    /// Returns the ids that went.
    pub fn remove(&mut self, id: Id) -> Vec<Id> {
        let removed = self.removed_with(id);
        for id in &removed {
            self.messages.entry(*id).and_modify(Message::erase);
        }
        self.relink();
        removed
    }

    /// Takes in copies from elsewhere, and returns the ids of those that were new or later.
    pub fn merge(&mut self, copies: impl IntoIterator<Item = Message>) -> Vec<Id> {
        let (mut changed, mut reshaped) = (Vec::new(), false);
        for copy in copies {
            let known = self.messages.get(&copy.id);
            if known.is_none_or(|known| copy.supersedes(known)) {
                reshaped |= known.is_none_or(|known| known.deleted != copy.deleted);
                changed.push(copy.id);
                self.messages.insert(copy.id, copy);
            }
        }
        if reshaped {
            self.relink();
        }
        changed
    }

    /// Like [`Tree::merge`], but it deletes nothing and brings back what was deleted here.
    pub fn restore(&mut self, mut copies: Vec<Message>) -> Vec<Id> {
        copies.retain(|copy| !(copy.deleted && self.messages.contains_key(&copy.id)));
        for copy in &mut copies {
            if let Some(known) = self.messages.get(&copy.id).filter(|known| known.deleted) {
                copy.revision = copy.revision.max(known.revision.saturating_add(1));
            }
        }
        self.merge(copies)
    }

    pub(super) fn live_count(&self) -> usize {
        self.parents.len()
    }

    /// Every message as it is stored, the deleted ones too.
    pub fn stored(&self) -> &BTreeMap<Id, Message> {
        &self.messages
    }

    fn children(&self, parent: Option<Id>) -> &[Id] {
        self.children.get(&parent).map_or(&[], Vec::as_slice)
    }

    fn link(&mut self, parent: Option<Id>, child: Id) {
        self.parents.insert(child, parent);
        self.children.entry(parent).or_default().push(child);
    }

    /// Derives the links. Messages that two tabs added at one place, each unaware of the other,
    /// go one run after the other rather than side by side, so that both stay on show.
    fn relink(&mut self) {
        let mut followers = self.followers();
        let mut links = Vec::new();
        // A line is a run of messages with no fork, and starts below the last live message above it.
        let mut lines = vec![(None, None)];
        while let Some((first, mut last_live)) = lines.pop() {
            let mut waiting: Vec<Option<&Message>> = vec![first];
            while let Some(message) = waiting.pop() {
                if let Some(live) = message.filter(|message| !message.deleted) {
                    links.push((live.id, last_live.replace(live.id)));
                }
                let next = followers.remove(&message.map(|message| message.id));
                for next in next.into_iter().flatten().rev() {
                    if next.fork {
                        lines.push((Some(next), last_live));
                    } else {
                        waiting.push(Some(next));
                    }
                }
            }
        }
        links.sort_unstable();
        self.parents.clear();
        self.children.clear();
        for (child, parent) in links {
            self.link(parent, child);
        }
    }

    /// Messages by their stored parent. One whose parent is lost follows the message before it.
    fn followers(&self) -> BTreeMap<Option<Id>, Vec<&Message>> {
        let mut followers = BTreeMap::<_, Vec<_>>::new();
        let mut previous = None;
        for message in self.messages.values() {
            // A parent is always older, which rules out cycles.
            let is_sound = |parent| parent < message.id && self.messages.contains_key(&parent);
            let sound = message.parent.is_none_or(is_sound);
            let parent = if sound { message.parent } else { previous };
            followers.entry(parent).or_default().push(message);
            previous = Some(message.id);
        }
        followers
    }
}

impl FromIterator<Message> for Tree {
    fn from_iter<I: IntoIterator<Item = Message>>(messages: I) -> Self {
        let mut tree = Self::default();
        tree.merge(messages);
        tree
    }
}
