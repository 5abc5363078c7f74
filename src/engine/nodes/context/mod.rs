//! All that a node can see and do while it runs. `run` implements it.
//!
//! [`NodeContext`] is what every node type gets. Its supertraits are private to the crate, and hold
//! what only the built-in types need.

mod effects;
mod memory;
mod model;
mod tools;
mod workflow;

use std::sync::Arc;

use futures::future::LocalBoxFuture;

pub(crate) use effects::{EffectContext, STAND_IN_START};
pub(crate) use memory::MemoryContext;
pub(crate) use model::{
    Call, Clamp, FilledPrompt, HistoryView, ModelContext, PromptField, Recipient,
};
pub(crate) use tools::{ToolContext, ToolStep};
pub(crate) use workflow::{Child, Round, RoundEnd, WorkflowContext};

use crate::engine::config::{Early, FromText};
use crate::engine::conversation::Conversation;
use crate::engine::services::PermissionDenied;
use crate::engine::template::Template;
use crate::engine::{Host, Result};

/// What a node sees of the run that it is part of. Only the engine implements it.
#[expect(private_bounds, reason = "the supertraits are not offered")]
pub trait NodeContext:
    WorkflowContext + ModelContext + EffectContext + MemoryContext + ToolContext
{
    /// Fills in a template with the node's variables: earlier outputs, the history, and so on.
    fn fill(&self, template: &Template) -> Result<String>;

    /// The conversation as it is now, with the timestamps that this node sees.
    fn conversation(&self) -> Conversation;

    /// Adds a warning to the node's step. The run goes on.
    fn warn(&self, message: String);

    /// The clock and the network. Call [`Self::ask_to_contact`] before you send a request.
    fn host(&self) -> &dyn Host;

    /// Asks the host for permission to send a request to `url`. This may wait for the user.
    fn ask_to_contact<'a>(
        &'a self,
        url: &'a str,
    ) -> LocalBoxFuture<'a, Result<(), PermissionDenied>>;

    /// Has the host run the workspace file at `path`, and gives its result. A dry run gets a stand-in.
    fn run_script<'a>(
        &'a self,
        path: &'a str,
        arguments: &'a [&'a str],
    ) -> LocalBoxFuture<'a, Result<String>>;

    /// Whether this is a preview or a dry run, in which a node must send and change nothing.
    fn is_dry(&self) -> bool;
}

impl dyn NodeContext + '_ {
    /// The value of a field that may hold placeholders for inputs and custom variables.
    pub fn resolve<T: FromText + Clone>(&self, field: &Early<T>) -> T {
        field.resolve(self.early_scope())
    }

    /// Runs one of the user's workflows with `inputs` as its `agent<N>Input` values, and gives its
    /// output, which the user does not see.
    pub async fn run_workflow(&self, name: &str, inputs: &[&str]) -> Result<String> {
        let child = Child {
            inputs: inputs.iter().copied().map(Arc::from).collect(),
            ..Child::default()
        };
        let workflow = self.profile().workflow("", name)?;
        self.run_child(workflow, child).await
    }
}
