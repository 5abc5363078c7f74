//! What the page knows, in pure Rust. A folder in `ui` has the name of the one here that it draws.

pub mod backup;
pub mod chat;
pub(crate) mod documents;
pub mod editor;
pub(crate) mod example;
pub mod form;
pub mod in_tab;
pub mod markdown;
pub mod memory;
pub mod playground;
pub mod publish;
pub mod rename;
pub(crate) mod secrets;
pub mod setup;
pub mod steps;
pub mod storage;
pub mod suggestions;
pub(crate) mod suite;
pub(crate) mod tools;
pub mod wording;
pub mod workflows;
