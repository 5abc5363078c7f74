//! How a node writes to memory: it claims the stores, changes them, and saves what belongs together.

use super::NodeRun;
use crate::engine::nodes::{Declaration, Shared};
use crate::engine::state::Discussion;

impl NodeRun {
    /// Waits until no other request writes the stores that this node and its workflows may write.
    ///
    /// The claim lasts until the node ends, and what has changed is saved then.
    pub async fn claim_memory(&self, discussion: &Discussion) {
        let declaration = Declaration::of(self.node(), &self.frame.workflow, self.profile());
        let stores = declaration.access.writes & Shared::MEMORY;
        let run = self.run();
        run.memory_written.set(run.memory_written.get() | stores);
        // A claim further out covers all that is written inside it.
        let claim = if self.claimed().is_empty() {
            discussion.claim(stores, run.engine.store.as_deref()).await
        } else {
            discussion.claim(Shared::empty(), None).await
        };
        self.claim.get_or_init(|| claim);
    }

    /// Saves the work done so far, in one write. A failure is a warning, and the next save tries again.
    pub async fn save_memory(&self) {
        let store = self.run().engine.store.as_deref();
        if let Some(discussion) = self.discussion().filter(|_| self.claim.get().is_some())
            && let Err(error) = discussion.save(self.claimed(), store).await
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
