//! Chats, in pure Rust: the message tree, the stored format, and Markdown.

pub mod markdown;
