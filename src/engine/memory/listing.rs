//! Memory as a person sees and corrects it.

use std::collections::HashSet;

use super::{Anchor, Summary};
use crate::engine::nodes::Shared;
use crate::engine::run::Turn;
use crate::engine::state::Discussion;
use crate::engine::{Engine, Error, ErrorKind, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// The summaries and the state document, then the file and vector memories, oldest first.
    pub entries: Vec<Entry>,
    /// One for each record that cannot be read.
    pub problems: Vec<Error>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: EntryId,
    /// Only vector memories have one.
    pub title: String,
    pub text: String,
    /// In seconds since 1970. Only vector memories have one.
    pub stored_at: Option<i64>,
    /// Whether the last message that it came from is missing from the conversation.
    pub off_branch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryId {
    Summary,
    Document,
    /// The compactor's summary of its old window.
    OldSummary,
    /// The compactor's summary of all before that.
    OldestSummary,
    File(u32),
    Vector(u32),
}

impl Engine {
    /// All that the discussion of `turn` remembers, held against the turn's messages.
    pub async fn memories(&self, turn: &Turn) -> Result<Listing> {
        let mut turn = turn.clone();
        let Some(id) = turn.prepare(&self.profile(turn.user.as_deref())?) else {
            return Ok(Listing::default());
        };
        let discussion = self.state.discussion(&id);
        let problems = discussion.load(self.store.as_deref()).await;
        let entries = entries(&discussion, &turn.messages.iter().map(Anchor::of).collect());
        Ok(Listing { entries, problems })
    }

    /// Replaces the text of an entry, or with None deletes it. It waits for a pass that is writing there.
    pub async fn edit_memory(
        &self,
        discussion: &str,
        id: EntryId,
        text: Option<&str>,
    ) -> Result<()> {
        let (discussion, store) = (self.state.discussion(discussion), self.store.as_deref());
        let stores = match id {
            EntryId::Summary => Shared::SUMMARY,
            EntryId::Document => Shared::DOCUMENT,
            EntryId::OldSummary | EntryId::OldestSummary => Shared::COMPACTION,
            EntryId::File(_) => Shared::FILE_MEMORIES | Shared::SUMMARY,
            EntryId::Vector(_) => Shared::VECTOR_MEMORIES,
        };
        let claim = discussion.claim(stores, store).await;
        claim.usable()?;
        edit(&discussion, id, text).ok_or_else(|| {
            let cause = "this memory is gone: it has been condensed, rebuilt or deleted since.";
            Error::new(ErrorKind::Request, cause)
        })?;
        discussion.save(stores, store).await
    }
}

fn entries(discussion: &Discussion, branch: &HashSet<Anchor>) -> Vec<Entry> {
    let entry = |id, text: &str, anchor: Option<Anchor>| Entry {
        id,
        title: String::new(),
        text: text.to_owned(),
        stored_at: None,
        off_branch: anchor.is_some_and(|anchor| !branch.contains(&anchor)),
    };
    let compaction = discussion.compaction.get();
    let old_end = compaction.edges.map(|edges| edges.last);
    let mut entries = Vec::new();
    if let Some(summary) = &*discussion.summary.get() {
        entries.push(entry(EntryId::Summary, &summary.text, summary.anchor));
    }
    let texts = [
        entry(EntryId::Document, &discussion.document.get(), None),
        entry(EntryId::OldestSummary, &compaction.oldest, None),
        entry(EntryId::OldSummary, &compaction.old, old_end),
    ];
    entries.extend(texts.into_iter().filter(|entry| !entry.text.is_empty()));
    for memory in discussion.file_memories.get().all() {
        entries.push(entry(
            EntryId::File(memory.id),
            &memory.text,
            Some(memory.anchor),
        ));
    }
    for memory in discussion.vector_memories.get().all() {
        entries.push(Entry {
            title: memory.fact.title.clone(),
            stored_at: Some(memory.stored_at),
            ..entry(
                EntryId::Vector(memory.id),
                &memory.fact.text,
                Some(memory.anchor),
            )
        });
    }
    entries
}

/// None if there is no such memory.
fn edit(discussion: &Discussion, id: EntryId, text: Option<&str>) -> Option<()> {
    let (files, vectors) = (&discussion.file_memories, &discussion.vector_memories);
    let new = text.unwrap_or_default().to_owned();
    match (id, text) {
        (EntryId::File(id), Some(text)) => files.update(|files| files.rewrite(id, text))?,
        (EntryId::File(id), None) => {
            let summary = &discussion.summary;
            summary.update(|summary| files.update(|files| files.delete(id, summary.as_mut())))?;
        }
        (EntryId::Vector(id), Some(text)) => vectors.update(|all| all.rewrite(id, text))?,
        (EntryId::Vector(id), None) => vectors.update(|all| all.delete(id))?,
        (EntryId::Summary, _) => discussion.summary.update(|summary| {
            let anchor = summary.as_ref().and_then(|summary| summary.anchor);
            *summary = text.map(|_| Summary { text: new, anchor });
        }),
        (EntryId::Document, _) => discussion.document.set(new),
        (EntryId::OldSummary, _) => discussion.compaction.update(|both| both.old = new),
        (EntryId::OldestSummary, _) => discussion.compaction.update(|both| both.oldest = new),
    }
    Some(())
}
