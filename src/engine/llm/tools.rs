//! Reading tool definitions, choices and arguments, which all come in OpenAI's shape.

use serde_json::{Value, json};

use super::Tools;

pub struct Tool<'a> {
    pub name: &'a str,
    pub description: &'a str,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Choice<'a> {
    Unsaid,
    Auto,
    None,
    Required,
    Named(&'a str),
}

impl Tools {
    /// The definitions that are functions with a name.
    pub(super) fn functions(&self) -> impl Iterator<Item = Tool<'_>> {
        self.definitions.iter().filter_map(|definition| {
            let function = &definition["function"];
            Some(Tool {
                name: function["name"].as_str()?,
                description: function["description"].as_str().unwrap_or_default(),
                parameters: match &function["parameters"] {
                    Value::Object(schema) if !schema.is_empty() => schema.clone().into(),
                    _ => json!({"type": "object"}),
                },
            })
        })
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.functions().map(|tool| tool.name).collect()
    }

    pub(super) fn chosen(&self) -> Choice<'_> {
        let choice = self.choice.as_ref().unwrap_or(&Value::Null);
        match (choice.as_str(), choice["function"]["name"].as_str()) {
            (Some("auto"), _) => Choice::Auto,
            (Some("none"), _) => Choice::None,
            (Some("required"), _) => Choice::Required,
            (_, Some(name)) => Choice::Named(name),
            _ => Choice::Unsaid,
        }
    }
}

/// A call's arguments as an object, which is empty if they do not parse to one.
pub fn parsed_arguments(arguments: &Value) -> Value {
    let parsed = match arguments {
        Value::String(text) => serde_json::from_str(text).unwrap_or_default(),
        other => other.clone(),
    };
    if parsed.is_object() {
        parsed
    } else {
        json!({})
    }
}
