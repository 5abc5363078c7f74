//! The chats under the headings of their groups, or those that a search has found.

use std::collections::BTreeMap;

use leptos::prelude::*;

use super::folders;
use super::row::chat_row;
use super::selection::Selection;
use super::{BATCH, Hits};
use crate::app::chat::groups::{Group, grouped};
use crate::app::storage::Id;
use crate::browser::clock;
use crate::ui::library::{Chats, extras};
use crate::ui::parts::{draw_with, part};

part!(controls, folder_dialog: fn(List, Vec<Id>) -> AnyView = folders::dialog);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Line {
    Heading(Group),
    Chat(Id),
}

/// What the rows of the list share.
#[derive(Clone, Copy)]
pub(super) struct List {
    pub hits: Hits,
    pub selection: Selection,
    /// The chats for which a folder is being chosen.
    pub moving: RwSignal<Option<Vec<Id>>>,
    groups: Memo<BTreeMap<Group, Vec<Id>>>,
}

impl List {
    /// With those in closed folders. Reactive.
    pub fn chats(self) -> Vec<Id> {
        match &*self.hits.read() {
            Some(hits) => hits.iter().map(|hit| hit.chat).collect(),
            None => self.groups.read().values().flatten().copied().collect(),
        }
    }

    fn chats_in(self, group: &Group) -> Vec<Id> {
        self.groups.read().get(group).cloned().unwrap_or_default()
    }

    fn lines(self) -> Vec<Line> {
        if self.hits.read().is_some() {
            return self.chats().into_iter().map(Line::Chat).collect();
        }
        let mut lines = Vec::new();
        for (group, chats) in self.groups.read().iter() {
            lines.push(Line::Heading(group.clone()));
            if !group.folder().is_some_and(folders::is_closed) {
                lines.extend(chats.iter().copied().map(Line::Chat));
            }
        }
        lines
    }
}

pub(in crate::ui) fn view(hits: Hits, limit: RwSignal<usize>) -> AnyView {
    let chats = Chats::expect();
    let groups = Memo::new(move |_| {
        let (ranks, now) = (chats.ranks(), clock::now());
        let now = now.with_timezone(&clock::utc_offset(now));
        extras::with_all(|all| {
            grouped(
                &ranks,
                &|chat| all.get(&chat).map_or("", |it| &it.folder),
                now,
            )
        })
    });
    let list = List {
        hits,
        selection: Selection::default(),
        moving: RwSignal::new(None),
        groups,
    };
    let drawn = Memo::new(move |_| {
        let (mut room, mut lines) = (limit.get(), list.lines());
        let end = lines.iter().position(|line| {
            room -= usize::from(matches!(line, Line::Chat(_)));
            room == 0
        });
        let rest = lines.split_off(end.map_or(lines.len(), |last| last + 1));
        (lines, !rest.is_empty())
    });
    let draw = move |line| match line {
        Line::Heading(group) => heading(list, group),
        Line::Chat(chat) => chat_row(list, chat),
    };
    view! {
        {list.selection.bar(list)}
        <For each=move || drawn.get().0 key=Line::clone children=draw />
        <button class="quiet small" hidden=move || !drawn.read().1 on:click=move |_| *limit.write() += BATCH>"Show older"</button>
        {move || list.moving.get().map(|chats| draw_with(folder_dialog(), move |draw| draw(list, chats.clone())))}
    }
    .into_any()
}

fn heading(list: List, group: Group) -> AnyView {
    let (label, folder) = (group.label(), group.folder().map(str::to_owned));
    let chats = Signal::derive(move || list.chats_in(&group));
    let checkbox = list.selection.checkbox(format!("All in {label}"), chats);
    let name = match folder {
        Some(folder) => folders::heading(list, folder, chats),
        None => view! { <span class="truncate">{label}</span> }.into_any(),
    };
    view! { <div class="chat-group">{checkbox} {name}</div> }.into_any()
}
