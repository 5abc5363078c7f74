//! Listing and editing a discussion's memory, outside a run.

use std::rc::Rc;

use super::Engine;
use crate::engine::Result;
use crate::engine::memory::{
    Branch, ChatBranch, Deleted, Discussion, EntryId, EntryText, Listing, Memory, Overview, Saved,
    entry_is_gone,
};
use crate::engine::run::Turn;

impl Engine {
    /// All that the discussion of `turn` remembers, compared with the turn's messages.
    pub async fn memories(&self, turn: &Turn) -> Result<Listing> {
        Ok(self.memory_overview(turn, None).await?.listing)
    }

    /// Replaces the text of an entry, or with None deletes it. It waits for any node that is
    /// writing the same store. It does not tell a chat's branches apart.
    pub async fn edit_memory(
        &self,
        discussion: &str,
        id: EntryId,
        text: Option<&str>,
    ) -> Result<()> {
        let (stored, branch) = (
            &self.runtime.state.discussion(discussion),
            &Branch::default(),
        );
        let store = self.runtime.store.as_deref();
        Memory { stored, branch }.edit(store, id, text).await
    }

    pub(crate) async fn memory_overview(
        &self,
        turn: &Turn,
        chat: Option<Rc<ChatBranch>>,
    ) -> Result<Overview> {
        let Some((stored, branch)) = &self.discussion_of(turn, chat)? else {
            return Ok(Overview::default());
        };
        let store = self.runtime.store.as_deref();
        Ok(Memory { stored, branch }.overview(store).await)
    }

    /// Saves what was `typed` over `base`, on the branch of `turn`.
    pub(crate) async fn correct_memory(
        &self,
        turn: &Turn,
        chat: Rc<ChatBranch>,
        id: EntryId,
        base: &EntryText,
        typed: &EntryText,
    ) -> Result<Saved> {
        let (stored, branch) = &self
            .discussion_of(turn, Some(chat))?
            .ok_or_else(entry_is_gone)?;
        let store = self.runtime.store.as_deref();
        Memory { stored, branch }
            .correct(store, id, base, typed)
            .await
    }

    pub(crate) async fn delete_memory(
        &self,
        turn: &Turn,
        chat: Rc<ChatBranch>,
        id: EntryId,
    ) -> Result<Deleted> {
        let (stored, branch) = &self
            .discussion_of(turn, Some(chat))?
            .ok_or_else(entry_is_gone)?;
        let store = self.runtime.store.as_deref();
        Memory { stored, branch }.delete_with_undo(store, id).await
    }

    pub(crate) async fn undelete_memory(&self, deleted: Deleted) -> Result<()> {
        let stored = &self.runtime.state.discussion(deleted.discussion_id());
        let (branch, store) = (&Branch::default(), self.runtime.store.as_deref());
        Memory { stored, branch }.undelete(store, deleted).await
    }

    /// None if the turn has no discussion id.
    fn discussion_of(
        &self,
        turn: &Turn,
        chat: Option<Rc<ChatBranch>>,
    ) -> Result<Option<(Rc<Discussion>, Branch)>> {
        let mut turn = turn.clone();
        let id = turn.prepare(&self.profile(turn.user.as_deref())?, chat.as_deref());
        Ok(id.map(|id| {
            let branch = Branch::new(chat, &id, turn.messages.into());
            (self.runtime.state.discussion(&id), branch)
        }))
    }
}
