//! Downloads chats, with their secrets hidden.

use leptos::task::spawn_local;

use crate::app::chat::transcript;
use crate::app::storage::Id;
use crate::app::storage::record::Record;
use crate::app::wording::counted;
use crate::ui::library::Chats;
use crate::ui::parts::{act_with, part};
use crate::ui::secrets::{download_masked, masked};
use crate::ui::widgets::toast;

#[derive(Clone, Copy)]
pub enum ExportFormat {
    Markdown,
    Json,
}

part!(extras, exporter: fn(Chats, Vec<Id>, ExportFormat) = |library, chats, format| spawn_local(download(library, chats, format)));

/// As JSON they are one file.
pub fn export(library: Chats, chats: Vec<Id>, format: ExportFormat) {
    act_with(exporter(), move |export| export(library, chats, format));
}

async fn download(library: Chats, chats: Vec<Id>, format: ExportFormat) {
    let header_of = |chat: Id| {
        let header = library.keeper().library().header(chat).unwrap_or_default();
        // A secret is not found once the title is escaped or made into a file's name.
        masked(&header).unwrap_or(header)
    };
    match format {
        ExportFormat::Markdown => {
            for chat in chats {
                library.open(chat).await;
                let header = header_of(chat);
                let write = |tree: &_| transcript::markdown(&header, tree);
                if let Some(text) = library.keeper().library().with_tree(chat, write) {
                    download_masked(
                        &(transcript::file_stem(&header) + ".md"),
                        "text/markdown",
                        &text,
                    );
                }
            }
        }
        ExportFormat::Json => {
            let stem = match chats[..] {
                [only] => transcript::file_stem(&header_of(only)),
                _ => counted(chats.len(), "chat"),
            };
            match library.export(&chats).await {
                Ok(backup) => {
                    download_masked(&(stem + ".json"), "application/json", &backup.encode())
                }
                Err(error) => toast(format!("Nothing was exported, since {error}.")),
            }
        }
    }
}
