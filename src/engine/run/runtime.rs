//! What an engine shares with all of its runs.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::State;
use crate::engine::Result;
use crate::engine::config::Config;
use crate::engine::documents::Library;
use crate::engine::event::NodePath;
use crate::engine::host::{Host, Store};
use crate::engine::llm::{Client, Priorities};
use crate::engine::services::ScriptRunner;
use crate::engine::template::Literals;
use crate::engine::tools::{Accounts, ChatTools, Http, McpClient, McpServer, McpSessions};

/// Clones share their state.
#[derive(Clone)]
pub(crate) struct Runtime {
    pub host: Rc<dyn Host>,
    pub store: Option<Rc<dyn Store>>,
    pub script_runner: Option<Rc<dyn ScriptRunner>>,
    pub chat_tools: Rc<ChatTools>,
    pub accounts: Option<Rc<Accounts>>,
    mcp_sessions: Rc<McpSessions>,
    pub client: Rc<Client>,
    pub priorities: Rc<Priorities>,
    pub state: Rc<State>,
    /// It holds only what follows from the files, so detached engines share it.
    pub library: Rc<Library>,
    /// What overrides give in place of these nodes' model calls.
    pub answers: BTreeMap<NodePath, Arc<str>>,
    /// Whether the history that chat back ends get must alternate between user and assistant.
    pub alternates_turns: bool,
    /// For a row of a suite. They override the custom variables of every workflow.
    pub test_variables: Option<Rc<Literals>>,
}

impl Runtime {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self {
            client: Rc::new(Client::new(host.clone())),
            host,
            store: None,
            script_runner: None,
            chat_tools: Rc::default(),
            accounts: None,
            mcp_sessions: Rc::default(),
            answers: BTreeMap::new(),
            priorities: Rc::default(),
            state: Rc::default(),
            library: Rc::default(),
            alternates_turns: false,
            test_variables: None,
        }
    }

    pub fn mcp_client(&self, config: &Config, name: &str) -> Result<McpClient> {
        let (host, client) = (self.host.clone(), self.client.clone());
        let (server, http) = (McpServer::load(config, name)?, Http { host, client });
        Ok(self
            .mcp_sessions
            .client(server, http, self.accounts.clone()))
    }

    /// The same, with a copy of the state whose changes are never saved.
    pub fn detached(&self) -> Self {
        Self {
            state: Rc::new(self.state.scratch()),
            ..self.clone()
        }
    }
}
