//! The tools that a setup has to offer, and those that are on in the chat.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::app::chat::reply::History;
use crate::app::chat::{Header, Message, Tree};
use crate::app::documents::DocumentFolder;
use crate::app::setup::WorkflowChoice;
use crate::app::storage::record::Record;
use crate::engine::config::Files;
use crate::engine::tools::{ChatTools, McpServer, ToolKind, ToolSource};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Offer {
    Python,
    /// By its folder.
    Documents(String),
    Mcp(String),
}

impl Offer {
    pub fn all(files: &Files) -> Vec<Self> {
        let documents = DocumentFolder::inside_documents(files).into_iter();
        let servers = McpServer::names(files).map(|name| Self::Mcp(name.to_owned()));
        let all = [Self::Python].into_iter();
        all.chain(documents.map(|it| Self::Documents(it.0)))
            .chain(servers)
            .collect()
    }

    /// Its name, and what it is.
    pub fn words(&self) -> (String, &'static str) {
        match self {
            Self::Python => (
                "Python".to_owned(),
                "Calculates, and reads attached files. It reaches no network.",
            ),
            Self::Documents(folder) => (
                DocumentFolder(folder.clone()).name().to_owned(),
                "Searches these documents.",
            ),
            Self::Mcp(name) => (name.clone(), "An MCP server. Its calls need your approval."),
        }
    }

    /// As a node's list of tools has it.
    pub fn entry(&self) -> Value {
        match self {
            Self::Python => json!({ ToolKind::Python.key(): true }),
            Self::Documents(folder) => json!({ ToolKind::Documents.key(): folder }),
            Self::Mcp(name) => json!({ ToolKind::Mcp.key(): name }),
        }
    }

    fn is_in(&self, files: &Files) -> bool {
        match self {
            Self::Python => true,
            Self::Documents(folder) => files.paths_under(&format!("{folder}/")).next().is_some(),
            Self::Mcp(name) => files.get(&McpServer::path(name)).is_some(),
        }
    }

    fn source(&self) -> ToolSource {
        match self {
            Self::Python => ToolSource::python(),
            Self::Documents(folder) => ToolSource::documents(folder),
            Self::Mcp(name) => ToolSource::mcp(name),
        }
    }
}

/// For every chat on the plain workflow.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ToolsOn(Vec<Offer>);

impl Record for ToolsOn {
    const VERSION: u32 = 1;
}

impl ToolsOn {
    /// Any other workflow has the tools that its steps name.
    pub fn apply_to(workflow: &WorkflowChoice) -> bool {
        *workflow == WorkflowChoice::default()
    }

    /// Without those that have been removed from the setup.
    pub fn among<'a>(&'a self, files: &'a Files) -> impl Iterator<Item = &'a Offer> {
        self.0.iter().filter(|offer| offer.is_in(files))
    }

    pub fn set(&mut self, offer: &Offer, is_on: bool) {
        self.0.retain(|other| other != offer);
        self.0.extend(is_on.then(|| offer.clone()));
    }

    /// For the run that writes `reply` after `history`. Of files with one name, the newest counts.
    pub fn for_reply(
        &self,
        files: &Files,
        header: &Header,
        tree: &Tree,
        history: &History,
        reply: &Message,
    ) -> ChatTools {
        let on = self
            .among(files)
            .filter(|_| Self::apply_to(&header.workflow));
        let earlier = history.with_attachments(tree).map(|(_, message)| message);
        let attached = earlier.chain([reply]).flat_map(|message| &message.files);
        ChatTools {
            sources: on.map(Offer::source).collect(),
            attachments: attached
                .map(|file| (plain_name(&file.name), &*file.text))
                .collect(),
            sandbox: header.id.to_string(),
            calls_so_far: reply.remembered_calls(),
        }
    }
}

/// A backup may give a file any name.
fn plain_name(name: &str) -> String {
    match name {
        "" | "." | ".." => "file".to_owned(),
        name => name.replace(['/', '\\', '\0'], "_"),
    }
}
