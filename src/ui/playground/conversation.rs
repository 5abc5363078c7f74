//! The conversation that the node sees: typed here, or taken from a chat.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Playground;
use super::controls::{Action, Select, TextBox, TimeBox};
use crate::app::chat::reply::History;
use crate::app::playground::Piece;
use crate::app::storage::Id;
use crate::engine::conversation::{Message, Role};
use crate::ui::library::{Chats, images};
use crate::ui::widgets::{Icon, IconButton, MenuItem, Popover, toast_with_undo};

/// How many messages are drawn at first, and how many more on each request.
const PAGE: usize = 20;
const ROLES: [Role; 3] = [Role::User, Role::Assistant, Role::System];

pub fn editor(playground: Playground) -> AnyView {
    let count = playground.watch(|draft| draft.messages.len());
    let most = RwSignal::new(PAGE);
    let first = move || count.get().saturating_sub(most.get());
    let add = move || playground.edit(|draft| draft.add_message(playground.now.get_untracked()));
    let chats = Chats::expect();
    view! {
        <div hidden=move || first() == 0>
            <Action icon=Icon::ArrowUp label="Show earlier ones" on_click=move || *most.write() += PAGE />
        </div>
        <For each=move || first()..count.get() key=|index| *index children=move |index| row(playground, index) />
        <div class="row">
            <Action icon=Icon::Plus label="Add a message" on_click=add />
            <Popover icon=Icon::Chat label="Use one of my chats" text="Use one of my chats">
                {chat_menu(playground, chats)}
            </Popover>
        </div>
    }
    .into_any()
}

fn row(playground: Playground, index: usize) -> AnyView {
    let message = Memo::new(move |_| playground.read(|draft| draft.messages.get(index).cloned()));
    let change = move |change: &dyn Fn(&mut Message)| {
        playground.edit(|draft| draft.messages.get_mut(index).map(change));
    };
    let roles = move || {
        let own = message.get().map_or(Role::User, |message| message.role);
        let mut roles = ROLES.to_vec();
        let known = roles.iter().position(|role| *role == own);
        roles.extend(known.is_none().then_some(own));
        (roles, known.unwrap_or(ROLES.len()))
    };
    let choices = Signal::derive(move || {
        let (roles, chosen) = roles();
        (roles.into_iter().map(String::from).collect(), chosen)
    });
    let on_choice = move |chosen| {
        if let Some(role) = ROLES.get(chosen) {
            change(&|message| message.role = Role::clone(role));
        }
    };
    let remove = move || playground.remove(Piece::Message(index));
    let number = index + 1;
    view! {
        <div class="playground-message">
            <Select label=format!("Role of {number}") choices on_choice />
            <TimeBox
                label=format!("Time of {number}")
                value=Signal::derive(move || message.get()?.sent_at)
                on_change=move |time| change(&|message| message.sent_at = time)
            />
            <IconButton icon=Icon::Trash label=format!("Remove {number}") on_click=remove />
            <TextBox
                label=format!("Text of {number}")
                value=Signal::derive(move || message.get().map(|it| it.content.to_string()).unwrap_or_default())
                on_input=move |text: String| change(&|message| message.content = text.as_str().into())
            />
        </div>
    }
    .into_any()
}

fn chat_menu(playground: Playground, chats: Chats) -> AnyView {
    let item = |chat: Id| {
        let label = chats.header(chat)?.label().to_owned();
        let on_click = move || spawn_local(take_chat(playground, chats, chat));
        Some(view! { <MenuItem icon=Icon::Chat label on_click /> })
    };
    let items: Vec<_> = chats.list().into_iter().filter_map(item).collect();
    let none = items
        .is_empty()
        .then(|| view! { <p class="hint">"You have no chats yet."</p> });
    view! { <div class="menu">{items} {none}</div> }.into_any()
}

async fn take_chat(playground: Playground, chats: Chats, chat: Id) {
    chats.open(chat).await;
    let turn = untrack(|| {
        let (header, last) = (chats.header(chat)?, chats.branch(chat).pop());
        chats.with_tree(chat, |tree| {
            let history = History::of(&header, tree, last);
            (history.turn(&header), history.image_places(&header, tree))
        })
    });
    if let Some((mut turn, places)) = turn {
        images::put_into(&mut turn, chat, places).await;
        let before = playground.edit(|draft| draft.swap_conversation(turn));
        let key = playground.key();
        toast_with_undo("Replaced the conversation.", move || {
            playground.edit_at(&key, |draft| _ = draft.swap_conversation(before));
        });
    }
}
