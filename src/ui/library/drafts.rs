//! What is in a message box or a message's editor.

use std::collections::BTreeSet;

use leptos::prelude::*;

use super::{Chats, extras};
use crate::app::chat::Draft;
use crate::app::storage::Id;
use crate::app::storage::typed::of_chat;
use crate::ui::storage::typed::{self, Typed};

/// It belongs to no component. Attachments are kept apart from the text, so that a keystroke does
/// not store them again.
#[derive(Clone, Copy)]
pub(crate) struct TypedDraft {
    pub chats: Chats,
    pub chat: Option<Id>,
    /// The message that is being edited.
    message: Option<Id>,
    text: Typed<String>,
    attached: Typed<Draft>,
}

impl TypedDraft {
    /// A message box. Its changes also go to the library, which holds one draft for each chat, for
    /// search and backups. That draft shows where nothing is typed.
    pub fn of_chat(chats: Chats, chat: Option<Id>) -> Self {
        Self::new(chats, chat, None, "draft")
    }

    pub fn of_message(chats: Chats, chat: Id, message: Id) -> Self {
        Self::new(
            chats,
            Some(chat),
            Some(message),
            &format!("message/{message}"),
        )
    }

    fn new(chats: Chats, chat: Option<Id>, message: Option<Id>, name: &str) -> Self {
        let place = of_chat(chat) + name;
        Self {
            chats,
            chat,
            message,
            text: Typed::at(&format!("{place}/text")),
            attached: Typed::at(&format!("{place}/attachments")),
        }
    }

    /// Reactive.
    pub fn get(self) -> Draft {
        let text = self.text();
        Draft {
            text,
            ..self.attached()
        }
    }

    /// Reactive.
    pub fn text(self) -> String {
        self.text.get().unwrap_or_else(|| self.stored().text)
    }

    /// The draft without its text. Reactive.
    pub fn attached(self) -> Draft {
        let typed = self.attached.get();
        typed.unwrap_or_else(|| without_text(self.stored()))
    }

    /// Reactive.
    pub fn is_changed(self) -> bool {
        self.text.exists() || self.attached.exists()
    }

    /// Whether the message has changed since the editing began.
    pub fn is_outdated(self) -> bool {
        let base = self.text.base();
        base.is_some_and(|base| base != self.unchanged().text)
    }

    pub fn set_text(self, text: String) {
        self.text.set(&self.unchanged().text, &text);
        self.store(|stored| stored.text = text);
    }

    pub fn change_attached(self, change: impl FnOnce(&mut Draft)) {
        let mut attached = untrack(|| self.attached());
        change(&mut attached);
        self.attached
            .set(&without_text(self.unchanged()), &attached);
        self.store(|stored| (stored.files, stored.images) = (attached.files, attached.images));
    }

    pub fn set(self, mut draft: Draft) {
        self.set_text(std::mem::take(&mut draft.text));
        self.change_attached(|attached| *attached = draft);
    }

    pub fn clear(self) {
        self.text.clear();
        self.attached.clear();
        self.store(|stored| *stored = Draft::default());
    }

    fn stored(self) -> Draft {
        match self.chat.zip(self.message) {
            Some((chat, id)) => self
                .chats
                .with_message(chat, id, Draft::of)
                .unwrap_or_default(),
            None => self.chats.draft(self.chat),
        }
    }

    /// What it would hold had nothing been typed.
    fn unchanged(self) -> Draft {
        let edited = self.message.map(|_| untrack(|| self.stored()));
        edited.unwrap_or_default()
    }

    fn store(self, change: impl FnOnce(&mut Draft)) {
        if self.message.is_none() {
            let mut stored = untrack(|| self.stored());
            change(&mut stored);
            self.chats.set_draft(self.chat, stored);
        }
    }
}

fn without_text(mut draft: Draft) -> Draft {
    draft.text.clear();
    draft
}

/// The messages of `chat` that have an unsaved edit. Reactive.
pub(crate) fn edited_messages(chat: Id) -> Vec<Id> {
    let prefix = of_chat(Some(chat)) + "message/";
    let id = |place: &String| place.strip_prefix(&prefix)?.split('/').next()?.parse().ok();
    let mut messages: Vec<_> = typed::places(&prefix).iter().filter_map(id).collect();
    messages.dedup();
    messages
}

/// The images in any tab's message box or editors in `chat`.
pub(crate) fn drafted_images(chats: Chats, chat: Option<Id>) -> Vec<Id> {
    let mut drafts = typed::values::<Draft>(&of_chat(chat), "/attachments");
    drafts.push(untrack(|| chats.draft(chat)));
    drafts.into_iter().flat_map(|draft| draft.images).collect()
}

/// The chat, if `place` is in a message box.
pub(crate) fn message_box_at(place: &str) -> Option<Option<Id>> {
    let (chat, name) = place.strip_prefix("chat/")?.split_once('/')?;
    name.starts_with("draft/").then(|| chat.parse().ok())
}

/// Gives the library the drafts as this tab shows them, since another tab may have replaced them.
pub(crate) fn store_drafts(chats: Chats) {
    let places = untrack(|| typed::places(""));
    for chat in places.iter().filter_map(|place| message_box_at(place)) {
        chats.set_draft(chat, untrack(|| TypedDraft::of_chat(chats, chat).get()));
    }
}

/// From now on a chat that is deleted for good, by any tab, takes its typed text with it.
pub(super) fn purge_with_chats(chats: Chats) {
    Effect::new(move |before: Option<BTreeSet<Id>>| {
        let deleted = BTreeSet::from_iter(chats.deleted());
        let is_gone =
            |chat: &Id| !deleted.contains(chat) && untrack(|| chats.header(*chat)).is_none();
        let gone = Vec::from_iter(before.into_iter().flatten().filter(is_gone));
        for chat in &gone {
            typed::purge(&of_chat(Some(*chat)));
        }
        extras::edit(&gone, &|_, extras| *extras = Default::default());
        deleted
    });
}
