//! Where a workflow's JSON names the outputs of its nodes.

use serde_json::Value;

use crate::engine::nodes::{ListId, Slot, keys};
use crate::engine::variables::{agent_number, previous_name, previous_number};

pub fn name(number: usize) -> String {
    format!("agent{number}Output")
}

/// Replaces each `agent<N>Output` with what `new_name` gives for its number.
pub fn rename(json: &mut Value, new_name: &dyn Fn(usize) -> String) {
    replace_words(json, &mut |word| agent_number(word, "Output").map(new_name));
}

/// The same for each `previous<N>Output`, in the text of a loop's node.
pub fn rename_previous(json: &mut Value, new_name: &dyn Fn(usize) -> String) {
    let as_previous = |number| {
        let name = new_name(number);
        agent_number(&name, "Output").map_or(name, previous_name)
    };
    replace_words(json, &mut |word| previous_number(word).map(as_previous));
}

/// Renames the outputs of the nodes of `list`, wherever the workflow names them.
pub fn rename_in(workflow: &mut Value, list: &ListId, new_name: &dyn Fn(usize) -> String) {
    texts_in(workflow, list, &mut |text| {
        rename(text, new_name);
        if list.is_loop() {
            rename_previous(text, new_name);
        }
    });
}

/// Visits the values that see the outputs and inputs of `list`.
pub fn texts_in(workflow: &mut Value, list: &ListId, visit: &mut dyn FnMut(&mut Value)) {
    match list.holder() {
        None => {
            let members = workflow.as_object_mut().into_iter().flatten();
            let variables = members.filter(|(key, _)| *key != keys::NODES);
            variables.for_each(|(_, value)| visit(value));
        }
        Some((holder, Slot::Round)) => {
            let until = holder
                .get_mut(workflow)
                .and_then(|it| it.get_mut(keys::UNTIL));
            until.into_iter().for_each(&mut *visit);
        }
        Some(_) => {}
    }
    let nodes = list.nodes_mut(workflow).iter_mut();
    nodes.for_each(|node| own_texts(node, visit));
}

/// Visits the values of `node` that see the outputs and inputs of the list that it is in.
pub fn own_texts(node: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    if Slot::all_in(node).is_empty() {
        return visit(node);
    }
    let is_own = |key: &str| key != keys::UNTIL && !keys::LISTS.contains(&key);
    let fields = node.as_object_mut().into_iter().flatten();
    fields
        .filter(|(key, _)| is_own(key))
        .for_each(|(_, value)| visit(value));
}

/// Offers each word of each string to `replace`, whichever syntax the string is in.
pub fn replace_words(json: &mut Value, replace: &mut dyn FnMut(&str) -> Option<String>) {
    each_string(json, &mut |text| {
        let is_break = |c: char| !c.is_alphanumeric() && c != '_';
        let mut replaced = String::new();
        for piece in text.split_inclusive(is_break) {
            let word = piece.trim_end_matches(is_break);
            replaced += replace(word).as_deref().unwrap_or(word);
            replaced += piece.strip_prefix(word).unwrap_or_default();
        }
        *text = replaced;
    });
}

pub fn each_string(json: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match json {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|it| each_string(it, visit)),
        Value::Object(object) => object.values_mut().for_each(|it| each_string(it, visit)),
        _ => {}
    }
}
