//! The chat screen, and the list of chats in the sidebar.

mod answer_offer;
mod assistant;
mod attachments;
mod composer;
mod conversation;
mod deletion;
mod editor;
mod ending;
mod greeting;
mod inspector;
pub(crate) mod list;
pub(super) mod log;
mod meaning_offer;
mod message;
mod message_bar;
mod omissions;
mod options;
mod row_memo;
pub(crate) mod screen;
mod scroll;
mod setbacks;
mod slash;
mod sources;
mod steps_button;
mod text_files;
mod tool_calls;
mod unsaved_edit;
mod versions;
mod window;

pub use crate::released::ui::chat::*;
pub use inspector::Pane;
pub use message::{MessageView, Row};
pub use screen::ChatScreen;
