//! Messages, and the ways in which nodes select and format them.

mod estimate;
mod message;

pub use estimate::estimate;
pub use message::{FunctionCall, Message, Role, ToolCall};
