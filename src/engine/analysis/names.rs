//! Which file a name in a field stands for.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::{Map, Value};

use crate::engine::Result;
use crate::engine::config::fields::{FieldRole, Referent};
use crate::engine::config::{ApiType, FileKind, Profile};
use crate::engine::llm::samplers_of;
use crate::engine::nodes::{Declaration, Node, NodeType, Workflow, keys};
use crate::engine::template::Template;

/// Where a run looks for the files that one node, or one file of settings, names.
pub(crate) struct Lookup<'a> {
    profile: &'a Profile,
    /// Empty for the user's.
    workflow_folder: &'a str,
    /// The folder of the presets, which depends on the endpoint. None if that is not known.
    pub preset_family: Option<String>,
}

impl<'a> Lookup<'a> {
    /// For the names in `object`. If that is a node, `workflow` has the variables that it may use.
    pub fn of(
        profile: &'a Profile,
        object: &'a Map<String, Value>,
        workflow: Option<&Rc<Workflow>>,
    ) -> Self {
        let text = |key: &str| object.get(key).and_then(Value::as_str);
        let node_type = text(keys::TYPE).and_then(NodeType::named);
        let folder = node_type.and_then(|it| it.field_with(FieldRole::WorkflowFolder));
        let api_type_of_endpoint = || {
            let mut name = text(keys::ENDPOINT)?.to_owned();
            if let Some(workflow) = workflow {
                name = Template::plain(&name).fill(workflow.clone()).ok()?.text;
            }
            Some(profile.endpoint(&name).ok()?.api_type.clone())
        };
        let own_api_type = text("apiTypeConfigFileName").map(str::to_owned);
        let api_type = own_api_type.or_else(api_type_of_endpoint);
        let api_type = api_type.and_then(|name| profile.api_type(&name).ok());
        Self {
            profile,
            workflow_folder: folder.and_then(|it| text(it.key)).unwrap_or_default(),
            preset_family: api_type.map(|it| it.preset_type.clone()),
        }
    }

    /// The paths that a run tries for this name, in order.
    pub fn paths(&self, kind: FileKind, name: &str) -> Vec<String> {
        let profile = self.profile;
        match (kind, &self.preset_family) {
            (FileKind::Workflow, _) => vec![profile.workflow_path(self.workflow_folder, name)],
            (FileKind::Endpoint, _) => vec![profile.endpoint_path(name)],
            (FileKind::Schema, _) => profile.schema_paths(name).into(),
            (FileKind::Preset, _) if supplies_samplers(profile, name) => {
                vec![profile.endpoint_path(name)]
            }
            (FileKind::Preset, Some(family)) => profile.preset_paths(family, name).into(),
            (FileKind::Preset, None) => Vec::new(),
            _ => vec![kind.path(&[name])],
        }
    }

    /// The path of the file that a run would read.
    pub fn find(&self, kind: FileKind, name: &str) -> Option<String> {
        let exists = |path: &String| self.profile.config.exists(path);
        self.paths(kind, name).into_iter().find(exists)
    }
}

/// Whether the preset `name` is an endpoint's `presetSamplers`, and so needs no file of its own.
pub(crate) fn supplies_samplers(profile: &Profile, name: &str) -> bool {
    matches!(samplers_of(profile, name), Ok(Some(_)))
}

/// Fails if a node's preset needs a file, and that is missing or broken.
pub(crate) fn preset_file(profile: &Profile, api_type: &ApiType, name: &str) -> Result<()> {
    if name.is_empty() || supplies_samplers(profile, name) {
        return Ok(());
    }
    profile.preset(api_type, name).map(drop)
}

/// What the workflows that `caller` runs, at any depth, take their input `number` to name.
pub(crate) fn input_referents(profile: &Profile, caller: &Node, number: usize) -> Vec<Referent> {
    let calls = |node: &Node| Declaration::of_node(node, profile).calls.into_iter();
    let passed = calls(caller).map(|call| (call.callee, number));
    let (mut waiting, mut seen) = (Vec::from_iter(passed), HashSet::new());
    let mut referents = Vec::new();
    while let Some((callee, number)) = waiting.pop() {
        let Ok(workflow) = callee.load(profile) else {
            continue;
        };
        if !seen.insert((workflow.path.clone(), number)) {
            continue;
        }
        let placeholder = format!("{{agent{number}Input}}");
        for node in &workflow.nodes {
            let holds_input = |(key, _): &(&str, _)| node.json()[*key] == *placeholder;
            referents.extend(node.referents().filter(holds_input).map(|(_, it)| it));
            for call in calls(node) {
                for (number, input) in (1..).zip(call.inputs.iter()) {
                    if input.as_ref().is_some_and(|it| it.source() == placeholder) {
                        waiting.push((call.callee.clone(), number));
                    }
                }
            }
        }
    }
    referents
}
