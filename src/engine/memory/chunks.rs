//! Which messages are new, and how they are cut up for a model.

use super::Anchor;
use crate::engine::conversation::{Conversation, Message, Role, estimate};

const LABELS: [&str; 6] = [
    "User: ",
    "USER: ",
    "Assistant: ",
    "ASSISTANT: ",
    "systemMes: ",
    "SYSTEMMES: ",
];
/// The size of the chunks that are read straight from the conversation.
const EXCERPT_SIZE: usize = 400;

/// One message, or several in a row.
pub struct Chunk {
    /// As the node sees it, so with any timestamps.
    pub text: String,
    /// Of the last message.
    pub anchor: Anchor,
}

impl Chunk {
    pub fn each(conversation: &Conversation, messages: &[&Message]) -> Vec<Self> {
        let chunk = |message: &&Message| Self {
            text: conversation.seen(message).content.to_string(),
            anchor: Anchor::of(message),
        };
        messages.iter().map(chunk).collect()
    }
}

pub fn join(chunks: &[Chunk]) -> String {
    let texts: Vec<_> = chunks.iter().map(|chunk| chunk.text.as_str()).collect();
    texts.join("\n")
}

pub fn without_system(conversation: &Conversation) -> Vec<&Message> {
    let messages = conversation.messages().iter();
    messages.filter(|m| m.role != Role::System).collect()
}

pub fn without_newest<T>(items: &[T], count: usize) -> &[T] {
    &items[..items.len().saturating_sub(count)]
}

pub fn newest<T>(items: &[T], count: usize) -> &[T] {
    &items[items.len().saturating_sub(count)..]
}

/// The messages after the newest one that is `known`, less the `held_back` newest.
///
/// The oldest of those held back may be the known one: a regenerated reply leaves it there.
pub fn after_known<'a, 'm>(
    messages: &'a [&'m Message],
    held_back: usize,
    known: &dyn Fn(Anchor) -> bool,
) -> &'a [&'m Message] {
    let searched = without_newest(messages, held_back.saturating_sub(1));
    let found = searched.iter().rposition(|m| known(Anchor::of(m)));
    let start = found.map_or(0, |index| index + 1);
    let settled = without_newest(messages, held_back);
    settled.get(start..).unwrap_or_default()
}

/// The `new` messages as chunks, once they have `size` tokens or number `count`. Until then, none.
pub fn due(conversation: &Conversation, new: &[&Message], size: usize, count: usize) -> Vec<Chunk> {
    let new = Chunk::each(conversation, new);
    if new.len() >= count || estimate(&join(&new)) >= size {
        cut(&new, size)
    } else {
        Vec::new()
    }
}

/// Joins messages into chunks of up to 80% of `size`, filled from the newest back. Oldest first.
fn cut(messages: &[Chunk], size: usize) -> Vec<Chunk> {
    let (mut chunks, mut rest) = (Vec::new(), messages);
    while let [.., last] = rest {
        let mut sum = 0;
        let fitting = rest.iter().rev().take_while(|message| {
            sum += estimate(&message.text);
            sum as f64 <= 0.8 * size as f64
        });
        let (older, taken) = rest.split_at(rest.len() - fitting.count().max(1));
        chunks.push(Chunk {
            text: join(taken),
            anchor: last.anchor,
        });
        rest = older;
    }
    chunks.reverse();
    chunks
}

pub fn excerpts(conversation: &Conversation, messages: &[Message]) -> Vec<String> {
    let messages = Chunk::each(conversation, &Vec::from_iter(messages));
    let chunks = cut(&messages, EXCERPT_SIZE).into_iter();
    chunks.map(|chunk| chunk.text).collect()
}

pub fn unlabel(text: &str) -> String {
    let remove = |text: String, label| text.replace(label, "");
    LABELS.into_iter().fold(text.to_owned(), remove)
}

/// What stands in for memories where there is no discussion id. None if there is nothing to take.
pub fn recent_turns(
    conversation: &Conversation,
    skipped: usize,
    count: usize,
) -> Option<Vec<String>> {
    let messages = Some(conversation.messages()).filter(|all| all.len() > 1)?;
    let (_, taken) = newest(without_newest(messages, skipped), count).split_last()?;
    let excerpts = excerpts(conversation, taken);
    Some(excerpts.iter().map(|text| unlabel(text)).collect())
}
