//! What a node must wait for: the outputs that it uses, and the state that it shares.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use crate::engine::config::{Profile, Variables};
use crate::engine::nodes::{Declaration, Node, Workflow};

/// The declaration of `node`, merged with those of all the workflows that it may run.
pub(crate) fn dependencies<'a>(
    node: &Node,
    workflow: &Workflow,
    profile: &'a Profile,
) -> Declaration<'a> {
    let variables = [&workflow.variables, &profile.user.variables];
    let mut merged = Declaration::of_node(node, profile);
    let (mut outputs, may_use_any) = (merged.outputs.clone(), merged.has_other_templates);
    outputs.extend(outputs_used(node, &variables));
    for Variables { needs, .. } in variables {
        outputs.extend(needs.outputs.iter().filter(|_| may_use_any));
        merged.needs(needs);
    }

    // A loop, not recursion, since chains of workflows can be long.
    let mut seen = HashSet::new();
    while let Some(call) = merged.calls.pop() {
        if seen.insert(call.callee.path(profile))
            && let Ok(child) = call.callee.load(profile)
        {
            merged.needs(&child.variables.needs);
            child.nodes.iter().for_each(|node| merged.includes(node));
        }
    }
    // The outputs that a sub-workflow names are its own.
    merged.outputs = outputs;
    merged
}

/// The numbers of the outputs that a node's fields name, directly or through one of `variables`.
///
/// This searches the text, which errs on the safe side in both syntaxes. A variable that only
/// another variable names is never filled in.
pub(crate) fn outputs_used(node: &Node, variables: &[&Variables]) -> BTreeSet<usize> {
    let named = variables.iter().flat_map(|it| it.with_outputs());
    let used = named.filter(|(name, _)| has_word(node.json(), name));
    let outputs = used.flat_map(|(_, outputs)| outputs);
    outputs.chain(&node.needs.outputs).copied().collect()
}

fn has_word(json: &Value, word: &str) -> bool {
    let is_name_char = |c: char| c.is_alphanumeric() || c == '_';
    match json {
        Value::String(text) => text.match_indices(word).any(|(at, _)| {
            !text[..at].ends_with(is_name_char)
                && !text[at + word.len()..].starts_with(is_name_char)
        }),
        Value::Array(items) => items.iter().any(|item| has_word(item, word)),
        Value::Object(object) => object.values().any(|item| has_word(item, word)),
        _ => false,
    }
}
