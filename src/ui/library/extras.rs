//! Each chat's folder and model, kept in step with other tabs.
//!
//! The setup has one model, `My model`. It is pointed at a chat's own model before each use.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::backup::Records;
use crate::app::chat::{ChatExtras, ChatModel};
use crate::app::setup::Server;
use crate::app::storage::Id;
use crate::app::storage::record::{Record, is_default};
use crate::browser::storage::{self, Subscription, Table};
use crate::ui::setup::Setup;
use crate::ui::site;
use crate::ui::storage::records;

pub(crate) const TABLE: Table = Table::Misc;
const PREFIX: &str = ChatExtras::PREFIX;

thread_local! {
    static ALL: ArcRwSignal<BTreeMap<Id, ChatExtras>> = ArcRwSignal::default();
    static OTHER_TABS: Subscription = storage::on_change(|change| {
        if change.table == Some(TABLE) && change.keys.iter().any(|key| key.starts_with(PREFIX)) {
            spawn_local(load());
        }
    });
}

pub(crate) async fn load() {
    OTHER_TABS.with(|_| {});
    let mut all = BTreeMap::new();
    for (key, text) in records().list_under(TABLE, PREFIX).await {
        let chat = key.strip_prefix(PREFIX).and_then(|id| id.parse().ok());
        all.extend(chat.zip(records().decode(TABLE, &key, &text)));
    }
    ALL.with(|known| known.set(all));
}

/// Reactive.
pub(crate) fn with_all<T>(read: impl FnOnce(&BTreeMap<Id, ChatExtras>) -> T) -> T {
    ALL.with(|all| read(&all.read()))
}

pub(crate) fn edit(chats: &[Id], change: &dyn Fn(Id, &mut ChatExtras)) {
    let mut writes = Vec::new();
    ALL.with(|all| {
        all.maybe_update(|all| {
            for chat in chats {
                let old = all.remove(chat).unwrap_or_default();
                let mut new = old.clone();
                change(*chat, &mut new);
                let kept = Some(&new).filter(|it| !is_default(*it));
                writes.extend((new != old).then(|| (key_of(*chat), kept.map(Record::encode))));
                all.extend(kept.map(|it| (*chat, it.clone())));
            }
            !writes.is_empty()
        });
    });
    records().write(TABLE, writes);
}

/// For an export.
pub(super) fn stored(chats: &[Id]) -> Records {
    let record = |chat: &Id| {
        Some((
            key_of(*chat),
            with_all(|all| all.get(chat).map(Record::encode))?,
        ))
    };
    untrack(|| chats.iter().filter_map(record).collect())
}

fn key_of(chat: Id) -> String {
    format!("{PREFIX}{chat}")
}

/// The chat's own model, if it has one that is still there. Reactive.
pub(crate) fn own_model(chat: Id) -> Option<Server> {
    with_all(|all| {
        all.get(&chat)?
            .model
            .as_ref()?
            .server(&Setup::get().files())
    })
}

/// Points `My model` at the chat's own model, if it has one.
pub(crate) fn use_model_of(chat: Id) {
    let (setup, own) = (Setup::get(), untrack(|| own_model(chat)));
    if let Some(server) = own
        .as_ref()
        .filter(|_| own != untrack(|| setup.my_server()))
    {
        setup.return_to(server);
    }
}

/// Stores the present `My model` as the chat's own. On a published site every chat has the visitor's one model.
pub(crate) fn keep_model_for(chat: Id) {
    if !site::is_assistant() {
        let model = untrack(|| Setup::get().my_server()).and_then(|it| ChatModel::of(&it));
        edit(&[chat], &|_, extras| extras.model.clone_from(&model));
    }
}
