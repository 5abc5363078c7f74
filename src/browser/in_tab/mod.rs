//! A GGUF model that runs in this tab, through wllama, and an embedding model.
//!
//! Errors are sentences for the user.

pub mod cache;
mod embedder;
pub(crate) mod generate;
mod model;
mod shards;
mod source;

pub(crate) use embedder::InTabEmbedder;
pub use model::{start, stop};
pub use source::ModelFile;

pub use crate::released::in_tab::*;
