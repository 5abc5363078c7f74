//! How a node reaches MCP servers and Python, and runs a model's calls.

use std::sync::Arc;

use futures::future::LocalBoxFuture;

use crate::engine::Result;
use crate::engine::conversation::ToolCall;
use crate::engine::nodes::Behaviour;
use crate::engine::services::{PermissionDenied, PermissionRequest};
use crate::engine::tools::{ChatTools, McpClient, PythonJob, PythonOutcome};

pub(crate) trait ToolContext {
    fn chat_tools(&self) -> &ChatTools;

    /// Whether it runs because a model has called a tool.
    fn is_in_tool(&self) -> bool;

    /// Nothing is sent yet.
    fn mcp_client(&self, server: &str) -> Result<McpClient>;

    /// This may wait for the user.
    fn ask_permission<'a>(
        &'a self,
        request: PermissionRequest<'a>,
    ) -> LocalBoxFuture<'a, Result<(), PermissionDenied>>;

    fn run_python<'a>(&'a self, job: PythonJob<'a>) -> LocalBoxFuture<'a, Result<PythonOutcome>>;

    /// Runs the calls of one answer side by side, each as a step within this node's.
    ///
    /// A failure is that call's result. Only one of the turn's limits is an error.
    fn run_tool_steps<'a>(
        &'a self,
        steps: Vec<ToolStep<'a>>,
    ) -> LocalBoxFuture<'a, Result<Vec<Arc<str>>>>;

    /// If this node has streamed the reply, the caller gets only these of its tool calls.
    fn pass_on_calls(&self, calls: &[ToolCall]);
}

/// One call of a model's.
pub(crate) struct ToolStep<'a> {
    /// As the model knows the tool.
    pub name: &'a str,
    /// As the model wrote them.
    pub arguments: String,
    /// Whose tool it is, in words. Empty for a tool that nobody offered.
    pub origin: &'a str,
    pub body: Box<dyn Behaviour + 'a>,
}
