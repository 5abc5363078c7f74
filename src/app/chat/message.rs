//! One message of a chat, with all that the page shows about it.

use serde::{Deserialize, Serialize};

use super::{Attachment, Source, ToolUse};
use crate::app::markdown::citation;
use crate::app::storage::Id;
use crate::app::storage::record::is_default;
use crate::engine::Error;
use crate::engine::conversation::Role;
use crate::engine::llm::Usage;

/// Its id, parent and time are set when it is added to a chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: Id,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) parent: Option<Id>,
    /// Made as an alternative to what already followed its parent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) fork: bool,
    /// A change counter, which tells which of two copies is newer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) revision: u32,
    /// A deleted message stays as an empty tombstone, so that an older copy cannot bring it back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) deleted: bool,
    pub role: Role,
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reasoning: String,
    /// In milliseconds since 1970.
    pub sent_at: i64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: Status,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: String,
    /// The name of the workflow that gave this reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub workflow: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub duration_ms: Option<u64>,
    /// Remarks for the user about how this reply came about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// The most severe problem among the steps of this reply's run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trouble: Option<Trouble>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<TextFile>,
    /// Image ids. The images are stored separately, keyed by chat id and image id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub images: Vec<Id>,
    /// The user chose to go on without its images, for a model that refuses them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) images_withheld: bool,
    /// For a reply whose model did not get the whole branch.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) sent_history: Option<SentHistory>,
    /// The passages that its run found, which its text may cite.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) sources: Vec<Source>,
    /// The calls that its run's models made, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) tool_uses: Vec<ToolUse>,
    /// A reply that has only its sources, since the visitor has no model yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) awaits_model: bool,
    /// The version of the next message that was last shown. `None` is the newest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) next_shown: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SentHistory {
    /// The first message that was sent, or the reply itself if none was.
    pub start: Id,
    /// How many messages came before it.
    pub left_out: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Streaming,
    #[default]
    Complete,
    /// The user stopped it.
    Stopped,
    /// The token limit ended it.
    CutByLimit,
    Failed(Error),
    /// Its tab was closed while it streamed.
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Trouble {
    Warned,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextFile {
    pub name: String,
    pub text: String,
}

impl Message {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            id: Id::default(),
            parent: None,
            fork: false,
            revision: 0,
            deleted: false,
            role,
            text: text.into(),
            reasoning: String::new(),
            sent_at: 0,
            status: Status::Complete,
            model: String::new(),
            workflow: String::new(),
            usage: None,
            duration_ms: None,
            notes: Vec::new(),
            trouble: None,
            files: Vec::new(),
            images: Vec::new(),
            images_withheld: false,
            sent_history: None,
            sources: Vec::new(),
            tool_uses: Vec::new(),
            awaits_model: false,
            next_shown: None,
        }
    }

    /// A reply that has yet to arrive.
    pub fn reply() -> Self {
        let mut reply = Self::new(Role::Assistant, "");
        reply.status = Status::Streaming;
        reply
    }

    pub fn is_streaming(&self) -> bool {
        self.status == Status::Streaming
    }

    /// The sources that its text cites.
    pub(crate) fn cited_sources(&self) -> Vec<Source> {
        let numbers: Vec<_> = self.sources.iter().map(|source| source.number).collect();
        let cited = citation::cited(&self.text, &numbers);
        self.sources
            .iter()
            .filter(|it| cited.contains(&it.number))
            .cloned()
            .collect()
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        Attachment::list(&self.images, &self.files)
    }

    /// Whether this copy of a message is to be kept rather than `other`.
    pub(super) fn supersedes(&self, other: &Self) -> bool {
        let rank = |m: &Self| (m.revision, m.deleted, m.text.len(), !m.is_streaming());
        rank(self) > rank(other)
    }

    /// Turns it into a tombstone, which keeps only its position in the tree.
    pub(super) fn erase(&mut self) {
        *self = Self {
            id: self.id,
            parent: self.parent,
            fork: self.fork,
            revision: self.revision.saturating_add(1),
            deleted: true,
            ..Self::new(self.role.clone(), "")
        };
    }
}
