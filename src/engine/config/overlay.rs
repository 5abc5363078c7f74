//! Changes that apply to configuration files as they are parsed. The files stay as they are.

use std::collections::HashMap;

use serde_json::{Map, Value};
use url::Url;

use super::FileKind;
use crate::engine::{Error, Result};

type Object = Map<String, Value>;

const NODES: &str = "nodes";

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    /// By the file's path, in the order in which they apply.
    patches: HashMap<String, Vec<Patch>>,
    /// What is read in place of any missing file of that kind.
    stand_ins: Vec<(FileKind, Object)>,
}

/// In the fields of a node or an endpoint, null removes the key.
#[derive(Clone, Debug)]
pub(crate) enum Patch {
    Nodes(Vec<Object>),
    /// `list` is the JSON pointer of a nested list, or empty.
    Node {
        list: String,
        number: usize,
        fields: Object,
    },
    Variable {
        name: String,
        value: Value,
    },
    Endpoint(Object),
    Preset(Object),
}

impl Overlay {
    pub fn patch(&mut self, path: &str, patch: Patch) {
        self.patches.entry(path.to_owned()).or_default().push(patch);
    }

    pub fn set_stand_in(&mut self, kind: FileKind, fields: Object) {
        self.stand_ins.retain(|(other, _)| *other != kind);
        self.stand_ins.push((kind, fields));
    }

    pub(super) fn stand_in(&self, kind: FileKind) -> Option<Value> {
        let (_, fields) = self.stand_ins.iter().find(|(known, _)| *known == kind)?;
        let mut file = Object::new();
        set_fields(&mut file, fields);
        Some(file.into())
    }

    pub(super) fn changes(&self, path: &str) -> bool {
        self.patches.contains_key(path)
    }

    /// Whether `path` has content even if there is no such file.
    pub(super) fn creates(&self, path: &str) -> bool {
        let creates = |patch: &Patch| !matches!(patch, Patch::Node { .. } | Patch::Variable { .. });
        self.patches_of(path).iter().any(creates)
    }

    pub(super) fn apply(&self, path: &str, mut json: Value) -> Result<Value> {
        for patch in self.patches_of(path) {
            // A workflow may be a bare list of nodes.
            if json.is_array() && FileKind::of(path) == Some(FileKind::Workflow) {
                json = Value::from_iter([(NODES, json)]);
            }
            // The file's parser reports anything else.
            if let Value::Object(file) = &mut json {
                patch.apply(file)?;
            }
        }
        Ok(json)
    }

    fn patches_of(&self, path: &str) -> &[Patch] {
        self.patches.get(path).map_or(&[], Vec::as_slice)
    }
}

impl Patch {
    fn apply(&self, file: &mut Object) -> Result<()> {
        match self {
            Self::Nodes(nodes) => _ = file.insert(NODES.to_owned(), nodes.clone().into()),
            Self::Node {
                list,
                number,
                fields,
            } => {
                let node = node_in(file, list, *number).ok_or_else(|| {
                    Error::config(format!("there is no node {number} to override."))
                })?;
                set_fields(node, fields);
            }
            Self::Variable { name, value } => _ = file.insert(name.clone(), value.clone()),
            Self::Endpoint(fields) => {
                // A file's key goes only to the origin that the file names.
                if fields.contains_key("endpoint") && origin(fields) != origin(file) {
                    file.shift_remove("apiKey");
                }
                set_fields(file, fields);
            }
            Self::Preset(parameters) => file.clone_from(parameters),
        }
        Ok(())
    }
}

fn node_in<'a>(workflow: &'a mut Object, list: &str, number: usize) -> Option<&'a mut Object> {
    let nodes = workflow.get_mut(NODES)?.pointer_mut(list)?;
    nodes.get_mut(number.checked_sub(1)?)?.as_object_mut()
}

fn origin(endpoint: &Object) -> Option<url::Origin> {
    let address = endpoint.get("endpoint")?.as_str()?;
    Url::parse(address).ok().map(|url| url.origin())
}

fn set_fields(object: &mut Object, fields: &Object) {
    for (key, value) in fields {
        match value {
            Value::Null => object.shift_remove(key),
            value => object.insert(key.clone(), value.clone()),
        };
    }
}
