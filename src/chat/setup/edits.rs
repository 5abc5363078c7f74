//! What is stored of a setup: how it differs from the samples.
//!
//! So a new release can add or improve samples, and never touches a file that the user has changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{samples, servers};
use crate::chat::record::Record;
use crate::engine::config::Files;

/// What is stored under a file's path. A removed file has no text, so that a sample stays removed.
#[derive(Serialize, Deserialize)]
pub struct StoredFile {
    pub text: Option<Arc<str>>,
}

impl Record for StoredFile {
    const VERSION: u32 = 1;
}

/// A file's new text, or none if it was removed.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: String,
    pub text: Option<Arc<str>>,
}

#[derive(Clone, Debug, Default)]
pub struct Edits(BTreeMap<String, Option<Arc<str>>>);

impl Edits {
    /// The whole setup.
    pub fn files(&self) -> Files {
        let written = self.0.iter();
        let written = written.filter_map(|(path, text)| Some((path, text.clone()?)));
        let mut files: Files = written.collect();
        let reply_tokens = servers::my_server(&files).unwrap_or_default().reply_limit();
        for (path, text) in samples::fitted(reply_tokens).iter() {
            if !self.0.contains_key(path) {
                files.insert(path, text.clone());
            }
        }
        files
    }

    /// Brings back the sample at `path`, if there is one.
    pub fn forget(&mut self, path: &str) {
        self.0.remove(path);
    }

    /// Changes the setup, and returns what has to be stored.
    pub fn edit(&mut self, change: impl FnOnce(&mut Files)) -> Vec<Change> {
        let before = self.files();
        let mut after = before.clone();
        change(&mut after);
        let changes = difference(&before, &after);
        self.extend(changes.iter().cloned());
        changes
    }
}

impl Extend<Change> for Edits {
    fn extend<I: IntoIterator<Item = Change>>(&mut self, changes: I) {
        let changes = changes.into_iter();
        self.0
            .extend(changes.map(|change| (change.path, change.text)));
    }
}

fn difference(before: &Files, after: &Files) -> Vec<Change> {
    let written = after
        .iter()
        .filter(|(path, text)| before.get(path) != Some(text))
        .map(|(path, text)| (path, Some(text.clone())));
    let removed = before
        .iter()
        .filter(|(path, _)| after.get(path).is_none())
        .map(|(path, _)| (path, None));
    let change = |(path, text): (&str, _)| Change {
        path: path.to_owned(),
        text,
    };
    written.chain(removed).map(change).collect()
}
