//! The stored chats in the page: their context, their list, and the storage settings.

mod chats;

pub use chats::Chats;
