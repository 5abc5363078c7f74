//! The workflow engine. It reaches the world only through [`Host`], so it runs natively too.

pub mod config;
pub mod conversation;
mod error;
pub mod host;
pub mod limits;
pub mod llm;
pub mod run;
pub mod template;

pub use error::{Error, ErrorKind, NodeLabel, Place, Position, Result};
pub use host::Host;
