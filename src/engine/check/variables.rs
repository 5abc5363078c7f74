//! Warnings for the variables that a template names and nothing fills.

use std::collections::BTreeSet;

use super::workflow::did_you_mean;
use crate::engine::config::Variables;
use crate::engine::config::fields::{FieldRole, Mention, Mentioned};
use crate::engine::nodes::{Abilities, Node, Slot, inputs_of, keys};
use crate::engine::variables::{
    ROUND, agent_number, is_of_loop, is_of_removed, previous_name, previous_number,
};
use crate::engine::{Error, ErrorKind, Position};

/// The variables of one list of nodes, beside their outputs.
pub(super) struct Visible<'a> {
    /// The custom and the built-in ones.
    names: &'a [String],
    /// The custom ones that name outputs.
    with_outputs: &'a [(String, BTreeSet<usize>)],
    /// How many inputs it gets. None for a file's own list, whose callers are not known.
    inputs: Option<usize>,
    /// How many nodes it has, if it is a loop.
    loop_length: Option<usize>,
}

impl<'a> Visible<'a> {
    pub fn at_top(names: &'a [String], variables: &'a Variables) -> Self {
        Self {
            names,
            with_outputs: variables.with_outputs(),
            inputs: None,
            loop_length: None,
        }
    }

    pub fn inside(&self, holder: &Node, slot: Slot) -> Self {
        Self {
            names: self.names,
            with_outputs: self.with_outputs,
            inputs: Some(inputs_of(holder).len()),
            loop_length: (slot == Slot::Round).then(|| slot.nodes(holder.json()).len()),
        }
    }

    /// For a template of `node`, which is in this list.
    pub fn warnings(&self, mention: &Mention, node: &Node) -> Vec<Error> {
        let is_for_child = node.role(mention.field) == Some(FieldRole::ChildTemplates);
        let (Mentioned::Template(template), false) = (&mention.of, is_for_child) else {
            return Vec::new();
        };
        let ends_round =
            mention.field == keys::UNTIL && node.abilities().contains(Abilities::REPEATS);
        let in_loop = ends_round.then(|| self.inside(node, Slot::Round));
        let (visible, earlier) = match &in_loop {
            Some(visible) => (visible, visible.loop_length.unwrap_or_default()),
            None => (self, node.label.number - 1),
        };
        let warnings = template.variables().into_iter().filter_map(|variable| {
            let cause = visible.fault(&variable.name, earlier)?;
            let position = Position::of(template.source(), variable.range.start);
            let error = Error::new(ErrorKind::Template, cause);
            Some(error.at(position).in_field(mention.field))
        });
        warnings.collect()
    }

    /// Why `name` has no value after the first `earlier` nodes.
    fn fault(&self, name: &str, earlier: usize) -> Option<String> {
        if self.inputs.is_some() && self.with_outputs.iter().any(|(known, _)| known == name) {
            return Some(format!(
                "{name} names an output, which in here is that of a node of this branch or loop. For an outer node's, pass {name} in as an input."
            ));
        }
        if self.names.iter().any(|known| known == name) {
            return None;
        }
        let unfilled = |why: String| format!("{name} has no value here: {why}.");
        if let Some(number) = agent_number(name, "Output") {
            let mut why = format!("node {number} does not come before this one");
            if self.loop_length.is_some_and(|length| number <= length) {
                why += &format!(
                    ". {} has its output of the round before",
                    previous_name(number)
                );
            }
            return (number > earlier).then(|| unfilled(why));
        }
        if let Some(number) = agent_number(name, "Input") {
            let why = format!("the node around this one passes no input {number}");
            return (number > self.inputs?).then(|| unfilled(why));
        }
        if is_of_removed(name) {
            let why =
                "what it named was removed, or moved out of reach. Put another variable there";
            return Some(unfilled(why.to_owned()));
        }
        match (self.loop_length, previous_number(name)) {
            (Some(_), _) if name == ROUND => None,
            (Some(length), Some(number)) => {
                (number > length).then(|| unfilled(format!("this loop has no node {number}")))
            }
            (None, _) if is_of_loop(name) => Some(format!(
                "there is no variable named \"{name}\" here. Only the nodes directly in a Repeat have it."
            )),
            _ => {
                let outputs = (1..=earlier.min(99)).map(|n| format!("agent{n}Output"));
                let outputs = Vec::from_iter(outputs);
                let candidates = self.names.iter().chain(&outputs).map(String::as_str);
                let remedy = did_you_mean(name, candidates);
                Some(format!("there is no variable named \"{name}\".{remedy}"))
            }
        }
    }
}
