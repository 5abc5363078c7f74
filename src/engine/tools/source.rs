//! Where a node's tools come from.

use serde_json::Value;

use crate::engine::config::fields::{
    Field, FieldGroup, FieldKind, FieldValue, Reader, Structure, expected, fields, key,
};
use crate::engine::config::{FileKind, Files, Seconds};
use crate::engine::conversation::ToolCall;
use crate::engine::template::Syntax;
use crate::engine::{Error, Result};

#[derive(Clone)]
pub(crate) enum ToolSource {
    Mcp(McpSource),
    Workflow(WorkflowSource),
    Documents(DocumentSource),
    Python(PythonSource),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ToolKind {
    Mcp,
    Workflow,
    Documents,
    Python,
}

fields! {
    #[derive(Clone)]
    pub(crate) struct McpSource {
        /// Its name in Settings, which is that of its file in `Configs/MCPServers`.
        #[label = "MCP server"]
        pub server: String = key(ToolKind::Mcp.key()).required(),
        /// The names of the tools to offer. Default: all that it has.
        #[label = "Only these tools"]
        pub only: Option<Vec<String>> = key("only").common(),
    }
}

fields! {
    #[derive(Clone)]
    pub(crate) struct WorkflowSource {
        /// The workflow to run. The output of its responder is the result.
        #[label = "Workflow"]
        pub name: String = key(ToolKind::Workflow.key()).names(FileKind::Workflow).required(),
        /// Tells the model what it is for. Default: the workflow's own description.
        #[label = "Description"]
        pub description: String = key("description").common(),
        /// The names of its arguments, which become `agent1Input`, `agent2Input` and so on.
        #[label = "Arguments"]
        pub inputs: Vec<String> = key("inputs").common(),
    }
}

fields! {
    #[derive(Clone)]
    pub(crate) struct DocumentSource {
        /// The workspace folder that holds the documents.
        #[label = "Documents folder"]
        pub folder: String = key(ToolKind::Documents.key()).required(),
        /// Tells the model what they are about.
        #[label = "Description"]
        pub description: String = key("description").common(),
    }
}

fields! {
    #[derive(Clone)]
    pub(crate) struct PythonSource {
        /// Runs the model's code in a sandbox, with the chat's attached files.
        #[label = "Python"]
        pub is_on: bool = key(ToolKind::Python.key()).or("true").common(),
        /// Seconds for one run.
        #[label = "Longest run"]
        pub timeout: Seconds = key("timeout").or("30"),
    }
}

impl ToolKind {
    pub const ALL: [Self; 4] = [Self::Mcp, Self::Workflow, Self::Documents, Self::Python];

    /// The key that makes an entry one of this kind.
    pub const fn key(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Workflow => "workflow",
            Self::Documents => "documents",
            Self::Python => "python",
        }
    }

    /// None unless `entry` has the key of exactly one kind.
    pub fn of(entry: &Value) -> Option<Self> {
        let mut kinds = (Self::ALL.into_iter()).filter(|kind| entry.get(kind.key()).is_some());
        kinds.next().filter(|_| kinds.next().is_none())
    }

    pub fn fields(self) -> FieldGroup {
        match self {
            Self::Mcp => FieldGroup::of::<McpSource>(),
            Self::Workflow => FieldGroup::of::<WorkflowSource>(),
            Self::Documents => FieldGroup::of::<DocumentSource>(),
            Self::Python => FieldGroup::of::<PythonSource>(),
        }
    }
}

impl ToolSource {
    pub fn python() -> Self {
        Self::Python(Reader::new(&serde_json::Map::new(), Syntax::Plain).read())
    }

    pub fn documents(folder: &str) -> Self {
        let (folder, description) = (folder.to_owned(), String::new());
        Self::Documents(DocumentSource {
            folder,
            description,
        })
    }

    pub fn mcp(server: &str) -> Self {
        let (server, only) = (server.to_owned(), None);
        Self::Mcp(McpSource { server, only })
    }

    fn parse(entry: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let kind = ToolKind::of(entry).ok_or_else(|| {
            Error::config(
                "write an object with one of the keys mcp, workflow, documents and python.",
            )
        })?;
        // A misspelt `only` would offer every tool.
        let is_known = |key: &&String| kind.fields().fields().any(|it| it.key == *key);
        let mut keys = entry.as_object().into_iter().flat_map(|it| it.keys());
        if let Some(key) = keys.find(|key| !is_known(key) && !key.starts_with('_')) {
            let known = Vec::from_iter(kind.fields().fields().map(|it| it.key)).join(", ");
            let cause = format!("there is no such key. It takes {known}.");
            return Err(Error::config(cause).in_field(key));
        }
        match kind {
            ToolKind::Mcp => reader.nested(entry, field).map(Self::Mcp),
            ToolKind::Workflow => reader.nested(entry, field).map(Self::Workflow),
            ToolKind::Documents => reader.nested(entry, field).map(Self::Documents),
            ToolKind::Python => reader.nested(entry, field).map(Self::Python),
        }
    }
}

impl FieldValue for Vec<ToolSource> {
    const KIND: FieldKind = FieldKind::Json;
    const STRUCTURE: Structure = Structure::Tools;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let entries = value.as_array();
        let entries = entries.ok_or_else(|| expected("a list of tools", value))?;
        let source = |(number, entry)| {
            let source = ToolSource::parse(entry, field, reader);
            source.map_err(|error| error.in_item(&format!("tool {number}")))
        };
        let mut sources: Self = (1_usize..)
            .zip(entries)
            .map(source)
            .collect::<Result<_>>()?;
        sources.retain(|it| !matches!(it, ToolSource::Python(python) if !python.is_on));
        Ok(sources)
    }
}

/// What a chat adds to its runs.
#[derive(Default)]
pub(crate) struct ChatTools {
    /// For the node that replies, beside its own.
    pub sources: Vec<ToolSource>,
    /// The files that a model's code can read, by name.
    pub attachments: Files,
    /// Names the chat, so that its scripts share no interpreter with another's.
    pub sandbox: String,
    /// The remembered calls of the reply that is being continued.
    pub calls_so_far: Vec<ToolCall>,
}
