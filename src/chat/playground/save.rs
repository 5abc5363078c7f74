//! Writing the variant on show into a workflow. Both ways give the draft's new origin.

use serde_json::{Value, json};

use super::open::{object, read_json, read_workflow};
use super::stand_ins::endpoint_name;
use super::{Draft, Origin, VariableKind};
use crate::chat::setup::json_file::{self, Object};
use crate::chat::setup::{HOME_USER, MY_MODEL};
use crate::engine::config::{Config, Files, Profile};
use crate::engine::{Error, Result};

/// Replaces the node that was opened, and sets the custom variables that were added or changed.
pub fn back(files: &mut Files, draft: &Draft, origin: &Origin) -> Result<Origin> {
    let Origin { file, .. } = origin;
    let (mut nodes, _) = read_workflow(files, file)?;
    let is_it = |node: &Value| node.as_object() == Some(&origin.node);
    let in_place = origin
        .number
        .checked_sub(1)
        .and_then(|index| nodes.get_mut(index));
    let Some(slot) = in_place.filter(|node| is_it(node)) else {
        let cause = format!(
            "node {} has been changed or moved since it was opened here, so nothing was saved. Open \
             it again, or save this as a new workflow.",
            origin.number
        );
        return Err(Error::config(cause).in_file(file));
    };
    let node = draft.node_with(draft.shown);
    *slot = node.clone().into();

    let mut changed = draft.variables.clone();
    changed.retain(|name, value| {
        VariableKind::of(name) == VariableKind::Custom && origin.variables.get(name) != Some(value)
    });
    let mut variables = origin.variables.clone();
    variables.extend(changed.clone());
    let before = read_json(files, file)?;
    let after = if before.is_array() && changed.is_empty() {
        Value::Array(nodes)
    } else {
        let mut workflow = object(before.clone());
        workflow.extend(changed);
        workflow.insert("nodes".to_owned(), nodes.into());
        Value::Object(workflow)
    };
    if after != before {
        files.insert(file, json_file::print(&after));
    }
    Ok(Origin {
        node,
        variables,
        ..origin.clone()
    })
}

/// Makes a workflow of this one node. Earlier outputs and inputs become its custom variables, and
/// the user's model takes the place of a missing endpoint.
pub fn as_new(files: &mut Files, draft: &Draft, name: &str) -> Result<Origin> {
    let user = draft.user.as_deref().unwrap_or(HOME_USER);
    let profile = Profile::new(&Config::new(files.clone()), Some(user))?;
    let file = free_path(&profile, name.trim())?;

    let mut node = draft.node_with(draft.shown);
    json_file::set(
        &mut node,
        json!({ "returnToUser": true, "is_responder": null }),
    );
    let lacks_endpoint = files
        .get(&profile.endpoint_path(&endpoint_name(draft)?))
        .is_none();
    let is_unnamed = json_file::text(&node, "endpointName").is_empty();
    if user == HOME_USER && draft.has_field("endpointName") && (lacks_endpoint || is_unnamed) {
        json_file::set(
            &mut node,
            json!({ "endpointName": MY_MODEL, "preset": MY_MODEL }),
        );
    }
    let mut workflow: Object = draft.variables.clone();
    workflow.insert("nodes".to_owned(), json!([node]));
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

impl Draft {
    /// Goes on as the node that was just saved.
    pub fn saved_as(&mut self, origin: Origin) {
        self.node = origin.node.clone();
        self.origin = Some(origin);
    }
}
