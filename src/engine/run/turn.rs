//! What a run is asked to do.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::prepare::{prepare_outside, tagged_id_outside};
use crate::engine::analysis::Target;
use crate::engine::config::Profile;
use crate::engine::conversation::Message;
use crate::engine::event::{Fingerprint, NodePath};
use crate::engine::llm::{Reply, Tools};
use crate::engine::memory::{ChatBranch, Rebuild};

/// One request to the engine.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// The file in `Configs/Users`. Default: the engine's user.
    pub user: Option<String>,
    /// Which workflow answers.
    pub target: Target,
    /// The conversation, oldest first.
    pub messages: Vec<Message>,
    /// Used unless a message holds a `[DiscussionId]` tag.
    pub discussion_id: Option<String>,
    /// The workflow's `agent<N>Input` values.
    pub inputs: Vec<Arc<str>>,
    /// The tools that nodes with `allowTools` pass on to their models.
    pub tools: Option<Tools>,
    /// Leave out the user's `User: ` and `Assistant: ` labels, as for a completions prompt.
    pub unlabelled: bool,
    /// The caller shows nothing until the reply is whole, so a backup may take over at any time.
    pub whole: bool,
    /// Hide the output from the user, as for a sub-workflow that is not the responder.
    pub silent: bool,
    /// The start of the reply, which the responder's model continues.
    pub continue_from: Option<String>,
    /// The time that templates see. Default: the host's when the run starts.
    pub now: Option<DateTime<Utc>>,
    /// Known results, and whether this is a dry run.
    pub replay: Replay,
    /// Rebuild this memory from scratch, running only the nodes that write it. The reply is empty.
    pub rebuild: Option<Rebuild>,
}

impl Turn {
    /// Makes the messages what nodes see, and returns the discussion id.
    pub(crate) fn prepare(
        &mut self,
        profile: &Profile,
        chat: Option<&ChatBranch>,
    ) -> Option<String> {
        let ready = chat.map_or(0..0, |chat| chat.ready.clone());
        let tagged = prepare_outside(&mut self.messages, ready, &profile.user, !self.unlabelled);
        self.tagged_or_own_id(tagged)
    }

    /// The discussion that it belongs to. A tag in one of its messages wins over its own id.
    pub fn discussion(&self) -> Option<String> {
        self.tagged_or_own_id(tagged_id_outside(&self.messages, 0..0))
    }

    /// The same, found sooner in a long chat.
    pub(crate) fn discussion_in(&self, chat: &ChatBranch) -> Option<String> {
        self.tagged_or_own_id(tagged_id_outside(&self.messages, chat.ready.clone()))
    }

    fn tagged_or_own_id(&self, tagged: Option<String>) -> Option<String> {
        tagged.or_else(|| self.discussion_id.clone().filter(|id| !id.is_empty()))
    }
}

/// Known results that a run uses instead of running nodes or sending requests.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// These nodes do not run, and have this output.
    pub outputs: BTreeMap<NodePath, Arc<str>>,
    /// A node that builds one of these requests again gets its answer, and sends nothing.
    pub calls: Vec<RecordedCall>,
    /// Send nothing and change nothing: every other call gets a stand-in for its answer.
    pub dry: bool,
}

/// A request of an earlier run, and its answer.
#[derive(Clone, Debug)]
pub struct RecordedCall {
    /// The node that sent it.
    pub path: NodePath,
    /// Identifies the request.
    pub fingerprint: Fingerprint,
    /// For a web request, its text is the node's output.
    pub answer: Reply,
}
