//! File memories, one for each chunk of the conversation, and the rolling summary of them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Anchor;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileMemories {
    memories: Vec<FileMemory>,
    /// Memories up to the first with this anchor are not condensed again.
    pub mark: Option<Anchor>,
    /// The anchors of memories that the user deleted, so that no pass writes them again.
    dismissed: Vec<Anchor>,
    next_id: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileMemory {
    pub id: u32,
    pub text: String,
    pub anchor: Anchor,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
    /// Of the last memory that it covers.
    pub anchor: Option<Anchor>,
}

impl FileMemories {
    /// Oldest first.
    pub fn all(&self) -> &[FileMemory] {
        &self.memories
    }

    pub fn texts(&self) -> Vec<&str> {
        FileMemory::texts(&self.memories)
    }

    /// Of every message that a pass has ended a chunk at.
    pub fn anchors(&self) -> impl Iterator<Item = Anchor> {
        let kept = self.memories.iter().map(|memory| memory.anchor);
        kept.chain(self.dismissed.iter().copied())
    }

    pub fn push(&mut self, text: String, anchor: Anchor) {
        let id = self.new_id();
        self.memories.push(FileMemory { id, text, anchor });
    }

    /// Whether the summary's anchor is that of no memory, as condensation can leave it.
    pub fn is_adrift(&self, summary: &Summary) -> bool {
        self.covered_by(summary) == 0
    }

    pub fn unsummarised(&self, summary: Option<&Summary>) -> &[FileMemory] {
        &self.memories[summary.map_or(0, |summary| self.covered_by(summary))..]
    }

    /// The oldest `count` memories after the mark, once `buffer` more follow them.
    pub fn due_for_condensing(&self, count: usize, buffer: usize) -> Option<Range<usize>> {
        let is_marked = |memory: &FileMemory| Some(memory.anchor) == self.mark;
        let start = self.memories.iter().position(is_marked);
        let start = start.map_or(0, |index| index + 1);
        let is_due = count > 0 && self.memories.len() - start >= count.saturating_add(buffer);
        is_due.then(|| start..start + count)
    }

    /// Puts one memory in the place of several, and moves the mark there.
    pub fn condense(&mut self, range: Range<usize>, text: String) {
        let Some([.., last]) = self.memories.get(range.clone()) else {
            return;
        };
        let (anchor, id) = (last.anchor, self.new_id());
        self.memories
            .splice(range, [FileMemory { id, text, anchor }]);
        self.mark = Some(anchor);
    }

    /// None if there is no such memory.
    pub(super) fn rewrite(&mut self, id: u32, text: &str) -> Option<()> {
        let memory = self.memories.iter_mut().find(|memory| memory.id == id)?;
        text.clone_into(&mut memory.text);
        Some(())
    }

    /// The mark and the summary move to the memory before, if they were at this one.
    pub(super) fn delete(&mut self, id: u32, summary: Option<&mut Summary>) -> Option<()> {
        let index = self.memories.iter().position(|memory| memory.id == id)?;
        let before = self.memories[..index].last().map(|memory| memory.anchor);
        let gone = self.memories.remove(index).anchor;
        let places = [Some(&mut self.mark), summary.map(|s| &mut s.anchor)];
        for place in places.into_iter().flatten() {
            if *place == Some(gone) {
                *place = before;
            }
        }
        self.dismissed.push(gone);
        Some(())
    }

    fn covered_by(&self, summary: &Summary) -> usize {
        let is_last = |memory: &FileMemory| Some(memory.anchor) == summary.anchor;
        let last = self.memories.iter().rposition(is_last);
        last.map_or(0, |index| index + 1)
    }

    fn new_id(&mut self) -> u32 {
        self.next_id = self.next_id.wrapping_add(1);
        self.next_id
    }
}

impl FileMemory {
    pub fn texts(memories: &[Self]) -> Vec<&str> {
        memories.iter().map(|memory| memory.text.as_str()).collect()
    }
}
