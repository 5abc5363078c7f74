//! The paths that the items of `ui` had in release ca2f4ff.

pub(crate) mod form;
pub(crate) mod route;

pub(crate) mod chat {
    pub use crate::ui::chat::screen::*;
    pub use crate::ui::library::images;
    pub use crate::ui::open_chat::OpenChat;
    pub use crate::ui::reply::{Place, Replies};
}

pub(crate) mod setup {
    pub use crate::app::setup::KeyPlace;
    pub use crate::ui::setup::OriginAccess as Access;
}

pub mod store {
    pub use crate::ui::chat::list::ChatList;
    pub use crate::ui::library::{Chats, StorageNotices};
    pub use crate::ui::settings::storage::StorageSettings;
}

pub mod trace {
    pub use crate::ui::reply::Recordings;
    pub use crate::ui::reply::traces::forget;
    pub use crate::ui::run_log::MarkedText;
    pub use crate::ui::steps::{StepsPane, Viewing};
}

pub mod welcome {
    pub use crate::ui::setup::welcome::*;
}

impl crate::ui::reply::Recording {
    /// Adds an event of [`Engine::run`](crate::Engine::run).
    pub fn record(self: &std::rc::Rc<Self>, event: &super::engine::run::Event) {
        let event = event.clone().upgrade();
        self.add(
            &event,
            crate::ui::secrets::masked(&event)
                .as_ref()
                .unwrap_or(&event),
        );
    }
}
