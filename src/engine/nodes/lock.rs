use super::{Abilities, Declaration, Immediate, NodeContext, NodeType, Purpose};
use crate::engine::config::fields::{fields, key};
use crate::engine::state::Shared;
use crate::engine::{Error, ErrorKind, Result};

pub const WORKFLOW_LOCK: NodeType = NodeType::new::<WorkflowLock>(
    "WorkflowLock",
    "Stops the workflow here if another run holds the same lock.",
)
.called("Stop if already running", Purpose::Flow)
.with(Abilities::ALWAYS_RUNS);

fields! {
    pub struct WorkflowLock {
        /// The lock's name, across all requests. It is held until this workflow ends.
        #[label = "Lock name"]
        name: String = key("workflowLockId").required(),
    }
}

impl Immediate for WorkflowLock {
    /// Every node reads the locks, so this makes it a barrier.
    fn declare(&self, declaration: &mut Declaration) {
        declaration.writes(Shared::LOCKS);
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        if node.take_lock(&self.name) {
            return Ok(String::new());
        }
        let cause = format!(
            "the lock \"{}\" is held, so this workflow stops here. It is free once its holder ends.",
            self.name
        );
        Err(Error::new(ErrorKind::Locked, cause))
    }
}
