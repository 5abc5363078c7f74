//! Imports the chats of other apps. It goes on while other screens are open.

use std::rc::Rc;

use leptos::ev;
use leptos::prelude::*;
use web_sys::File;

use super::import_report::{ImportReport, LATEST};
use crate::app::chat::Image;
use crate::app::chat::import::{
    ExportReader, ExportedFiles, Found, ImageSource, ImportedChat, ImportedImage, Surroundings,
};
use crate::app::chat::library::Chat;
use crate::app::storage::Id;
use crate::app::storage::file_kind::{HEAD_BYTES, is_exported_chats};
use crate::app::storage::record::Record;
use crate::browser::clock;
use crate::browser::exports::ExportedFile;
use crate::browser::storage::{Keeper, StorageError, Table, owned_key};
use crate::ui::library::Chats;
use crate::ui::route::PageRoute;
use crate::ui::widgets::toast;

/// Chats are stored once this much of a file has been read.
const BATCH_BYTES: usize = 2 << 20;

/// A file that was picked for an import.
pub(super) enum Picked {
    Zip(File),
    Chats(File),
    /// It may be an image that a chat names.
    Other(File),
}

pub(super) async fn run(chats: Chats, picked: Vec<Picked>) {
    LATEST.with(|latest| latest.set(Some(ImportReport::default())));
    let warning = window_event_listener(ev::beforeunload, |event| event.prevent_default());
    let mut export = Export::default();
    for file in picked {
        let fault = export.add(file).await.err();
        report(|report| report.faults.extend(fault));
    }
    let sizes = export.with_chats.iter().map(|at| export.files[*at].bytes());
    report(|report| report.total_bytes = sizes.sum());
    let mut import = Import {
        keeper: chats.keeper(),
        export: &export,
        batch: Vec::new(),
        batch_bytes: 0,
    };
    if let Err(error) = import.read_all().await {
        let fault =
            format!("The import has stopped, since {error}. Import it again to add the rest.");
        report(|report| report.faults.insert(0, fault));
    }
    report(|report| report.has_ended = true);
    warning.remove();
    if untrack(PageRoute::current) != PageRoute::Settings {
        let summary = report(|report| report.summary());
        toast(format!(
            "{summary} The report is in Settings, under Backup and import."
        ));
    }
}

fn report<T: Default>(change: impl FnOnce(&mut ImportReport) -> T) -> T {
    LATEST.with(|latest| latest.write().as_mut().map(change).unwrap_or_default())
}

#[derive(Default)]
struct Export {
    files: Vec<ExportedFile>,
    names: ExportedFiles,
    /// The indices of the files that may hold chats.
    with_chats: Vec<usize>,
}

impl Export {
    async fn add(&mut self, picked: Picked) -> Result<(), String> {
        let (files, with_chats) = match &picked {
            Picked::Chats(file) if ExportedFiles::is_skipped(&file.name()) => return Ok(()),
            Picked::Chats(file) => (vec![ExportedFile::picked(file).await?], vec![0]),
            Picked::Other(file) => (vec![ExportedFile::picked(file).await?], Vec::new()),
            Picked::Zip(zip) => {
                let files = ExportedFile::all_in(zip).await?;
                let mut with_chats = Vec::new();
                for (index, file) in files.iter().enumerate() {
                    if ExportedFiles::is_worth_reading(&file.path()) && may_hold_chats(file).await {
                        with_chats.push(index);
                    }
                }
                if with_chats.is_empty() {
                    let name = zip.name();
                    return Err(format!(
                        "{name} is a ZIP archive with no exported chats. If it holds other zips, unpack it and pick those. Workflows are imported under Workflows."
                    ));
                }
                (files, with_chats)
            }
        };
        let first = self.files.len();
        (self.with_chats).extend(with_chats.into_iter().map(|index| first + index));
        for (index, file) in (first..).zip(files) {
            self.names.add(index, &file.path());
            self.files.push(file);
        }
        Ok(())
    }
}

/// True for a file that cannot be read, so that the import reports it.
async fn may_hold_chats(file: &ExportedFile) -> bool {
    let (pieces, mut head) = (file.pieces(), String::new());
    while head.len() < HEAD_BYTES {
        match pieces.next().await {
            Ok(Some(piece)) => head.push_str(&piece),
            Ok(None) => break,
            Err(_) => return true,
        }
    }
    pieces.close();
    is_exported_chats(head.as_bytes())
}

struct Import<'a> {
    keeper: Rc<Keeper>,
    export: &'a Export,
    batch: Vec<Chat>,
    /// How much of the files has been read for it.
    batch_bytes: usize,
}

impl Import<'_> {
    async fn read_all(&mut self) -> Result<(), StorageError> {
        for index in &self.export.with_chats {
            if !report(|report| report.is_stopped) {
                self.read(&self.export.files[*index]).await?;
            }
        }
        self.save().await
    }

    async fn read(&mut self, file: &ExportedFile) -> Result<(), StorageError> {
        let surroundings = Surroundings {
            files: &self.export.names,
            utc_offset: |time| {
                let offset = clock::utc_offset(clock::from_millis(time as f64));
                1000 * i64::from(offset.local_minus_utc())
            },
        };
        let (path, pieces) = (file.path(), file.pieces());
        let mut reader = ExportReader::new(&path, surroundings);
        let rest = loop {
            let piece = match pieces.next().await {
                Ok(Some(piece)) => piece,
                Ok(None) => break reader.finish(),
                Err(why) => {
                    let fault =
                        format!("{path} cannot be read to its end ({why}). Download it again.");
                    break vec![Found::Fault(fault)];
                }
            };
            self.take(reader.push(&piece)).await?;
            self.batch_bytes += piece.len();
            if self.batch_bytes >= BATCH_BYTES {
                self.save().await?;
                if report(|report| report.is_stopped) {
                    pieces.close();
                    return Ok(());
                }
            }
        };
        self.take(rest).await
    }

    async fn take(&mut self, found: Vec<Found>) -> Result<(), StorageError> {
        for found in found {
            match found {
                Found::Empty => report(|report| report.empty += 1),
                Found::Fault(fault) => report(|report| report.faults.push(fault)),
                Found::Chat(imported) => {
                    let ImportedChat { mut chat, images } = *imported;
                    for (id, image) in images {
                        self.store_image(&mut chat, id, image).await?;
                    }
                    // A second copy of a chat is merged with the stored first one.
                    if self.batch.iter().any(|it| it.header.id == chat.header.id) {
                        self.save().await?;
                    }
                    self.batch.push(chat);
                }
            }
        }
        Ok(())
    }

    async fn store_image(
        &self,
        chat: &mut Chat,
        id: Id,
        image: ImportedImage,
    ) -> Result<(), StorageError> {
        let (key, name) = (
            owned_key(&chat.header.id.to_string(), &id.to_string()),
            image.name,
        );
        if !Table::Images.keys(&key).await?.is_empty() {
            return Ok(());
        }
        let url = match image.source {
            ImageSource::Inline(url) => Some(url),
            ImageSource::File(index) => self.export.files[index].as_image().await,
        };
        let Some(url) = url.map(Into::into) else {
            for message in &mut chat.messages {
                message.images.retain(|other| *other != id);
            }
            let fault = format!(
                "The image {name} in “{}” cannot be read, and was left out.",
                chat.header.label()
            );
            report(|report| report.faults.push(fault));
            return Ok(());
        };
        Table::Images.put(&key, Image { name, url }.encode()).await
    }

    async fn save(&mut self) -> Result<(), StorageError> {
        let batch = std::mem::take(&mut self.batch);
        let ids = Vec::from_iter(batch.iter().map(|chat| chat.header.id));
        let mut receipt = report(|report| std::mem::take(&mut report.receipt));
        let saved = self.keeper.import(batch, &mut receipt).await;
        report(|report| {
            report.receipt = receipt;
            report.read_bytes += std::mem::take(&mut self.batch_bytes) as f64;
            report
                .found
                .extend(ids.into_iter().filter(|_| saved.is_ok()));
        });
        saved
    }
}
