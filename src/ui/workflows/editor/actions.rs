//! What can be done to a file as a whole.

use leptos::prelude::*;

use super::super::file_list::remove;
use super::open_file::OpenFile;
use crate::chat::edit::{self, Folder, History};
use crate::chat::setup::json_file::stem;
use crate::engine::config::{FileKind, Shape};
use crate::ui::chat::OpenChat;
use crate::ui::route::Route;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Alert, Dialog, Icon, IconButton, Menu, MenuItem};

/// A file that waits for its name.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    New,
    Duplicate,
    Rename,
}

pub fn bar(file: OpenFile) -> AnyView {
    let (setup, open_chat, naming) = (
        Setup::get(),
        OpenChat::expect(),
        RwSignal::new(None::<Naming>),
    );
    let chat = move |_| {
        let choice = edit::choice_for(&setup.engine(), &file.path());
        Route::Chat(None).go();
        open_chat.choose_workflow(choice);
    };
    let delete = move || {
        remove(file.path());
        Route::Workflows(None).go();
    };
    let is_own = move || setup.files().get(&file.path()).is_some();
    view! {
        <IconButton icon=Icon::Undo label="Undo the last change" on_click=move || file.step(History::undo)
            disabled=Signal::derive(move || !file.history(History::can_undo)) />
        <IconButton icon=Icon::Redo label="Redo" on_click=move || file.step(History::redo)
            disabled=Signal::derive(move || !file.history(History::can_redo)) />
        <button class="primary" aria-label="Chat with this workflow" hidden=move || file.shape.get() != Shape::Workflow on:click=chat>
            {Icon::Chat.view()} <span class="editor-chat">"Chat with this workflow"</span>
        </button>
        <Menu label="Actions for this file">
            <MenuItem icon=Icon::Copy label="Duplicate" on_click=move || naming.set(Some(Naming::Duplicate)) />
            {setup.resettable().contains(&file.path()).then(|| view! {
                <MenuItem icon=Icon::Refresh label="Reset to the sample" on_click=move || file.reset() />
            })}
            {is_own().then(|| view! {
                <MenuItem icon=Icon::Edit label="Rename" on_click=move || naming.set(Some(Naming::Rename)) />
                <MenuItem icon=Icon::Trash label="Delete" danger=true on_click=delete />
            })}
        </Menu>
        {move || naming.get().map(|it| untrack(|| dialog(it, naming, Some(file))))}
    }
    .into_any()
}

#[component]
pub fn NewFileButton() -> impl IntoView {
    let naming = RwSignal::new(None::<Naming>);
    view! {
        <button on:click=move |_| naming.set(Some(Naming::New))>{Icon::Plus.view()} "New file"</button>
        {move || naming.get().map(|it| untrack(|| dialog(it, naming, None)))}
    }
    .into_any()
}

fn dialog(purpose: Naming, naming: RwSignal<Option<Naming>>, from: Option<OpenFile>) -> AnyView {
    let (setup, old) = (Setup::get(), from.map(OpenFile::path).unwrap_or_default());
    let open_chat = OpenChat::expect();
    let old_name = match FileKind::of(&old) {
        Some(_) => stem(&old),
        None => old.rsplit('/').next().unwrap_or_default(),
    };
    let (title, verb, name) = match purpose {
        Naming::New => ("New file", "Create", String::new()),
        Naming::Duplicate => (
            "Duplicate the file",
            "Create",
            format!("Copy of {old_name}"),
        ),
        Naming::Rename => ("Rename the file", "Rename", old_name.to_owned()),
    };
    let folders = match from {
        Some(_) => vec![Folder::of(&old)],
        None => Folder::all(&setup.engine()),
    };
    let option = |it: &Folder| view! { <option value=it.path.clone()>{it.label.clone()}</option> };
    let options = folders.iter().map(option).collect_view();
    let folder = RwSignal::new(
        folders
            .first()
            .map(|it| it.path.clone())
            .unwrap_or_default(),
    );
    let (name, failure) = (RwSignal::new(name), RwSignal::new(None::<String>));
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let path = match Folder::of(&folder.get()).path_for(&name.get(), &setup.files()) {
            Ok(path) => path,
            Err(error) => return failure.set(Some(error.to_string())),
        };
        let text = from.map_or(edit::starter(&path).to_owned(), |file| file.text.get());
        naming.set(None);
        match from.filter(|_| purpose == Naming::Rename) {
            Some(file) => rename(open_chat, &file.path(), &path),
            None => setup.edit(|files| files.insert(&path, text)),
        }
        Route::Workflows(Some(path)).go();
    };
    let hint = move || match (purpose, folder.get()) {
        (Naming::Rename, _) => "Fields that name it follow, and so do chats.".to_owned(),
        (_, folder) if folder.is_empty() => "It goes in the workspace.".to_owned(),
        (_, folder) => format!("It goes in {folder}"),
    };
    view! {
        <Dialog title on_close=move || _ = naming.try_set(None)>
            <form class="stack" on:submit=submit>
                <label class="field">
                    <span>"Name"</span>
                    <input type="text" autofocus bind:value=name />
                </label>
                <label class="field" hidden=from.is_some()>
                    <span>"Kind"</span>
                    <select on:change=move |event| folder.set(event_target_value(&event))>{options}</select>
                </label>
                <p class="hint">{hint}</p>
                {move || failure.get().map(|failure| view! { <Alert>{failure}</Alert> })}
                <div class="dialog-actions"><button class="primary">{verb}</button></div>
            </form>
        </Dialog>
    }
    .into_any()
}

fn rename(open_chat: OpenChat, from: &str, to: &str) {
    let setup = Setup::get();
    let renamed = edit::renamed(&setup.engine(), from, to);
    setup.edit(|files| *files = renamed);
    let engine = setup.engine();
    open_chat.replace_workflows(&|choice| edit::renamed_choice(&engine, choice, from, to));
}
