//! A GGUF model that runs in this tab, through wllama. To the engine it is one more OpenAI server.
//!
//! Errors are sentences for the user.

pub mod cache;
mod model;
mod server;
mod source;

pub use model::{start, stop};
pub use server::send;
pub use source::ModelFile;
