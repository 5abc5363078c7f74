//! All the tools of one node, under the names that its model knows.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, try_join_all};
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::names::Names;
use super::tool::{Action, Tool};
use crate::engine::config::suggest;
use crate::engine::conversation::ToolCall;
use crate::engine::limits::CALLS_PER_ANSWER;
use crate::engine::nodes::context::ToolStep;
use crate::engine::nodes::{Behaviour, NodeContext};
use crate::engine::tools::{Listing, McpSource, McpTool, ToolSource};
use crate::engine::{Error, Result};

pub(crate) struct Toolbox {
    tools: IndexMap<String, Tool>,
    searches: Cell<usize>,
}

impl Toolbox {
    /// Asks MCP servers for their tools. The names in `taken` are those of the caller's.
    pub async fn open(
        node: &dyn NodeContext,
        sources: &[&ToolSource],
        taken: &[&str],
    ) -> Result<Self> {
        let of_sources = try_join_all(sources.iter().map(|source| tools_of(node, source))).await?;
        let (mut names, mut tools) = (Names::beside(taken.iter().copied()), IndexMap::new());
        for tool in of_sources.into_iter().flatten() {
            let is_same = |other: &Tool| other.name == tool.name && other.origin == tool.origin;
            if !tools.values().any(is_same) {
                tools.insert(names.take(&tool.name, &tool.owner), tool);
            }
        }
        let searches = Cell::default();
        Ok(Self { tools, searches })
    }

    /// In OpenAI's shape.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        self.tools.iter().map(|(name, tool)| {
            let function = json!({ "name": name, "description": tool.description, "parameters": tool.parameters });
            json!({ "type": "function", "function": function })
        })
    }

    /// The result of each call, in order.
    pub async fn run(&self, node: &dyn NodeContext, calls: &[ToolCall]) -> Result<Vec<Arc<str>>> {
        let steps = calls
            .iter()
            .enumerate()
            .map(|(index, call)| self.step(index, call));
        node.run_tool_steps(steps.collect()).await
    }

    fn step<'a>(&'a self, index: usize, call: &'a ToolCall) -> ToolStep<'a> {
        let (name, arguments) = (
            &call.function.name,
            call.function.arguments_text().into_owned(),
        );
        let tool = self.named(name);
        let is_search = matches!(
            tool,
            Ok(Tool {
                action: Action::Search { .. },
                ..
            })
        );
        let earlier_searches = self
            .searches
            .replace(self.searches.get() + usize::from(is_search));
        let origin = tool.as_ref().map_or("", |tool| &tool.origin);
        let request = match index < CALLS_PER_ANSWER {
            true => tool.and_then(|tool| Ok((tool, parsed(&arguments)?))),
            false => Err(Error::config(format!(
                "one answer may make at most {CALLS_PER_ANSWER} calls."
            ))),
        };
        ToolStep {
            name,
            arguments,
            origin,
            body: Box::new(Calling {
                request,
                earlier_searches,
            }),
        }
    }

    fn named(&self, name: &str) -> Result<&Tool> {
        let found = self
            .tools
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, tool)| tool).ok_or_else(|| {
            let names = Vec::from_iter(self.tools.keys().map(String::as_str)).join(", ");
            Error::config(format!(
                "there is no tool named \"{name}\". The tools are: {names}."
            ))
        })
    }
}

struct Calling<'a> {
    request: Result<(&'a Tool, Map<String, Value>)>,
    earlier_searches: usize,
}

impl Behaviour for Calling<'_> {
    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let (tool, arguments) = self.request.as_ref().map_err(Error::clone)?;
            tool.call(node, arguments, self.earlier_searches).await
        }
        .boxed_local()
    }
}

fn parsed(arguments: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(arguments).map_err(|error| {
        Error::config(format!(
            "the arguments are not a valid JSON object ({error}). Write them again."
        ))
    })
}

async fn tools_of(node: &dyn NodeContext, source: &ToolSource) -> Result<Vec<Tool>> {
    Ok(match source {
        ToolSource::Mcp(mcp) => return tools_of_server(node, mcp).await,
        ToolSource::Workflow(workflow) => vec![Tool::of_workflow(node, workflow)?],
        ToolSource::Documents(documents) => vec![Tool::of_documents(documents)],
        ToolSource::Python(python) => vec![Tool::python(
            python.timeout.0,
            &node.chat_tools().attachments,
        )],
    })
}

async fn tools_of_server(node: &dyn NodeContext, source: &McpSource) -> Result<Vec<Tool>> {
    let (server, only) = (&source.server, source.only.as_ref());
    let client = Rc::new(node.mcp_client(server)?);
    let listing = match client.last_listing() {
        _ if !node.is_dry() => client.list().await?,
        Some(listing) => listing,
        None => {
            node.warn(format!("A dry run does not ask the MCP server \"{server}\" for its tools, so the real request will have more."));
            let tools = only
                .into_iter()
                .flatten()
                .map(|name| McpTool::stand_in(name));
            Rc::new(Listing {
                tools: tools.collect(),
                ..Listing::default()
            })
        }
    };
    let is_wanted = |name: &String| only.is_none_or(|only| only.contains(name));
    for (name, why) in listing.broken.iter().filter(|(name, _)| is_wanted(name)) {
        node.warn(format!(
            "The tool \"{name}\" of the MCP server \"{server}\" is left out, since {why}."
        ));
    }
    for name in only.into_iter().flatten().filter(|it| !listing.lists(it)) {
        let similar = suggest(name, listing.tools.iter().map(|it| &*it.name));
        let remedy = similar
            .map(|it| format!(" Did you mean \"{it}\"?"))
            .unwrap_or_default();
        node.warn(format!(
            "The MCP server \"{server}\" has no tool \"{name}\".{remedy}"
        ));
    }
    let wanted = listing.tools.iter().filter(|tool| is_wanted(&tool.name));
    Ok(wanted.map(|tool| Tool::of_server(&client, tool)).collect())
}
