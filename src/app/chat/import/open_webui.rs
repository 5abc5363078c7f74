//! Open WebUI's export: a list of chats, each bare or in an envelope.

use indexmap::IndexMap;
use serde::Deserialize;

use super::Surroundings;
use super::lenient::{List, OrDefault, Text, TextOr};
use super::thread::{Post, Thread, chain, role_named};
use crate::engine::conversation::Role;

const DETAILS: (&str, &str) = ("<details type=\"", "</details>");
/// What it escapes in reasoning. The ampersand is last, so that nothing is read twice.
const ENTITIES: [(&str, &str); 6] = [
    ("&gt;", ">"),
    ("&lt;", "<"),
    ("&quot;", "\""),
    ("&#x27;", "'"),
    ("&#39;", "'"),
    ("&amp;", "&"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chat {
    /// Present in an envelope.
    chat: Option<Box<Chat>>,
    id: Text,
    title: Text,
    created_at: Text,
    pinned: OrDefault<bool>,
    timestamp: Text,
    system: Text,
    params: OrDefault<Parameters>,
    history: Option<History>,
    /// The current branch again.
    messages: List<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    system: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct History {
    current_id: Text,
    messages: IndexMap<String, Message>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: Text,
    parent_id: Text,
    role: Text,
    model: Text,
    timestamp: Text,
    content: TextOr<Vec<Part>>,
    output: List<Output>,
    files: List<File>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    r#type: Text,
    content: List<Part>,
    summary: List<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    text: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    r#type: Text,
    name: Text,
    url: Text,
    content: Text,
    file: OrDefault<Upload>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Upload {
    data: OrDefault<Extracted>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extracted {
    content: Text,
}

pub(super) fn read(json: &str, _: Surroundings) -> serde_json::Result<Thread> {
    let mut envelope: Chat = serde_json::from_str(json)?;
    let chat = match envelope.chat.take() {
        Some(chat) => *chat,
        None => std::mem::take(&mut envelope),
    };
    let History {
        current_id,
        messages,
    } = chat.history.unwrap_or_default();
    let keyed = |(key, message): (String, Message)| Post {
        key: Text(key),
        ..message.into_post()
    };
    let mut posts = Vec::from_iter(messages.into_iter().map(keyed));
    if posts.is_empty() {
        posts.extend(chat.messages.0.into_iter().map(Message::into_post));
        chain(&mut posts);
    }
    Ok(Thread {
        key: envelope.id.or(chat.id),
        title: envelope.title.or(chat.title),
        created_at: envelope.created_at.or(chat.timestamp).utc_time(),
        system_prompt: chat.params.0.system.or(chat.system),
        is_pinned: envelope.pinned.0,
        current: current_id,
        posts,
    })
}

impl Message {
    fn into_post(self) -> Post {
        let mut post = Post {
            key: self.id,
            parent: self.parent_id,
            role: role_named(&self.role),
            time: self.timestamp.utc_time(),
            model: self.model,
            ..Post::default()
        };
        for output in self.output.0 {
            for Part { text } in output.content.0.into_iter().chain(output.summary.0) {
                match &*output.r#type {
                    "message" => post.say_or_think(&text),
                    "reasoning" => post.think(&text),
                    _ => {}
                }
            }
        }
        if post.role != Some(Role::Assistant) {
            post.say(&self.content.text);
        } else if post.text.is_empty() {
            add_reply(&mut post, &self.content.text);
        }
        (self.content.other.iter()).for_each(|part| post.say(&part.text));
        for file in self.files.0 {
            match &*file.r#type == "image" || file.url.starts_with("data:image/") {
                true => post.attach_image(file.name, file.url),
                false => post.attach(file.name, file.content.or(file.file.0.data.0.content)),
            }
        }
        post
    }
}

/// Open WebUI writes reasoning and calls of tools into a reply as HTML.
fn add_reply(post: &mut Post, mut text: &str) {
    let has_reasoning = !post.reasoning.is_empty();
    while let Some((before, rest)) = text.split_once(DETAILS.0)
        && let Some((details, after)) = rest.split_once(DETAILS.1)
    {
        post.say(before.trim());
        if details.starts_with("reasoning") && !has_reasoning {
            post.think(&unquoted(details));
        }
        text = after.trim_start();
    }
    post.say_or_think(text);
}

fn unquoted(details: &str) -> String {
    let body = details.split_once("</summary>").or(details.split_once('>'));
    let body = body.map_or("", |(_, body)| body).to_owned();
    let body = (ENTITIES.iter()).fold(body, |text, (entity, plain)| text.replace(entity, plain));
    let lines = body.lines().map(|line| {
        let unquoted = line.strip_prefix("> ").or(line.strip_prefix('>'));
        unquoted.unwrap_or(line)
    });
    Vec::from_iter(lines).join("\n")
}
