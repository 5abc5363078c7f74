//! Folders of chats. A folder is only a name that its chats have, so it goes with its last one.

use std::collections::BTreeSet;

use leptos::prelude::*;

use super::rows::List;
use crate::app::storage::Id;
use crate::app::wording::counted;
use crate::ui::form::FormDialog;
use crate::ui::library::{Chats, extras};
use crate::ui::storage::preference::Preference;
use crate::ui::storage::typed::TypedText;
use crate::ui::widgets::{Icon, Menu, MenuItem, toast_with_undo};

/// A name on each line. Folders start closed, since a large one would push the recent chats out of sight.
const OPEN: Preference = Preference("open-folders");

/// Reactive.
pub(super) fn is_closed(folder: &str) -> bool {
    !OPEN
        .get()
        .is_some_and(|all| all.lines().any(|it| it == folder))
}

fn set_open(folder: &str, is_open: bool) {
    let open = untrack(|| OPEN.get()).unwrap_or_default();
    let others = open.lines().filter(|it| *it != folder);
    OPEN.set(&Vec::from_iter(others.chain(is_open.then_some(folder))).join("\n"));
}

/// With its pinned chats, which are listed elsewhere.
fn chats_in(folder: &str) -> Vec<Id> {
    extras::with_all(|all| {
        let inside = all.iter().filter(|(_, it)| it.folder == folder);
        inside.map(|(chat, _)| *chat).collect()
    })
}

pub(super) fn heading(list: List, folder: String, chats: Signal<Vec<Id>>) -> AnyView {
    let name = StoredValue::new(folder.clone());
    let is_open = Memo::new(move |_| !is_closed(&name.read_value()));
    let all = move || chats_in(&name.read_value());
    view! {
        <button class="quiet chat-folder" aria-expanded=move || is_open.get().to_string() on:click=move |_| set_open(&name.read_value(), !is_open.get())>
            {Icon::ChevronRight.view()} {Icon::Folder.view()}
            <span class="truncate" dir="auto">{folder.clone()}</span>
            <small>{move || chats.read().len()}</small>
        </button>
        <Menu label=format!("Actions for the folder {folder}")>
            <MenuItem icon=Icon::Edit label="Rename the folder" on_click=move || list.moving.set(Some(all())) />
            <MenuItem icon=Icon::Check label="Select its chats" on_click=move || list.selection.set(&chats.get(), true) />
            <MenuItem icon=Icon::Close label="Remove the folder, and keep its chats" on_click=move || file(&all(), "") />
        </Menu>
    }
    .into_any()
}

pub(super) fn dialog(list: List, chats: Vec<Id>) -> AnyView {
    let (library, chats) = (Chats::expect(), StoredValue::new(chats));
    let listed = BTreeSet::from_iter(library.list());
    let (folders, is_filed) = extras::with_all(|all| {
        let filed = all
            .iter()
            .filter(|(chat, it)| !it.folder.is_empty() && listed.contains(chat));
        let is_filed = (chats.read_value().iter())
            .any(|chat| all.get(chat).is_some_and(|it| !it.folder.is_empty()));
        (
            BTreeSet::from_iter(filed.map(|(_, it)| it.folder.clone())),
            is_filed,
        )
    });
    let name = TypedText::at("chat-list/folder", String::new());
    let close = Callback::new(move |()| _ = list.moving.try_set(None));
    let move_to = move |folder: &str| {
        file(&chats.read_value(), folder);
        list.selection.end();
        close.run(());
    };
    let act = Callback::new(move |()| match name.get().trim() {
        "" => Err("Type a name for the folder.".to_owned()),
        folder => {
            name.typed.clear();
            move_to(folder);
            Ok(())
        }
    });
    let choice = move |icon: Icon, label: String, folder: String| {
        view! { <MenuItem icon label on_click=move || move_to(&folder) /> }
    };
    let known = folders
        .into_iter()
        .map(move |it| choice(Icon::Folder, it.clone(), it));
    let out = is_filed.then(|| choice(Icon::Close, "No folder".to_owned(), String::new()));
    view! {
        <FormDialog title="Move to a folder" verb="Move" act close typed=Some(name.typed) discarded="Discarded the name.">
            <label class="field">
                <span>"A new folder's name"</span>
                <input autofocus dir="auto" prop:value=move || name.get() on:input=name.on_input() />
            </label>
            <div class="menu folder-choices">{known.collect_view()} {out}</div>
        </FormDialog>
    }
    .into_any()
}

/// An empty `folder` is none.
fn file(chats: &[Id], folder: &str) {
    let (before, chats) = (untrack(|| extras::with_all(Clone::clone)), chats.to_vec());
    extras::edit(&chats, &|_, it| folder.clone_into(&mut it.folder));
    let place = match folder {
        "" => "out of the folder".to_owned(),
        _ => format!("to “{folder}”"),
    };
    toast_with_undo(
        format!("Moved {} {place}", counted(chats.len(), "chat")),
        move || {
            extras::edit(&chats, &|chat, it| {
                it.folder = before.get(&chat).cloned().unwrap_or_default().folder
            });
        },
    );
}
