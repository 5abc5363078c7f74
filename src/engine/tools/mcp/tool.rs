//! A server's tools, and the results of their calls.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::headers::MirroredArgument;
use super::keys::Keys;
use crate::engine::template::python::spaced_json;

#[derive(Clone)]
pub(crate) struct McpTool {
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
    pub(super) mirrored: Vec<MirroredArgument>,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub tools: Vec<McpTool>,
    /// The name of each tool that cannot be used, and why.
    pub broken: Vec<(String, &'static str)>,
}

impl Listing {
    pub(super) fn add(&mut self, definition: Value) {
        let name = definition["name"].as_str().unwrap_or_default().to_owned();
        match McpTool::parse(&name, definition) {
            _ if self.lists(&name) => {}
            Ok(tool) => self.tools.push(tool),
            Err(why) => self.broken.push((name, why)),
        }
    }

    /// Whether the server has a tool of this name, usable or not.
    pub fn lists(&self, name: &str) -> bool {
        self.named(name).is_some() || self.broken.iter().any(|(known, _)| known == name)
    }

    pub fn named(&self, name: &str) -> Option<&McpTool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

impl McpTool {
    /// For a dry run, which knows only the name.
    pub fn stand_in(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            description: String::new(),
            parameters: json!({ "type": "object", "properties": {} }),
            mirrored: Vec::new(),
        }
    }

    fn parse(name: &str, mut definition: Value) -> Result<Self, &'static str> {
        if name.is_empty() {
            return Err("it has no name");
        }
        let mut parameters = match definition["inputSchema"].take() {
            Value::Null => Map::new(),
            Value::Object(schema) => schema,
            _ => return Err("its schema is no object"),
        };
        if parameters.entry("type").or_insert("object".into()) != "object" {
            return Err("its schema does not describe an object");
        }
        // OpenAI refuses a schema without it.
        parameters.entry("properties").or_insert(json!({}));
        let parameters = Value::Object(parameters);
        // A provider refuses the whole request over one such schema.
        if !is_schema(&parameters) {
            return Err("its schema is not valid");
        }
        Ok(Self {
            name: name.to_owned(),
            description: definition["description"]
                .as_str()
                .unwrap_or_default()
                .into(),
            mirrored: MirroredArgument::all_in(&parameters)
                .ok_or("its schema has an invalid x-mcp-header")?,
            parameters,
        })
    }

    /// Changes with its description and its schema. It is SHA-256, so that a server cannot change them unnoticed.
    pub fn digest(&self) -> String {
        let definition = json!([self.description, self.parameters]).to_string();
        BASE64_STANDARD.encode(Sha256::digest(definition))
    }
}

/// Checks only the keywords that every provider reads.
fn is_schema(schema: &Value) -> bool {
    const TYPES: [&str; 7] = [
        "array", "boolean", "integer", "null", "number", "object", "string",
    ];
    let is_type = |name: &Value| TYPES.iter().any(|known| name == known);
    let is_valid = |(keyword, value): (&String, &Value)| match (keyword.as_str(), value) {
        ("type", Value::Array(names)) => names.iter().all(is_type),
        ("type", name) => is_type(name),
        ("properties", Value::Object(members)) => members.values().all(is_schema),
        ("items" | "anyOf" | "oneOf" | "allOf", Value::Array(all)) => all.iter().all(is_schema),
        ("items", item) => is_schema(item),
        ("required" | "enum", list) => list.is_array(),
        ("properties" | "anyOf" | "oneOf" | "allOf", _) => false,
        _ => true,
    };
    schema.is_boolean() || schema.as_object().is_some_and(|it| it.iter().all(is_valid))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolResult {
    content: Option<Vec<Value>>,
    structured_content: Option<Value>,
    is_error: Option<bool>,
    #[serde(skip)]
    pub(super) keys: Keys,
}

impl ToolResult {
    /// For a workflow: all of it. The error is the tool's own.
    pub fn into_output(self) -> Result<String, String> {
        self.written("", spaced_json)
    }

    /// For a model, which can do nothing with the Base64 of a picture or a sound.
    pub fn into_words(self) -> Result<String, String> {
        self.written("\n", |part| {
            let binary = [part, &part["resource"]].into_iter();
            match binary
                .into_iter()
                .find(|it| it["data"].is_string() || it["blob"].is_string())
            {
                Some(it) => format!("[Data of type {} is left out.]", it["mimeType"]),
                None => part.to_string(),
            }
        })
    }

    fn written(self, separator: &str, print_part: fn(&Value) -> String) -> Result<String, String> {
        let part = |part: &Value| match part["text"].as_str() {
            Some(text) if part["type"] == "text" => text.to_owned(),
            _ => print_part(part),
        };
        let content = || Vec::from_iter(self.content.iter().flatten().map(part)).join(separator);
        match &self.structured_content {
            _ if self.is_error == Some(true) => Err(self.keys.hidden_in(&content())),
            Some(structured) => Ok(self.keys.hidden_in(&print_part(structured))),
            None => Ok(self.keys.hidden_in(&content())),
        }
    }
}
