//! An assistant: the plain workflow with a system prompt of its own, and perhaps a model and tools.

use serde_json::{Value, json};

use crate::app::editor::Folder;
use crate::app::setup::json_file::{self, stem};
use crate::app::setup::{HOME_USER, Model, Server, samples, servers};
use crate::engine::config::{FileKind, Files};
use crate::engine::nodes::keys;
use crate::engine::text::clipped;
use crate::engine::{Error, Result};

const DESCRIPTION_CHARACTERS: usize = 80;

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
        let path_for = |kind: FileKind, name: &str| {
            Folder::of(&kind.path(&[HOME_USER, "*"])).path_for(name, setup)
        };
        let path = path_for(FileKind::Workflow, self.name)?;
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
        let mut description = clipped(
            self.system_prompt.trim().lines().next().unwrap_or_default(),
            DESCRIPTION_CHARACTERS,
        )
        .replace(['{', '}'], "");
        let mut files = Files::default();
        if let Some(server) = self.server {
            let endpoint = path_for(FileKind::Endpoint, &format!("{} model", stem(&path)))?;
            let name = stem(&endpoint);
            files = servers::fixed_endpoint(setup, name, server);
            json_file::set(
                &mut node,
                json!({ keys::ENDPOINT: name, keys::PRESET: name }),
            );
            description = format!("Always on {}. {description}", Model::label(&server.model));
        }
        json_file::set(
            &mut workflow,
            json!({ keys::DESCRIPTION: description.trim(), keys::NODES: [node] }),
        );
        files.insert(&path, json_file::print(&workflow.into()));
        Ok(files)
    }
}
