//! Gives the engine the memory of a chat's branch, for a reply, a rebuild or the pane.

use std::rc::Rc;

use leptos::prelude::*;

use crate::app::chat::reply::History;
use crate::app::chat::{Header, Tree};
use crate::app::memory;
use crate::app::storage::Id;
use crate::browser::storage::StorageError;
use crate::engine::memory::ChatBranch;
use crate::engine::run::Turn;
use crate::ui::library::{Chats, images};
use crate::ui::storage::memories::STORE;
use crate::ui::widgets::toast;

/// The displayed branch, as the engine would be given it.
pub struct ShownBranch {
    pub turn: Turn,
    pub chat: Rc<ChatBranch>,
}

impl ShownBranch {
    pub async fn of(chats: Chats, header: &Header) -> Self {
        let of = |tree: &Tree, last| {
            let history = History::of(header, tree, last);
            let chat = Rc::new(memory::branch(header, tree, &history, None));
            (
                chat,
                history.turn(header),
                history.image_places(header, tree),
            )
        };
        chats.open(header.id).await;
        let stored = untrack(|| {
            let last = chats.branch(header.id).pop();
            chats.with_tree(header.id, |tree| of(tree, last))
        });
        let (chat, mut turn, places) = stored.unwrap_or_else(|| of(&Tree::default(), None));
        images::put_into(&mut turn, header.id, places).await;
        settle_tag(chats, header, turn.discussion().as_deref()).await;
        Self { turn, chat }
    }
}

/// Prepares the memory for a run in this discussion.
pub async fn begin_reply(chats: Chats, chat: Id, discussion: Option<String>) {
    if let Some(header) = untrack(|| chats.header(chat)) {
        settle_tag(chats, &header, discussion.as_deref()).await;
        note_discussion(chats, chat, discussion);
    }
}

/// Ties the discussion of a turn to its chat, so that its memory lasts as long as the chat.
pub fn note_discussion(chats: Chats, chat: Id, discussion: Option<String>) {
    let header = untrack(|| chats.header(chat)).unwrap_or_default();
    // An edit makes the list and the branch be worked out again.
    if let Some(discussion) = discussion.filter(|it| it != header.latest_discussion()) {
        chats.edit(chat, |header| header.note_discussion(discussion));
    }
}

/// Whether a chat that is not deleted has this discussion.
pub fn is_in_use(chats: Chats, discussion: &str) -> bool {
    untrack(|| {
        let mut headers = chats.list().into_iter().filter_map(|it| chats.header(it));
        headers.any(|header| header.has_discussion(discussion))
    })
}

/// The chats with this discussion whose deletion can still be undone.
pub fn deleted_with(chats: Chats, discussion: &str) -> Vec<Id> {
    let deleted = chats.deleted_headers().into_iter();
    let with = deleted.filter(|header| header.has_discussion(discussion));
    with.map(|header| header.id).collect()
}

/// If only deleted chats use this tag, their memory is set aside. Undo brings it back.
async fn settle_tag(chats: Chats, header: &Header, discussion: Option<&str>) {
    let Some(discussion) = discussion.filter(|it| *it != header.id.to_string()) else {
        return;
    };
    if let Err(error) = settle(chats, header, discussion).await {
        toast(format!(
            "The memory “{discussion}” cannot be sorted out from a deleted chat's: {error}."
        ));
    }
}

async fn settle(chats: Chats, header: &Header, discussion: &str) -> Result<(), StorageError> {
    if header.has_discussion(discussion) {
        return STORE.take_back(discussion, header.id).await;
    }
    let deleted = deleted_with(chats, discussion);
    if deleted.is_empty() || is_in_use(chats, discussion) {
        return Ok(());
    }
    STORE.set_aside(discussion, &deleted).await
}
