use std::borrow::Cow;
use std::fmt::Display;

use serde_json::Value;

use super::USER_VARIABLES;
use crate::engine::config::{FileKind, parse_json};
use crate::engine::nodes::{ListId, keys};

/// A value in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Spot {
    pub file: String,
    /// The keys and indices that lead to it. A file that is not JSON is one string.
    pub steps: Vec<String>,
}

impl Spot {
    pub fn root(file: &str) -> Self {
        let (file, steps) = (file.to_owned(), Vec::new());
        Self { file, steps }
    }

    /// The object that holds the variables of a workflow or a user.
    pub fn variables(file: &str) -> Self {
        match FileKind::of(file) {
            Some(FileKind::User) => Self::root(file).child(USER_VARIABLES),
            _ => Self::root(file),
        }
    }

    pub fn child(&self, step: impl Display) -> Self {
        let mut child = self.clone();
        child.steps.push(step.to_string());
        child
    }

    /// In a workflow, the innermost list of nodes that it is in.
    pub fn list(&self) -> ListId {
        let steps = self.steps.strip_prefix(&[keys::NODES.to_owned()]);
        ListId::around(steps.unwrap_or(&self.steps).iter().map(String::as_str))
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.file == other.file && self.steps.starts_with(&other.steps)
    }
}

/// A file's JSON if it holds an object or a list, else its text.
pub(super) fn document(text: &str) -> Value {
    let json = parse_json(text).ok();
    let json = json.filter(|json| json.is_object() || json.is_array());
    json.unwrap_or_else(|| text.into())
}

pub(super) fn member<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        other => other.get(step),
    }
}

/// The members of an object or the items of a list, each with its step.
pub(super) fn members(value: &Value) -> impl Iterator<Item = (Cow<'_, str>, &Value)> {
    let named = value.as_object().into_iter().flatten();
    let numbered = value.as_array().into_iter().flatten().enumerate();
    let named = named.map(|(name, member)| (name.into(), member));
    named.chain(numbered.map(|(index, item)| (index.to_string().into(), item)))
}
