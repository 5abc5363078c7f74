//! The line below a message: its versions, its buttons, and its figures or the nodes at work.

use js_sys::Date;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::{HtmlElement, PointerEvent};

use super::message::{Row, begin_editing};
use super::row_memo::row_memo;
use super::steps_button::{StepsButton, afterwork};
use super::{deletion, versions};
use crate::app::chat::Message;
use crate::app::chat::reply::Stats;
use crate::app::setup::Model;
use crate::app::storage::Id;
use crate::ui::library::Chats;
use crate::ui::parts::{act_with, draw_with, part};
use crate::ui::playground::add_test;
use crate::ui::reply::Place;
use crate::ui::setup::{ModelOwner, prompt_progress};
use crate::ui::site;
use crate::ui::widgets::{Confirm, CopyButton, Icon, IconButton};

part!(panes, test_adder: fn(Chats, Id, Id) = add_test);
part!(controls, deletion_view: fn(Row, RwSignal<bool>) -> AnyView = confirm_deletion);

#[component]
pub fn MessageBar(row: Row, editing: RwSignal<bool>, streaming: Memo<bool>) -> impl IntoView {
    let awaits_model = row.part(|message| message.awaits_model);
    let has_steps = !row.is_users() && site::assistant().page.has_steps();
    let rest = move || {
        if streaming.get() {
            view! { <Running row /> }.into_any()
        } else {
            view! { <Actions row editing /> }.into_any()
        }
    };
    view! {
        <div class="message-bar" hidden=move || editing.get() || awaits_model.get()>
            {versions::switch(row)}
            {has_steps.then(|| view! { <StepsButton row /> })}
            {rest}
        </div>
    }
    .into_any()
}

#[component]
fn Running(row: Row) -> impl IntoView {
    let text = row_memo(move || match row.open.replies.running(row.chat, row.id) {
        None => "Running in another tab…".to_owned(),
        Some(nodes) if nodes.is_empty() => "Starting…".to_owned(),
        Some(nodes) => match prompt_progress() {
            Some(percent) => format!("{}: reading the prompt, {percent}%", nodes.join(", ")),
            None => format!("{}…", nodes.join(", ")),
        },
    });
    view! { <span class="running"><span class="truncate">{text}</span></span> }.into_any()
}

#[component]
fn Actions(row: Row, editing: RwSignal<bool>) -> impl IntoView {
    let busy = row_memo(move || row.open.is_replying());
    let deleting = RwSignal::new(false);
    let is_users = row.is_users();
    let for_reply = move || {
        let has_models = expect_context::<ModelOwner>().has_choice;
        let regenerate = move || row.regenerate();
        let add_to_tests = move || {
            act_with(test_adder(), move |add| {
                add(row.open.chats, row.chat, row.id)
            })
        };
        view! {
            <IconButton icon=Icon::Refresh label="Regenerate" disabled=busy on_click=regenerate />
            {move || (has_models.get() && !busy.get()).then(|| versions::other_model(row))}
            {(!site::is_chat_only()).then(|| view! { <IconButton icon=Icon::Flask label="Add to tests" on_click=add_to_tests /> })}
        }
    };
    // A question is left last when its reply is deleted.
    let unanswered = move || {
        let answer = move |_| row.reply(Place::After(Some(row.id)));
        let is_unanswered = is_users && row.is_last.get();
        is_unanswered
            .then(|| view! { <button class="small" on:click=answer>"Get a reply"</button> })
    };
    view! {
        <CopyButton text=move || row.read(|message| message.text.clone()) />
        <IconButton icon=Icon::Edit label="Edit" disabled=busy on_click=move || begin_editing(editing) />
        {(!is_users).then(for_reply)}
        <IconButton icon=Icon::Trash label="Delete" disabled=busy on_click=move || deleting.set(true) />
        {unanswered}
        {(!is_users && site::assistant().page.has_steps()).then(|| (figures(row), afterwork(row)))}
        {move || deleting.get().then(|| draw_with(deletion_view(), move |draw| draw(row, deleting)))}
    }
    .into_any()
}

fn figures(row: Row) -> AnyView {
    let describe = |reply: &Message| {
        // A message that was written by hand or by no workflow has no figures.
        let stats = reply.duration_ms.and_then(|_| Stats::of(reply));
        let stats = stats.map(|it| it.to_string()).unwrap_or_default();
        let mut parts = vec![stats.as_str(), &reply.workflow, Model::label(&reply.model)];
        parts.retain(|part| !part.is_empty());
        parts.join(" · ")
    };
    // Only when it is wanted, since the first date that a browser formats takes it tens of milliseconds.
    let name_time = move |event: PointerEvent| {
        let sent = Date::new(&row.read(|reply| reply.sent_at as f64).into());
        let sent = String::from(sent.to_locale_string("default", &JsValue::UNDEFINED));
        event_target::<HtmlElement>(&event).set_title(&sent);
    };
    view! {
        <span class="message-stats truncate" on:pointerenter=name_time>{move || row.read(describe)}</span>
    }
    .into_any()
}

fn confirm_deletion(row: Row, deleting: RwSignal<bool>) -> AnyView {
    let chats = row.open.chats;
    let removed = untrack(|| chats.with_tree(row.chat, |tree| tree.removed_with(row.id)));
    let warning = match removed.map_or(0, |removed| removed.len()) {
        0 | 1 => "Later replies will not see it.".to_owned(),
        2 => "The message that follows this version goes too.".to_owned(),
        count => format!(
            "The {} messages that follow this version go too.",
            count - 1
        ),
    };
    let on_answer = move |agreed| {
        deleting.set(false);
        if agreed {
            deletion::delete(chats, row.chat, row.id);
        }
    };
    view! { <Confirm question="Delete this from the chat?" warning yes="Delete" on_answer /> }
        .into_any()
}
