//! Finding chats by their text.

use std::collections::BTreeMap;

use super::{Library, Message};
use crate::app::chat::ChatExtras;
use crate::app::storage::Id;
use crate::engine::fold::{fold, folded};

/// The characters of an excerpt, before and after the word that was found.
const BEFORE: usize = 20;
const AFTER: usize = 90;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub chat: Id,
    /// The latest message that matches, on any branch.
    pub message: Option<Id>,
    /// `None` if only the title or the folder matches.
    pub excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub before: String,
    pub found: String,
    pub after: String,
}

impl Library {
    /// The chats in which one text has every word of `query`, whatever its case and accents, in
    /// the order of the list. It sees the messages of open chats: call [`Library::open_all`]
    /// first.
    pub fn search(&self, query: &str) -> Vec<Hit> {
        self.search_with_folders(query, &BTreeMap::new())
    }

    /// It also finds a chat by the name of its folder.
    pub(crate) fn search_with_folders(
        &self,
        query: &str,
        extras: &BTreeMap<Id, ChatExtras>,
    ) -> Vec<Hit> {
        let query = Query(folded(query).split_whitespace().map(Into::into).collect());
        let state = self.state.borrow();
        let hit = |chat| {
            let entry = state.chats.get(&chat)?;
            let said = entry.tree.messages().rev().find_map(|message| {
                let excerpt = texts_of(message).find_map(|text| query.find(text))?;
                Some((message.id, excerpt))
            });
            let (message, excerpt) = said.unzip();
            let excerpt = excerpt
                .or_else(|| query.find(&entry.header.system_prompt))
                .or_else(|| query.find(&state.drafts.get(&Some(chat))?.draft.text));
            let folder = extras.get(&chat).map_or("", |it| &it.folder);
            let is_named = |name| query.find(name).is_some();
            (excerpt.is_some() || is_named(entry.header.label()) || is_named(folder)).then_some(
                Hit {
                    chat,
                    message,
                    excerpt,
                },
            )
        };
        self.list().into_iter().filter_map(hit).collect()
    }
}

fn texts_of(message: &Message) -> impl Iterator<Item = &String> {
    let files = message.files.iter();
    let files = files.flat_map(|file| [&file.name, &file.text]);
    [&message.text, &message.reasoning].into_iter().chain(files)
}

/// The query's words, with case and accents folded.
struct Query(Vec<String>);

impl Query {
    /// The place of the first word, if `text` has them all.
    fn find(&self, text: &str) -> Option<Excerpt> {
        let (first, others) = self.0.split_first()?;
        let lower = folded(text);
        let (skipped, _) = lower.split_once(first.as_str())?;
        let has_all = others.iter().all(|word| lower.contains(word.as_str()));
        has_all.then(|| {
            let before = skipped.chars().count();
            let start = unfolded_place(text, before);
            let end = unfolded_place(text, before + first.chars().count());
            Excerpt::of(text, start, end - start)
        })
    }
}

impl Excerpt {
    /// `start` and `length` are in characters.
    fn of(text: &str, start: usize, length: usize) -> Self {
        let skipped = start.saturating_sub(BEFORE);
        let mut rest = text.chars().skip(skipped);
        let mut take = |count| rest.by_ref().take(count).collect::<String>();
        let mut before = take(start - skipped);
        if skipped > 0 {
            let whole_words = before.split_once(char::is_whitespace);
            before = format!("…{}", whole_words.map_or(&*before, |(_, rest)| rest));
        }
        Self {
            before,
            found: take(length),
            after: take(AFTER),
        }
    }
}

/// Maps a character offset in the folded form of `text` to the offset in `text`.
fn unfolded_place(text: &str, place: usize) -> usize {
    let mut kept = text.chars().enumerate().filter(|(_, c)| fold(*c).is_some());
    kept.nth(place)
        .map_or_else(|| text.chars().count(), |(at, _)| at)
}
