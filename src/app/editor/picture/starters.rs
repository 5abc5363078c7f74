//! What a new step starts with, so that it runs before anything is typed.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::sources::{Given, inputs_key};
use crate::app::editor::names;
use crate::app::form::FormField;
use crate::app::setup::MY_MODEL;
use crate::app::setup::json_file::Object;
use crate::engine::analysis::supplies_samplers;
use crate::engine::config::fields::{FieldKind, FieldRole};
use crate::engine::config::{FileKind, Profile};
use crate::engine::llm::Backend;
use crate::engine::nodes::{Abilities, NodeId, NodeType, STANDARD, keys};

const BRANCH_STEP: &str = "Answer this branch";
const OTHERWISE_STEP: &str = "Answer anything else";

#[derive(Deserialize)]
struct Starters {
    /// The fields that a node of a type starts with.
    steps: Vec<Object>,
    /// The second step of a loop.
    review: Object,
    /// The first step of a loop that follows another step, whose output it improves.
    revision: Object,
}

struct Maker {
    starters: Starters,
    endpoint: String,
    preset: Option<String>,
    titles: HashSet<String>,
}

/// A step of this type, to be inserted at `place` in `workflow`.
pub(crate) fn new_step(
    node_type: &NodeType,
    place: &NodeId,
    workflow: &Value,
    profile: &Profile,
) -> Value {
    let mut maker = Maker::new(workflow, profile);
    let mut node = maker.step(node_type, node_type.label());
    if node_type.abilities.contains(Abilities::BRANCHES) {
        node[keys::BRANCHES] = json!([maker.branch(), maker.branch()]);
        node[keys::OTHERWISE] = json!([maker.step(&STANDARD, OTHERWISE_STEP)]);
    }
    if node_type.abilities.contains(Abilities::REPEATS) {
        let mut first = node[keys::NODES][0]
            .as_object()
            .cloned()
            .unwrap_or_default();
        if let (before @ 1.., Some(key)) = (place.number - 1, inputs_key(&node)) {
            node[key] = json!([format!("{{{}}}", Given::Output(before).name())]);
            first = maker.starters.revision.clone();
        }
        let review = maker.starters.review.clone();
        node[keys::NODES] = json!([first, review].map(|step| maker.finish(&STANDARD, "", step)));
    }
    node
}

/// The step at `place` as one of another type. It keeps the fields that both types have, and those
/// that neither has.
pub(crate) fn changed_step(
    node_type: &'static NodeType,
    place: &NodeId,
    workflow: &Value,
    profile: &Profile,
) -> Option<Value> {
    let mut node = place.get(workflow)?.as_object()?.clone();
    let old_name = node.get(keys::TYPE).and_then(Value::as_str);
    let old_type = NodeType::named(old_name.unwrap_or(STANDARD.name));
    // A type that was only misspelt has its fields already.
    if let Some(old_type) = old_type.filter(|it| it.name != node_type.name) {
        let has = |node_type, key: &str| {
            let fields = FormField::of_node(node_type);
            fields.iter().any(|it| it.field.key == key)
        };
        node.retain(|key, _| has(node_type, key) || !has(old_type, key));
        let starter = new_step(node_type, place, workflow, profile);
        if node
            .get(keys::TITLE)
            .is_some_and(|it| it == old_type.label())
        {
            node[keys::TITLE] = starter[keys::TITLE].clone();
        }
        for (key, value) in starter.as_object()? {
            node.entry(key).or_insert_with(|| value.clone());
        }
    }
    node.insert(keys::TYPE.into(), node_type.name.into());
    Some(node.into())
}

/// The step at `place`, under a title that no other step has.
pub(crate) fn copied_step(place: &NodeId, workflow: &Value, profile: &Profile) -> Option<Value> {
    let mut node = place.get(workflow)?.clone();
    if let Some(Value::String(title)) = node.get_mut(keys::TITLE) {
        *title = Maker::new(workflow, profile).free_title(title);
    }
    Some(node)
}

/// A branch with no label yet, and one step.
pub(crate) fn new_branch(workflow: &Value, profile: &Profile) -> Value {
    Maker::new(workflow, profile).branch()
}

/// Names a new branch's step after the `label` that the branch is to get, until the user titles it.
pub(super) fn retitle_for(branch: &mut Value, label: &str) {
    let title_for = |label: &str| match label.trim() {
        "" => BRANCH_STEP.to_owned(),
        label => format!("Answer for {label}"),
    };
    let old = title_for(branch[keys::LABEL].as_str().unwrap_or_default());
    let title = branch.pointer_mut(&format!("/{}/0/{}", keys::NODES, keys::TITLE));
    if let Some(Value::String(title)) = title
        && (*title == old || title.starts_with(BRANCH_STEP))
    {
        *title = title_for(label);
    }
}

impl Maker {
    fn new(workflow: &Value, profile: &Profile) -> Self {
        let nodes = NodeId::all_in(workflow);
        let titles = nodes
            .iter()
            .filter_map(|(_, node)| node[keys::TITLE].as_str());
        let (endpoint, preset) = model(nodes.iter().map(|(_, node)| *node), profile);
        Self {
            starters: serde_json::from_str(include_str!("starters.json")).expect("a test reads it"),
            endpoint,
            preset,
            titles: titles.map(str::to_owned).collect(),
        }
    }

    fn branch(&mut self) -> Value {
        json!({ keys::LABEL: "", keys::WHEN: "", keys::NODES: [self.step(&STANDARD, BRANCH_STEP)] })
    }

    fn step(&mut self, node_type: &NodeType, title: &str) -> Value {
        let mut starters = self.starters.steps.iter();
        let fields = starters.find(|it| it[keys::TYPE] == node_type.name);
        self.finish(node_type, title, fields.cloned().unwrap_or_default())
    }

    fn free_title(&mut self, title: &str) -> String {
        let numbered = (2..).map(|number| format!("{title} {number}"));
        let mut titles = [title.to_owned()].into_iter().chain(numbered);
        let free = titles.find(|title| self.titles.insert(title.clone()));
        free.unwrap_or_default()
    }

    /// Gives `fields` a type, a model, and a title that no other step has: their own, else `title`.
    fn finish(&mut self, node_type: &NodeType, title: &str, mut fields: Object) -> Value {
        let own_title = fields.shift_remove(keys::TITLE);
        let title = own_title.as_ref().and_then(Value::as_str).unwrap_or(title);
        let title = self.free_title(title);

        let mut node = Object::new();
        node.insert(keys::TITLE.into(), title.into());
        node.insert(keys::TYPE.into(), node_type.name.into());
        for field in node_type.own_fields() {
            let name = match field.kind {
                _ if node_type.role(field.key) == Some(FieldRole::Embeddings) => None,
                FieldKind::Name(FileKind::Endpoint) => Some(&self.endpoint),
                FieldKind::Name(FileKind::Preset) => self.preset.as_ref(),
                _ => None,
            };
            node.extend(name.map(|name| (field.key.into(), name.as_str().into())));
        }
        node.extend(fields);
        node.into()
    }
}

/// An endpoint that the user has, with its preset: that of the last of `nodes` that has one, else
/// the picked model, else any.
fn model<'a>(
    nodes: impl DoubleEndedIterator<Item = &'a Value>,
    profile: &Profile,
) -> (String, Option<String>) {
    let writes = |name: &str| Backend::resolve(profile, name).is_ok();
    let of_node = |node: &Value| {
        let name = node[keys::ENDPOINT]
            .as_str()
            .filter(|it| it.contains('{') || writes(it))?;
        Some((
            name.to_owned(),
            node[keys::PRESET].as_str().map(str::to_owned),
        ))
    };
    let of_user = || {
        let all = names(profile, FileKind::Endpoint, &Object::new()).into_iter();
        let mut all = [MY_MODEL.to_owned()]
            .into_iter()
            .chain(all.map(|it| it.name));
        let name = all.find(|name| writes(name))?;
        let preset = (name == MY_MODEL || supplies_samplers(profile, &name)).then(|| name.clone());
        Some((name, preset))
    };
    let not_yet_picked = || (MY_MODEL.to_owned(), Some(MY_MODEL.to_owned()));
    nodes
        .rev()
        .find_map(of_node)
        .or_else(of_user)
        .unwrap_or_else(not_yet_picked)
}
