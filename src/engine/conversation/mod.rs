//! Messages, and the ways in which nodes select and format them.
//!
//! Selections walk from the newest message and stop when they have enough, so their cost follows
//! what is sent, not the length of the chat.

mod estimate;
mod message;
mod remembered_calls;
mod select;
mod stamps;
mod times;
pub(crate) mod tool_name;
mod tool_text;
mod trimming;
pub(crate) mod turns;

use std::rc::Rc;
use std::sync::Arc;

pub use estimate::estimate;
pub use message::{ASSISTANT_CUE, FunctionCall, Message, Role, ToolCall};
pub use select::{Selection, skip_leading_system};
pub use stamps::{Clock, FRESH_STAMP, StampStyle, Stamps, time_since_last_message};
pub use times::Times;
pub(crate) use trimming::{MESSAGE_OVERHEAD, Size};

pub use crate::released::engine::conversation::*;

/// A conversation as one node sees it. Cheap to clone.
#[derive(Clone)]
pub struct Conversation {
    all: Rc<[Message]>,
    /// How many messages are visible, from the oldest.
    length: usize,
    stamps: Option<Stamps>,
}

impl Conversation {
    /// With `stamps`, each dated message is seen with its time before its text.
    pub fn new(messages: Rc<[Message]>, stamps: Option<Stamps>) -> Self {
        Self {
            length: messages.len(),
            all: messages,
            stamps,
        }
    }

    /// The messages without stamps.
    pub fn messages(&self) -> &[Message] {
        &self.all[..self.length]
    }

    /// One of the messages as the node sees it.
    pub fn seen(&self, message: &Message) -> Message {
        let mut message = message.clone();
        if let (Some(stamps), Some(time)) = (&self.stamps, message.sent_at) {
            message.prepend(&stamps.prefix(time));
        }
        message
    }

    /// All the messages.
    pub fn whole(&self) -> Selection<'_> {
        self.select(self.messages())
    }

    /// Without the leading system messages, unless there is nothing else.
    pub fn chat_view(&self) -> Selection<'_> {
        self.select(skip_leading_system(self.messages()))
    }

    /// The last `count` messages of the chat view, without stamps.
    pub fn latest(&self, count: usize) -> &[Message] {
        let view = skip_leading_system(self.messages());
        &view[view.len().saturating_sub(count)..]
    }

    /// Without any system message.
    pub fn plain_view(&self) -> Selection<'_> {
        self.whole().without_system()
    }

    /// The trimmed last message, if it only names the next speaker.
    pub fn cue(&self) -> Option<&str> {
        times::cue(self.messages())
    }

    /// What came before a closing tool exchange, and that exchange: an assistant message with
    /// calls, and their results.
    pub fn split_tool_exchange(&self) -> Option<(Self, Vec<Message>)> {
        let messages = match self.messages() {
            [rest @ .., last] if last.is_assistant_cue() => rest,
            all => all,
        };
        let start = messages.iter().rposition(|m| m.role != Role::Tool)?;
        let exchange = &messages[start..];
        let [call, _first_result, ..] = exchange else {
            return None;
        };
        (call.role == Role::Assistant && !call.tool_calls.is_empty()).then(|| {
            let before = Self {
                length: start,
                ..self.clone()
            };
            (before, self.select(exchange).in_order())
        })
    }

    /// The same conversation with no image but this one, on the message at `index`.
    pub fn with_only_image(&self, index: usize, image: &Arc<str>) -> Self {
        let message = |(at, message): (usize, &Message)| Message {
            images: Vec::from_iter((at == index).then(|| image.clone())),
            ..message.clone()
        };
        Self::new(
            self.messages().iter().enumerate().map(message).collect(),
            self.stamps.clone(),
        )
    }

    /// Writes a message's tool calls, or the call that it answers, into its text. It is to be
    /// mapped over one of the views, where it meets every result, newest first.
    pub fn tools_as_text(&self) -> impl FnMut(Message) -> Message {
        let mut earlier = self.messages();
        move |message| {
            if message.role == Role::Tool {
                let place = earlier.iter().rposition(|m| m.role == Role::Tool);
                earlier = &earlier[..place.unwrap_or(0)];
            }
            tool_text::rewrite(message, earlier)
        }
    }

    /// Some of its messages, as the node sees them.
    pub fn select<'a>(&'a self, messages: &'a [Message]) -> Selection<'a> {
        Selection::new(messages.iter().rev().map(|message| self.seen(message)))
    }
}
