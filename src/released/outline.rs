//! The flat outline of a workflow that the editor of release ca2f4ff drew.

use serde_json::Value;

use crate::app::editor::{nodes, outputs};
use crate::app::setup::json_file::Object;
use crate::engine::analysis::outputs_used;
use crate::engine::config::fields::{FieldKind, FieldRole};
use crate::engine::config::{ConfigFile, FileKind, Variables};
use crate::engine::nodes::{Node, NodeType, Workflow, keys};
use crate::engine::variables::built_in;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeOutline {
    /// Counted from 1.
    pub number: usize,
    /// Its type, if it has no title.
    pub title: String,
    pub node_type: &'static str,
    pub responds: bool,
    /// The earlier nodes whose outputs it waits for, since it names them directly or through a variable.
    pub fed_by: Vec<usize>,
}

/// A name that a node's templates can use, a few words on its value, and its help.
pub type Offer = (String, String, String);

pub fn outline(json: &Value, variables: &Object) -> Vec<NodeOutline> {
    let Ok(workflow) = Workflow::parse("", json.clone(), &mut Vec::new()) else {
        return Vec::new();
    };
    let variables = Variables::new(variables);
    let outline = |node: &Node| {
        let (number, used) = (node.label.number, outputs_used(node, &[&variables]));
        NodeOutline {
            number,
            title: node.title().to_owned(),
            node_type: node.type_name(),
            responds: number == workflow.responder + 1,
            fed_by: used.range(1..number).copied().collect(),
        }
    };
    workflow.nodes.iter().map(outline).collect()
}

/// The variables for a node that follows `earlier`, the nearest first.
pub fn offers(earlier: &[NodeOutline], variables: &Object) -> Vec<Offer> {
    let output = |node: &NodeOutline| {
        let help = format!("The output of node {}.", node.number);
        (outputs::name(node.number), node.title.clone(), help)
    };
    let custom = |(name, value): (&String, &Value)| {
        let text = value.as_str().map_or(value.to_string(), str::to_owned);
        (name.clone(), text.chars().take(40).collect(), String::new())
    };
    let built_in = built_in().into_iter();
    let built_in = built_in.map(|(name, help)| (name, String::new(), help));
    let own = earlier.iter().rev().map(output);
    own.chain(variables.iter().map(custom))
        .chain(built_in)
        .collect()
}

/// A node to start from. It calls the model that the last such node of `workflow` calls.
pub fn new_node(node_type: &NodeType, workflow: &Value, default_model: &str) -> Value {
    let mut node = Object::new();
    node.insert(keys::TITLE.into(), "".into());
    node.insert(keys::TYPE.into(), node_type.name.into());
    for field in node_type.own_fields() {
        let names_model = matches!(
            field.kind,
            FieldKind::Name(FileKind::Endpoint | FileKind::Preset)
        );
        if names_model && node_type.role(field.key) != Some(FieldRole::Embeddings) {
            let used = nodes(workflow)
                .iter()
                .rev()
                .find_map(|it| it.get(field.key));
            node.insert(
                field.key.into(),
                used.cloned().unwrap_or(default_model.into()),
            );
        }
    }
    node.into()
}
