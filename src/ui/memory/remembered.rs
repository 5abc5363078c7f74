//! The memory of the open chat as signals, which follow the writes of every tab.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::browser::storage::{self, MemoryStore, Subscription, Table};
use crate::chat::{Header, Id, Tree, reply};
use crate::engine::memory::Listing;
use crate::engine::run::Turn;
use crate::ui::chat::{OpenChat, images};
use crate::ui::setup::Setup;
use crate::ui::store::Chats;

pub const STORE: MemoryStore = MemoryStore {
    written: || WRITTEN.with(Notify::notify),
};

thread_local! {
    static WRITTEN: ArcTrigger = ArcTrigger::new();
    static OTHER_TABS: Subscription = storage::on_change(|change| {
        if change.table == Some(Table::Memories) {
            WRITTEN.with(Notify::notify);
        }
    });
}

#[derive(Clone, Copy)]
pub struct Remembered {
    pub open: OpenChat,
    /// Empty if there is none yet.
    pub discussion: RwSignal<String>,
    /// `None` until it has been read.
    pub listing: RwSignal<Option<Listing>>,
    /// The other chats with this memory.
    pub shared_with: Memo<Vec<Header>>,
}

impl Remembered {
    pub fn watch(open: OpenChat) -> Self {
        OTHER_TABS.with(|_| {});
        let discussion = RwSignal::new(String::new());
        let memory = Self {
            open,
            discussion,
            listing: RwSignal::new(None),
            shared_with: Memo::new(move |_| others_with(open, &discussion.read())),
        };
        let newest_reading = StoredValue::new(0_u32);
        Effect::new(move || {
            WRITTEN.with(Track::track);
            open.id().map(|chat| open.chats.branch(chat));
            let (header, engine) = (open.header(), Setup::get().engine());
            let reading = newest_reading.get_value() + 1;
            newest_reading.set_value(reading);
            spawn_local(async move {
                let turn = turn_of(open.chats, &header).await;
                let listing = engine
                    .memories(&turn)
                    .await
                    .unwrap_or_else(|error| Listing {
                        problems: vec![error],
                        ..Listing::default()
                    });
                if newest_reading.try_get_value() == Some(reading) {
                    discussion.set(turn.discussion().unwrap_or_default());
                    memory.listing.set(Some(listing));
                }
            });
        });
        memory
    }
}

/// The branch on show, as the engine would be given it.
pub async fn turn_of(chats: Chats, header: &Header) -> Turn {
    let of = |tree: &Tree, last| {
        let places = reply::image_places(header, tree, last);
        (reply::turn(header, tree, last), places)
    };
    chats.open(header.id).await;
    let stored = untrack(|| {
        let last = chats.branch(header.id).pop();
        chats.with_tree(header.id, |tree| of(tree, last))
    });
    let (mut turn, places) = stored.unwrap_or_else(|| of(&Tree::default(), None));
    images::put_into(&mut turn, header.id, places).await;
    turn
}

/// Every chat but the open one. Reactive.
pub fn other_chats(open: OpenChat) -> Vec<Header> {
    let others = open
        .chats
        .list()
        .into_iter()
        .filter(|chat| Some(*chat) != open.id());
    others.filter_map(|chat| open.chats.header(chat)).collect()
}

/// Those of them that have this discussion. Reactive.
pub fn others_with(open: OpenChat, discussion: &str) -> Vec<Header> {
    let mut others = other_chats(open);
    others.retain(|header| header.has_discussion(discussion));
    others
}

/// Ties the discussion of a turn to its chat, so that its memory lasts as long as the chat.
pub fn note_discussion(chats: Chats, chat: Id, turn: &Turn) {
    if let Some(discussion) = turn.discussion() {
        chats.edit(chat, |header| header.note_discussion(discussion));
    }
}
