//! How a node writes to memory: it claims the stores, changes them, and saves what belongs together.
//!
//! The storage futures are boxed, since nested workflows would hold a copy on the stack at each level.

use super::NodeRun;
use crate::engine::nodes::{Declaration, Shared};
use crate::engine::state::Discussion;

impl NodeRun {
    /// Waits until no other request writes the stores that this node and its workflows may write.
    ///
    /// The claim lasts until the node ends, and what has changed is saved then.
    pub async fn claim_memory(&self, discussion: &Discussion) {
        // A claim further out covers all that is written inside it.
        let (stores, store) = if self.claimed().is_empty() {
            let declaration = Declaration::of(self.node(), &self.frame.workflow, self.profile());
            (
                declaration.access.writes & Shared::MEMORY,
                self.run().engine.store.as_deref(),
            )
        } else {
            (Shared::empty(), None)
        };
        let claim = Box::pin(discussion.claim(stores, store)).await;
        self.claim.get_or_init(|| claim);
    }

    /// Saves the work done so far, in one write. A failure is a warning, and the next save tries again.
    pub async fn save_memory(&self) {
        let store = self.run().engine.store.as_deref();
        if let Some(discussion) = self.discussion().filter(|_| self.claim.get().is_some())
            && let Err(error) = Box::pin(discussion.save(self.claimed(), store)).await
        {
            self.warn(error.to_string());
        }
    }

    /// Whether memory is being made afresh, so that no later turn can be waited for.
    pub fn is_rebuilding(&self) -> bool {
        self.run().is_rebuild
    }

    pub(super) fn claimed(&self) -> Shared {
        let own = self.claim.get().map(|claim| claim.stores);
        own.unwrap_or_default() | self.frame.setting.claimed
    }
}
