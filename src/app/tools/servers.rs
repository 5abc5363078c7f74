//! Adding MCP servers to the setup: by an address, or from the block that other programs are configured with.

use serde_json::{Map, Value, json};
use url::{Host, Url};

use crate::app::setup::json_file::{self, Object};
use crate::app::setup::origin_of;
use crate::engine::config::{Config, Files, parse_json};
use crate::engine::llm::is_local;
use crate::engine::tools::{McpServer, McpTool};

const BRIDGE_TO_REMOTE: &str = "mcp-remote";

#[derive(Debug)]
pub(crate) struct NewServer {
    pub name: String,
    pub origin: String,
    /// It is to be kept as a typed key, and so stays out of the file.
    pub token: Option<String>,
    file: Object,
}

impl NewServer {
    /// Without a `name` it is called after its host. The error is for the user.
    pub fn at(address: &str, name: &str) -> Result<Self, String> {
        let address = match address.trim() {
            whole if whole.contains("://") => whole.to_owned(),
            bare if is_local(&format!("http://{bare}")) => format!("http://{bare}"),
            bare => format!("https://{bare}"),
        };
        let url = Url::parse(&address)
            .ok()
            .filter(|it| origin_of(it.as_str()).is_some());
        let url = url.ok_or("Type the server's address, such as https://example.org/mcp.")?;
        let name = Some(name.trim().to_owned()).filter(|it| !it.is_empty());
        Self::of(
            &name.unwrap_or_else(|| name_of_host(&url)),
            &json!({ "url": url.as_str() }),
        )
    }

    /// One result for each server in an `mcpServers` block.
    pub fn all_in(block: &str) -> Result<Vec<Result<Self, String>>, String> {
        // People copy it with and without the braces around it.
        let json =
            parse_json(block).or_else(|error| parse_json(&format!("{{{block}}}")).or(Err(error)));
        let json = json.map_err(|error| error.to_string())?;
        let servers = json
            .get("mcpServers")
            .or(json.get("servers"))
            .unwrap_or(&json);
        let servers = servers
            .as_object()
            .filter(|all| !all.is_empty() && all.values().all(Value::is_object));
        let servers = servers.ok_or(r#"This holds no server. Paste a block like { "mcpServers": { "name": { "url": "…" } } }."#)?;
        Ok(servers
            .iter()
            .map(|(name, entry)| Self::of(name, entry))
            .collect())
    }

    fn of(name: &str, entry: &Value) -> Result<Self, String> {
        let name = name.trim().replace(['/', '\\', ':'], "-");
        let url = entry["url"]
            .as_str()
            .or(entry["serverUrl"].as_str())
            .or_else(|| bridged_url(entry));
        let is_sse = entry["type"] == "sse" || entry["transport"] == "sse";
        let mut headers = entry["headers"].as_object().cloned().unwrap_or_default();
        let token = take_token(&mut headers);
        let mut file = Object::new();
        let transport = match url {
            None if entry["command"].is_string() => "stdio",
            _ if is_sse => "sse",
            _ => "streamable_http",
        };
        let headers = Some(headers).filter(|it| !it.is_empty());
        json_file::set(
            &mut file,
            json!({ "transport": transport, "url": url, "headers": headers }),
        );

        let files = Files::from_iter([(
            McpServer::path(&name),
            Value::from(file.clone()).to_string(),
        )]);
        let server = McpServer::load(&Config::new(files), &name);
        let server = server.map_err(|error| format!("{name} was not added: {}", error.cause()))?;
        Ok(Self {
            origin: origin_of(&server.url).unwrap_or_default(),
            name,
            token,
            file,
        })
    }

    /// For an origin whose one key is another server's.
    pub fn keep_token_in_file(&mut self) {
        if let Some(token) = self.token.take() {
            let headers = self.file.entry("headers").or_insert(json!({}));
            headers["Authorization"] = format!("Bearer {token}").into();
        }
    }

    /// Returns its name, which has a number if another server had that name.
    pub fn add_to(&self, files: &mut Files) -> String {
        let numbered = (2_usize..).map(|number| format!("{} {number}", self.name));
        let is_free = |name: &String| match files.get(&McpServer::path(name)) {
            Some(_) => json_file::read(files, &McpServer::path(name)).as_ref() == Some(&self.file),
            None => true,
        };
        let name = [self.name.clone()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        files.insert(
            McpServer::path(&name),
            json_file::print(&self.file.clone().into()),
        );
        name
    }
}

/// `tides` for `mcp.tides.example`, and `localhost 3001` for this machine.
fn name_of_host(url: &Url) -> String {
    let domain = match url.host() {
        Some(Host::Domain(name)) => name.rsplit('.').nth(1),
        _ => None,
    };
    let port = url
        .port()
        .map(|port| format!(" {port}"))
        .unwrap_or_default();
    domain.map_or_else(
        || [url.host_str().unwrap_or_default(), &port].concat(),
        str::to_owned,
    )
}

/// The address in `npx mcp-remote https://…`, which a page can reach itself.
fn bridged_url(entry: &Value) -> Option<&str> {
    let arguments = entry["args"].as_array()?.iter().filter_map(Value::as_str);
    let mut after_bridge = arguments.skip_while(|it| !it.starts_with(BRIDGE_TO_REMOTE));
    after_bridge.find(|it| it.starts_with("http"))
}

fn take_token(headers: &mut Map<String, Value>) -> Option<String> {
    let (name, value) = headers
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case("authorization"))?;
    let (name, token) = (
        name.clone(),
        value.as_str()?.strip_prefix("Bearer ")?.trim().to_owned(),
    );
    headers.shift_remove(&name);
    Some(token).filter(|it| !it.is_empty())
}

/// Of each server's file that can be used.
pub(crate) fn origins(files: &Files) -> Vec<String> {
    let origin = |name| {
        origin_of(json_file::text(&json_file::read(files, &McpServer::path(name))?, "url").trim())
    };
    McpServer::names(files).filter_map(origin).collect()
}

/// An empty value for each argument that `tool` needs, as JSON to fill in.
pub(crate) fn blank_arguments(tool: &McpTool) -> String {
    let required = tool.parameters["required"].as_array().into_iter().flatten();
    let blank = |name: &str| {
        let value = match tool.parameters["properties"][name]["type"].as_str() {
            Some("integer" | "number") => json!(0),
            Some("boolean") => json!(false),
            Some("array") => json!([]),
            Some("object") => json!({}),
            _ => json!(""),
        };
        (name.to_owned(), value)
    };
    format!(
        "{:#}",
        Value::from_iter(required.filter_map(Value::as_str).map(blank))
    )
}
