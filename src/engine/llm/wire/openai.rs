//! OpenAI's chat and completions formats, which most other servers speak too.

use serde::Deserialize;
use serde_json::{Value, json};

use super::lenient::{Loose, parse, unreadable};
use super::{Contents, Facts, WireFormat, plain_message, put};
use crate::engine::conversation::Message;
use crate::engine::llm::Backend;
use crate::engine::llm::draft::{CallPart, Draft};
use crate::engine::llm::fault::Fault;
use crate::engine::llm::images::Image;
use crate::engine::llm::parameters::Object;

pub struct Chat;
pub struct Completions;

impl WireFormat for Chat {
    fn facts(&self) -> &'static Facts {
        const NAMES: &[&str] = &["openAIChatCompletion", "openAIApiChatImageSpecific"];
        &const {
            Facts {
                takes_messages: true,
                takes_schema: true,
                may_repeat_prefill: true,
                ..Facts::new(NAMES, "/v1/chat/completions")
            }
        }
    }

    fn body(&self, contents: Contents) -> Object {
        let mut body = Object::new();
        put(&mut body, "model", contents.optional_model());
        put(
            &mut body,
            "messages",
            Value::from_iter(contents.prompt.messages().iter().map(message)),
        );
        body.extend(contents.parameters);
        if let Some(tools) = contents.tools {
            put(&mut body, "tools", Value::from(tools.definitions.clone()));
            put(&mut body, "tool_choice", tools.choice.clone());
        }
        ask_for_usage(&mut body, contents.backend);
        body
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Result<(), Fault> {
        read_event(data, draft, |choice, draft| {
            let delta = choice.delta.as_ref()?;
            delta.add_words(draft);
            for call in delta.calls() {
                draft.add_call(call["index"].as_u64(), call_part(&call));
            }
            Some(())
        });
        Ok(())
    }

    fn read_whole(&self, json: &str, draft: &mut Draft) -> Result<(), Fault> {
        let read = read_answer(json, draft, |choice, draft| {
            let message: Said = choice.message.get()?;
            message.add_words(draft);
            for call in message.calls() {
                draft.add_whole_call(call_part(&call));
            }
            Some(())
        });
        read.ok_or_else(|| unreadable(json))
    }
}

impl WireFormat for Completions {
    fn facts(&self) -> &'static Facts {
        &const { Facts::new(&["openAIV1Completion"], "/v1/completions") }
    }

    fn body(&self, contents: Contents) -> Object {
        let mut body = Object::new();
        put(&mut body, "model", contents.model());
        put(&mut body, "prompt", Value::from(contents.prompt.text()));
        body.extend(contents.parameters);
        ask_for_usage(&mut body, contents.backend);
        body
    }

    fn read_event(&self, data: &str, draft: &mut Draft) -> Result<(), Fault> {
        read_event(data, draft, read_completion);
        Ok(())
    }

    fn read_whole(&self, json: &str, draft: &mut Draft) -> Result<(), Fault> {
        read_answer(json, draft, read_completion).ok_or_else(|| unreadable(json))
    }
}

fn message(message: &Message) -> Value {
    let mut object = plain_message(message);
    let urls = message
        .images
        .iter()
        .filter_map(|source| match Image::parse(source)? {
            Image::DataUri(url) | Image::Url(url) => Some(url.to_owned()),
            Image::Bare { data, media_type } => Some(format!("data:{};base64,{data}", media_type?)),
        });
    let mut parts: Vec<_> = urls
        .map(|url| json!({"type": "image_url", "image_url": {"url": url}}))
        .collect();
    if !parts.is_empty() {
        parts.insert(0, json!({"type": "text", "text": message.content}));
        put(&mut object, "content", Value::from(parts));
    }
    object.into()
}

fn ask_for_usage(body: &mut Object, backend: &Backend) {
    if backend.api_type.supports_stream_usage && !backend.endpoint.disable_streaming {
        body.entry("stream_options")
            .or_insert(json!({"include_usage": true}));
    }
}

/// A whole body, or one event of a stream.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Loose<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Said<'a>>,
    message: Loose<'a>,
    text: Loose<'a>,
    finish_reason: Loose<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Said<'a> {
    #[serde(borrow)]
    content: Loose<'a>,
    reasoning_content: Loose<'a>,
    reasoning: Loose<'a>,
    tool_calls: Loose<'a>,
}

/// Gives none if the choice lacks the place for its text.
type ReadChoice = fn(&Choice, &mut Draft) -> Option<()>;

fn read_event(data: &str, draft: &mut Draft, read_choice: ReadChoice) {
    if data.trim() == "[DONE]" {
        draft.close("stop");
    } else {
        read_answer(data, draft, read_choice);
    }
}

fn read_answer(json: &str, draft: &mut Draft, read_choice: ReadChoice) -> Option<()> {
    let answer: Answer = parse(json)?;
    if let Some(usage) = answer.usage.get::<Value>() {
        draft.count(
            usage["prompt_tokens"].as_u64(),
            usage["completion_tokens"].as_u64(),
        );
    }
    let choice = answer.choices.as_ref()?.first()?;
    let read = read_choice(choice, draft);
    match &*choice.finish_reason.text() {
        "" => {}
        reason => draft.finish(reason),
    }
    read
}

fn read_completion(choice: &Choice, draft: &mut Draft) -> Option<()> {
    draft.add_text(&choice.text.text());
    Some(())
}

impl Said<'_> {
    fn add_words(&self, draft: &mut Draft) {
        // Some servers send the same reasoning under both names.
        match &*self.reasoning_content.text() {
            "" => draft.add_reasoning(&self.reasoning.text()),
            reasoning => draft.add_reasoning(reasoning),
        }
        draft.add_text(&self.content.text());
    }

    fn calls(&self) -> Vec<Value> {
        self.tool_calls.get().unwrap_or_default()
    }
}

/// Also reads Ollama's calls, whose arguments are an object.
pub fn call_part(call: &Value) -> CallPart {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut extra = call.as_object().cloned().unwrap_or_default();
    extra.retain(|key, value| {
        !value.is_null() && !["index", "id", "function"].contains(&key.as_str())
    });
    CallPart {
        id: text(&call["id"]),
        name: text(&call["function"]["name"]),
        arguments: match &call["function"]["arguments"] {
            object @ Value::Object(_) => object.to_string(),
            other => text(other),
        },
        extra,
    }
}
