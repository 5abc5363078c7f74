//! Reads the chats that other apps export. A file arrives in pieces, so that its size does not matter.

mod chatgpt;
mod claude;
mod files;
mod items;
mod lenient;
mod llama_cpp;
mod open_webui;
mod silly_tavern;
#[cfg(test)]
mod tests;
mod thread;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub(crate) use files::ExportedFiles;
use items::Items;
use lenient::Text;
use thread::Thread;

use super::library::Chat;
use crate::app::storage::Id;
use crate::engine::text::clipped;

const NAME_CHARACTERS: usize = 40;

pub(crate) struct ImportedChat {
    pub chat: Chat,
    pub images: Vec<(Id, ImportedImage)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ImportedImage {
    pub name: String,
    pub source: ImageSource,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ImageSource {
    /// A `data:` URI.
    Inline(String),
    /// Its index among the [`ExportedFiles`].
    File(usize),
}

pub(crate) enum Found {
    Chat(Box<ImportedChat>),
    /// A conversation in which nothing was said.
    Empty,
    /// A sentence that names what could not be read.
    Fault(String),
}

/// What a file does not say itself.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub files: &'a ExportedFiles,
    /// The milliseconds by which local time is ahead at a time, for dates that have no zone.
    pub utc_offset: fn(i64) -> i64,
}

/// Reads one file.
pub(crate) struct ExportReader<'a> {
    name: &'a str,
    surroundings: Surroundings<'a>,
    items: Items,
    count: usize,
    /// These two have a line for each message.
    llama_cpp: Option<llama_cpp::Session>,
    silly_tavern: Option<silly_tavern::Log>,
}

/// What an item is, by its keys.
enum Kind {
    Conversation(fn(&str, Surroundings) -> serde_json::Result<Thread>),
    LlamaCppLine,
    SillyTavernLine,
}

impl Kind {
    fn of(json: &str) -> Option<Self> {
        let keys: BTreeMap<String, IgnoredAny> = serde_json::from_str(json).ok()?;
        let has = |any: &[&str]| any.iter().any(|key| keys.contains_key(*key));
        Some(match () {
            () if has(&["chat_messages"]) => Self::Conversation(claude::read),
            () if has(&["mapping", "current_node", "create_time"]) => {
                Self::Conversation(chatgpt::read)
            }
            () if has(&["chat", "history"]) => Self::Conversation(open_webui::read),
            () if has(&["mes", "chat_metadata", "character_name"]) => Self::SillyTavernLine,
            () if has(&["messages"]) && has(&["conv", "lastModified"]) => {
                Self::Conversation(llama_cpp::read)
            }
            () if has(&["messages"]) => Self::Conversation(open_webui::read),
            () if has(&["type"]) => Self::LlamaCppLine,
            () => return None,
        })
    }
}

impl<'a> ExportReader<'a> {
    pub fn new(name: &'a str, surroundings: Surroundings<'a>) -> Self {
        Self {
            name,
            surroundings,
            items: Items::default(),
            count: 0,
            llama_cpp: None,
            silly_tavern: None,
        }
    }

    /// Gives what has ended within this piece of the file.
    pub fn push(&mut self, piece: &str) -> Vec<Found> {
        self.items.push(piece);
        self.read_items()
    }

    pub fn finish(mut self) -> Vec<Found> {
        self.items.end();
        let mut found = self.read_items();
        found.extend(self.llama_cpp.map(|it| it.into_thread().into()));
        found.extend((self.silly_tavern).map(|it| it.into_thread(self.surroundings).into()));
        found
    }

    fn read_items(&mut self) -> Vec<Found> {
        let mut found = Vec::new();
        while let Some(item) = self.items.next() {
            self.count += 1;
            let Ok(json) = item else {
                let (name, count) = (self.name, self.count);
                found.push(Found::Fault(format!(
                    "{name} is cut off or damaged at its entry {count}. Export it again."
                )));
                continue;
            };
            let read = self.read_item(&json);
            found.extend(read.unwrap_or_else(|why| Some(self.fault(&json, &why))));
        }
        found
    }

    fn read_item(&mut self, json: &str) -> Result<Option<Found>, String> {
        let ended = match Kind::of(json).ok_or("it is no conversation")? {
            Kind::Conversation(read) => read(json, self.surroundings).map(Some),
            Kind::LlamaCppLine => llama_cpp::read_line(json, &mut self.llama_cpp),
            Kind::SillyTavernLine => {
                let log = self.silly_tavern.get_or_insert_default();
                log.add(json).map(|()| None)
            }
        };
        // A place within the item would mislead, since the user sees the whole file.
        let without_place = |error: serde_json::Error| {
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(&*text, |it| it.0);
            let cause = clipped(cause, 3 * NAME_CHARACTERS);
            format!("it is damaged, or in a form that Tabloom does not know ({cause})")
        };
        Ok(ended.map_err(without_place)?.map(Found::from))
    }

    fn fault(&self, json: &str, why: &str) -> Found {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Named {
            title: Text,
            name: Text,
        }
        let Named { title, name } = serde_json::from_str(json).unwrap_or_default();
        let title = match clipped(&title.or(name), NAME_CHARACTERS) {
            title if title.is_empty() => title,
            title => format!(", “{title}”,"),
        };
        let (file, count) = (self.name, self.count);
        Found::Fault(format!(
            "Entry {count} of {file}{title} was left out: {why}."
        ))
    }
}

impl From<Thread> for Found {
    fn from(thread: Thread) -> Self {
        thread
            .into_chat()
            .map_or(Self::Empty, |chat| Self::Chat(chat.into()))
    }
}
