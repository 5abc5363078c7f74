//! All of a chat but its messages: small enough to read for every chat at start-up.

use serde::{Deserialize, Serialize};

use crate::app::setup::WorkflowChoice;
use crate::app::storage::Id;
use crate::app::storage::record::{Record, is_default};
use crate::engine::text::clipped;

const TITLE_CHARS: usize = 60;

/// Times are in milliseconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub id: Id,
    /// Empty until the first message gives one.
    pub title: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pinned: bool,
    pub created_at: i64,
    /// When a message was last added.
    pub updated_at: i64,
    /// Set while its deletion can be undone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deleted_at: Option<i64>,
    /// The id under which its memory is kept. Chats that share memory have the same one.
    pub discussion_id: String,
    /// The discussions that it has run in since a `[DiscussionId]` tag first named another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub later_discussions: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub workflow: WorkflowChoice,
    #[serde(default, skip_serializing_if = "is_default")]
    pub system_prompt: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub speakers: Speakers,
    /// The current branch passes through this message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selected: Option<Id>,
}

impl Record for Header {
    const VERSION: u32 = 1;
}

/// An empty name is not sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Speakers {
    pub user: String,
    pub assistant: String,
}

impl Header {
    pub fn new(id: Id) -> Self {
        Self {
            id,
            created_at: id.time(),
            updated_at: id.time(),
            discussion_id: id.to_string(),
            ..Self::default()
        }
    }

    /// A replacement for a damaged header, since the chat's pages may still be readable.
    pub(super) fn recovered(id: Id) -> Self {
        Self {
            title: "Recovered".to_owned(),
            ..Self::new(id)
        }
    }

    /// What to call the chat.
    pub fn label(&self) -> &str {
        match self.title.as_str() {
            "" => "Untitled",
            title => title,
        }
    }

    /// Names an untitled chat after the start of `text`.
    pub fn suggest_title(&mut self, text: &str) {
        if !self.title.is_empty() {
            return;
        }
        let tagged = text.trim_start().strip_prefix("[DiscussionId]");
        let after_tag = tagged.and_then(|rest| Some(rest.split_once("[/DiscussionId]")?.1));
        let line = after_tag
            .unwrap_or(text)
            .trim_start()
            .lines()
            .next()
            .unwrap_or_default();
        self.title = clipped(line.trim_end(), TITLE_CHARS);
    }

    /// Every discussion whose memory it has used, the latest last.
    pub fn discussions(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.discussion_id).chain(&self.later_discussions)
    }

    pub fn has_discussion(&self, id: &str) -> bool {
        self.discussions().any(|own| own == id)
    }

    pub fn latest_discussion(&self) -> &str {
        self.later_discussions.last().unwrap_or(&self.discussion_id)
    }

    /// Records the discussion that a turn runs in.
    pub fn note_discussion(&mut self, id: String) {
        if self.latest_discussion() != id {
            self.later_discussions.retain(|other| *other != id);
            self.later_discussions.push(id);
        }
    }

    /// Takes this discussion's memory, and the settings of `source`.
    pub fn carry_on(&mut self, source: &Self, discussion: &str) {
        discussion.clone_into(&mut self.discussion_id);
        self.workflow.clone_from(&source.workflow);
        self.system_prompt.clone_from(&source.system_prompt);
        self.speakers.clone_from(&source.speakers);
    }

    /// A three-way merge: copies each field that `theirs` has changed since `base` and this header has not.
    pub fn merge(&mut self, base: &Self, theirs: &Self) {
        fn take<T: Clone + PartialEq>(mine: &mut T, base: &T, theirs: &T) {
            if mine == base {
                mine.clone_from(theirs);
            }
        }
        macro_rules! merge_fields {
            ($($field:ident),*) => {
                // The pattern stops compiling when a field is left out.
                let Self { id: _, updated_at, $($field),* } = self;
                *updated_at = theirs.updated_at.max(*updated_at);
                $(take($field, &base.$field, &theirs.$field);)*
            };
        }
        merge_fields!(
            title,
            pinned,
            created_at,
            deleted_at,
            discussion_id,
            later_discussions,
            workflow,
            system_prompt,
            speakers,
            selected
        );
    }
}
