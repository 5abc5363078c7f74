//! The Choose node: run the branch whose label a text names.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;

use super::place::branch_name;
use super::sorter::{NO_LABEL, Sorter};
use super::{NodeCount, Slot};
use crate::engine::config::fields::{
    Extended, Field, FieldKind, FieldRole, FieldValue, Reader, expected, fields, key,
};
use crate::engine::conversation::Role;
use crate::engine::event::{Route, RunEventKind};
use crate::engine::labels::Labels;
use crate::engine::nodes::context::{Child, STAND_IN_START};
use crate::engine::nodes::{
    Abilities, Behaviour, Declaration, NodeContext, NodeType, Purpose, keys,
};
use crate::engine::reasoning::Splitter;
use crate::engine::template::Template;
use crate::engine::text::clipped;
use crate::engine::{Error, Result};

/// How many characters of the deciding text an error quotes.
const QUOTED: usize = 200;

pub const CHOOSE: NodeType = NodeType::new::<Choose>(
    "Choose",
    "Sorts a text under a label, runs that label's branch, and gives its output.",
)
.called("Choose a branch", Purpose::Flow)
.with(Abilities::BRANCHES.union(Abilities::NOT_IN_WILMER));

type Choose = Extended<Sorter, Branches>;

fields! {
    struct Branches {
        /// Each has a `label`, its `nodes`, and optionally `when`, which tells the model what the label is for.
        #[label = "Branches"]
        branches: Vec<Branch> = key(keys::BRANCHES).required() => FieldRole::Nodes,
        /// The nodes that run if no label matches, or several do. Without them that is an error.
        #[label = "Otherwise"]
        otherwise: NodeCount = key(keys::OTHERWISE) => FieldRole::Nodes,
        /// The text that decides. Default: the user's last message.
        #[label = "Text that decides"]
        key: Template = key("key").common(),
        /// Values for the branches, where they are `agent1Input`, `agent2Input` and so on.
        #[label = "Inputs"]
        inputs: Vec<Template> = key("scoped_variables") => FieldRole::Inputs { first: 1 },
    }
}

fields! {
    pub(super) struct Branch {
        /// What a text must name for the branch to run.
        pub label: String = key(keys::LABEL),
        /// What the label is for.
        pub when: String = key(keys::WHEN),
        /// What runs.
        nodes: NodeCount = key(keys::NODES),
    }
}

impl FieldValue for Vec<Branch> {
    const KIND: FieldKind = FieldKind::Json;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let items = value.as_array();
        let items = items.ok_or_else(|| expected("a list of branches", value))?;
        let branch = |(index, item)| {
            let branch = reader.nested(item, field);
            branch.map_err(|error| error.in_item(&format!("branch {}", index + 1)))
        };
        items.iter().enumerate().map(branch).collect()
    }
}

impl Behaviour for Choose {
    fn declare(&self, declaration: &mut Declaration) {
        let Branches {
            branches,
            otherwise,
            key,
            ..
        } = &self.own;
        declaration.reads_messages = key.source().is_empty();
        let mut labels = Labels::default();
        let mut warn = |field, cause| {
            let warning = Error::config(cause).in_field(field);
            declaration.warnings.push(warning);
        };
        for (index, Branch { label, .. }) in branches.iter().enumerate() {
            let (name, known) = (branch_name(index, label), labels.len());
            match labels.add(label) {
                None => warn(
                    keys::BRANCHES,
                    format!("{name} has no label, so it never runs. Give it one."),
                ),
                Some(same) if same < known => warn(
                    keys::BRANCHES,
                    format!(
                        "{name} never runs, since an earlier one has that label. Give it another."
                    ),
                ),
                Some(_) => {}
            }
        }
        if otherwise.0 == 0 {
            let cause = "a text that matches no label has no way out, and ends in an error. Add a step to Otherwise.";
            warn(keys::OTHERWISE, cause.to_owned());
        }
        let empty = (0..branches.len()).filter(|index| branches[*index].nodes.0 == 0);
        declaration
            .errors
            .extend(empty.map(|index| self.own.empty_branch(index)));
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let Self { base: sorter, own } = self;
            let mut text = own.deciding_text(node)?;
            let may_decline = sorter.is_set(node) && own.otherwise.0 > 0;
            if sorter.is_set(node) {
                text = sorter.ask(node, &text, &own.branches, may_decline).await?;
            }
            let matched = own.matching(node, &text, may_decline);
            let index = matched.as_ref().ok().copied();
            node.emit(RunEventKind::Routed(Route {
                key: text,
                matched: index.map(|index| own.branches[index].label.clone()),
                workflow: None,
            }));
            let list = |slot| node.node().list(slot);
            let workflow = match matched {
                Ok(index) => list(Slot::Branch(index)).ok_or_else(|| own.empty_branch(index))?,
                Err(error) => list(Slot::Otherwise).ok_or(error)?,
            };
            let child = Child {
                inputs: node.fill_all(&own.inputs)?,
                may_reply: true,
                ..Child::default()
            };
            node.run_child(workflow.clone(), child).await
        }
        .boxed_local()
    }
}

impl Branches {
    fn deciding_text(&self, node: &dyn NodeContext) -> Result<String> {
        if !self.key.source().is_empty() {
            let text = node.fill(&self.key).map_err(|it| it.in_field("key"))?;
            return Ok(Splitter::of(&text).answer().to_owned());
        }
        let conversation = node.conversation();
        let mut messages = conversation.messages().iter();
        let last = messages.rfind(|message| message.role == Role::User);
        Ok(last.map(|it| it.content.to_string()).unwrap_or_default())
    }

    /// The index of the one branch that `text` names.
    fn matching(&self, node: &dyn NodeContext, text: &str, may_decline: bool) -> Result<usize> {
        let mut labels = Labels::default();
        let of_branches = self.branches.iter().map(|it| labels.add(&it.label));
        let of_branches: Vec<_> = of_branches.collect();
        let listed = (0..labels.len()).map(|label| format!("\"{}\"", labels.name(label)));
        let listed = Vec::from_iter(listed).join(", ");
        // As a label of its own, it keeps a branch "none" from matching the model's refusal.
        if may_decline {
            labels.add(NO_LABEL);
        }
        let branch_of = |label| of_branches.iter().position(|it| *it == Some(label));
        let named = labels.named_in(text).into_iter().filter_map(branch_of);
        let how_many = match Vec::from_iter(named)[..] {
            [only] => return Ok(only),
            [] => "none",
            _ => "several",
        };
        let is_made_up = node.is_dry() && text.contains(STAND_IN_START);
        if is_made_up && self.otherwise.0 == 0 && !self.branches.is_empty() {
            node.warn("No model answers in a dry run, so the first branch is taken.".to_owned());
            return Ok(0);
        }
        let text = clipped(text.trim(), QUOTED);
        let cause = match listed.is_empty() {
            true => format!("\"{text}\" cannot be sorted, since no branch has a label. Add one."),
            false => format!(
                "\"{text}\" matches {how_many} of the labels {listed}. Add a step to Otherwise, which takes such texts."
            ),
        };
        Err(Error::config(cause).in_field(keys::BRANCHES))
    }

    fn empty_branch(&self, index: usize) -> Error {
        let name = branch_name(index, &self.branches[index].label);
        let cause =
            format!("{name} is empty, so it has no way out. Add a step to it, or remove it.");
        Error::config(cause).in_field(keys::BRANCHES)
    }
}
