//! Tabloom runs multi-step LLM workflows. The layers import one way:
//! `ui` and `bindings` → `browser` → `chat` → [`engine`].

#[cfg(feature = "bindings")]
mod bindings;
#[cfg(feature = "browser")]
pub mod browser;
pub mod chat;
pub mod engine;
#[cfg(feature = "ui")]
pub mod ui;
