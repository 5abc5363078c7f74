//! The stored chats in the page: their context, their list, and the storage settings.

mod backup;
mod chats;
mod list;
mod notices;
mod row;
mod settings;

pub use chats::Chats;
pub use list::ChatList;
pub use notices::StorageNotices;
pub use settings::StorageSettings;
