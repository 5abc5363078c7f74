//! One run of one workflow.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::context::RunContext;
use super::variables::NodeScope;
use crate::engine::conversation::{Message, StampStyle};
use crate::engine::event::NodePath;
use crate::engine::nodes::{Node, PromptOverrides, Workflow};
use crate::engine::state::{LockGuard, Shared};
use crate::engine::template::{Literals, Scope, Variable};
use crate::engine::variables::{ROUND, agent_number, previous_number};

/// The arguments of one run of a workflow.
#[derive(Clone)]
pub(super) struct Invocation {
    /// The node that runs it.
    pub caller: NodePath,
    /// Which of the workflows that `caller` runs this is, counted from 1.
    pub round: usize,
    /// Shared with the callers, since a message that a node adds is seen by all later nodes.
    pub messages: Rc<RefCell<Rc<[Message]>>>,
    /// The stamps that the calling node sees, which all nodes here see too.
    pub stamps: Option<StampStyle>,
    pub inputs: Vec<Arc<str>>,
    /// In a loop, the output of each node in the round before.
    pub previous: Option<Vec<Arc<str>>>,
    /// These win over all other variables.
    pub extra_variables: Vec<(&'static str, Variable)>,
    /// With the scope of the calling node, whose templates they are.
    pub overrides: Option<(PromptOverrides, Rc<NodeScope>)>,
    pub silent: bool,
    /// It is silent, but its output may become the reply once a loop has ended.
    pub drafts_reply: bool,
    pub offers_tools: bool,
    /// A model has called it, or a workflow above it, as a tool.
    pub is_tool: bool,
    /// The stores of memory that a calling node has claimed.
    pub claimed: Shared,
    /// Unless this is empty, only the nodes that write these stores run.
    pub rebuilds: Shared,
}

impl Invocation {
    pub fn top(messages: Rc<[Message]>) -> Self {
        Self {
            caller: NodePath::default(),
            round: 1,
            messages: Rc::new(RefCell::new(messages)),
            stamps: None,
            inputs: Vec::new(),
            previous: None,
            extra_variables: Vec::new(),
            overrides: None,
            silent: false,
            drafts_reply: false,
            offers_tools: true,
            is_tool: false,
            claimed: Shared::empty(),
            rebuilds: Shared::empty(),
        }
    }

    /// For a silent workflow that `caller` runs over the same conversation.
    pub fn child(&self, caller: NodePath, round: usize) -> Self {
        Self {
            is_tool: self.is_tool,
            caller,
            round,
            messages: self.messages.clone(),
            stamps: self.stamps,
            silent: true,
            offers_tools: self.offers_tools,
            ..Self::top(Rc::default())
        }
    }
}

pub(super) struct Frame {
    pub run: Rc<RunContext>,
    pub workflow: Rc<Workflow>,
    pub invocation: Invocation,
    /// By the node's index.
    pub outputs: Vec<OnceCell<Arc<str>>>,
    /// Released when the workflow ends.
    pub locks: RefCell<Vec<LockGuard>>,
    /// In a rebuild, the numbers of the nodes whose outputs are used.
    pub wanted_outputs: RefCell<BTreeSet<usize>>,
    /// The index of the node that takes the prompt overrides, or hands them to its lists.
    overridden: Option<usize>,
}

impl Frame {
    pub fn new(run: &Rc<RunContext>, workflow: Rc<Workflow>, invocation: Invocation) -> Self {
        let first = |is_it: fn(&Node) -> bool| workflow.nodes.iter().position(is_it);
        let overridden =
            first(Node::has_prompts).or_else(|| first(|node| node.lists().next().is_some()));
        Self {
            run: run.clone(),
            locks: RefCell::default(),
            wanted_outputs: RefCell::default(),
            outputs: vec![OnceCell::new(); workflow.nodes.len()],
            overridden,
            workflow,
            invocation,
        }
    }

    pub fn is_wanted(&self, index: usize) -> bool {
        self.wanted_outputs.borrow().contains(&(index + 1))
    }

    pub fn overrides_for(&self, index: usize) -> Option<&(PromptOverrides, Rc<NodeScope>)> {
        let overrides = self.invocation.overrides.as_ref();
        overrides.filter(|_| self.overridden == Some(index))
    }

    /// The value of `name` if that is an `agent<N>Input`.
    pub fn input(&self, name: &str) -> Option<Variable> {
        let input = self.invocation.inputs.get(agent_index(name, "Input")?)?;
        Some(Variable::Text(input.clone()))
    }

    /// The value of `name` if that is a variable of the loop that this is a round of.
    pub fn of_loop(&self, name: &str) -> Option<Variable> {
        let previous = self.invocation.previous.as_ref()?;
        if name == ROUND {
            return Some(Variable::Json(Rc::new(self.invocation.round.into())));
        }
        let output = previous.get(previous_number(name)? - 1)?;
        Some(Variable::Text(output.clone()))
    }

    /// The variables of a suite's row, if `name` is among them.
    pub fn test_scope(&self, name: &str) -> Option<&Literals> {
        let variables = self.run.runtime.test_variables.as_deref();
        variables.filter(|it| it.text(name).is_some())
    }

    /// The value of `name` if that is the `agent<N>Output` of a node before the one at `index`.
    pub fn output_before(&self, index: usize, name: &str) -> Option<Variable> {
        let earlier = agent_index(name, "Output").filter(|earlier| *earlier < index)?;
        Some(Variable::Text(self.outputs.get(earlier)?.get()?.clone()))
    }
}

/// What early fields see: inputs and custom variables.
impl Scope for Frame {
    fn get(&self, name: &str) -> Option<Variable> {
        self.input(name)
            .or_else(|| self.test_scope(name)?.get(name))
            .or_else(|| self.workflow.get(name))
    }
}

fn agent_index(name: &str, ending: &str) -> Option<usize> {
    agent_number(name, ending)?.checked_sub(1)
}
