//! "Add to tests", below a reply in the chat.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::chat::Tree;
use crate::app::chat::reply::History;
use crate::app::editor::entry_file;
use crate::app::setup::json_file::stem;
use crate::app::storage::Id;
use crate::app::suite::stored_sheet;
use crate::engine::event::NodePath;
use crate::engine::suite::{ColumnRole, Sheet, sheet_path};
use crate::ui::library::Chats;
use crate::ui::reply::traces;
use crate::ui::setup::Setup;
use crate::ui::widgets::{toast, toast_with_undo};

/// Adds the conversation that a reply answers to the sheet of its workflow.
pub(crate) fn add_test(chats: Chats, chat: Id, id: Id) {
    spawn_local(async move {
        let trace = traces::load(chat, id).await.ok().flatten();
        // With routing, only the steps tell which workflow answered.
        let ran = trace.and_then(|trace| Some(trace.step(&NodePath::top(1))?.node.file.clone()));
        if let Some(Err(why)) = untrack(|| add(chats, chat, id, ran)) {
            toast(format!("It was not added: {why}"));
        }
    });
}

/// None if the chat is gone.
fn add(chats: Chats, chat: Id, id: Id, ran: Option<String>) -> Option<Result<(), String>> {
    let (header, setup) = (chats.header(chat)?, Setup::get());
    let question = |tree: &Tree| {
        let history = History::of(&header, tree, tree.parent(id));
        let has_images = !history.image_places(&header, tree).is_empty();
        (history.turn(&header), has_images)
    };
    let (turn, has_images) = chats.with_tree(chat, question)?;
    let files = setup.files();
    let workflow = ran.filter(|path| files.get(path).is_some());
    let workflow = workflow.unwrap_or_else(|| entry_file(&setup.engine(), &header.workflow));
    let Some(path) = sheet_path(&workflow).filter(|_| files.get(&workflow).is_some()) else {
        return Some(Err(
            "it is not known which workflow wrote this reply. Regenerate it first.".to_owned(),
        ));
    };
    let added = stored_sheet(&path, files.get(&path)).map(|mut sheet| {
        sheet.append(&Sheet::of_conversation(&turn.messages));
        let undo = setup.undoable_edit(|files| files.insert(&path, sheet.to_csv()));
        let without = if has_images {
            ", without its images"
        } else {
            ""
        };
        let remedy = match sheet
            .roles()
            .any(|role| matches!(role, ColumnRole::Check(_)))
        {
            true => " To give its right answer, open the workflow and press Test.",
            false => "",
        };
        toast_with_undo(
            format!(
                "Added as row {} of the tests of {}{without}.{remedy}",
                sheet.rows.len(),
                stem(&workflow)
            ),
            undo,
        );
    });
    Some(added.map_err(|error| error.to_string()))
}
