//! What the tools of a model are made of: MCP servers, signing in to them, and Python.
//!
//! The loop that offers them and runs their calls is in `nodes`.

mod http;
mod mcp;
mod oauth;
mod python;
mod source;

pub(crate) use http::Http;
pub(crate) use mcp::{Listing, McpClient, McpServer, McpSessions, McpTool};
pub(crate) use oauth::{Account, AccountStore, Accounts, SignInWindow};
pub(crate) use python::{PythonJob, PythonModule, PythonOutcome};
pub(crate) use source::{
    ChatTools, DocumentSource, McpSource, ToolKind, ToolSource, WorkflowSource,
};
