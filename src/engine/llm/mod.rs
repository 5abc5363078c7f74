//! From a prompt to cleaned text: wire formats, presets, streams, retries and failover.
//!
//! [`Request::build`] does no I/O, so a preview is a request that is never sent. [`Client::call`]
//! sends one. The text of a reply never depends on how the network cut it, and no error, warning
//! or public field holds an endpoint's key.

mod address;
#[deny(missing_docs)]
mod backend;
mod calls;
mod clean;
mod client;
mod continuation;
mod destination;
mod embeddings;
mod error_body;
mod event_stream;
mod failover;
mod fault;
mod framing;
mod images;
#[deny(missing_docs)]
mod local;
mod object;
mod parameters;
mod partial;
mod pauses;
mod priority;
mod providers;
mod reader;
mod relay;
#[deny(missing_docs)]
mod request;
mod server_slots;
mod signatures;
mod slots;
mod sources;
mod structured;
mod timer;
mod tools;
#[deny(missing_docs)]
mod types;
mod wire;

pub use address::{base_url, is_local, public_url, route_url, without_keys_of};
pub use backend::Backend;
pub(crate) use backend::{OMIT_PARAMETERS, SERVER_CONTEXT};
pub use clean::NodeCleaning;
pub use client::Client;
pub use error_body::provider_words;
pub(crate) use event_stream::{EventStream, StreamFailure};
pub use failover::Failover;
pub use local::{LocalModel, ModelOutput};
pub(crate) use parameters::{preset_warnings, samplers_of};
pub(crate) use priority::{Priorities, Priority};
pub(crate) use providers::{Accepted, THINKING_MODE};
pub use request::{Options, Request};
pub(crate) use slots::Slots;
pub use structured::forced_tool_instructions;
pub(crate) use structured::takes_schema;
pub use timer::within;
pub use types::{Finish, Piece, Prompt, Reply, Tools, Usage};
