//! The page's setup: the [`Files`](crate::engine::config::Files) that the engine takes, and what the
//! page does to them. Servers, samples and imports are all just files in it.

mod address;
mod choices;
mod consent;
pub(crate) mod diagnosis;
mod edits;
mod failure;
pub(crate) mod follower;
mod former_samples;
mod grant;
pub mod json_file;
pub(crate) mod json_text;
pub(crate) mod key_drafts;
pub(crate) mod origins;
pub mod parameters;
pub mod probe;
mod providers;
pub mod renewal;
pub(crate) mod samples;
pub mod servers;
pub(crate) mod snapshot;
pub mod stand_in;

pub use address::{Address, IN_TAB_ADDRESS, STAND_IN_ADDRESS, is_built_in, origin_of};
pub(crate) use address::{IN_TAB_EMBEDDINGS_ADDRESS, without_credentials};
pub use choices::{Choice, WorkflowChoice, choices, current_user, set_current_user, users};
pub(crate) use choices::{Listed, listed};
pub use consent::ConsentQueue;
pub use edits::{Change, Edits, StoredFile};
pub use failure::Failure;
pub use grant::{Grant, Grants, KeyPlace, TabKeys, add_key};
pub use providers::{PROVIDERS, Provider};
pub use servers::{Model, Server};

/// The user who owns the samples, the connected servers and loose imported files.
pub const HOME_USER: &str = "tabloom";
/// The endpoint, and the preset, that stand for whichever model is picked in the chat.
pub const MY_MODEL: &str = "My model";
