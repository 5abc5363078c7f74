//! The pane that shows the steps of a reply, beside the chat.

mod change;
mod detail;
mod fixes;
mod pane;
mod unsaved;

pub(crate) use change::suggestions_for;
pub use pane::{StepsPane, Viewing};
pub(crate) use unsaved::Unsaved;
