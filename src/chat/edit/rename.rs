//! Giving a file another name, in the fields that name it too.

use serde_json::Value;

use super::{Edit, Folder, Named, Part, choice_for, entry_file, names, nodes, owner};
use crate::chat::WorkflowChoice;
use crate::chat::setup::json_file::stem;
use crate::engine::Engine;
use crate::engine::config::fields::{Field, FieldKind, Fields};
use crate::engine::config::{Category, FileKind, Files, Shape, parse_json};
use crate::engine::nodes::Node;

/// The one field that names several files, as the values of an object.
const BRANCHES: &str = "conditionalWorkflows";

/// The engine's files with the one at `from` moved to `to`, which lies within the same folder.
pub fn renamed(engine: &Engine, from: &str, to: &str) -> Files {
    let mut files = engine.files().clone();
    for (path, text) in engine.files().iter() {
        if FileKind::of(path).is_some() && text.contains(stem(from)) {
            let edits = follow(engine, path, from, to).unwrap_or_default();
            let apply = |text: String, edit: &Edit| edit.apply(&text).unwrap_or(text);
            files.insert(path, edits.iter().fold(text.to_string(), apply));
        }
    }
    if let Some(text) = files.remove(from) {
        files.insert(to, text);
    }
    files
}

/// What takes the place of `choice`, if it names a workflow that has been moved from `from` to `to`.
pub fn renamed_choice(
    engine: &Engine,
    choice: &WorkflowChoice,
    from: &str,
    to: &str,
) -> Option<WorkflowChoice> {
    let is_workflow = FileKind::of(from) == Some(FileKind::Workflow);
    (is_workflow && entry_file(engine, choice) == from).then(|| choice_for(engine, to))
}

/// The edits after which the file at `path` names `to` wherever it named `from`.
fn follow(engine: &Engine, path: &str, from: &str, to: &str) -> Option<Vec<Edit>> {
    let (kind, json) = (FileKind::of(from)?, parse_json(engine.text(path)?).ok()?);
    let profile = engine.profile(Some(&owner(engine, path))).ok()?;
    let new_end = to
        .strip_prefix(&Folder::of(from).path)?
        .strip_suffix(".json")?;
    let mut edits = Vec::new();
    for (part, fields) in parts(path, &json) {
        let object = part.read(&json);
        let mut known = names(&profile, kind, &object).into_iter();
        let Some(Named { name: old, .. }) = known.find(|it| it.path == from) else {
            continue;
        };
        let new = Value::from(format!("{}{new_end}", old.strip_suffix(stem(from))?));
        for field in fields {
            let mut value = object.get(field.key).cloned().unwrap_or_default();
            let named = match &mut value {
                Value::Object(branches) if field.key == BRANCHES && kind == FileKind::Workflow => {
                    branches.values_mut().collect()
                }
                name if field.kind == FieldKind::Name(kind) && *name == old => vec![name],
                _ => continue,
            };
            for name in named.into_iter().filter(|name| **name == old) {
                name.clone_from(&new);
            }
            edits.push(Edit::Set(part.clone(), field.key.into(), Some(value)));
        }
    }
    Some(edits)
}

/// The objects of a file whose fields are described.
fn parts(path: &str, json: &Value) -> Vec<(Part, Vec<&'static Field>)> {
    let node = |(number, json): (usize, &Value)| {
        let node_type = Node::parse(number, json).node_type?;
        Some((Part::Node(number), node_type.fields().collect()))
    };
    let category = |(name, _)| (Part::Member(name), Category::FIELDS.iter().collect());
    match Shape::of(path, json) {
        Shape::Workflow => (1..).zip(nodes(json)).filter_map(node).collect(),
        Shape::Routes => Part::Root.read(json).into_iter().map(category).collect(),
        shape => vec![(Part::Root, shape.fields())],
    }
}
