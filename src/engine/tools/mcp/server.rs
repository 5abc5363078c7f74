//! The file of an MCP server.

use std::time::Duration;

use indexmap::IndexMap;

use crate::engine::config::fields::{FieldKind, fields, key};
use crate::engine::config::{Choice, Config, ConfigFile, Files, Seconds, suggest};
use crate::engine::tools::oauth::Registration;
use crate::engine::{Error, Result, http_headers};

const STDIO: &str = "this server is a program (stdio), which Tabloom cannot start. Serve it over HTTP with a bridge such as mcp-proxy or supergateway, and give the bridge's address.";

fields! {
    struct ServerFile {
        /// `sse` is the older HTTP+SSE.
        transport: Choice = key("transport").kind(FieldKind::Choice(&["streamable_http", "sse", "stdio"])),
        /// The server's address.
        url: String = key("url"),
        /// Sent with every request.
        headers: IndexMap<String, String> = key("headers"),
        /// Seconds to list its tools, and for each call of a model's.
        timeout: Seconds = key("timeout").or("30"),
        /// For signing in where clients cannot register themselves.
        client_id: String = key("clientId"),
        /// The secret of that client, if it has one.
        client_secret: String = key("clientSecret"),
        /// The program of a stdio server.
        command: String = key("command"),
    }
}

pub(crate) struct McpServer {
    pub name: String,
    pub url: String,
    pub timeout: Duration,
    pub(super) is_sse: bool,
    /// Names are in lower case.
    pub(super) headers: Vec<(String, String)>,
    pub(super) registration: Option<Registration>,
}

impl McpServer {
    pub const FOLDER: &str = "Configs/MCPServers/";

    pub fn path(name: &str) -> String {
        [Self::FOLDER, name, ".json"].concat()
    }

    /// None unless `path` is that of a server's file.
    pub fn name_at(path: &str) -> Option<&str> {
        let name = path.strip_prefix(Self::FOLDER)?.strip_suffix(".json")?;
        Self::is_name(name).then_some(name)
    }

    pub fn is_name(name: &str) -> bool {
        !name.is_empty() && !name.contains(['/', '\\', ':'])
    }

    pub fn names(files: &Files) -> impl Iterator<Item = &str> {
        files.paths_under(Self::FOLDER).filter_map(Self::name_at)
    }

    pub fn load(config: &Config, name: &str) -> Result<Self> {
        let path = Self::path(name);
        if !Self::is_name(name) {
            return Err(Error::config(format!(
                "\"{name}\" cannot be the name of an MCP server. Write its file's name, without /, \\ or :."
            )));
        }
        if !config.exists(&path) {
            let remedy = match suggest(name, Self::names(config.files())) {
                Some(similar) => format!("Did you mean \"{similar}\"?"),
                None => format!("Add it in Settings, or as {path}."),
            };
            let cause = format!("there is no MCP server named \"{name}\". {remedy}");
            return Err(Error::config(cause));
        }
        Self::read(config, name, &path).map_err(|error| error.in_file(&path))
    }

    fn read(config: &Config, name: &str, path: &str) -> Result<Self> {
        let mut errors = Vec::new();
        let file = ServerFile::parse(path, config.json(path)?, &mut errors)?;
        if let Some(error) = errors.into_iter().next() {
            return Err(error);
        }
        let url = file.url.trim().to_owned();
        if file.transport.0 == "stdio" || (url.is_empty() && !file.command.is_empty()) {
            return Err(Error::config(STDIO));
        }
        if !url::Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            let cause = "write the server's whole address, such as https://example.org/mcp.";
            return Err(Error::config(cause).in_field("url"));
        }
        let header = |(name, value): (String, String)| (name.to_lowercase(), value.trim().into());
        let headers = Vec::from_iter(file.headers.into_iter().map(header));
        if let Some(refusal) = http_headers::refusal(&headers) {
            return Err(Error::config(refusal).in_field("headers"));
        }
        Ok(Self {
            name: name.to_owned(),
            url,
            timeout: file.timeout.0,
            is_sse: file.transport.0 == "sse",
            headers,
            registration: Registration::given(file.client_id, file.client_secret),
        })
    }

    pub(super) fn has_own_key(&self) -> bool {
        self.headers.iter().any(|(name, _)| name == "authorization")
    }
}
