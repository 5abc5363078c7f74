//! What a form shows of a JSON object, and what its rows do to it.

mod entries;
mod fields;
mod removal;
mod value_type;

pub use entries::{KeyDrafts, rename_key};
pub use fields::{FormField, Layout, NodeKind};
pub use removal::removal_notice;
pub use value_type::ValueType;
