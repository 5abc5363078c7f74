//! What happens to a request's messages before any node sees them.

use memchr::memmem::Finder;

use crate::engine::config::User;
use crate::engine::conversation::{ASSISTANT_CUE, Message, Role};
use crate::engine::text;

const OPEN: &str = "[DiscussionId]";
const CLOSE: &str = "[/DiscussionId]";

/// Labels the messages if `labelled` and the user asks for it, removes discussion tags, and drops
/// blank messages. Returns the id in the first tag.
pub fn prepare(messages: &mut Vec<Message>, user: &User, labelled: bool) -> Option<String> {
    if labelled && user.label_messages {
        add_labels(messages, user.add_assistant_cue);
    }
    let finder = Finder::new(OPEN);
    let mut first_id = None;
    for message in messages.iter_mut() {
        if finder.find(message.content.as_bytes()).is_some() {
            message.content = remove_tags(&message.content, &mut first_id).into();
        }
    }
    messages.retain(|message| !is_blank(message));
    first_id.filter(|id| is_usable(id))
}

/// The id that [`prepare`] would return.
pub fn tagged_id(messages: &[Message]) -> Option<String> {
    let (finder, mut first_id) = (Finder::new(OPEN), None);
    for message in messages {
        if finder.find(message.content.as_bytes()).is_some() {
            remove_tags(&message.content, &mut first_id);
        }
    }
    first_id.filter(|id| is_usable(id))
}

fn is_usable(id: &str) -> bool {
    !matches!(id, "" | "." | "..") && !id.contains(['/', '\\', ':'])
}

fn add_labels(messages: &mut Vec<Message>, add_cue: bool) {
    for message in messages.iter_mut() {
        match message.role {
            Role::User => message.prepend("User: "),
            Role::Assistant => message.prepend("Assistant: "),
            _ => {}
        }
    }
    if add_cue && messages.last().is_some_and(|m| m.role != Role::Assistant) {
        messages.push(Message::new(Role::Assistant, ASSISTANT_CUE));
    }
}

fn remove_tags(text: &str, first_id: &mut Option<String>) -> String {
    let mut kept = String::with_capacity(text.len());
    for mut line in text.split_inclusive('\n') {
        while let Some((before, rest)) = line.split_once(OPEN)
            && let Some((id, after)) = rest.split_once(CLOSE)
        {
            first_id.get_or_insert_with(|| id.to_owned());
            kept.push_str(before);
            line = after;
        }
        kept.push_str(line);
    }
    kept
}

fn is_blank(message: &Message) -> bool {
    text::is_blank(&message.content)
        && message.images.is_empty()
        && message.tool_calls.is_empty()
        && message.tool_call_id.is_none()
}
