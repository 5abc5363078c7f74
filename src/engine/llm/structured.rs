//! Replies in a given shape: a node's JSON Schema, or a tool call that is forced through one.

use std::fmt::Write;

use serde_json::{Value, json};

use super::calls::CallPart;
use super::object::{Object, place};
use super::providers::Forcing;
use super::tools::{Choice, Tool};
use super::wire::{claude_schema, has_free_keys};
use super::{Backend, Tools};
use crate::engine::config::Profile;
use crate::engine::{Error, Result};

const SCHEMA_FIELD: &str = "structuredOutputFile";
const SCHEMA_NAME: &str = "wilmer_structured_output";

/// What is put around a schema.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Raw,
    OpenAiChat,
    Responses,
    Claude,
}

impl Style {
    /// None if the backend takes no schema.
    fn of(backend: &Backend) -> Option<Self> {
        let slot = &backend.api_type.structured_output;
        let style = match slot.style.as_str() {
            "raw" => Self::Raw,
            "openaiJsonSchema" => Self::OpenAiChat,
            "responsesJsonSchema" => Self::Responses,
            "claudeJsonSchema" => Self::Claude,
            _ => return None,
        };
        let fits = backend.format.facts.schema_styles.contains(&style);
        (fits && !slot.field.is_empty() && !backend.accepted.refuses_schema()).then_some(style)
    }
}

/// What the system prompt must gain if the tools are forced, since they are then not sent.
pub fn forced_tool_instructions(backend: &Backend, tools: &Tools) -> Option<String> {
    if forcing(backend, tools) != Some(Forcing::Schema) {
        return None;
    }
    let which = wanted_tool(tools, "one of the tools below");
    let mut text = format!(
        "Answer by calling {which}. Write one JSON object and nothing else. Its \"name\" is the \
         tool's name, and its \"arguments\" is an object that fits the tool's parameters."
    );
    for tool in tools.functions() {
        let Tool {
            name,
            description,
            parameters,
        } = tool;
        write!(
            text,
            "\n\nTool: {name}\nDescription: {description}\nParameters: {parameters}"
        )
        .ok()?;
    }
    Some(text)
}

/// What asks for a call where the tools are sent, but the server enforces no choice.
pub fn call_instruction(tools: &Tools) -> String {
    let which = wanted_tool(tools, "one of your tools");
    format!("Answer by calling {which}, and not in words.")
}

/// What asks for a reply in the shape of `schema`, where the server enforces none.
pub fn schema_instruction(schema: &Value) -> String {
    format!(
        "Write one JSON value and nothing else, with no code fence. It must fit this JSON Schema: {schema}"
    )
}

fn wanted_tool(tools: &Tools, any: &str) -> String {
    match tools.chosen() {
        Choice::Named(name) => format!("the tool {name}"),
        _ => any.to_owned(),
    }
}

/// How the call that `tools` require is brought about. None if they require none.
pub(super) fn forcing(backend: &Backend, tools: &Tools) -> Option<Forcing> {
    let is_required = matches!(tools.chosen(), Choice::Required | Choice::Named(_));
    (is_required && tools.functions().next().is_some()).then(|| match backend.accepted.forcing() {
        Forcing::Schema if takes_schema(backend) => Forcing::Schema,
        Forcing::Schema if !backend.accepted.fits_requests() => Forcing::Native,
        Forcing::Schema => Forcing::Instruction,
        forcing => forcing,
    })
}

pub(crate) fn takes_schema(backend: &Backend) -> bool {
    Style::of(backend).is_some()
}

/// The schema if the server is to enforce it, and the schema if the system prompt is to describe it.
pub fn enforced_or_described(
    backend: &Backend,
    schema: Option<Value>,
    warnings: &mut Vec<String>,
) -> (Option<Value>, Option<Value>) {
    match Style::of(backend) {
        Some(Style::Claude) if schema.as_ref().is_some_and(has_free_keys) => {
            warnings.push(format!(
                "The schema has an object with free keys, which the model of endpoint \"{}\" cannot \
                 be held to, so the system prompt asks for it instead. To have it enforced, use a \
                 list of objects with fixed properties.",
                backend.name
            ));
            (None, schema)
        }
        Some(_) => (schema, None),
        None => (None, schema.filter(|_| backend.accepted.fits_requests())),
    }
}

/// The schema of the reply, from the node's `file` or from the `forced` tools.
pub fn schema(
    profile: &Profile,
    backend: &Backend,
    file: &str,
    forced: Option<&Tools>,
) -> Result<Option<Value>> {
    if file.is_empty() || !backend.takes_messages() {
        return Ok(forced.map(call_schema));
    }
    let refuse = |cause: String| Err(Error::config(cause).in_field(SCHEMA_FIELD));
    if forced.is_some() {
        return refuse(format!(
            "the request forces a tool call, so the reply cannot follow the schema \"{file}\" as \
             well. Remove {SCHEMA_FIELD} or allowTools from the node."
        ));
    }
    let schema = profile
        .schema(file)
        .map_err(|error| error.in_field(SCHEMA_FIELD))?;
    if schema.0.is_empty() {
        return refuse(format!(
            "the schema \"{file}\" is empty. Describe the reply in it."
        ));
    }
    Ok(Some(schema.0.clone().into()))
}

/// The shape of a call of the named tool, else of any tool.
fn call_schema(tools: &Tools) -> Value {
    let of = |tool: Tool| {
        json!({
            "type": "object",
            "properties": {"name": {"const": tool.name}, "arguments": tool.parameters},
            "required": ["name", "arguments"],
        })
    };
    let named = |tool: &Tool| tools.chosen() == Choice::Named(tool.name);
    if let Some(tool) = tools.functions().find(named) {
        return of(tool);
    }
    match <[Value; 1]>::try_from(tools.functions().map(of).collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(each) => json!({ "anyOf": each }),
    }
}

/// Puts the schema where the API type says, in its style.
pub fn attach(body: &mut Object, backend: &Backend, schema: Value) {
    let slot = &backend.api_type.structured_output;
    let value = match Style::of(backend) {
        Some(Style::OpenAiChat) => json!({
            "type": "json_schema",
            "json_schema": {"name": SCHEMA_NAME, "strict": slot.strict, "schema": schema},
        }),
        Some(Style::Responses) => {
            json!({"type": "json_schema", "name": SCHEMA_NAME, "strict": slot.strict, "schema": schema})
        }
        Some(Style::Claude) => json!({"type": "json_schema", "schema": claude_schema(schema)}),
        Some(Style::Raw) | None => schema,
    };
    *place(body, &slot.field) = value;
}

/// The call that the whole of `reply` spells out, if it names one of the `offered` tools.
pub fn spelled_call(reply: &str, offered: &[String]) -> Option<CallPart> {
    let call: Value = serde_json::from_str(reply.trim()).ok()?;
    let name = offered.iter().find(|name| call["name"] == **name)?;
    call["arguments"].is_object().then(|| CallPart {
        name: name.clone(),
        arguments: call["arguments"].to_string(),
        ..CallPart::default()
    })
}
