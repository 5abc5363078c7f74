//! The workflows and models that a node refers to, as its file has them.

use std::rc::Rc;

use super::{EndpointUse, Node, Workflow};
use crate::engine::Result;
use crate::engine::config::fields::{Field, FieldRole, Mention, Mentioned, Referent};
use crate::engine::config::{FileKind, Profile};
use crate::engine::template::{Template, python};

/// A workflow that a node may run.
pub(crate) struct WorkflowCall {
    pub callee: Callee,
    /// The key of the field that names it. None if the user's settings do.
    pub key: Option<&'static str>,
    /// A template for each of its inputs, or None for one that the node computes.
    pub inputs: Rc<[Option<Template>]>,
}

#[derive(Clone)]
pub(crate) enum Callee {
    /// An empty `folder` is the user's.
    Named { folder: String, name: String },
    /// A list that the node holds.
    Nested(Rc<Workflow>),
}

impl Callee {
    pub fn path(&self, profile: &Profile) -> String {
        match self {
            Self::Named { folder, name } => profile.workflow_path(folder, name),
            Self::Nested(list) => list.path.clone(),
        }
    }

    pub fn load(&self, profile: &Profile) -> Result<Rc<Workflow>> {
        match self {
            Self::Named { folder, name } => profile.workflow(folder, name),
            Self::Nested(list) => Ok(list.clone()),
        }
    }
}

impl WorkflowCall {
    pub(super) fn new(callee: Callee) -> Self {
        Self {
            callee,
            key: None,
            inputs: Rc::default(),
        }
    }

    /// Gives the calls that `node` has declared the field that names them, and its inputs.
    pub(super) fn attribute(calls: &mut [Self], node: &Node) {
        if calls.is_empty() {
            return;
        }
        let names_workflows = |(key, referent): (&'static str, Referent)| {
            (referent == Referent::File(FileKind::Workflow) && node.has_key(key)).then_some(key)
        };
        let (key, inputs) = (node.referents().find_map(names_workflows), inputs_of(node));
        for call in calls.iter_mut().filter(|call| call.key.is_none()) {
            (call.key, call.inputs) = (key, inputs.clone());
        }
    }
}

/// A template for each input that `node` passes on, or None for one that it computes.
pub(crate) fn inputs_of(node: &Node) -> Rc<[Option<Template>]> {
    let Some((key, first)) = node.node_type.and_then(|it| it.inputs_field()) else {
        return Rc::default();
    };
    let written = node.mentions.iter().filter_map(|it| match &it.of {
        Mentioned::Template(input) if it.field == key => Some(Some(input.clone())),
        _ => None,
    });
    (1..first).map(|_| None).chain(written).collect()
}

/// The text of a field, before any placeholder is filled in.
#[derive(Clone)]
pub(crate) struct FieldText {
    pub key: &'static str,
    pub text: String,
    /// Whether a run fills in custom variables and inputs.
    pub early: bool,
}

impl FieldText {
    fn new(field: &Field, text: String) -> Self {
        let Field { key, early, .. } = *field;
        Self { key, text, early }
    }
}

/// An endpoint that a node may call, and what goes with the call.
#[derive(Clone)]
pub(crate) struct ModelUse {
    /// The path of the settings file that names it. None if the node's own fields do.
    pub settings: Option<String>,
    /// Whether the endpoint is to give embeddings, not text.
    pub embeds: bool,
    pub endpoint: FieldText,
    pub preset: Option<FieldText>,
    pub schema: Option<FieldText>,
    pub reply_limit: Option<FieldText>,
}

impl ModelUse {
    fn new(endpoint: FieldText, embeds: bool) -> Self {
        Self {
            settings: None,
            embeds,
            endpoint,
            preset: None,
            schema: None,
            reply_limit: None,
        }
    }

    /// One for each field that names an endpoint. A preset or a schema goes with the one before it.
    pub(super) fn named_by(node: &Node) -> Vec<Self> {
        let Some(node_type) = node.node_type else {
            return Vec::new();
        };
        let mut models = Vec::<Self>::new();
        for Mention { field, of } in &node.mentions {
            let Mentioned::File(kind, name) = of else {
                continue;
            };
            let Some(field) = node_type.own_fields().find(|it| it.key == *field) else {
                continue;
            };
            let name = FieldText::new(field, name.clone());
            match (kind, models.last_mut()) {
                (FileKind::Endpoint, _) => {
                    let embeds = node_type.role(field.key) == Some(FieldRole::Embeddings);
                    models.push(Self::new(name, embeds));
                }
                (FileKind::Preset, Some(model)) => model.preset = Some(name),
                (FileKind::Schema, Some(model)) => model.schema = Some(name),
                _ => {}
            }
        }
        if let Some(model) = models.first_mut()
            && let Some(field) = node_type.field_with(FieldRole::ReplyLimit)
            && let Some(limit) = node.json().get(field.key)
        {
            model.reply_limit = Some(FieldText::new(field, python::print(limit)));
        }
        models
    }
}

impl From<&EndpointUse> for ModelUse {
    fn from(used: &EndpointUse) -> Self {
        let literal = |(key, text): &(&'static str, String)| FieldText {
            key,
            text: text.clone(),
            early: false,
        };
        Self {
            settings: Some(used.file.clone()),
            preset: used.preset.as_ref().map(literal),
            ..Self::new(literal(&used.endpoint), used.preset.is_none())
        }
    }
}
