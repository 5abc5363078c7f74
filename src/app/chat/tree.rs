//! A chat's messages as a tree. Edits and regenerated replies are siblings.
//!
//! The shape is derived from the set of messages alone, so tabs that hold the same messages show
//! the same tree, in whatever order they learned of them.

use std::iter::successors;
use std::sync::Arc;

use super::{Message, Status};
use crate::app::storage::Id;

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Oldest first, the deleted ones too.
    messages: Vec<Message>,
    /// For each of `messages`. Those of a deleted one are empty.
    links: Vec<Links>,
    /// The versions of the first message.
    roots: Vec<Id>,
    past: Past,
}

/// The version of a tree's earlier messages. It is renewed when a link is moved or removed, or a message with a child changes.
#[derive(Clone, Debug, Default)]
pub(super) struct Past(Arc<()>);

impl PartialEq for Past {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, Debug, Default)]
struct Links {
    /// An index, so that a long branch is walked with no search.
    parent: Option<usize>,
    children: Vec<Id>,
}

impl Tree {
    pub fn get(&self, id: Id) -> Option<&Message> {
        self.messages.get(self.live_index(id)?)
    }

    /// The images of every branch.
    pub fn images(&self) -> Vec<Id> {
        let messages = self.messages();
        messages.flat_map(|it| &it.images).copied().collect()
    }

    /// The messages of all branches, oldest first.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.messages.iter().filter(|message| !message.deleted)
    }

    pub fn parent(&self, id: Id) -> Option<Id> {
        let parent = self.links[self.live_index(id)?].parent?;
        Some(self.messages[parent].id)
    }

    /// The versions of a message, itself among them, oldest first.
    pub fn siblings(&self, id: Id) -> &[Id] {
        let index = self.live_index(id);
        index.map_or(&[], |index| self.children_at(self.links[index].parent))
    }

    /// The messages from the start of the chat to `id`.
    pub fn path(&self, id: Id) -> Vec<&Message> {
        let mut path = Vec::from_iter(self.back_from(Some(id)));
        path.reverse();
        path
    }

    /// The path to `last`, from its end.
    pub(super) fn back_from(&self, last: Option<Id>) -> impl Iterator<Item = &Message> {
        let upwards = self.upwards(last.and_then(|id| self.live_index(id)));
        upwards.map(|index| &self.messages[index])
    }

    /// The messages that are not on the path to `last`.
    pub(crate) fn off_path(&self, last: Option<Id>) -> Vec<&Message> {
        let mut is_on_path = vec![false; self.messages.len()];
        for index in self.upwards(last.and_then(|id| self.live_index(id))) {
            is_on_path[index] = true;
        }
        let mut others = Vec::new();
        for (message, is_on_path) in self.messages.iter().zip(is_on_path) {
            if !is_on_path && !message.deleted {
                others.push(message);
            }
        }
        others
    }

    pub(super) fn past(&self) -> &Past {
        &self.past
    }

    /// The path to `selected`, continued through the last shown version of each later message, or else the newest.
    pub fn branch(&self, selected: Option<Id>) -> Vec<Id> {
        let selected = selected.and_then(|id| self.live_index(id));
        let mut branch: Vec<_> = self.upwards(selected).collect();
        branch.reverse();
        branch.extend(successors(self.next_on_branch(selected), |index| {
            self.next_on_branch(Some(*index))
        }));
        let ids = branch.into_iter().map(|index| self.messages[index].id);
        ids.collect()
    }

    /// Notes the versions on the path to `selected`, so that a branch which enters that path later
    /// goes the same way. Returns the messages that changed.
    pub(super) fn remember_path(&mut self, selected: Option<Id>) -> Vec<Id> {
        let turns = self.upwards(selected.and_then(|id| self.live_index(id)));
        let turns = turns.filter_map(|index| {
            let parent = self.links[index].parent?;
            let is_known = self.next_on_branch(Some(parent)) == Some(index);
            (!is_known).then(|| (self.messages[parent].id, self.messages[index].id))
        });
        let turns: Vec<_> = turns.collect();
        for &(parent, version) in &turns {
            self.update(parent, |message| message.next_shown = Some(version));
        }
        turns.into_iter().map(|(parent, _)| parent).collect()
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
        let above = parent.and_then(|id| self.search(id).ok());
        message.parent = above.and(parent);
        message.fork = !self.children_at(above).is_empty();
        self.messages.push(message);
        self.links.push(Links::default());
        if above.is_some_and(|index| self.messages[index].deleted) {
            self.relink();
        } else {
            self.link(above, self.messages.len() - 1);
        }
    }

    /// Whether there was such a message.
    pub fn update(&mut self, id: Id, change: impl FnOnce(&mut Message)) -> bool {
        let Some(index) = self.live_index(id) else {
            return false;
        };
        let message = &mut self.messages[index];
        change(message);
        message.revision = message.revision.saturating_add(1);
        if !self.links[index].children.is_empty() {
            self.past = Past::default();
        }
        true
    }

    /// Returns the ids of the removed messages.
    pub fn remove(&mut self, id: Id) -> Vec<Id> {
        let removed = self.removed_with(id);
        for id in &removed {
            if let Ok(index) = self.search(*id) {
                self.messages[index].erase();
            }
        }
        self.relink();
        removed
    }

    /// Merges copies from elsewhere, and returns the ids of those that were new or newer.
    pub fn merge(&mut self, mut copies: Vec<Message>) -> Vec<Id> {
        copies.sort_unstable_by_key(|copy| copy.id);
        if self.messages.is_empty() && copies.is_sorted_by(|a, b| a.id < b.id) {
            // A chat that opens: its messages need not be copied again.
            self.messages = copies;
            self.relink();
            return self.messages.iter().map(|message| message.id).collect();
        }
        self.messages.reserve(copies.len());
        let (mut changed, mut reshaped) = (Vec::new(), false);
        for copy in copies {
            let id = copy.id;
            match self.search(id) {
                Ok(index) if copy.supersedes(&self.messages[index]) => {
                    reshaped |= self.messages[index].deleted != copy.deleted;
                    self.messages[index] = copy;
                    self.past = Past::default();
                }
                Ok(_) => continue,
                Err(index) => {
                    reshaped = true;
                    self.messages.insert(index, copy);
                }
            }
            changed.push(id);
        }
        if reshaped {
            self.relink();
        }
        changed
    }

    /// Like [`Tree::merge`], but it deletes nothing and brings back what was deleted here.
    pub fn restore(&mut self, mut copies: Vec<Message>) -> Vec<Id> {
        copies.retain(|copy| !(copy.deleted && self.stored_copy(copy.id).is_some()));
        for copy in &mut copies {
            if let Some(known) = self.stored_copy(copy.id).filter(|known| known.deleted) {
                copy.revision = copy.revision.max(known.revision.saturating_add(1));
            }
        }
        self.merge(copies)
    }

    /// Undoes [`Tree::remove`], given copies of the removed messages in the order of removal. Returns the restored ids.
    pub(super) fn bring_back(&mut self, mut copies: Vec<Message>) -> Vec<Id> {
        if let Some(first) = copies.first_mut() {
            // If another has been written in its place since, the two become versions.
            let replaces = |it: &Message| it.parent == first.parent && it.role == first.role;
            first.fork |= self.messages().any(|it| replaces(it) && !it.fork);
        }
        for copy in copies.iter_mut().filter(|copy| copy.is_streaming()) {
            copy.status = Status::Stopped;
        }
        self.restore(copies)
    }

    /// Every message as it is stored, the deleted ones too, oldest first.
    pub fn stored(&self) -> &[Message] {
        &self.messages
    }

    /// Like [`Tree::get`], but it gives a deleted message too.
    pub(super) fn stored_copy(&self, id: Id) -> Option<&Message> {
        self.messages.get(self.search(id).ok()?)
    }

    /// Where a message is, or else where it would go.
    fn search(&self, id: Id) -> Result<usize, usize> {
        match self.messages.last() {
            Some(last) if last.id < id => Err(self.messages.len()),
            _ => self.messages.binary_search_by(|it| it.id.cmp(&id)),
        }
    }

    fn live_index(&self, id: Id) -> Option<usize> {
        let index = self.search(id).ok();
        index.filter(|index| !self.messages[*index].deleted)
    }

    fn upwards(&self, from: Option<usize>) -> impl Iterator<Item = usize> {
        successors(from, |index| self.links[*index].parent)
    }

    fn next_on_branch(&self, parent: Option<usize>) -> Option<usize> {
        let versions = self.children_at(parent);
        let shown = parent.and_then(|index| self.messages[index].next_shown);
        let next = (shown.filter(|id| versions.contains(id))).or(versions.last().copied())?;
        // A message is usually stored right after its parent. Looking there first avoids a search for each message.
        let after = parent.map_or(0, |index| index + 1);
        match self.messages.get(after) {
            Some(message) if message.id == next => Some(after),
            _ => self.search(next).ok(),
        }
    }

    /// `None` stands for the start of the chat.
    fn children(&self, parent: Option<Id>) -> &[Id] {
        let index = parent.map(|id| self.search(id)).transpose();
        index.map_or(&[], |index| self.children_at(index))
    }

    fn children_at(&self, parent: Option<usize>) -> &[Id] {
        parent.map_or(&self.roots, |index| &self.links[index].children)
    }

    fn link(&mut self, parent: Option<usize>, child: usize) {
        self.links[child].parent = parent;
        let versions = parent.map_or(&mut self.roots, |index| &mut self.links[index].children);
        let id = self.messages[child].id;
        versions.insert(versions.partition_point(|older| *older < id), id);
    }

    /// Derives the links. If two tabs added messages at the same position concurrently, one tab's messages are chained
    /// after the other's instead of becoming a sibling branch, so that both stay visible.
    fn relink(&mut self) {
        let start = self.messages.len();
        self.links = vec![Links::default(); start];
        self.roots.clear();
        self.past = Past::default();
        let followers = self.followers();
        // A line is a run of messages with no fork, and starts below the last live message above it.
        let mut lines = vec![(start, None)];
        while let Some((first, mut last_live)) = lines.pop() {
            let mut waiting = vec![first];
            while let Some(index) = waiting.pop() {
                if self.messages.get(index).is_some_and(|it| !it.deleted) {
                    self.link(last_live.replace(index), index);
                }
                for &next in followers[index].iter().rev() {
                    if self.messages[next].fork {
                        lines.push((next, last_live));
                    } else {
                        waiting.push(next);
                    }
                }
            }
        }
    }

    /// The stored children of each message, with a last entry for the start of the chat. A message whose parent is
    /// missing becomes a child of the message before it.
    fn followers(&self) -> Vec<Vec<usize>> {
        let start = self.messages.len();
        let mut followers = vec![Vec::new(); start + 1];
        for (index, message) in self.messages.iter().enumerate() {
            let parent = match (message.parent, index.checked_sub(1)) {
                (Some(id), Some(before)) if self.messages[before].id == id => before,
                (Some(id), Some(before)) => {
                    // A parent is always older, which rules out cycles.
                    let older = self.search(id).ok().filter(|parent| *parent < index);
                    older.unwrap_or(before)
                }
                _ => start,
            };
            followers[parent].push(index);
        }
        followers
    }
}

impl FromIterator<Message> for Tree {
    fn from_iter<I: IntoIterator<Item = Message>>(messages: I) -> Self {
        let mut tree = Self::default();
        tree.merge(messages.into_iter().collect());
        tree
    }
}
