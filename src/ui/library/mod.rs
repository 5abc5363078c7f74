//! The stored chats, with their drafts and images, as state that every screen shares.

mod chats;
pub(super) mod drafts;
pub(crate) mod extras;
pub mod images;
pub(super) mod notices;

pub use chats::Chats;
pub(crate) use drafts::{TypedDraft, drafted_images, edited_messages};
pub use notices::StorageNotices;
