//! Adds a node's own tool calls and their results to its messages, within the model's context.

use super::draft::Drafter;
use crate::engine::conversation::{MESSAGE_OVERHEAD, Message, Role, estimate};
use crate::engine::nodes::context::Clamp;
use crate::engine::text::cut_with_note;

/// For the results together, if the endpoint does not give its context.
const ROOM_IF_UNKNOWN: usize = 32_000;
/// A result keeps this many tokens, however full the context is.
const LEAST_RESULT: usize = 100;

impl Drafter<'_> {
    /// The tokens of `room` that are kept free for calls and results: at most half.
    pub(super) fn exchange_share(&self, room: usize) -> usize {
        self.round
            .exchange
            .iter()
            .map(tokens_of)
            .sum::<usize>()
            .min(room / 2)
    }

    /// Before a cue or a prefill, which must stay last.
    pub(super) fn add_exchange(&self, messages: &mut Vec<Message>) {
        if self.round.exchange.is_empty() {
            return;
        }
        let mut exchange = self.round.exchange.to_vec();
        let (mut results, calls): (Vec<_>, Vec<_>) =
            exchange.iter_mut().partition(|it| it.role == Role::Tool);
        let others = messages.iter().chain(calls.into_iter().map(|it| &*it));
        let taken = others.map(tokens_of).sum::<usize>() + self.tool_tokens();
        let (endpoint, user) = (&self.backend.endpoint, &self.node.profile().user);
        let room = Clamp::of(Some(true), endpoint, user, self.max_tokens).and_then(|it| it.room);
        if share_out(
            room.map_or(ROOM_IF_UNKNOWN, |it| it.saturating_sub(taken)),
            &mut results,
        ) {
            let remedy = if room.is_some() {
                "the model's context"
            } else {
                "a context of unknown size"
            };
            self.node
                .warn(format!("A tool's result was cut to fit {remedy}."));
        }
        let cue = messages.pop_if(|last| last.role == Role::Assistant);
        messages.extend(exchange.into_iter().chain(cue));
    }
}

fn tokens_of(message: &Message) -> usize {
    let calls = message
        .tool_calls
        .iter()
        .map(|call| call.estimated_tokens());
    estimate(&message.content) + calls.sum::<usize>() + MESSAGE_OVERHEAD
}

/// Short results stay whole, and the long ones share the rest evenly. Returns whether any was cut.
fn share_out(mut room: usize, results: &mut [&mut Message]) -> bool {
    results.sort_by_key(|result| result.content.len());
    let (count, mut has_cut) = (results.len(), false);
    for (index, result) in results.iter_mut().enumerate() {
        let (share, tokens) = (
            (room / (count - index)).max(LEAST_RESULT),
            tokens_of(result),
        );
        if tokens > share {
            let kept = result.content.chars().count() as u64 * share as u64 / tokens as u64;
            result.content = cut_with_note(&result.content, kept as usize).into();
            has_cut = true;
        }
        room = room.saturating_sub(tokens.min(share));
    }
    has_cut
}
