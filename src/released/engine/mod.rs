//! The paths that the items of `engine` had in release ca2f4ff.

pub mod conversation;
mod embed;
mod event;
pub mod nodes;
pub mod run;

pub mod config {
    pub use crate::engine::nodes::Workflow;
    pub use crate::engine::shape::Shape;
}

pub mod state {
    pub use crate::engine::memory::Discussion;
    pub use crate::engine::run::{Snapshot, State};
}
