//! The chat that the address names. A new chat is stored only once it has a message.

mod editors;
mod next_chat;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::library::{extras, images};
use super::reply::{Place, Replies};
use super::setup::{ModelEntry, Setup};
use crate::app::chat::{Header, Message};
use crate::app::setup::{Server, WorkflowChoice};
use crate::app::storage::Id;
use crate::ui::library::Chats;
use crate::ui::route::PageRoute;
use crate::ui::widgets::toast;
use editors::Editors;
pub(crate) use editors::open_editor;
use next_chat::NextChat;

/// A context that lives as long as the page.
#[derive(Clone, Copy)]
pub struct OpenChat {
    pub chats: Chats,
    pub replies: Replies,
    /// A message to bring into view, once its chat is open.
    pub sought: RwSignal<Option<Id>>,
    id: Memo<Option<Id>>,
    pub(crate) editors: Editors,
    next: NextChat,
}

impl OpenChat {
    pub fn provide() {
        let chats = Chats::expect();
        provide_context(Self {
            chats,
            replies: Replies::new(chats),
            sought: RwSignal::new(None),
            id: Memo::new(|_| match PageRoute::current() {
                PageRoute::Chat(id) => id?.parse().ok(),
                _ => None,
            }),
            editors: Editors::default(),
            next: NextChat::new(),
        });
    }

    pub fn expect() -> Self {
        expect_context()
    }

    /// `None` for a new chat. Reactive.
    pub fn id(self) -> Option<Id> {
        self.id.get()
    }

    /// Reactive.
    pub fn header(self) -> Header {
        self.stored_header().unwrap_or_else(|| self.next.get())
    }

    pub fn edit(self, change: impl FnOnce(&mut Header)) {
        match self.stored_header() {
            Some(header) => self.chats.edit(header.id, change),
            None => self.next.edit(change),
        }
    }

    /// New chats start with the workflow that was chosen last.
    pub fn choose_workflow(self, workflow: WorkflowChoice) {
        self.edit_next(|next| next.workflow = workflow.clone());
        self.edit(|header| header.workflow = workflow);
    }

    /// Its own, or else the one that was used last. Reactive.
    pub(crate) fn model(self) -> Option<Server> {
        let own = self.id().and_then(extras::own_model);
        own.or_else(|| Setup::get().my_server())
    }

    /// Points `My model` at its own model.
    pub(crate) fn use_model(self) {
        untrack(|| self.id())
            .into_iter()
            .for_each(extras::use_model_of);
    }

    /// Stores the present `My model` as its own.
    pub(crate) fn keep_model(self) {
        let chat = untrack(|| self.stored_header()).map(|header| header.id);
        chat.into_iter().for_each(extras::keep_model_for);
    }

    /// The chat keeps its samplers. New chats start with this model too.
    pub(crate) fn choose_model(self, model: &ModelEntry) {
        self.use_model();
        let own = untrack(|| self.id().and_then(extras::own_model));
        model.pick(own.map(|it| it.samplers));
        self.keep_model();
    }

    /// In every chat for whose workflow there is a replacement.
    pub fn replace_workflows(
        self,
        replacement: &dyn Fn(&WorkflowChoice) -> Option<WorkflowChoice>,
    ) {
        for chat in self.chats.list() {
            let header = self.chats.header(chat);
            if let Some(new) = header.and_then(|header| replacement(&header.workflow)) {
                self.chats.edit(chat, |header| header.workflow = new);
            }
        }
        if let Some(new) = replacement(&self.next.get().workflow) {
            self.edit_next(|next| next.workflow = new);
        }
    }

    /// Whether new chats start with this one's system prompt. Reactive.
    pub fn has_default_prompt(self) -> bool {
        let prompt = self.header().system_prompt;
        !prompt.is_empty() && prompt == self.next.default_prompt()
    }

    pub fn set_default_prompt(self, prompt: String) {
        let is_shown = self.stored_header().is_none();
        self.next.set_default_prompt(&prompt, is_shown);
    }

    /// Whether this tab is writing a reply in it. Reactive.
    pub fn is_replying(self) -> bool {
        self.id().is_some_and(|chat| self.replies.is_live(chat))
    }

    /// Adds `message` to the displayed branch, and answers it.
    pub fn send(self, message: Message) {
        let id = self.id();
        spawn_local(async move {
            let chat = match id {
                Some(id) if self.chats.open(id).await => id,
                _ => untrack(|| self.create()),
            };
            if let Err(error) = images::hand_over(id, chat, &message.images).await {
                toast(format!("The images cannot be kept: {error}."));
            }
            untrack(|| self.ask(chat, self.chats.branch(chat).pop(), message));
            if id.is_none() {
                images::tidy_new_chat(self.chats).await;
            }
        });
    }

    /// Adds `message` after `parent`, and answers it.
    pub fn ask(self, chat: Id, parent: Option<Id>, message: Message) {
        if let Some(question) = self.chats.add(chat, parent, message) {
            self.replies.start(chat, Place::After(Some(question)));
        }
    }

    fn stored_header(self) -> Option<Header> {
        self.chats.header(self.id()?)
    }

    /// Changes the unsent new chat. If that replaces typed text, it offers Undo.
    pub fn edit_next(self, change: impl FnOnce(&mut Header)) {
        self.next.edit_with_undo(change);
    }

    fn create(self) -> Id {
        let next = self.next.take();
        let chat = self.chats.create(|header| {
            header.workflow = next.workflow;
            header.system_prompt = next.system_prompt;
            header.speakers = next.speakers;
            if !next.discussion_id.is_empty() {
                header.discussion_id = next.discussion_id;
            }
        });
        PageRoute::Chat(Some(chat.to_string())).replace();
        chat
    }
}
