//! What a discussion remembers, and the rules for it that need no model.
//!
//! The nodes in `nodes::memory` make the calls; [`state`](super::state) keeps these values.

mod anchor;
pub(super) mod chunks;
pub(super) mod compaction;
mod embedding;
mod extraction;
mod file;
pub(super) mod keywords;
mod listing;
pub(super) mod search;
mod vector;

pub use anchor::Anchor;
pub use compaction::Compaction;
pub use embedding::Embedding;
pub use extraction::{Fact, read_facts};
pub use file::{FileMemories, FileMemory, Summary};
pub use listing::{Entry, EntryId, Listing};
pub use search::tokens;
pub use vector::{VectorMemories, VectorMemory};

/// What to make afresh from the conversation, in place of answering it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rebuild {
    /// From the file memories as they are.
    Summary,
    /// The memories, the summaries and the state document.
    Everything,
}
