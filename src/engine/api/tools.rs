//! What the page and the package give an [`Engine`] for its tools.

use std::rc::Rc;

use super::Engine;
use crate::engine::Result;
use crate::engine::tools::{Accounts, ChatTools, McpClient};

impl Engine {
    pub(crate) fn with_chat_tools(mut self, tools: ChatTools) -> Self {
        self.runtime.chat_tools = Rc::new(tools);
        self
    }

    /// Sends MCP servers the tokens of these accounts.
    pub(crate) fn with_accounts(mut self, accounts: Accounts) -> Self {
        self.runtime.accounts = Some(Rc::new(accounts));
        self
    }

    pub(crate) fn mcp_client(&self, server: &str) -> Result<McpClient> {
        self.runtime.mcp_client(&self.config, server)
    }
}
