//! Changes to the text of a JSON file. What a change does not name keeps its bytes.

use jsonc_parser::cst::{CstArray, CstNode};
use serde_json::{Value, json};

use super::{outputs, value};
use crate::app::setup::json_file::Object;
use crate::app::setup::json_text;
use crate::engine::config::{Files, parse_json};
use crate::engine::nodes::{ListId, keys};
use crate::engine::variables::removed_output_name;
use crate::engine::{Error, Result};

pub const NODES: &str = keys::NODES;

/// An object within a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Root,
    /// Counted from 1.
    Node(usize),
    /// The object under this key of the root.
    Member(String),
}

/// Nodes are counted from 1. When they change places, each `agent<N>Output` follows its node.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Without a value the key is removed.
    Set(Part, String, Option<Value>),
    /// The new node gets this number, or the last one.
    Insert(usize, Value),
    Remove(usize),
    Move {
        from: usize,
        to: usize,
    },
}

impl Part {
    /// Empty if there is no such object.
    pub fn read(&self, json: &Value) -> Object {
        let part = match self {
            Self::Root => Some(json),
            Self::Node(number) => nodes(json).get(number.wrapping_sub(1)),
            Self::Member(key) => json.get(key),
        };
        part.and_then(Value::as_object).cloned().unwrap_or_default()
    }

    fn open<'a>(&self, list: &ListId, json: &'a mut Value) -> Result<&'a mut Object> {
        // A bare list of nodes has no place for variables.
        if *self == Self::Root && json.is_array() {
            *json = json!({ NODES: json.take() });
        }
        let part = match self {
            Self::Root => json,
            Self::Node(number) => node_mut(nodes_mut(json, list)?, *number)?,
            Self::Member(key) => object_mut(json)?.entry(key).or_insert(Value::Null),
        };
        if part.is_null() {
            *part = json!({});
        }
        object_mut(part)
    }
}

impl Edit {
    /// The file's new text. A file that stays the same keeps its bytes.
    pub fn apply(&self, text: &str) -> Result<String> {
        self.apply_in(&ListId::default(), text)
    }

    /// The same, with the nodes counted in `list`.
    pub(crate) fn apply_in(&self, list: &ListId, text: &str) -> Result<String> {
        let rearrange = |root: &CstNode, _: &Value| _ = self.rearrange(list, root);
        rewritten(text, &|json| self.change(list, json), &rearrange)
    }

    /// The number that a node has after this edit. None if it is removed.
    pub fn renumber(&self, number: usize) -> Option<usize> {
        let inserted = |at, number| number + usize::from(number >= at);
        let removed = |at, number| (number != at).then(|| number - usize::from(number > at));
        match *self {
            Self::Set(..) => Some(number),
            Self::Insert(at, _) => Some(inserted(at, number)),
            Self::Remove(at) => removed(at, number),
            Self::Move { from, to } => Some(removed(from, number).map_or(to, |n| inserted(to, n))),
        }
    }

    /// Does to the list in the file's text what [`Self::change`] does to the parsed one.
    pub(super) fn rearrange(&self, list: &ListId, root: &CstNode) -> Option<()> {
        let list = written_list(root, &list.pointer())?;
        match self {
            Self::Set(..) => {}
            Self::Insert(number, node) => {
                let index = number.saturating_sub(1).min(list.elements().len());
                list.insert(index, json_text::input(node));
            }
            Self::Remove(number) => list.elements().into_iter().nth(number - 1)?.remove(),
            Self::Move { .. } => {
                list.sort_elements()
                    .by_key(|node| self.renumber(node.element_index()? + 1));
            }
        }
        Some(())
    }

    pub(super) fn change(&self, list: &ListId, json: &mut Value) -> Result<()> {
        let count = list.nodes(json).len();
        match self {
            Self::Set(part, key, value) => {
                value::set(part.open(list, json)?, key, value.clone());
                return Ok(());
            }
            Self::Insert(number, node) => {
                let index = number.saturating_sub(1).min(count);
                nodes_mut(json, list)?.insert(index, node.clone());
            }
            Self::Remove(number) => drop(take(nodes_mut(json, list)?, *number)?),
            Self::Move { from, to } => {
                let nodes = nodes_mut(json, list)?;
                node_mut(nodes, *to)?;
                let node = take(nodes, *from)?;
                nodes.insert(to - 1, node);
            }
        }
        outputs::rename_in(json, list, &|number| match self.renumber(number) {
            _ if number > count => outputs::name(number),
            Some(number) => outputs::name(number),
            None => removed_output_name(number),
        });
        Ok(())
    }
}

/// `text` after `change`. `rearrange` gets its syntax tree and the changed JSON, and moves the items
/// that are to keep their text.
pub(super) fn rewritten(
    text: &str,
    change: &dyn Fn(&mut Value) -> Result<()>,
    rearrange: &dyn Fn(&CstNode, &Value),
) -> Result<String> {
    let before = parse_json(text)?;
    let mut json = before.clone();
    change(&mut json)?;
    Ok(if json == before {
        text.to_owned()
    } else {
        json_text::rewrite_after(text, &|root| rearrange(root, &json), &json)
    })
}

/// The list at `pointer` from the workflow's own one.
pub(super) fn written_list(root: &CstNode, pointer: &str) -> Option<CstArray> {
    let member = |node: &CstNode, step: &str| match node.as_array() {
        Some(items) => items.elements().into_iter().nth(step.parse().ok()?),
        None => node.as_object()?.get(step)?.value(),
    };
    let own = member(root, NODES).unwrap_or_else(|| root.clone());
    let mut steps = pointer.split('/').skip(1);
    steps
        .try_fold(own, |node, step| member(&node, step))?
        .as_array()
}

/// A workflow is a list of nodes, or an object that has one.
pub fn nodes(json: &Value) -> &[Value] {
    ListId::default().nodes(json)
}

/// The workflow at `path`. A nested list comes as a workflow of its own, with the file's variables.
pub(crate) fn workflow_at(files: &Files, path: &str) -> Option<Result<Value>> {
    let (file, list) = ListId::of_path(path);
    let narrow = |json: Value| {
        if list.holder().is_none() {
            return json;
        }
        let mut workflow = Part::Root.read(&json);
        workflow.insert(NODES.to_owned(), list.nodes(&json).into());
        workflow.into()
    };
    let json = parse_json(files.get(file)?);
    Some(json.map(narrow).map_err(|error| error.in_file(file)))
}

/// A list that is absent is added.
fn nodes_mut<'a>(json: &'a mut Value, list: &ListId) -> Result<&'a mut Vec<Value>> {
    let list = match (list.holder(), json) {
        (Some((holder, slot)), json) => {
            let holder = node_mut(nodes_mut(json, &holder.list)?, holder.number)?;
            let pointer = slot.pointer();
            let (owner, key) = pointer.rsplit_once('/').unwrap_or_default();
            let gone = || Error::config("this branch is no longer there.");
            let owner = object_mut(holder.pointer_mut(owner).ok_or_else(gone)?)?;
            owner.entry(key).or_insert(Value::Null)
        }
        (None, Value::Object(object)) => object.entry(NODES).or_insert(Value::Null),
        (None, list) => list,
    };
    if list.is_null() {
        *list = json!([]);
    }
    let error = || Error::config("the nodes are not a list. Correct that in the file's JSON.");
    list.as_array_mut().ok_or_else(error)
}

fn node_mut(nodes: &mut [Value], number: usize) -> Result<&mut Value> {
    let error = || Error::config(format!("this workflow has no node {number}."));
    nodes.get_mut(number.wrapping_sub(1)).ok_or_else(error)
}

fn take(nodes: &mut Vec<Value>, number: usize) -> Result<Value> {
    node_mut(nodes, number)?;
    Ok(nodes.remove(number - 1))
}

fn object_mut(json: &mut Value) -> Result<&mut Object> {
    let error = || Error::config("this is not an object. Correct that in the file's JSON.");
    json.as_object_mut().ok_or_else(error)
}

/// Gives `text` the byte order mark and the line ends of `original`.
pub fn saved_like(original: &str, text: &str) -> String {
    let mark = original.chars().next().filter(|c| *c == '\u{feff}');
    let line_end = if original.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    String::from_iter(mark) + &text.replace('\n', line_end)
}

/// The custom variables, which win over the user's.
pub fn variables(workflow: &Value, user_wide: Object) -> Object {
    let mut variables = user_wide;
    variables.extend(Part::Root.read(workflow));
    variables.shift_remove(NODES);
    variables
}
