//! What happens to a request's messages before any node sees them.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::engine::config::User;
use crate::engine::conversation::{ASSISTANT_CUE, Message, Role};
use crate::engine::text;

const OPEN: &str = "[DiscussionId]";
const CLOSE: &str = "[/DiscussionId]";

/// Whether [`prepare_outside`] may do more to it than label it.
pub(crate) fn needs_preparing(message: &Message) -> bool {
    opens_tag(message) || is_blank(message)
}

/// Labels the messages if `labelled` and the user asks for it, removes discussion tags, and drops
/// blank messages. Those in `ready` are only labelled. Returns the id in the first tag.
pub(crate) fn prepare_outside(
    messages: &mut Vec<Message>,
    ready: Range<usize>,
    user: &User,
    labelled: bool,
) -> Option<String> {
    if labelled && user.label_messages {
        add_labels(messages, user.add_assistant_cue);
    }
    let (mut first_id, mut has_blank) = (None, false);
    for index in outside(ready, messages.len()) {
        let message = &mut messages[index];
        if opens_tag(message) {
            message.content = remove_tags(&message.content, &mut first_id).into();
        }
        has_blank |= is_blank(message);
    }
    if has_blank {
        messages.retain(|message| !is_blank(message));
    }
    first_id.filter(|id| is_usable(id))
}

/// The id that [`prepare_outside`] would return.
pub(crate) fn tagged_id_outside(messages: &[Message], ready: Range<usize>) -> Option<String> {
    let mut first_id = None;
    for index in outside(ready, messages.len()) {
        if opens_tag(&messages[index]) {
            remove_tags(&messages[index].content, &mut first_id);
        }
    }
    first_id.filter(|id| is_usable(id))
}

fn outside(range: Range<usize>, length: usize) -> impl Iterator<Item = usize> {
    (0..range.start.min(length)).chain(range.end..length)
}

fn opens_tag(message: &Message) -> bool {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(OPEN));
    FINDER.find(message.content.as_bytes()).is_some()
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
