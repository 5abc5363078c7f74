//! The arguments that a tool's schema wants repeated in headers, where a proxy can route by them.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use crate::engine::http_headers::is_name;

const MARK: &str = "x-mcp-header";
const ENCODED: (&str, &str) = ("=?base64?", "?=");
/// Their values are data, and no schemas.
const LITERALS: [&str; 4] = ["const", "default", "enum", "examples"];

#[derive(Clone)]
pub(super) struct MirroredArgument {
    /// In lower case.
    header: String,
    /// The keys that lead to the argument.
    path: Vec<String>,
}

impl MirroredArgument {
    /// None if one of the marks is invalid, which rules the tool out.
    pub fn all_in(schema: &Value) -> Option<Vec<Self>> {
        let mut found = Vec::new();
        collect(schema, Some(Vec::new()), &mut found)?;
        Some(found)
    }

    /// None if the argument is absent or null.
    pub fn header(&self, arguments: &Map<String, Value>) -> Option<(String, String)> {
        let (first, rest) = self.path.split_first()?;
        let value = rest.iter().try_fold(arguments.get(first)?, Value::get)?;
        let text = match value {
            Value::String(text) => encoded(text),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return None,
        };
        Some((self.header.clone(), text))
    }
}

/// `path` is none once the way to `schema` has led through anything but `properties`.
fn collect(
    schema: &Value,
    path: Option<Vec<String>>,
    found: &mut Vec<MirroredArgument>,
) -> Option<()> {
    if let Value::Array(items) = schema {
        return items.iter().try_for_each(|it| collect(it, None, found));
    }
    for (key, value) in schema.as_object().into_iter().flatten() {
        match key.as_str() {
            MARK => {
                let name = value.as_str().filter(|name| is_name(name))?;
                let header = format!("mcp-param-{}", name.to_ascii_lowercase());
                let is_plain = matches!(schema["type"].as_str()?, "string" | "integer" | "boolean");
                let is_new = found.iter().all(|other| other.header != header);
                let path = path.clone().filter(|_| is_plain && is_new)?;
                found.push(MirroredArgument { header, path });
            }
            "properties" => {
                for (name, inner) in value.as_object().into_iter().flatten() {
                    let inner_path = path
                        .as_ref()
                        .map(|it| [it.clone(), vec![name.clone()]].concat());
                    collect(inner, inner_path, found)?;
                }
            }
            key if LITERALS.contains(&key) => {}
            _ => collect(value, None, found)?,
        }
    }
    Some(())
}

/// As it is if a header can carry it unchanged, and else in Base64.
pub(super) fn encoded(text: &str) -> String {
    let (start, end) = ENCODED;
    let is_plain = text.chars().all(|c| matches!(c, ' '..='~'))
        && text.trim() == text
        && !(text.starts_with(start) && text.ends_with(end));
    match is_plain {
        true => text.to_owned(),
        false => [start, &BASE64_STANDARD.encode(text), end].concat(),
    }
}
