//! The node that calls one tool of an MCP server, with no model involved.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::tool::approval;
use crate::engine::config::Seconds;
use crate::engine::config::fields::{
    Field, FieldKind, FieldValue, Reader, Structure, expected, fields, key,
};
use crate::engine::event::Fingerprint;
use crate::engine::nodes::outside::{OnError, announce};
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::template::Template;
use crate::engine::tools::McpTool;
use crate::engine::{Error, ErrorKind, Result};

pub const MCP_TOOL_CALL: NodeType = NodeType::new::<McpToolCall>(
    "MCPToolCall",
    "Calls one tool of an MCP server, and gives its result.",
)
.called("Call an MCP tool", Purpose::Tools);

fields! {
    struct McpToolCall {
        /// Its name in Settings, which is that of its file in `Configs/MCPServers`.
        #[label = "MCP server"]
        server: Template = key("server").required(),
        /// The tool's name on that server.
        #[label = "Tool"]
        tool: Template = key("tool").required(),
        /// The tool's arguments by name. Any text in them can hold variables.
        #[label = "Arguments"]
        arguments: Arguments = key("arguments").common(),
        /// Seconds for the whole exchange.
        #[label = "Longest wait"]
        timeout: Seconds = key("timeout").or("30"),
        /// Whether a failure is an error (`raise`) or becomes the output (`return`).
        #[label = "On failure"]
        on_error: OnError = OnError::FIELD,
    }
}

#[derive(Default)]
struct Arguments(IndexMap<String, Argument>);

enum Argument {
    Text(Template),
    List(Vec<Argument>),
    Object(Arguments),
    Literal(Value),
}

impl FieldValue for Arguments {
    const KIND: FieldKind = FieldKind::Json;
    const STRUCTURE: Structure = Structure::Arguments;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let object = value.as_object();
        let object = object.ok_or_else(|| expected("an object", value))?;
        let entry =
            |(key, value): (&String, _)| Ok((key.clone(), Argument::parse(value, field, reader)?));
        object.iter().map(entry).collect::<Result<_>>().map(Self)
    }
}

impl Arguments {
    fn fill(&self, node: &dyn NodeContext) -> Result<Map<String, Value>> {
        let entry = |(key, value): (&String, &Argument)| Ok((key.clone(), value.fill(node)?));
        self.0.iter().map(entry).collect()
    }
}

impl Argument {
    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        match value {
            Value::String(_) => FieldValue::parse(value, field, reader).map(Self::Text),
            Value::Object(_) => Arguments::parse(value, field, reader).map(Self::Object),
            Value::Array(items) => {
                let items = items.iter().map(|item| Self::parse(item, field, reader));
                items.collect::<Result<_>>().map(Self::List)
            }
            literal => Ok(Self::Literal(literal.clone())),
        }
    }

    fn fill(&self, node: &dyn NodeContext) -> Result<Value> {
        match self {
            Self::Text(template) => node.fill(template).map(Value::String),
            Self::List(items) => items.iter().map(|item| item.fill(node)).collect(),
            Self::Object(members) => members.fill(node).map(Value::Object),
            Self::Literal(value) => Ok(value.clone()),
        }
    }
}

impl Behaviour for McpToolCall {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.calls_mcp_server(self.server.clone());
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let name = |template, key| {
                let filled = node.fill(template).and_then(|name| match name.trim() {
                    "" => Err(Error::config(
                        "this is empty once it is filled in. Give it a name.",
                    )),
                    name => Ok(name.to_owned()),
                });
                filled.map_err(|error| error.in_field(key))
            };
            let (server, tool) = (name(&self.server, "server")?, name(&self.tool, "tool")?);
            let arguments = self
                .arguments
                .fill(node)
                .map_err(|it| it.in_field("arguments"))?;
            self.call(node, &server, &tool, &arguments)
                .await
                .or_else(|error| {
                    self.on_error.tolerate(node, &error)?;
                    Ok(error.to_string())
                })
        }
        .boxed_local()
    }
}

impl McpToolCall {
    async fn call(
        &self,
        node: &dyn NodeContext,
        server: &str,
        tool: &str,
        arguments: &Map<String, Value>,
    ) -> Result<String> {
        let client = node.mcp_client(server)?;
        let url = &client.server.url;
        let fingerprint =
            Fingerprint::of(&[url, tool, &Value::from(arguments.clone()).to_string()]);
        if let Some(output) = announce(node, "POST", url, fingerprint) {
            return Ok(output);
        }
        // Its author wrote the node, but a model may have chosen its tool and its arguments.
        if node.is_in_tool() {
            let listed = client.list().await?.named(tool).cloned();
            let tool = listed.unwrap_or_else(|| McpTool::stand_in(tool));
            approval(node, &client, &tool, arguments).await?;
        }
        let result = client.call(tool, arguments, self.timeout.0).await?;
        result.into_output().map_err(|words| {
            let cause =
                format!("the tool \"{tool}\" of the MCP server \"{server}\" failed: {words}");
            Error::new(ErrorKind::Server { status: None }, cause)
        })
    }
}
