//! Where the value of an output or an input comes from, and how it gets into a branch or a loop.

use std::collections::HashMap;

use serde_json::Value;

use crate::app::editor::{outputs, value};
use crate::engine::nodes::{ListId, NodeType, keys};
use crate::engine::template::Syntax;
use crate::engine::variables::{
    ROUND, agent_number, previous_name, previous_number, removed_input_name, removed_output_name,
};

/// A variable whose meaning depends on the list that it is used in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Given {
    Output(usize),
    Previous(usize),
    Input(usize),
    Round,
}

impl Given {
    pub fn of(name: &str) -> Option<Self> {
        let output = agent_number(name, "Output").map(Self::Output);
        output
            .or_else(|| agent_number(name, "Input").map(Self::Input))
            .or_else(|| previous_number(name).map(Self::Previous))
            .or_else(|| (name == ROUND).then_some(Self::Round))
    }

    pub fn name(self) -> String {
        match self {
            Self::Output(number) => outputs::name(number),
            Self::Previous(number) => previous_name(number),
            Self::Input(number) => format!("agent{number}Input"),
            Self::Round => ROUND.to_owned(),
        }
    }
}

/// Such a variable, and the list in which it gets its value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Source {
    pub list: ListId,
    pub given: Given,
}

impl Source {
    /// What `given` stands for in `list`. An input that only passes a value on is followed outwards.
    pub fn of(workflow: &Value, list: &ListId, given: Given) -> Self {
        let outer = || {
            let (Given::Input(number), Some((holder, _))) = (given, list.holder()) else {
                return None;
            };
            let outer = Given::of(passed_on(holder.get(workflow)?, number)?)?;
            Some(Self::of(workflow, &holder.list, outer))
        };
        let list = list.clone();
        outer().unwrap_or(Self { list, given })
    }

    /// What a template in the nested `list` can call it until it is [wired](Self::wire).
    pub fn unwired_name(&self, list: &ListId) -> String {
        let levels = list.0.len().saturating_sub(self.list.0.len());
        format!("outer{levels}_{}", self.given.name())
    }

    pub fn of_unwired_name(name: &str, list: &ListId) -> Option<Self> {
        let (levels, name) = name.strip_prefix("outer")?.split_once('_')?;
        let outer = list
            .0
            .get(..list.0.len().checked_sub(levels.parse().ok()?)?)?;
        Some(Self {
            list: ListId(outer.to_vec()),
            given: Given::of(name)?,
        })
    }

    /// Has each node on the way to `list` pass it on, and returns its name there. None if `list` is
    /// not inside its own.
    fn wire(&self, workflow: &mut Value, list: &ListId) -> Option<String> {
        if *list == self.list {
            return Some(self.given.name());
        }
        let (holder, _) = list.holder()?;
        let count = inputs(holder.get(workflow)?).len();
        let is_passed = |number: &usize| Self::of(workflow, list, Given::Input(*number)) == *self;
        if let Some(number) = (1..=count).find(is_passed) {
            return Some(Given::Input(number).name());
        }
        let outer_name = self.wire(workflow, &holder.list)?;
        let node = holder.get_mut(workflow)?;
        let mut all = inputs(node).to_vec();
        all.push(placeholder(node, &outer_name).into());
        let key = inputs_key(node)?;
        node.as_object_mut()?.insert(key.to_owned(), all.into());
        Some(Given::Input(count + 1).name())
    }
}

/// Wires each word in the texts of `list` that `source_of` knows, and puts its proper name there.
pub(super) fn wire_words(
    workflow: &mut Value,
    list: &ListId,
    source_of: &dyn Fn(&str) -> Option<Source>,
) {
    let mut found = Vec::new();
    outputs::texts_in(workflow, list, &mut |text| {
        outputs::replace_words(text, &mut |word| {
            found.extend(source_of(word).map(|source| (word.to_owned(), source)));
            None
        });
    });
    let wire = |(word, source): (String, Source)| {
        let name = source.wire(workflow, list);
        (word, name.unwrap_or_else(|| out_of_reach(source.given)))
    };
    let names: HashMap<_, _> = found.into_iter().map(wire).collect();
    if !names.is_empty() {
        outputs::texts_in(workflow, list, &mut |text| {
            outputs::replace_words(text, &mut |word| names.get(word).cloned());
        });
    }
}

/// A name that nothing fills, so that the checks point at it.
pub(super) fn out_of_reach(given: Given) -> String {
    match given {
        Given::Output(number) | Given::Previous(number) => removed_output_name(number),
        Given::Input(number) => removed_input_name(number),
        Given::Round => ROUND.to_owned(),
    }
}

pub(super) fn inputs_key(node: &Value) -> Option<&'static str> {
    let (key, _) = NodeType::named(node[keys::TYPE].as_str()?)?.inputs_field()?;
    Some(key)
}

pub(super) fn inputs(node: &Value) -> &[Value] {
    inputs_key(node).map_or(&[], |key| value::items(&node[key]))
}

/// The variable's name, if input `number` of `node` is one variable and nothing else.
pub(super) fn passed_on(node: &Value, number: usize) -> Option<&str> {
    let input = inputs(node).get(number.checked_sub(1)?)?.as_str()?;
    let name = input.trim_matches(['{', '}', ' ']);
    (input.replace(' ', "") == placeholder(node, name).replace(' ', "")).then_some(name)
}

/// How the templates of `node` name a variable.
fn placeholder(node: &Value, name: &str) -> String {
    match node.as_object().map(value::syntax_of) {
        Some(Syntax::Jinja) => format!("{{{{ {name} }}}}"),
        _ => format!("{{{name}}}"),
    }
}
