//! Trims history in large steps, for a server's prompt cache.
//!
//! A server reprocesses a prompt from the first token that differs from the last request's, so a
//! window that slides by a message each turn reuses nothing. Here the conversation is packed into
//! blocks from its beginning, which later messages do not move, and whole blocks are dropped.

use std::ops::Add;

use super::{Conversation, Message, Role};

/// What a message costs beyond its text, in tokens.
pub(crate) const MESSAGE_OVERHEAD: usize = 8;

/// Packing starts afresh every so many messages. That costs one cache miss, and keeps a turn's work
/// from growing with the chat.
const PACKING_RUN: usize = 1024;

/// The length of some messages, or a limit on it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub messages: usize,
    pub tokens: usize,
}

impl Size {
    pub fn percent(self, percent: usize) -> Self {
        let part = |whole: usize| whole.saturating_mul(percent) / 100;
        Self {
            messages: part(self.messages),
            tokens: part(self.tokens),
        }
    }

    fn is_within(self, limit: Self) -> bool {
        self.messages <= limit.messages && self.tokens <= limit.tokens
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            messages: self.messages + other.messages,
            tokens: self.tokens + other.tokens,
        }
    }
}

fn turns(messages: &[Message]) -> impl DoubleEndedIterator<Item = &[Message]> {
    messages.chunk_by(|_, next| next.role != Role::User)
}

impl Conversation {
    /// How many of the newest `fitting` messages make whole blocks. It drops less than one `block`.
    pub(crate) fn whole_blocks(&self, fitting: usize, block: Size) -> usize {
        let all = self.latest(usize::MAX);
        let oldest = all.len().saturating_sub(fitting);
        let (mut at, mut filled) = (oldest - oldest % PACKING_RUN, Size::default());
        for size in self.part_sizes(&all[at..], block) {
            if filled.messages > 0 && !(filled + size).is_within(block) {
                if at >= oldest {
                    return all.len() - at;
                }
                filled = Size::default();
            }
            (at, filled) = (at + size.messages, filled + size);
        }
        fitting
    }

    /// How many messages the `newest` ones make, with the whole turns before them that fit `overlap`.
    pub(crate) fn with_overlap(&self, newest: usize, overlap: Size) -> usize {
        let all = self.latest(usize::MAX);
        let (earlier, newest) = all.split_at(all.len().saturating_sub(newest));
        let starts_mid_turn = newest.first().is_some_and(|it| it.role != Role::User);
        let mut taken = Size::default();
        for turn in turns(earlier).rev() {
            let more = taken + self.size_of(turn);
            let completes_turn = starts_mid_turn && taken.messages == 0;
            if !(completes_turn || more.is_within(overlap)) {
                break;
            }
            taken = more;
        }
        newest.len() + taken.messages
    }

    /// The sizes of whole turns, so that a block opens with the user's message. A turn that is larger than a
    /// block is split, but never between a tool call and its results.
    fn part_sizes<'a>(
        &'a self,
        messages: &'a [Message],
        block: Size,
    ) -> impl Iterator<Item = Size> {
        turns(messages).flat_map(move |turn| match self.size_of(turn) {
            whole if whole.is_within(block) => vec![whole],
            _ => {
                let parts = turn.chunk_by(|_, next| next.role == Role::Tool);
                parts.map(|part| self.size_of(part)).collect()
            }
        })
    }

    fn size_of(&self, messages: &[Message]) -> Size {
        let tokens = |message: &Message| match self.stamps {
            Some(_) => self.seen(message).estimated_tokens(),
            None => message.estimated_tokens(),
        };
        Size {
            messages: messages.len(),
            tokens: messages.iter().map(tokens).sum::<usize>() + messages.len() * MESSAGE_OVERHEAD,
        }
    }
}
