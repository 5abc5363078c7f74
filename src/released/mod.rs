//! What a release offered and the crate has since moved or replaced, as re-exports and thin adapters.
//!
//! No other code uses these. A module whose released items have moved passes them on with one
//! `pub use crate::released::…::*`.

#[deprecated = "Tabloom's page uses this internally. See the crate's root for what it offers."]
pub mod chat;
pub(crate) mod engine;
#[cfg(feature = "ui")]
pub(crate) mod in_tab;
pub(crate) mod outline;
mod playground;
pub(crate) mod reply;
mod stand_in;
mod steps;
#[cfg(feature = "ui")]
pub(crate) mod ui;
