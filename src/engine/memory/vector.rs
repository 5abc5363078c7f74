//! Vector memories: single facts, found by keyword or by meaning.

use std::cell::{Ref, RefCell};

use serde::{Deserialize, Serialize};

use super::chunks::{newest, without_newest};
use super::search::Index;
use super::{Anchor, Embedding, Fact};
use crate::engine::conversation::Message;

const LOGGED_ANCHORS: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VectorMemories {
    memories: Vec<VectorMemory>,
    /// The anchors of the last chunks that gave a memory, oldest first.
    log: Vec<Anchor>,
    /// How many of the newest memories the state document still awaits. A run that is cut short
    /// leaves some.
    pub unmerged: usize,
    next_id: u32,
    /// Covers the oldest memories, and catches up when it is used.
    #[serde(skip)]
    index: RefCell<Index>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VectorMemory {
    pub id: u32,
    pub fact: Fact,
    pub anchor: Anchor,
    /// In seconds since 1970.
    pub stored_at: i64,
    /// By the name of the model.
    embeddings: Vec<(String, Embedding)>,
}

impl VectorMemory {
    pub fn embedding(&self, model: &str) -> Option<&Embedding> {
        let (_, embedding) = self.embeddings.iter().find(|(name, _)| name == model)?;
        Some(embedding)
    }
}

impl VectorMemories {
    /// Oldest first.
    pub fn all(&self) -> &[VectorMemory] {
        &self.memories
    }

    /// The messages after the newest logged anchor that is still among them.
    pub fn new_messages<'a, 'm>(&self, messages: &'a [&'m Message]) -> &'a [&'m Message] {
        let place = |anchor: &Anchor| messages.iter().rposition(|m| Anchor::of(m) == *anchor);
        let found = self.log.iter().rev().find_map(place);
        &messages[found.map_or(0, |index| index + 1)..]
    }

    /// Stores the facts of one chunk.
    pub fn add(&mut self, facts: Vec<Fact>, anchor: Anchor, stored_at: i64) {
        for fact in facts {
            self.next_id = self.next_id.wrapping_add(1);
            self.memories.push(VectorMemory {
                id: self.next_id,
                fact,
                anchor,
                stored_at,
                embeddings: Vec::new(),
            });
        }
        self.log = [newest(&self.log, LOGGED_ANCHORS - 1), &[anchor]].concat();
    }

    /// The ids and texts of the `new` newest memories, then of up to `backfill` that lack a vector.
    pub fn to_embed(&self, model: &str, new: usize, backfill: usize) -> Vec<(u32, String)> {
        let older = without_newest(&self.memories, new).iter();
        let lacking = older.filter(|memory| memory.embedding(model).is_none());
        let chosen = newest(&self.memories, new).iter();
        chosen
            .chain(lacking.take(backfill))
            .map(|memory| (memory.id, memory.fact.text.clone()))
            .collect()
    }

    pub fn set_embedding(&mut self, id: u32, model: &str, embedding: Embedding) {
        if let Some(memory) = self.memories.iter_mut().rfind(|memory| memory.id == id) {
            memory.embeddings.push((model.to_owned(), embedding));
        }
    }

    /// Its vectors go, and the backfill makes new ones. None if there is no such memory.
    pub(super) fn rewrite(&mut self, id: u32, text: &str) -> Option<()> {
        let memory = self.memories.iter_mut().find(|memory| memory.id == id)?;
        text.clone_into(&mut memory.fact.text);
        memory.embeddings.clear();
        self.index.take();
        Some(())
    }

    pub(super) fn delete(&mut self, id: u32) -> Option<()> {
        let index = self.memories.iter().position(|memory| memory.id == id)?;
        if self.memories.len() - index <= self.unmerged {
            self.unmerged -= 1;
        }
        self.memories.remove(index);
        self.index.take();
        Some(())
    }

    pub(super) fn index(&self) -> Ref<'_, Index> {
        let indexed = self.index.borrow().len();
        for memory in self.memories.iter().skip(indexed) {
            self.index.borrow_mut().add(&memory.fact);
        }
        self.index.borrow()
    }
}
