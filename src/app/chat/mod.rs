//! Chats: their messages, the replies that they get, their storage and their transcripts.

mod draft;
mod extras;
pub(crate) mod groups;
mod header;
mod image;
pub(crate) mod import;
pub mod library;
mod message;
pub mod reply;
mod source;
mod tool_use;
pub mod transcript;
mod tree;
mod window;

pub use draft::{Attachment, Draft};
pub(crate) use extras::{ChatExtras, ChatModel};
pub use header::{Header, Speakers};
pub use image::Image;
pub use message::{Message, Status, TextFile, Trouble};
pub(crate) use source::Source;
pub(crate) use tool_use::{ToolUse, readable_arguments};
pub use tree::Tree;
pub use window::Window;
