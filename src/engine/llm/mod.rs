//! From a prompt to cleaned text: wire formats, presets, streams, retries and failover.

mod types;

pub use types::{Finish, Prompt, Reply, Tools, Usage};
