//! How a node changes or reaches something other than its own output.

use futures::future::LocalBoxFuture;

use crate::engine::Result;
use crate::engine::conversation::Message;
use crate::engine::documents::Library;
use crate::engine::event::Fingerprint;
use crate::engine::llm::Reply;
use crate::engine::memory::Embedding;
use crate::engine::state::Workspace;

/// How the text starts that stands in for an output which no run has given.
pub(crate) const STAND_IN_START: &str = "[output of ";

/// In a dry run nothing is sent, and no change is kept.
pub(crate) trait EffectContext {
    fn workspace(&self) -> &Workspace;

    /// The indexes of the workspace's documents.
    fn library(&self) -> &Library;

    fn save_file(&self, path: &str, text: String) -> Result<()>;

    fn append_to_file(&self, path: &str, text: &str) -> Result<()>;

    /// One vector for each of `texts`, from the endpoint `name`. A dry run gets none.
    fn embed<'a>(
        &'a self,
        name: &'a str,
        texts: &'a [&'a str],
    ) -> LocalBoxFuture<'a, Result<Vec<Embedding>>>;

    /// Holds the lock until this node's workflow ends. False if it is held already.
    fn take_lock(&self, name: &str) -> bool;

    /// For the rest of the turn: in this workflow, its callers and their later children.
    fn replace_conversation(&self, messages: Vec<Message>);

    /// The answer that this node got to the same request in the run that is being replayed.
    fn recorded(&self, fingerprint: &dyn Fn() -> Fingerprint) -> Option<&Reply>;

    /// The placeholder that a dry run gives in place of a server's answer.
    fn stand_in(&self) -> String;
}
