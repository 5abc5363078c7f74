//! One message of the log.

use leptos::prelude::*;

use super::attachments::Attachments;
use super::editor::Editor;
use super::ending::Ending;
use super::message_bar::MessageBar;
use super::row_memo::row_memo;
use super::sources::ReplySources;
use super::{answer_offer, omissions, setbacks, tool_calls};
use crate::app::chat::{Attachment, Message};
use crate::app::markdown::direction;
use crate::app::storage::Id;
use crate::engine::conversation::Role;
use crate::ui::markdown::{download_offer, drawn, markdown_with_citations};
use crate::ui::open_chat::OpenChat;
use crate::ui::parts::{act_with, draw_with, part};
use crate::ui::reply::Place;
use crate::ui::widgets::Icon;

part!(controls, editor_view: fn(Row, RwSignal<bool>) -> AnyView = |row, editing| view! { <Editor row editing /> }.into_any());
part!(controls, attachments_view: fn(Id, Memo<Vec<Attachment>>) -> AnyView = |chat, attached| view! { <Attachments chat=Some(chat) attached /> }.into_any());
part!(search, answer_offer_view: fn(Row) -> AnyView = answer_offer::view);

/// Loads the editor first, so that the message stays as it is if that fails.
pub(super) fn begin_editing(editing: RwSignal<bool>) {
    act_with(editor_view(), move |_| _ = editing.try_set(true));
}

/// A displayed message.
#[derive(Clone, Copy)]
pub struct Row {
    pub open: OpenChat,
    pub chat: Id,
    pub id: Id,
    pub is_last: Memo<bool>,
}

impl Row {
    /// Reactive.
    pub fn read<T: Default>(self, read: fn(&Message) -> T) -> T {
        let value = self.open.chats.with_message(self.chat, self.id, read);
        value.unwrap_or_default()
    }

    /// One part of the message, so that a change to another part draws nothing.
    pub fn part<T>(self, read: fn(&Message) -> T) -> Memo<T>
    where
        T: Default + PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| self.read(read))
    }

    pub fn is_users(self) -> bool {
        untrack(|| self.read(|message| message.role == Role::User))
    }

    pub fn parent(self) -> Option<Id> {
        let chats = self.open.chats;
        chats.with_tree(self.chat, |tree| tree.parent(self.id))?
    }

    /// Answers again, as another version of this reply.
    pub fn regenerate(self) {
        self.reply(Place::After(self.parent()));
    }

    pub fn reply(self, place: Place) {
        self.open.replies.start(self.chat, place);
    }
}

#[component]
pub fn MessageView(row: Row) -> impl IntoView {
    on_cleanup(move || row.open.chats.release(row.id));
    let is_users = row.is_users();
    let editing = row.open.editors.switch(row.chat, row.id);
    let text = row.part(|message| message.text.clone());
    let streaming = row.part(Message::is_streaming);
    let awaits_model = row.part(|message| message.awaits_model);
    let name = row_memo(move || {
        let speakers = row.open.header().speakers;
        let name = if is_users {
            speakers.user
        } else {
            speakers.assistant
        };
        Some(name).filter(|name| !name.trim().is_empty())
    });
    // The editor shows them itself.
    let attached = Memo::new(move |_| match editing.get() {
        true => Vec::new(),
        false => row.read(Message::attachments),
    });
    let has_attached = row_memo(move || !attached.read().is_empty());
    let role = if is_users { "You" } else { "Reply" };
    let body = move || match (editing.get(), is_users) {
        (true, _) => draw_with(editor_view(), move |draw| draw(row, editing)),
        (false, true) => {
            let is_empty = move || text.read().is_empty();
            let shown = drawn(text.into());
            let dir = move || direction::of_text(&shown.read());
            view! {
                <div class="bubble" dir=dir hidden=is_empty>{shown}</div>
                {download_offer(text.into(), "message.txt")}
            }
            .into_any()
        }
        (false, false) if awaits_model.get() => {
            draw_with(answer_offer_view(), move |draw| draw(row))
        }
        (false, false) => view! { <ReplyBody row text streaming /> }.into_any(),
    };
    view! {
        <article
            class="message"
            data-id=row.id.to_string()
            class:user=is_users
            aria-label=move || name.get().unwrap_or_else(|| role.to_owned())
            aria-busy=move || streaming.get().then_some("true")
        >
            {move || name.get().map(|name| view! { <div class="message-speaker">{name}</div> })}
            {move || has_attached.get().then(|| draw_with(attachments_view(), move |draw| draw(row.chat, attached)))}
            {body}
            <MessageBar row editing streaming />
        </article>
    }
    .into_any()
}

#[component]
fn ReplyBody(row: Row, text: Memo<String>, streaming: Memo<bool>) -> impl IntoView {
    let has_reasoning = row.part(|message| !message.reasoning.is_empty());
    let has_tool_uses = row.part(|message| !message.tool_uses.is_empty());
    let sources = ReplySources::new(row);
    view! {
        {move || has_reasoning.get().then(|| view! { <Reasoning row /> })}
        {move || has_tool_uses.get().then(|| untrack(|| tool_calls::lines(row, streaming)))}
        {markdown_with_citations(text.into(), streaming.into(), Some(sources.citations()))}
        {sources.view()}
        <Ending row />
        {setbacks::countdown(row)}
        {omissions::notes(row)}
    }
    .into_any()
}

#[component]
fn Reasoning(row: Row) -> impl IntoView {
    let reasoning = row.part(|message| message.reasoning.clone());
    let thinking = row.part(|message| message.is_streaming() && message.text.is_empty());
    view! {
        <details class="reasoning">
            <summary>
                {Icon::ChevronRight.view()}
                {move || if thinking.get() { "Reasoning…" } else { "Reasoning" }}
            </summary>
            <div dir="auto">{drawn(reasoning.into())}</div>
            {download_offer(reasoning.into(), "reasoning.txt")}
        </details>
    }
    .into_any()
}
