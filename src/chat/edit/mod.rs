//! Editing the setup's files: what a form shows, and what an edit does to a file's text.

mod document;
mod names;
mod outputs;
pub mod value;

pub use document::{Edit, NODES, Part, nodes};
pub use names::{Named, names};
