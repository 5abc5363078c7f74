//! Files imported without their folders. Each file's content decides its path.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Import, Upload, decode, without_added_ending};
use crate::app::setup::json_file::stem;
use crate::app::setup::{HOME_USER, servers, set_current_user};
use crate::engine::config::{Config, FileKind, Files, Profile, parse_json};
use crate::engine::nodes::{NodeType, PassSettings, Slot, keys};
use crate::engine::{Error, Result};

/// A file is of the first kind of which it has a key.
const TELLING_KEYS: [(FileKind, &[&str]); 8] = [
    (FileKind::Workflow, &["nodes"]),
    (FileKind::Workflow, PassSettings::TELLING_KEYS),
    (FileKind::Endpoint, &["endpoint", "apiTypeConfigFileName"]),
    (
        FileKind::ApiType,
        &["presetType", "maxNewTokensPropertyName"],
    ),
    (
        FileKind::PromptTemplate,
        &["promptTemplateUserPrefix", "promptTemplateAssistantPrefix"],
    ),
    (
        FileKind::User,
        &[
            "currentUser",
            "customWorkflow",
            "customWorkflowOverride",
            "routingConfig",
            "endpointConfigsSubDirectory",
        ],
    ),
    (FileKind::Schema, &["$schema", "properties"]),
    (
        FileKind::Preset,
        &[
            "temperature",
            "top_p",
            "top_k",
            "min_p",
            "rep_pen",
            "repeat_penalty",
            "stop",
            "stop_sequence",
            "seed",
            "max_tokens",
        ],
    ),
];
const NODE_KEYS: [&str; 4] = [
    keys::ENDPOINT,
    keys::PROMPT,
    keys::SYSTEM_PROMPT,
    keys::WORKFLOW,
];

struct Loose {
    source: String,
    /// Its name without folders and endings.
    stem: String,
    kind: FileKind,
    json: Value,
    text: String,
}

pub fn place(uploads: Vec<Upload>, setup: &Files, import: &mut Import) {
    let mut configuration = Vec::new();
    for Upload { path, bytes } in uploads {
        let placed = decode(bytes).and_then(|text| {
            match Loose::read(&path, &text) {
                Ok(file) if path.ends_with(".json") || file.is_unmistakable() => {
                    configuration.push(file);
                }
                Err(error) if path.ends_with(".json") => return Err(error),
                // Broken JSON, which has a position, and not JSON of some other kind.
                Err(error) if is_named_json(&path) && error.place().position.is_some() => {
                    return Err(error);
                }
                _ => import.add(&path, path.clone(), text),
            }
            Ok(())
        });
        import
            .errors
            .extend(placed.err().map(|error| error.in_file(&path)));
    }

    let folders = Folders::of(&configuration, setup);
    for file in configuration {
        for path in folders.paths(&file) {
            import.add(&file.source, path, file.text.clone());
        }
    }
    if folders.user != HOME_USER {
        set_current_user(&mut import.files, &folders.user);
    }
}

impl Loose {
    fn read(source: &str, text: &str) -> Result<Self> {
        let (json, mut text) = (parse_json(text)?, text.to_owned());
        let is_typed_node = has_node_type(&json)
            && (json.get(keys::NODES).is_none() || !Slot::all_in(&json).is_empty());
        let kind = match kind_of(&json).filter(|_| !is_typed_node) {
            Some(kind) => kind,
            None if is_typed_node || NODE_KEYS.iter().any(|key| json.get(key).is_some()) => {
                text = format!("[{}]\n", text.trim_start_matches('\u{feff}').trim());
                FileKind::Workflow
            }
            None => {
                return Err(Error::config(
                    "this is no workflow, endpoint or other configuration file. A workflow is a list of nodes, or has one under \"nodes\". If a node reads this file, add it under Workspace.",
                ));
            }
        };
        let meant = without_added_ending(source).unwrap_or_else(|| source.to_owned());
        let stem = stem(meant.strip_suffix(".txt").unwrap_or(&meant)).to_owned();
        Ok(Self {
            source: source.to_owned(),
            stem,
            kind,
            json,
            text,
        })
    }

    /// Whether it is configuration although its name does not end in `.json`. Data for the
    /// workspace may well have a key such as `prompt` or `temperature`.
    fn is_unmistakable(&self) -> bool {
        let is_node = |node: &Value| has_node_type(node) || node.get(keys::ENDPOINT).is_some();
        let nodes = self.json.get("nodes").unwrap_or(&self.json).as_array();
        is_named_json(&self.source)
            || is_node(&self.json)
            || nodes.into_iter().flatten().any(is_node)
            || self.json.get("apiTypeConfigFileName").is_some()
    }

    /// A shared workflow is known by its folder.
    fn name(&self) -> &str {
        let folder = self.source.rsplit('/').nth(1);
        let is_shared = self.source.contains("_shared") && self.stem == Profile::DEFAULT_WORKFLOW;
        folder.filter(|_| is_shared).unwrap_or(&self.stem)
    }
}

fn is_named_json(path: &str) -> bool {
    without_added_ending(path).is_some()
}

fn has_node_type(json: &Value) -> bool {
    json[keys::TYPE]
        .as_str()
        .and_then(NodeType::named)
        .is_some()
}

fn kind_of(json: &Value) -> Option<FileKind> {
    if let Value::Array(nodes) = json {
        let is_node = |node: &Value| {
            NODE_KEYS
                .iter()
                .chain(&[keys::TYPE])
                .any(|key| node.get(key).is_some())
        };
        return nodes.iter().any(is_node).then_some(FileKind::Workflow);
    }
    let object = json.as_object()?;
    let told = TELLING_KEYS
        .iter()
        .find(|(_, keys)| keys.iter().any(|key| object.contains_key(*key)));
    match told {
        Some((kind, _)) => Some(*kind),
        None if object.is_empty() => Some(FileKind::Preset),
        None => object
            .values()
            .all(|route| route.get("workflow").is_some())
            .then_some(FileKind::Routing),
    }
}

/// Where the files go: to the user who came with them, else to the home user.
struct Folders {
    user: String,
    workflows: String,
    endpoints: String,
    /// Those of the endpoints that came along, and of the user's model.
    preset_types: BTreeSet<String>,
}

impl Folders {
    fn of(files: &[Loose], setup: &Files) -> Self {
        let is_user =
            |file: &&Loose| file.kind == FileKind::User && file.name() != Profile::CURRENT_USER;
        let user = files.iter().find(is_user);
        let name = user.map_or(HOME_USER, Loose::name);
        let mut known = setup.clone();
        if let Some(user) = user {
            known.insert(Profile::user_path(name), user.text.as_str());
        }
        for file in files.iter().filter(|file| file.kind == FileKind::ApiType) {
            known.insert(file.kind.path(&[file.name()]), file.text.as_str());
        }

        let mine = servers::my_server(setup).map(|server| server.api_type);
        let api_types = files
            .iter()
            .filter_map(|file| file.json["apiTypeConfigFileName"].as_str());
        let api_types = api_types.chain([mine.as_deref().unwrap_or("Open-AI-API")]);
        let preset_types = api_types
            .map(|name| servers::preset_type(&known, name))
            .collect();

        let profile = Profile::new(&Config::new(known), Some(name)).ok();
        Self {
            user: name.to_owned(),
            workflows: profile
                .as_ref()
                .map_or(name, Profile::workflow_folder)
                .to_owned(),
            endpoints: profile
                .map(|profile| profile.user.endpoint_folder.clone())
                .unwrap_or_default(),
            preset_types,
        }
    }

    fn paths(&self, file: &Loose) -> Vec<String> {
        let (kind, name) = (file.kind, file.name());
        match kind {
            FileKind::User => vec![Profile::user_path(name)],
            FileKind::Workflow => vec![kind.path(&[&self.workflows, name])],
            FileKind::Endpoint => vec![kind.path(&[&self.endpoints, name])],
            FileKind::Preset => {
                let types = self.preset_types.iter();
                types.map(|folder| kind.path(&[folder, name])).collect()
            }
            _ => vec![kind.path(&[name])],
        }
    }
}
