//! A client for the tools of MCP servers: Streamable HTTP with and without a handshake, and the older HTTP+SSE.

mod client;
mod connection;
mod failure;
mod headers;
mod keys;
mod message;
mod server;
mod session;
mod sse;
mod tool;
mod transport;

pub(crate) use client::{McpClient, McpSessions};
pub(crate) use server::McpServer;
pub(crate) use tool::{Listing, McpTool};
