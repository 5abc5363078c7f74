//! One tool of each kind: what the model is told of it, and what a call does.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::engine::config::Files;
use crate::engine::nodes::context::Child;
use crate::engine::nodes::documents::search_for_model;
use crate::engine::nodes::{NodeContext, Workflow, keys};
use crate::engine::services::PermissionRequest;
use crate::engine::template::Variable;
use crate::engine::tools::{
    DocumentSource, McpClient, McpTool, PythonJob, PythonOutcome, WorkflowSource,
};
use crate::engine::{Error, Result};

const QUERY: &str = "query";
const CODE: &str = "code";

pub(super) struct Tool {
    /// Its own, which a provider may not take.
    pub name: String,
    /// What tells it from another of that name.
    pub owner: String,
    /// Whose it is, in words.
    pub origin: String,
    pub description: String,
    pub parameters: Value,
    pub action: Action,
}

pub(super) enum Action {
    Mcp {
        client: Rc<McpClient>,
        tool: McpTool,
    },
    Workflow {
        workflow: Rc<Workflow>,
        inputs: Vec<String>,
    },
    Search {
        folder: String,
    },
    Python {
        timeout: Duration,
    },
}

impl Tool {
    pub fn of_server(client: &Rc<McpClient>, tool: &McpTool) -> Self {
        Self {
            name: tool.name.clone(),
            owner: client.server.name.clone(),
            origin: format!("the MCP server {}", client.server.name),
            description: tool.description.clone(),
            parameters: tool.parameters.clone(),
            action: Action::Mcp {
                client: client.clone(),
                tool: tool.clone(),
            },
        }
    }

    pub fn of_workflow(node: &dyn NodeContext, source: &WorkflowSource) -> Result<Self> {
        let workflow = node.profile().workflow("", &source.name)?;
        let description = match (
            source.description.trim(),
            workflow.variables.get(keys::DESCRIPTION),
        ) {
            ("", Some(Variable::Authored(own))) => own.source().to_owned(),
            ("", Some(Variable::Text(own))) => own.to_string(),
            (given, _) => given.to_owned(),
        };
        let inputs = source.inputs.clone();
        Ok(Self {
            name: source.name.clone(),
            owner: "workflow".to_owned(),
            origin: format!("the workflow {}", source.name),
            description,
            parameters: texts_named(&inputs),
            action: Action::Workflow { workflow, inputs },
        })
    }

    pub fn of_documents(source: &DocumentSource) -> Self {
        let folder = source.folder.trim().trim_end_matches('/').to_owned();
        let name = folder.rsplit('/').next().unwrap_or_default().to_owned();
        let description = format!(
            "Searches the documents \"{name}\", and gives the passages that best match the query. Cite one by its number, as in [1]. {}",
            source.description
        );
        Self {
            name: "search_documents".to_owned(),
            owner: name,
            origin: format!("the documents in {folder}"),
            description: description.trim_end().to_owned(),
            parameters: texts_named(&[QUERY.to_owned()]),
            action: Action::Search { folder },
        }
    }

    pub fn python(timeout: Duration, attachments: &Files) -> Self {
        let mut description = "Runs Python code, and gives what it prints and the value of its last line. Use it for arithmetic, dates and data. \
            It has only the standard library and no network, and keeps no variable or file from one call to the next."
            .to_owned();
        let files = Vec::from_iter(attachments.paths_under(""));
        if !files.is_empty() {
            description += &format!(
                " These text files are in its working folder: {}",
                json!(files)
            );
        }
        Self {
            name: "python".to_owned(),
            owner: "run".to_owned(),
            origin: "Python".to_owned(),
            description,
            parameters: texts_named(&[CODE.to_owned()]),
            action: Action::Python { timeout },
        }
    }

    /// `earlier_searches` counts those of this node, whose passages have taken the first numbers.
    pub async fn call(
        &self,
        node: &dyn NodeContext,
        arguments: &Map<String, Value>,
        earlier_searches: usize,
    ) -> Result<String> {
        match &self.action {
            Action::Mcp { client, tool } => {
                approval(node, client, tool, arguments).await?;
                let result = client.call(&tool.name, arguments, client.server.timeout);
                result.await?.into_words().map_err(Error::config)
            }
            Action::Workflow { workflow, inputs } => {
                let inputs = inputs
                    .iter()
                    .map(|name| text_of(arguments, name).map(Arc::from));
                let child = Child {
                    inputs: inputs.collect::<Result<_>>()?,
                    ..Child::default()
                };
                node.run_child(workflow.clone(), child).await
            }
            Action::Search { folder } => {
                search_for_model(node, folder, &text_of(arguments, QUERY)?, earlier_searches).await
            }
            Action::Python { timeout } => {
                let (code, files) = (text_of(arguments, CODE)?, &node.chat_tools().attachments);
                let job = PythonJob::of_model(&code, files, *timeout);
                let PythonOutcome { printed, result } = node.run_python(job).await?;
                result
                    .map(|value| [&*printed, &value].concat())
                    .map_err(|raised| match &*printed {
                        "" => Error::config(raised),
                        _ => Error::config(format!("{raised}\nBefore that it printed:\n{printed}")),
                    })
            }
        }
    }
}

/// Waits until the user, or the host, allows a call that a model has chosen.
pub(super) async fn approval(
    node: &dyn NodeContext,
    client: &McpClient,
    tool: &McpTool,
    arguments: &Map<String, Value>,
) -> Result<()> {
    let request = PermissionRequest::CallTool {
        server: &client.server.name,
        url: &client.server.url,
        tool: &tool.name,
        description: &tool.description,
        digest: &tool.digest(),
        arguments,
    };
    let approved = node.ask_permission(request).await;
    approved.map_err(|why| Error::config(format!("the tool was not called, since {why}")))
}

/// The schema of an object that has a text under each of `names`.
fn texts_named(names: &[String]) -> Value {
    let properties = names
        .iter()
        .map(|name| (name.clone(), json!({ "type": "string" })));
    json!({ "type": "object", "properties": Map::from_iter(properties), "required": names })
}

fn text_of(arguments: &Map<String, Value>, name: &str) -> Result<String> {
    match arguments.get(name) {
        None | Some(Value::Null) => Err(Error::config(format!(
            "the argument \"{name}\" is missing."
        ))),
        Some(Value::String(text)) => Ok(text.clone()),
        Some(other) => Ok(other.to_string()),
    }
}
