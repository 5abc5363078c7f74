//! The workflow engine. It reaches the world only through [`Host`], so it runs natively too.
//!
//! A turn flows one way: files are parsed once into typed [`nodes`] and compiled templates, and a
//! run takes a conversation and emits one stream of [events](event), which a [`log`] folds.

pub(crate) mod analysis;
mod api;
mod check;
pub mod config;
pub mod conversation;
pub(crate) mod documents;
mod error;
pub mod event;
#[cfg(feature = "ui")]
pub(crate) mod extras;
mod file_kind;
pub(crate) mod fold;
pub mod host;
pub(crate) mod http_headers;
pub(crate) mod labels;
pub mod limits;
pub(crate) mod list_path;
#[allow(missing_docs)]
pub mod llm;
pub mod log;
#[allow(missing_docs)]
pub mod memory;
pub mod nodes;
pub mod openai;
pub(crate) mod pacer;
pub(crate) mod parts;
pub(crate) mod reasoning;
pub mod run;
#[allow(missing_docs)]
pub(crate) mod search;
pub mod services;
#[allow(missing_docs)]
pub(crate) mod shape;
#[allow(missing_docs)]
pub mod state;
pub(crate) mod stored;
pub(crate) mod suite;
pub mod template;
pub(crate) mod text;
pub(crate) mod tools;
pub(crate) mod variables;

pub use analysis::{Problem, Severity};
pub use api::Engine;
#[cfg(test)]
pub(crate) use error::ErrorDetails;
pub use error::{Error, ErrorKind, NodeLabel, Place, Position, Result};
pub use host::Host;
pub use run::overrides::Overrides;
