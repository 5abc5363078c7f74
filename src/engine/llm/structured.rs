//! Replies in a given shape: a node's JSON Schema, or a tool call that is forced through one.

use std::fmt::Write;

use serde_json::{Value, json};

use super::draft::CallPart;
use super::parameters::Object;
use super::tools::{Choice, Tool};
use super::{Backend, Tools};
use crate::engine::config::Profile;
use crate::engine::{Error, Result, limits};

const SCHEMA_FIELD: &str = "structuredOutputFile";
const RAW_STYLE: &str = "raw";
const OPENAI_STYLE: &str = "openaiJsonSchema";

/// What the system prompt must gain if the tools are forced, since they are then not sent.
pub fn forced_tool_instructions(backend: &Backend, tools: &Tools) -> Option<String> {
    if !is_forced(backend, tools) {
        return None;
    }
    let which = match tools.chosen() {
        Choice::Named(name) => format!("the tool {name}"),
        _ => "one of the tools below".to_owned(),
    };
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

pub fn is_forced(backend: &Backend, tools: &Tools) -> bool {
    takes_schema(backend)
        && matches!(tools.chosen(), Choice::Required | Choice::Named(_))
        && tools.functions().next().is_some()
}

fn takes_schema(backend: &Backend) -> bool {
    let slot = &backend.api_type.structured_output;
    backend.format.facts().takes_schema
        && !slot.field.is_empty()
        && [RAW_STYLE, OPENAI_STYLE].contains(&slot.style.as_str())
}

/// The schema to send, from the node's `file` or from the `forced` tools.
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
    Ok(takes_schema(backend).then(|| schema.0.clone().into()))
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
    let value = match slot.style.as_str() {
        OPENAI_STYLE => json!({
            "type": "json_schema",
            "json_schema": {"name": "wilmer_structured_output", "strict": slot.strict, "schema": schema},
        }),
        _ => schema,
    };
    // The last part takes the rest, so that the body's depth stays bounded.
    let mut keys = slot.field.splitn(limits::JSON_DEPTH, '.');
    let mut place = body
        .entry(keys.next().unwrap_or_default())
        .or_insert(Value::Null);
    for key in keys {
        if !place.is_object() {
            *place = json!({});
        }
        place = &mut place[key];
    }
    *place = value;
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
