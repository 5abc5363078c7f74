//! What native tests share: a host that plays the LLM server, and a builder for the files of a case.
#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod case;
mod front;
mod host;
mod reply;
mod wire;

pub use case::Case;
pub use front::{Outcome, post};
pub use host::{Call, ScriptedHost};
pub use reply::Reply;
