//! What a node knows of its place in the run, and how it runs other workflows.

use std::rc::Rc;
use std::sync::Arc;

use futures::future::LocalBoxFuture;

use crate::engine::Result;
use crate::engine::config::Profile;
use crate::engine::conversation::Message;
use crate::engine::event::RunEventKind;
use crate::engine::nodes::{Node, PromptOverrides, Workflow};
use crate::engine::template::{Composed, Scope, Template};

pub(crate) trait WorkflowContext {
    fn node(&self) -> &Node;

    fn profile(&self) -> &Profile;

    /// Whether the node's output is that of its workflow.
    fn is_responder(&self) -> bool;

    /// Whether the node's output is the reply to the user.
    fn replies(&self) -> bool;

    /// Whether the node runs only for the memory that it writes, and nothing uses its output.
    fn only_rebuilds(&self) -> bool;

    fn emit(&self, kind: RunEventKind);

    /// The variables of early fields: the workflow's inputs and custom variables.
    fn early_scope(&self) -> Rc<dyn Scope>;

    /// Fills in a template and marks its values, so that they are not mistaken for its syntax.
    fn compose(&self, template: &Template) -> Result<Composed>;

    /// Fills in several templates. Equal long texts share one copy.
    fn fill_all(&self, templates: &[Template]) -> Result<Vec<Arc<str>>>;

    /// Runs a workflow over the conversation as this node sees it, and gives its responder's output.
    fn run_child(&self, workflow: Rc<Workflow>, child: Child)
    -> LocalBoxFuture<'_, Result<String>>;

    /// Runs all the nodes of a loop once, silently.
    fn run_round<'a>(
        &'a self,
        workflow: Rc<Workflow>,
        round: Round<'a>,
    ) -> LocalBoxFuture<'a, Result<RoundEnd>>;
}

/// One round of a loop.
pub struct Round<'a> {
    pub inputs: Vec<Arc<str>>,
    /// The output of each node in the round before.
    pub previous: Vec<Arc<str>>,
    /// A template to fill in after the last node.
    pub until: Option<&'a Template>,
}

/// The output of each node of a round, and its `until`, filled in.
pub type RoundEnd = (Vec<Arc<str>>, Option<String>);

/// How a node runs another workflow. By default: silently, with no inputs.
#[derive(Default)]
pub struct Child {
    pub inputs: Vec<Arc<str>>,
    /// Makes it a round of a loop, after one with these outputs.
    pub previous: Option<Vec<Arc<str>>>,
    pub overrides: PromptOverrides,
    /// If this node gives the reply, the child's responder gives it instead.
    pub may_reply: bool,
    /// Its whole conversation, in place of this node's.
    pub messages: Option<Vec<Message>>,
}
