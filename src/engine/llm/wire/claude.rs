//! Anthropic's Messages format.

use serde::Deserialize;
use serde_json::{Value, json};

use super::lenient::{Loose, parse, unreadable};
use super::{Contents, Facts, WireFormat, plain_message, put};
use crate::engine::conversation::{Message, Role};
use crate::engine::llm::Tools;
use crate::engine::llm::destination::Access;
use crate::engine::llm::draft::{CallPart, Draft};
use crate::engine::llm::fault::Fault;
use crate::engine::llm::images::{Image, split_data_uri};
use crate::engine::llm::parameters::Object;
use crate::engine::llm::tools::{Choice, parsed_arguments};

/// The server refuses any other parameter.
const KNOWN_PARAMETERS: [&str; 10] = [
    "max_tokens",
    "temperature",
    "top_p",
    "top_k",
    "stop_sequences",
    "metadata",
    "thinking",
    "system",
    "tools",
    "tool_choice",
];

const ACCESS: Access = Access {
    key_header: "x-api-key",
    key_prefix: "",
    headers: &[
        ("anthropic-version", "2023-06-01"),
        ("anthropic-dangerous-direct-browser-access", "true"),
    ],
    ..Access::BEARER
};

pub struct Messages;

impl WireFormat for Messages {
    fn facts(&self) -> &'static Facts {
        &const {
            Facts {
                access: ACCESS,
                takes_messages: true,
                may_repeat_prefill: true,
                ..Facts::new(&["claudeMessages"], "/v1/messages")
            }
        }
    }

    fn body(&self, contents: Contents) -> Object {
        let messages = contents.prompt.messages().iter();
        let (system, turns): (Vec<_>, Vec<_>) =
            messages.partition(|message| message.role == Role::System);
        let mut body = Object::new();
        put(&mut body, "model", contents.optional_model());
        let parameters = contents.parameters.into_iter();
        body.extend(parameters.filter(|(key, _)| KNOWN_PARAMETERS.contains(&key.as_str())));
        if !system.is_empty() {
            let texts: Vec<_> = system.iter().map(|message| &*message.content).collect();
            put(&mut body, "system", Value::from(texts.join("\n\n")));
        }
        put(&mut body, "messages", conversation(&turns));
        if let Some(tools) = contents.tools {
            offer(tools, &mut body);
        }
        body
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Result<(), Fault> {
        parse::<Event>(data).unwrap_or_default().add_to(draft);
        Ok(())
    }

    fn read_whole(&self, json: &str, draft: &mut Draft) -> Result<(), Fault> {
        let answer: Value = parse(json).unwrap_or_default();
        for block in answer["content"]
            .as_array()
            .ok_or_else(|| unreadable(json))?
        {
            match text(&block["type"]) {
                "text" => draft.add_text(text(&block["text"])),
                "thinking" => draft.add_reasoning(text(&block["thinking"])),
                "tool_use" => draft.add_whole_call(call(block, block["input"].to_string())),
                _ => {}
            }
        }
        count(&answer["usage"], draft);
        draft.close(text(&answer["stop_reason"]));
        Ok(())
    }
}

fn conversation(turns: &[&Message]) -> Value {
    let mut messages = Vec::new();
    let mut turns = turns.iter().copied().peekable();
    while let Some(turn) = turns.next() {
        if turn.role != Role::Tool {
            messages.push(message(turn, turns.peek().is_none()));
            continue;
        }
        let mut content = vec![tool_result(turn)];
        while let Some(result) = turns.next_if(|next| next.role == Role::Tool) {
            content.push(tool_result(result));
        }
        while let Some(user) = turns.next_if(|next| next.role == Role::User) {
            content.extend(blocks(user));
        }
        messages.push(json!({"role": "user", "content": content}));
    }
    messages.into()
}

fn message(message: &Message, is_last: bool) -> Value {
    let mut object = plain_message(message);
    object.shift_remove("tool_calls");
    let has_image = message
        .images
        .iter()
        .any(|source| image_source(source).is_some());
    if has_image || !message.tool_calls.is_empty() {
        put(&mut object, "content", Value::from(blocks(message)));
    } else if is_last && message.role == Role::Assistant {
        // The server refuses a prefill that ends in white space.
        put(
            &mut object,
            "content",
            Value::from(message.content.trim_end()),
        );
    }
    object.into()
}

/// Images, text and calls. The server refuses a text block that is blank.
fn blocks(message: &Message) -> Vec<Value> {
    let sources = message
        .images
        .iter()
        .filter_map(|source| image_source(source));
    let images = sources.map(|source| json!({"type": "image", "source": source}));
    let has_text = !message.content.trim().is_empty();
    let text = has_text.then(|| json!({"type": "text", "text": message.content}));
    let calls = message.tool_calls.iter().map(|call| {
        json!({
            "type": "tool_use",
            "id": call.id.as_deref().unwrap_or_default(),
            "name": call.function.name,
            "input": parsed_arguments(&call.function.arguments),
        })
    });
    images.chain(text).chain(calls).collect()
}

fn image_source(source: &str) -> Option<Value> {
    let (media_type, data) = match Image::parse(source)? {
        Image::Url(url) => return Some(json!({"type": "url", "url": url})),
        Image::DataUri(uri) => split_data_uri(uri)?,
        Image::Bare { data, media_type } => (media_type.unwrap_or("image/jpeg"), data),
    };
    Some(json!({"type": "base64", "media_type": media_type, "data": data}))
}

fn tool_result(message: &Message) -> Value {
    let id = message.tool_call_id.as_deref().unwrap_or_default();
    json!({"type": "tool_result", "tool_use_id": id, "content": message.content})
}

fn offer(tools: &Tools, body: &mut Object) {
    let choice = match tools.chosen() {
        Choice::None => return,
        Choice::Unsaid => None,
        Choice::Auto => Some(json!({"type": "auto"})),
        Choice::Required => Some(json!({"type": "any"})),
        Choice::Named(name) => Some(json!({"type": "tool", "name": name})),
    };
    let definitions = tools.functions().map(|tool| {
        json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
    });
    put(body, "tools", Value::from_iter(definitions));
    put(body, "tool_choice", choice);
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    r#type: Loose<'a>,
    index: Loose<'a>,
    delta: Option<Delta<'a>>,
    content_block: Loose<'a>,
    message: Loose<'a>,
    usage: Loose<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Delta<'a> {
    #[serde(borrow)]
    r#type: Loose<'a>,
    text: Loose<'a>,
    thinking: Loose<'a>,
    partial_json: Loose<'a>,
    stop_reason: Loose<'a>,
}

impl Event<'_> {
    fn add_to(&self, draft: &mut Draft) {
        let value = |field: Loose| field.get::<Value>().unwrap_or_default();
        let delta = self.delta.unwrap_or_default();
        match (&*self.r#type.text(), &*delta.r#type.text()) {
            ("message_start", _) => count(&value(self.message)["usage"], draft),
            ("content_block_start", _) => {
                let block = value(self.content_block);
                if block["type"] == "tool_use" {
                    draft.add_call(self.index.get(), call(&block, String::new()));
                }
            }
            ("content_block_delta", "text_delta") => draft.add_text(&delta.text.text()),
            ("content_block_delta", "thinking_delta") => {
                draft.add_reasoning(&delta.thinking.text())
            }
            ("content_block_delta", "input_json_delta") => {
                let arguments = delta.partial_json.text().into_owned();
                draft.add_call(
                    self.index.get(),
                    CallPart {
                        arguments,
                        ..CallPart::default()
                    },
                );
            }
            ("message_delta", _) => {
                count(&value(self.usage), draft);
                if let Some(reason) = delta.stop_reason.get::<String>() {
                    draft.finish(&reason);
                }
            }
            ("message_stop", _) => draft.close("end_turn"),
            _ => {}
        }
    }
}

fn call(block: &Value, arguments: String) -> CallPart {
    CallPart {
        id: text(&block["id"]).to_owned(),
        name: text(&block["name"]).to_owned(),
        arguments,
        ..CallPart::default()
    }
}

fn count(usage: &Value, draft: &mut Draft) {
    draft.count(
        usage["input_tokens"].as_u64(),
        usage["output_tokens"].as_u64(),
    );
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
