//! The exports of llama.cpp's web page: JSON Lines, and two earlier shapes.

use serde::Deserialize;

use super::Surroundings;
use super::lenient::{List, Text};
use super::thread::{Post, Thread, chain, role_named};

const REASONING: (&str, &str) = (
    "<<<reasoning_content_start>>>",
    "<<<reasoning_content_end>>>",
);
const TOOL_CALL: (&str, &str) = (
    "<<<AGENTIC_TOOL_CALL_START>>>",
    "<<<AGENTIC_TOOL_CALL_END>>>",
);

/// A whole conversation, or any one line of JSON Lines.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Session {
    r#type: Text,
    /// Holds the three fields below, in the second shape.
    conv: Option<Box<Session>>,
    id: Text,
    name: Text,
    curr_node: Text,
    messages: Vec<Message>,
    message: Option<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: Text,
    parent: Text,
    role: Text,
    timestamp: Text,
    model: Text,
    content: Text,
    reasoning_content: Text,
    thinking: Text,
    extra: List<Extra>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Extra {
    name: Text,
    content: Text,
    base64_url: Text,
}

pub(super) fn read(json: &str, _: Surroundings) -> serde_json::Result<Thread> {
    serde_json::from_str(json).map(Session::into_thread)
}

/// Gives the `open` session if this line begins another.
pub(super) fn read_line(
    json: &str,
    open: &mut Option<Session>,
) -> serde_json::Result<Option<Thread>> {
    let line: Session = serde_json::from_str(json)?;
    match &*line.r#type {
        "session" => return Ok(open.replace(line).map(Session::into_thread)),
        "message" => open.get_or_insert_default().messages.extend(line.message),
        _ => {}
    }
    Ok(None)
}

impl Session {
    pub fn into_thread(mut self) -> Thread {
        let messages = std::mem::take(&mut self.messages);
        let about = self.conv.take().map_or(self, |conv| *conv);
        let is_prompt = |it: &&Message| &*it.role == "system" && !it.content.is_empty();
        let system_prompt = messages.iter().find(is_prompt).map(|it| it.content.clone());
        let mut posts = Vec::from_iter(messages.into_iter().map(Message::into_post));
        if posts.iter().all(|post| post.parent.is_empty()) {
            chain(&mut posts);
        }
        Thread {
            key: about.id,
            title: about.name,
            system_prompt: system_prompt.unwrap_or_default(),
            current: about.curr_node,
            posts,
            ..Thread::default()
        }
    }
}

impl Message {
    fn into_post(self) -> Post {
        let mut post = Post {
            // The oldest shape's ids are times.
            time: self.timestamp.or(self.id.clone()).utc_time(),
            key: self.id,
            parent: self.parent,
            role: role_named(&self.role),
            model: self.model,
            ..Post::default()
        };
        post.think(&self.reasoning_content.or(self.thinking));
        let text = take_spans(&self.content, REASONING, &mut |it| post.think(it));
        post.say_or_think(&take_spans(&text, TOOL_CALL, &mut |_| {}));
        for extra in self.extra.0 {
            match extra.base64_url.is_empty() {
                true => post.attach(extra.name, extra.content),
                false => post.attach_image(extra.name, extra.base64_url),
            }
        }
        post
    }
}

/// `text` without what the marks enclose. A span that is not closed goes to the end.
fn take_spans(text: &str, (opening, closing): (&str, &str), take: &mut dyn FnMut(&str)) -> String {
    let mut pieces = text.split(opening);
    let mut rest = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (span, after) = piece.split_once(closing).unwrap_or((piece, ""));
        take(span);
        rest.push_str(after.trim_start());
    }
    rest
}
