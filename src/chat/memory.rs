//! What the memory pane lists, and in which order.

use crate::engine::memory::{Entry, EntryId};

/// The entries that hold every word of a search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// The summaries and the state document.
    pub texts: Vec<Entry>,
    /// The newest, and those first.
    pub memories: Vec<Entry>,
    /// How many memories there are, those that are not listed included.
    pub total: usize,
}

impl Found {
    /// `entries` are in the engine's order.
    pub fn among(entries: &[Entry], query: &str, most: usize) -> Self {
        let query = query.to_lowercase();
        let matches = |entry: &&Entry| {
            query.split_whitespace().all(|word| {
                let mut parts = [&entry.title, &entry.text].into_iter();
                parts.any(|part| part.to_lowercase().contains(word))
            })
        };
        let is_memory = |entry: &&Entry| matches!(entry.id, EntryId::File(_) | EntryId::Vector(_));
        let (memories, texts): (Vec<_>, Vec<_>) =
            entries.iter().filter(matches).partition(is_memory);
        Self {
            texts: texts.into_iter().cloned().collect(),
            total: memories.len(),
            memories: memories.into_iter().rev().take(most).cloned().collect(),
        }
    }

    pub fn get(&self, id: EntryId) -> Option<&Entry> {
        let mut listed = self.texts.iter().chain(&self.memories);
        listed.find(|entry| entry.id == id)
    }
}

pub fn heading(entry: &Entry) -> &str {
    match entry.id {
        EntryId::Summary => "Summary",
        EntryId::Document => "State document",
        EntryId::OldSummary => "Compacted: earlier turns",
        EntryId::OldestSummary => "Compacted: the earliest turns",
        EntryId::File(_) => "Notes",
        EntryId::Vector(_) if entry.title.trim().is_empty() => "Fact",
        EntryId::Vector(_) => &entry.title,
    }
}
