//! Preparing all of a request's messages, with none known to be ready.

use crate::engine::config::User;
use crate::engine::conversation::Message;
use crate::engine::run::prepare::{prepare_outside, tagged_id_outside};

/// Labels the messages if `labelled` and the user asks for it, removes discussion tags, and drops
/// blank messages. Returns the id in the first tag.
pub fn prepare(messages: &mut Vec<Message>, user: &User, labelled: bool) -> Option<String> {
    prepare_outside(messages, 0..0, user, labelled)
}

/// The id that [`prepare`] would return.
pub fn tagged_id(messages: &[Message]) -> Option<String> {
    tagged_id_outside(messages, 0..0)
}
