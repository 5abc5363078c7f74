//! What the engine's memory is told of a chat, and what the memory pane lists.

use std::collections::HashSet;

use super::chat::reply::{History, WITHHELD_IMAGE};
use super::chat::{Header, Tree};
use super::storage::Id;
use super::storage::record::Record;
use crate::engine::conversation::{Message, Role};
use crate::engine::fold::folded;
use crate::engine::memory::{Anchor, ChatBranch, Entry, EntryId, EntryText};

/// An unsaved edit of an entry.
impl Record for EntryText {
    const VERSION: u32 = 1;
}

/// The branch of `history`, and of the `reply` that a run is to write after it.
pub(crate) fn branch(
    header: &Header,
    tree: &Tree,
    history: &History,
    reply: Option<Id>,
) -> ChatBranch {
    let mut message_ids = Vec::from_iter(history.path().iter().map(|id| id.number()));
    message_ids.extend(reply.map(Id::number));
    let last = reply.or(history.path().last().copied());
    let names = [
        &*header.speakers.user,
        &header.speakers.assistant,
        "User",
        "Assistant",
    ];
    let names = names.into_iter().map(str::trim).filter(|it| !it.is_empty());
    let labels = Vec::from_iter(names.map(|name| format!("{name}:")));

    let mut elsewhere = HashSet::new();
    for message in tree.off_path(last) {
        let labelled = labels.iter().map(|it| format!("{it} {}", message.text));
        let texts = labelled.chain([message.text.clone()]);
        elsewhere.extend(texts.map(|text| Anchor::of(&Message::new(Role::User, text))));
    }
    ChatBranch {
        id: header.id.to_string(),
        message_ids,
        ready: history.ready(header),
        labels: [labels, vec![WITHHELD_IMAGE.to_owned()]].concat(),
        elsewhere,
    }
}

/// Identifies an entry in the storage key of its unsaved edit.
pub(crate) fn entry_key(id: EntryId) -> String {
    match id {
        EntryId::Summary => "summary".to_owned(),
        EntryId::Document => "document".to_owned(),
        EntryId::OldSummary => "old".to_owned(),
        EntryId::OldestSummary => "oldest".to_owned(),
        EntryId::File(number) => format!("note-{number}"),
        EntryId::Vector(number) => format!("fact-{number}"),
    }
}

/// The reverse of [`entry_key`].
pub(crate) fn entry_with_key(key: &str) -> Option<EntryId> {
    use EntryId::{Document, File, OldSummary, OldestSummary, Summary, Vector};
    let number = key.split_once('-').and_then(|(_, it)| it.parse().ok());
    let number = number.unwrap_or_default();
    let all = [
        Summary,
        Document,
        OldSummary,
        OldestSummary,
        File(number),
        Vector(number),
    ];
    all.into_iter().find(|id| entry_key(*id) == key)
}

/// The entries that hold every word of a search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// The summaries and the state document.
    pub texts: Vec<Entry>,
    /// The newest memories, newest first.
    pub memories: Vec<Entry>,
    /// How many memories there are, those that are not listed included.
    pub total: usize,
}

impl Found {
    /// `entries` are in the engine's order.
    pub fn among(entries: &[Entry], query: &str, most: usize) -> Self {
        let query = folded(query);
        let matches = |entry: &&Entry| {
            query.split_whitespace().all(|word| {
                let mut parts = [&entry.title, &entry.text].into_iter();
                parts.any(|part| folded(part).contains(word))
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
