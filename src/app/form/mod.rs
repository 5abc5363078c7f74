//! What a form shows of a JSON object, and what its rows do to it.

mod fields;

pub use fields::{FormField, Layout, NodeKind};
