//! One node as it runs. It is the [`NodeContext`] that the node's behaviour gets.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

use futures::future::LocalBoxFuture;

use super::context::RunContext;
use super::frame::{Frame, Invocation};
use super::schedule;
use super::variables::NodeScope;
use crate::engine::config::Profile;
use crate::engine::conversation::{Conversation, StampStyle, Stamps};
use crate::engine::event::{NodeInfo, NodePath, RunEventKind};
use crate::engine::memory::{Claim, Discussion};
use crate::engine::nodes::context::{
    Child, HistoryView, NodeContext, Recipient, Round, RoundEnd, WorkflowContext,
};
use crate::engine::nodes::{Node, Workflow, keys};
use crate::engine::services::PermissionDenied;
use crate::engine::template::{Composed, Scope, Template};
use crate::engine::{Error, ErrorKind, Host, Result};

pub(super) struct NodeRun {
    pub(super) frame: Rc<Frame>,
    pub(super) index: usize,
    pub(super) path: NodePath,
    /// How many calls it has made, and how many workflows it has run.
    pub(super) calls: Cell<usize>,
    rounds: Cell<usize>,
    pub(super) claim: OnceCell<Claim>,
    /// It is a model's call of a tool, or runs within one.
    pub(super) is_in_tool: bool,
}

impl NodeRun {
    pub(super) fn at(frame: &Rc<Frame>, index: usize, path: NodePath) -> Self {
        Self {
            frame: frame.clone(),
            index,
            path,
            calls: Cell::new(0),
            rounds: Cell::new(0),
            claim: OnceCell::new(),
            is_in_tool: frame.invocation.is_tool,
        }
    }

    /// Runs the node at `index`, with its events, and keeps its output for later nodes.
    pub(super) async fn execute(frame: &Rc<Frame>, index: usize) -> Result<Arc<str>> {
        let Invocation { caller, round, .. } = &frame.invocation;
        let node = Self::at(frame, index, caller.child(*round, index + 1));
        node.emit(RunEventKind::NodeStarted(node.info()));
        let given = frame.run.replay.outputs.get(&node.path);
        let output = node
            .produce(given)
            .await
            .map_err(|error| node.report(error))?;
        if node.replies() {
            frame.run.give_reply(&node.path, &output);
        }
        node.emit(RunEventKind::NodeFinished {
            output: output.clone(),
            given: given.is_some(),
        });
        Ok(frame.outputs[index].get_or_init(|| output).clone())
    }

    async fn produce(&self, given: Option<&Arc<str>>) -> Result<Arc<str>> {
        self.run().count_node()?;
        let common = &self.node().common;
        let began = self.run().runtime.host.now().timestamp();
        let times = self
            .discussion()
            .filter(|_| self.replies() && common.timestamps);
        let times = times.map(|discussion| &discussion.times);
        if let (Some(times), false) = (times, common.group_chat) {
            times.update(|times| times.pending = Some(began));
        }
        let output = match given {
            Some(output) => output.clone(),
            None => {
                let output = self.node().behaviour()?.run(self).await;
                self.finish_memory(output.as_ref().err()).await;
                self.run().texts.share(output?)
            }
        };
        if let (Some(times), true) = (times, common.group_chat) {
            times.update(|times| times.date_reply(self.conversation().messages(), &output, began));
        }
        Ok(output)
    }

    /// Emits the end of a node that gave no output, and returns the error with its place.
    fn report(&self, error: Error) -> Error {
        let error = self.node().place(error, &self.frame.workflow);
        if *error.kind() == ErrorKind::Locked && self.run().has_replied() {
            self.warn(error.to_string());
            let (output, given) = (Arc::default(), false);
            self.emit(RunEventKind::NodeFinished { output, given });
        } else {
            self.emit(RunEventKind::NodeFailed {
                error: error.clone(),
            });
        }
        error
    }

    fn info(&self) -> NodeInfo {
        let node = self.node();
        NodeInfo {
            title: node.title().to_owned(),
            node_type: node.type_name().to_owned(),
            file: self.frame.workflow.path.clone(),
            responder: self.is_responder(),
            silent: self.frame.invocation.silent,
            inputs: self.frame.invocation.inputs.clone(),
        }
    }

    pub(super) fn run(&self) -> &RunContext {
        &self.frame.run
    }

    /// None without a discussion id.
    pub(super) fn discussion(&self) -> Option<&Discussion> {
        self.run().discussion.as_deref()
    }

    fn stamp_style(&self) -> Option<StampStyle> {
        let (invocation, common) = (&self.frame.invocation, &self.node().common);
        let own = if common.relative_timestamps {
            StampStyle::Relative
        } else {
            StampStyle::Absolute
        };
        invocation
            .stamps
            .or((common.timestamps && !invocation.silent).then_some(own))
    }

    /// The variables for a text that goes to no model.
    fn scope(&self) -> Rc<NodeScope> {
        self.scope_at(self.frame.clone(), self.index)
    }

    /// The same with the outputs, inputs and custom variables that the node at `index` of `frame` sees.
    fn scope_at(&self, frame: Rc<Frame>, index: usize) -> Rc<NodeScope> {
        let history = HistoryView {
            conversation: self.conversation(),
            settings: self.node().variable_settings.clone(),
            recipient: Recipient::default(),
        };
        NodeScope::new(frame, index, history)
    }

    /// Numbers the next workflow that it runs, or the next calls of its model.
    pub(super) fn next_round(&self) -> usize {
        self.rounds.set(self.rounds.get() + 1);
        self.rounds.get()
    }

    /// For the next workflow that this node runs, silently. One of its own lists also gets what the
    /// caller gave this workflow.
    fn next_invocation(&self, workflow: &Rc<Workflow>, inputs: Vec<Arc<str>>) -> Invocation {
        let own = &self.frame.invocation;
        let mut invocation = Invocation {
            claimed: self.claimed(),
            stamps: self.stamp_style(),
            is_tool: self.is_in_tool,
            inputs,
            ..own.child(self.path.clone(), self.next_round())
        };
        if self
            .node()
            .lists()
            .any(|(_, list)| Rc::ptr_eq(list, workflow))
        {
            invocation.extra_variables.clone_from(&own.extra_variables);
            invocation.overrides = self.frame.overrides_for(self.index).cloned();
        }
        invocation
    }

    /// Whether its output may become the reply once a loop has ended.
    pub(super) fn drafts_reply(&self) -> bool {
        self.is_responder() && self.frame.invocation.drafts_reply
    }
}

impl NodeContext for NodeRun {
    fn fill(&self, template: &Template) -> Result<String> {
        Ok(self.scope().fill(template)?.text)
    }

    fn conversation(&self) -> Conversation {
        let stamps = self.stamp_style().map(|style| Stamps {
            style,
            clock: self.run().clock.clone(),
        });
        Conversation::new(self.frame.invocation.messages.borrow().clone(), stamps)
    }

    fn warn(&self, message: String) {
        self.emit(RunEventKind::Warning { message });
    }

    fn host(&self) -> &dyn Host {
        &*self.run().runtime.host
    }

    fn ask_to_contact<'a>(
        &'a self,
        url: &'a str,
    ) -> LocalBoxFuture<'a, Result<(), PermissionDenied>> {
        Box::pin(self.run().runtime.client.ask_to_contact(url))
    }

    fn run_script<'a>(
        &'a self,
        path: &'a str,
        arguments: &'a [&'a str],
    ) -> LocalBoxFuture<'a, Result<String>> {
        Box::pin(self.script_output(path, arguments))
    }

    fn is_dry(&self) -> bool {
        self.run().replay.dry
    }
}

impl WorkflowContext for NodeRun {
    fn node(&self) -> &Node {
        &self.frame.workflow.nodes[self.index]
    }

    fn profile(&self) -> &Profile {
        &self.run().profile
    }

    fn is_responder(&self) -> bool {
        self.index == self.frame.workflow.responder
    }

    fn replies(&self) -> bool {
        self.is_responder() && !self.frame.invocation.silent
    }

    fn only_rebuilds(&self) -> bool {
        !self.frame.invocation.rebuilds.is_empty() && !self.frame.is_wanted(self.index)
    }

    fn emit(&self, kind: RunEventKind) {
        self.run().events.push(&self.path, kind);
    }

    fn early_scope(&self) -> Rc<dyn Scope> {
        self.frame.clone()
    }

    fn compose(&self, template: &Template) -> Result<Composed> {
        self.scope().compose(template)
    }

    fn fill_all(&self, templates: &[Template]) -> Result<Vec<Arc<str>>> {
        templates
            .iter()
            .map(|template| Ok(self.run().texts.share(self.fill(template)?)))
            .collect()
    }

    fn run_child(
        &self,
        workflow: Rc<Workflow>,
        child: Child,
    ) -> LocalBoxFuture<'_, Result<String>> {
        let mut invocation = Invocation {
            previous: child.previous,
            silent: !(child.may_reply && self.replies()),
            drafts_reply: child.may_reply && self.drafts_reply(),
            ..self.next_invocation(&workflow, child.inputs)
        };
        (invocation.overrides).get_or_insert_with(|| (child.overrides, self.scope()));
        if let Some(messages) = child.messages {
            invocation.messages = Invocation::top(messages.into()).messages;
        }
        if child.may_reply && self.only_rebuilds() {
            invocation.rebuilds = self.frame.invocation.rebuilds;
        }
        schedule::run_workflow(&self.frame.run, workflow, invocation)
    }

    fn run_round<'a>(
        &'a self,
        workflow: Rc<Workflow>,
        round: Round<'a>,
    ) -> LocalBoxFuture<'a, Result<RoundEnd>> {
        let invocation = Invocation {
            previous: Some(round.previous),
            drafts_reply: self.replies() || self.drafts_reply(),
            ..self.next_invocation(&workflow, round.inputs)
        };
        let frame = Rc::new(Frame::new(&self.frame.run, workflow, invocation));
        Box::pin(async move {
            let outputs = schedule::run_all(&frame).await?;
            let after_last = self.scope_at(frame, outputs.len());
            let until = round.until.map(|until| after_last.fill(until)).transpose();
            let until = until.map_err(|error| error.in_field(keys::UNTIL))?;
            Ok((outputs, until.map(|filled| filled.text)))
        })
    }
}
