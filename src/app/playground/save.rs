//! Writing the current variant into a workflow. Both ways give the draft's new origin.

use serde_json::{Value, json};

use super::open::read_workflow;
use super::stand_ins::endpoint_name;
use super::{Origin, PlaygroundDraft, VariableKind};
use crate::app::editor::{Edit, NODES, Part};
use crate::app::setup::json_file::{self, Object};
use crate::app::setup::{HOME_USER, MY_MODEL};
use crate::engine::config::{Config, Files, Profile};
use crate::engine::nodes::{ListId, keys};
use crate::engine::{Error, Result};

/// Writes the fields and the custom variables that were changed here, and leaves the rest of the
/// file as it is.
pub fn back(files: &mut Files, draft: &PlaygroundDraft, origin: &Origin) -> Result<Origin> {
    let Origin { file, number, .. } = origin;
    let (nodes, _) = read_workflow(files, file)?;
    if nodes.get(number.wrapping_sub(1)).and_then(Value::as_object) != Some(&origin.node) {
        let cause = format!(
            "node {number} has been changed or moved since it was opened here, so nothing was \
             saved. Open it again, or save this as a new workflow."
        );
        return Err(Error::config(cause).in_file(file));
    }

    let node = draft.node_with(draft.shown);
    let mut edits = Vec::new();
    for key in origin.node.keys().chain(node.keys()) {
        if node.get(key) != origin.node.get(key) {
            edits.push(Edit::Set(
                Part::Node(*number),
                key.clone(),
                node.get(key).cloned(),
            ));
        }
    }
    let mut variables = origin.variables.clone();
    for (name, value) in &draft.variables {
        if draft.kind_of(name) == VariableKind::Custom && variables.get(name) != Some(value) {
            variables.insert(name.clone(), value.clone());
            edits.push(Edit::Set(Part::Root, name.clone(), Some(value.clone())));
        }
    }
    let (file, list) = ListId::of_path(file);
    let text = files.get(file).unwrap_or_default().to_owned();
    let text = edits
        .iter()
        .try_fold(text, |text, edit| edit.apply_in(&list, &text));
    files.insert(file, text.map_err(|error| error.in_file(file))?);
    Ok(Origin {
        node,
        variables,
        ..origin.clone()
    })
}

/// Makes a workflow of this one node. Earlier outputs and inputs become its custom variables, and
/// the user's model takes the place of a missing endpoint.
pub fn as_new(files: &mut Files, draft: &PlaygroundDraft, name: &str) -> Result<Origin> {
    let user = draft.user.as_deref().unwrap_or(HOME_USER);
    let profile = Profile::new(&Config::new(files.clone()), Some(user))?;
    let file = free_path(&profile, name.trim())?;

    let mut node = draft.node_with(draft.shown);
    json_file::set(
        &mut node,
        json!({ keys::RETURN_TO_USER: true, keys::IS_RESPONDER: null }),
    );
    let lacks_endpoint = files
        .get(&profile.endpoint_path(&endpoint_name(draft)?))
        .is_none();
    let is_unnamed = json_file::text(&node, keys::ENDPOINT).is_empty();
    if user == HOME_USER && draft.has_model() && (lacks_endpoint || is_unnamed) {
        json_file::set(
            &mut node,
            json!({ keys::ENDPOINT: MY_MODEL, keys::PRESET: MY_MODEL }),
        );
    }
    let mut workflow: Object = draft.variables.clone();
    workflow.insert(NODES.to_owned(), json!([node]));
    files.insert(&file, json_file::print(&workflow.into()));
    Ok(Origin {
        file,
        number: 1,
        node,
        variables: draft.variables.clone(),
    })
}

fn free_path(profile: &Profile, name: &str) -> Result<String> {
    let path = profile.workflow_path("", name);
    let mut paths = profile.config.files().iter().map(|(path, _)| path);
    let cause = if name.is_empty() {
        "Give the workflow a name.".to_owned()
    } else if name.contains(['/', '\\', ':', '*', '?', '"', '<', '>', '|']) {
        "A file's name cannot hold any of / \\ : * ? \" < > |.".to_owned()
    } else if paths.any(|other| other.to_lowercase() == path.to_lowercase()) {
        format!("There is a workflow named \"{name}\" already. Choose another name.")
    } else {
        return Ok(path);
    };
    Err(Error::config(cause))
}

impl PlaygroundDraft {
    /// Restores the origin from before a save, unless another node has been opened since.
    pub fn save_undone(&mut self, before: Origin) {
        let is_same = |it: &&mut Origin| it.file == before.file && it.number == before.number;
        if let Some(origin) = self.origin.as_mut().filter(is_same) {
            *origin = before;
        }
    }

    /// Makes the node that was just saved this draft's origin.
    pub fn saved_as(&mut self, origin: Origin) {
        self.node = origin.node.clone();
        self.responds |= self.parsed_node().asks_to_respond() && origin.number == 1;
        self.origin = Some(origin);
    }
}
