//! The changes that this tab makes to chats, messages and drafts.

use super::Library;
use super::entry::Entry;
use crate::app::chat::{Draft, Header, Message};
use crate::app::storage::Id;

impl Library {
    pub fn create(&self, set_up: impl FnOnce(&mut Header)) -> Id {
        let id = self.new_id();
        let entry = Entry {
            header: Header::new(id),
            is_open: true,
            is_used: true,
            ..Entry::default()
        };
        self.state.borrow_mut().touch(id).or_insert(entry);
        self.edit(id, set_up);
        id
    }

    pub fn edit(&self, chat: Id, change: impl FnOnce(&mut Header)) {
        self.with_entry(chat, |entry| {
            let selected = entry.header.selected;
            change(&mut entry.header);
            if entry.header.selected != selected {
                entry.leave_branch(selected);
            }
        });
        self.header_changed(chat);
    }

    /// Adds a message after `parent`, and shows its branch.
    pub fn add(&self, chat: Id, parent: Option<Id>, mut message: Message) -> Option<Id> {
        let id = self.with_entry(chat, |entry| {
            let newest = entry.tree.stored().last().map(|newest| newest.id);
            self.last_id
                .set(self.last_id.get().max(newest.unwrap_or_default()));
            let id = self.new_id();
            (message.id, message.sent_at) = (id, self.surroundings.now());
            if entry.header.selected != parent {
                entry.leave_branch(entry.header.selected);
            }
            entry.add(parent, message);
            id
        })?;
        self.header_changed(chat);
        self.messages_changed(chat, &[id]);
        Some(id)
    }

    /// Returns whether there is such a message.
    pub fn update(&self, chat: Id, id: Id, change: impl FnOnce(&mut Message)) -> bool {
        let updated = self.with_entry(chat, |entry| {
            let found = entry.tree.update(id, change);
            entry.pages.unsaved.extend(found.then_some(id));
            found
        });
        self.messages_changed(chat, &[id]);
        updated == Some(true)
    }

    /// Deletes what [`Tree::removed_with`] names.
    pub fn remove(&self, chat: Id, id: Id) {
        let removed = self.with_entry(chat, |entry| entry.remove(id));
        self.header_changed(chat);
        self.messages_changed(chat, &removed.unwrap_or_default());
    }

    /// Undoes [`Library::remove`], and shows the branch through `selected`.
    pub(crate) fn bring_back(&self, chat: Id, copies: Vec<Message>, selected: Option<Id>) {
        let back = self.with_entry(chat, |entry| {
            let back = entry.tree.bring_back(copies);
            entry.pages.unsaved.extend(&back);
            back
        });
        self.edit(chat, |header| header.selected = selected);
        self.messages_changed(chat, &back.unwrap_or_default());
    }

    pub fn set_draft(&self, chat: Option<Id>, draft: Draft) {
        let mut state = self.state.borrow_mut();
        let entry = state.drafts.entry(chat).or_default();
        entry.is_unsaved |= entry.draft != draft;
        entry.draft = draft;
    }
}

impl Entry {
    /// Records the current branch, so that switching back to a version on it shows the same later messages.
    fn leave_branch(&mut self, selected: Option<Id>) {
        self.pages.unsaved.extend(self.tree.remember_path(selected));
    }
}
