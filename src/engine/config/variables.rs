use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::fields::{Field, FieldKind, FieldValue, Reader, expected};
use crate::engine::Result;
use crate::engine::template::{Template, Variable};

/// The custom variables of a workflow, or those of a user.
#[derive(Clone, Default)]
pub struct Variables {
    /// Shared with the workflow's nested lists.
    values: Rc<IndexMap<String, Variable>>,
    /// What all of them name.
    pub needs: Needs,
    /// Those that name outputs, with the numbers of these.
    with_outputs: Vec<(String, BTreeSet<usize>)>,
}

impl Variables {
    /// One variable for each key of `object`.
    pub fn new(object: &Map<String, Value>) -> Self {
        let variable = |value: &Value| match value {
            Value::String(text) => Variable::Authored(Template::plain(text)),
            other => Variable::Json(Rc::new(other.clone())),
        };
        let values = object.iter().map(|(name, v)| (name.clone(), variable(v)));
        let with_outputs = object.iter().filter_map(|(name, value)| {
            let outputs = Needs::of_values([value]).outputs;
            (!outputs.is_empty()).then(|| (name.clone(), outputs))
        });
        Self {
            values: Rc::new(values.collect()),
            with_outputs: with_outputs.collect(),
            needs: Needs::of_values(object.values()),
        }
    }

    /// The variable `name`.
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.values.get(name)
    }

    pub(crate) fn with_outputs(&self) -> &[(String, BTreeSet<usize>)] {
        &self.with_outputs
    }

    /// In the order of the file.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }
}

impl FieldValue for Variables {
    const KIND: FieldKind = FieldKind::Json;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        let object = value.as_object();
        object
            .map(Self::new)
            .ok_or_else(|| expected("an object", value))
    }
}

/// The variables in some text whose values change during a run.
///
/// They are found by searching the text, which errs on the safe side in both syntaxes.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// The `N` of each `agent<N>Output`.
    pub outputs: BTreeSet<usize>,
    /// Whether `current_chat_summary` is named.
    pub summary: bool,
}

impl Needs {
    /// What the strings in `values` name, at any depth.
    pub fn of_values<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut needs = Self::default();
        values
            .into_iter()
            .for_each(|value| needs.search_value(value));
        needs
    }

    /// Adds what `text` names.
    pub fn search(&mut self, text: &str) {
        self.summary |= text.contains("current_chat_summary");
        self.outputs
            .extend(text.split("agent").skip(1).filter_map(|rest| {
                let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
                after
                    .starts_with("Output")
                    .then(|| digits.parse::<usize>().ok())?
            }));
    }

    /// Adds what `other` holds.
    pub fn add(&mut self, other: &Self) {
        self.outputs.extend(&other.outputs);
        self.summary |= other.summary;
    }

    fn search_value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.search(text),
            Value::Array(items) => items.iter().for_each(|item| self.search_value(item)),
            Value::Object(object) => object.values().for_each(|item| self.search_value(item)),
            _ => {}
        }
    }
}
