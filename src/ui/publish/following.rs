//! Keeps a visitor's chats and model in step with what the site publishes.

use leptos::prelude::*;

use crate::app::publish::Landing;
use crate::app::setup::Choice;
use crate::app::storage::record::Record;
use crate::app::wording::counted;
use crate::engine::config::{Config, Files};
use crate::ui::open_chat::OpenChat;
use crate::ui::parts::{draw_with, part};
use crate::ui::setup::Setup;
use crate::ui::site::assistant;
use crate::ui::storage::preference::Preference;
use crate::ui::widgets::toast;

const LAST_LANDING: Preference = Preference("site-landing");

part!(extras, follower: fn() -> AnyView = || view! { <FollowSite /> }.into_any());

/// Does nothing on a site that publishes no workflow.
pub fn follow_site() -> AnyView {
    let is_due = Memo::new(|was_due: Option<&bool>| {
        was_due == Some(&true)
            || (assistant().published.choice.is_some() && !Setup::get().is_before_model())
    });
    (move || {
        is_due
            .get()
            .then(|| draw_with(follower(), |follow| follow()))
    })
    .into_any()
}

/// It draws nothing. It reacts to no later change of a chat or a setting, since a tab with an older
/// version of the site would then undo the work of a newer one.
#[component]
fn FollowSite() -> impl IntoView {
    let (open, setup) = (OpenChat::expect(), Setup::get());
    let is_loaded = Memo::new(move |_| open.chats.is_loaded());
    Effect::new(move || {
        // With the setup unread, the visitor's own workflows would seem to be gone.
        let has_setup = setup.records.read_failure.read_untracked().is_none();
        if let Some(landing) = assistant()
            .landing()
            .filter(|_| is_loaded.get() && has_setup)
        {
            untrack(|| move_chats(open, &landing));
        }
    });
    let server = Memo::new(move |_| setup.my_server().map(|server| server.name));
    Effect::new(move || {
        if server.read().is_some() {
            setup.follow_site_model();
        }
    });
}

fn move_chats(open: OpenChat, landing: &Landing) {
    let before = LAST_LANDING.get().and_then(|it| Landing::decode(&it).ok());
    let config = Config::new(Files::clone(&Setup::get().files()));
    let follow = |header: &mut _| landing.follow(before.as_ref(), &config, header);
    let mut moved = Vec::new();
    let headers = open.chats.list().into_iter();
    for old in headers.filter_map(|chat| open.chats.header(chat)) {
        let mut new = old.clone();
        follow(&mut new);
        if new != old {
            open.chats.edit(old.id, follow);
        }
        moved.extend(Some(new.workflow).filter(|workflow| *workflow != old.workflow));
    }
    LAST_LANDING.set(&landing.encode());
    if let Some(workflow) = moved.first() {
        let (chats, name) = (counted(moved.len(), "chat"), Choice::new(workflow.clone()));
        toast(format!(
            "Moved {chats} to this site's workflow, {}.",
            name.label
        ));
    }
}
