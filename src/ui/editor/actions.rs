//! What can be done to a file as a whole.

use leptos::prelude::*;

use super::naming;
use super::open_file::OpenFile;
use crate::app::editor::{self, History};
use crate::engine::analysis::Synopsis;
use crate::engine::nodes::ListId;
use crate::engine::shape::Shape;
use crate::engine::suite::sheet_path;
use crate::ui::open_chat::OpenChat;
use crate::ui::playground;
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Icon, IconButton, Menu, MenuItem, toast_with_undo};

/// Draws one of the dialogs that name a file, given what closes it.
type Naming = fn(OpenFile, Callback<()>) -> AnyView;

pub fn bar(file: OpenFile) -> AnyView {
    let (setup, open_chat, naming) = (
        Setup::get(),
        OpenChat::expect(),
        RwSignal::new(None::<Naming>),
    );
    let close = Callback::new(move |()| _ = naming.try_set(None));
    let chat = move |_| {
        let choice = editor::choice_for(&setup.engine(), &file.path());
        PageRoute::Chat(None).go();
        open_chat.choose_workflow(choice);
    };
    let test = move |_| {
        let step = file
            .open_node
            .get()
            .or_else(|| file.picture.read().responder());
        playground::open_tests(file.opening(&step.unwrap_or_else(|| ListId::default().node(1))));
    };
    let delete = move || {
        remove_file(file.path());
        PageRoute::Workflows(None).go();
    };
    let can_chat = Memo::new(move |_| {
        let needs_inputs = file
            .parsed
            .read()
            .as_ref()
            .is_ok_and(|json| Synopsis::of(json).needs_inputs);
        file.shape.get() == Shape::Workflow && !needs_inputs
    });
    let is_own = move || setup.files().get(&file.path()).is_some();
    view! {
        <IconButton icon=Icon::Undo label="Undo the last change" on_click=move || file.step(History::undo)
            disabled=Signal::derive(move || !file.history(History::can_undo)) />
        <IconButton icon=Icon::Redo label="Redo" on_click=move || file.step(History::redo)
            disabled=Signal::derive(move || !file.history(History::can_redo)) />
        <button aria-label="Test this workflow" hidden=move || file.shape.get() != Shape::Workflow on:click=test>
            {Icon::Flask.view()} <span class="editor-chat">"Test"</span>
        </button>
        <button class="primary" aria-label="Chat with this workflow" hidden=move || !can_chat.get() on:click=chat>
            {Icon::Chat.view()} <span class="editor-chat">"Chat with this workflow"</span>
        </button>
        <Menu label="Actions for this file">
            <MenuItem icon=Icon::Copy label="Duplicate" on_click=move || naming.set(Some(naming::duplicate)) />
            {setup.resettable().contains(&file.path()).then(|| view! {
                <MenuItem icon=Icon::Refresh label="Reset to the sample" on_click=move || file.reset() />
            })}
            {is_own().then(|| view! {
                <MenuItem icon=Icon::Edit label="Rename" on_click=move || naming.set(Some(naming::rename)) />
                <MenuItem icon=Icon::Trash label="Delete" danger=true on_click=delete />
            })}
        </Menu>
        {move || naming.get().map(|draw| untrack(|| draw(file, close)))}
    }
    .into_any()
}

#[component]
pub fn NewFileButton() -> impl IntoView {
    let is_naming = RwSignal::new(false);
    let close = Callback::new(move |()| _ = is_naming.try_set(false));
    view! {
        <button on:click=move |_| is_naming.set(true)>{Icon::Plus.view()} "New file"</button>
        {move || is_naming.get().then(|| untrack(|| naming::new_file(close)))}
    }
    .into_any()
}

/// Removes a file of the setup, and its tests if it is a workflow. It offers Undo.
pub fn remove_file(path: String) {
    let undo = Setup::get().undoable_edit(|files| {
        files.remove(&path);
        sheet_path(&path).and_then(|sheet| files.remove(&sheet));
    });
    toast_with_undo(format!("Removed {path}."), undo);
}
