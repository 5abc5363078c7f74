//! Runs replies, and records their steps. A reply belongs to the page, not to a screen, so it
//! finishes in its own chat.

pub(super) mod live;
pub(super) mod memory;
mod recording;
mod replies;
pub(crate) mod traces;
mod without_model;
mod workspace;

pub(crate) use recording::Recording;
pub use recording::Recordings;
pub(super) use replies::preload;
pub use replies::{Place, Replies};
