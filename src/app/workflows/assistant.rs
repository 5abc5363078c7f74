//! An assistant: the plain workflow with a system prompt of its own, and perhaps a model and tools.

use serde_json::{Value, json};

use crate::app::editor::Folder;
use crate::app::setup::json_file::{self, stem};
use crate::app::setup::{HOME_USER, Server, WorkflowChoice, samples, servers};
use crate::engine::config::{FileKind, Files};
use crate::engine::nodes::keys;
use crate::engine::run::Target;
use crate::engine::{Error, Result};

const ENDPOINT_PREFIX: &str = "Assistant ";

pub(crate) struct Assistant<'a> {
    pub name: &'a str,
    /// Plain text, in which a brace is a brace.
    pub system_prompt: &'a str,
    /// As a node lists them.
    pub tools: Vec<Value>,
    /// Without one it has the chat's model.
    pub server: Option<&'a Server>,
}

impl Assistant<'_> {
    /// The files to add to `setup`.
    pub fn files(&self, setup: &Files) -> Result<Files> {
        if self.name.is_empty() || self.name.contains('/') {
            return Err(Error::config("Type a name, with no /."));
        }
        let path =
            Folder::of(&FileKind::Workflow.path(&[HOME_USER, "*"])).path_for(self.name, setup)?;
        let mut workflow = samples::plain(self.server.map(Server::reply_limit));
        let mut node = workflow[keys::NODES][0]
            .as_object()
            .cloned()
            .unwrap_or_default();
        let prompt = self.system_prompt.replace('{', "{{").replace('}', "}}");
        let own = json!({
            keys::SYSTEM_PROMPT: if prompt.trim().is_empty() { node[keys::SYSTEM_PROMPT].clone() } else { prompt.clone().into() },
            keys::TOOLS: (!self.tools.is_empty()).then_some(&self.tools),
        });
        json_file::set(&mut node, own);
        let mut files = Files::default();
        if let Some(server) = self.server {
            // An earlier assistant of this name may have left its endpoint.
            let endpoint = servers::path_of(&[ENDPOINT_PREFIX, stem(&path)].concat());
            let endpoint = match setup.get(&endpoint) {
                Some(_) => Folder::spare_path(&endpoint, setup),
                None => endpoint,
            };
            let name = stem(&endpoint);
            files = servers::fixed_endpoint(setup, name, server);
            json_file::set(
                &mut node,
                json!({ keys::ENDPOINT: name, keys::PRESET: name }),
            );
        }
        json_file::set(
            &mut workflow,
            json!({ keys::DESCRIPTION: "An assistant of yours.", keys::NODES: [node] }),
        );
        files.insert(&path, json_file::print(&workflow.into()));
        Ok(files)
    }
}

/// The path of this workflow and the name of its model, if it is an assistant that has one of its own.
pub(crate) fn with_own_model(setup: &Files, choice: &WorkflowChoice) -> Option<(String, String)> {
    let (None, Target::Workflow { name, .. }) = (&choice.user, &choice.target) else {
        return None;
    };
    let path = FileKind::Workflow.path(&[HOME_USER, name]);
    let workflow = json_file::read(setup, &path)?;
    let [node] = &workflow.get(keys::NODES)?.as_array()?[..] else {
        return None;
    };
    let endpoint = node[keys::ENDPOINT]
        .as_str()
        .filter(|it| it.starts_with(ENDPOINT_PREFIX))?;
    Some((path, servers::model_of_endpoint(setup, endpoint)?))
}
