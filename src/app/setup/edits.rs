//! What is stored of a setup: how it differs from the samples, and from what the site publishes.
//!
//! So a newer site can add or improve those, and never touches a file that the user has changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Server, former_samples, json_file, samples, servers};
use crate::app::storage::record::Record;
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
pub struct Edits {
    published: Files,
    /// Points the published endpoints at the visitor's server.
    fill: Option<fn(&mut Files, &Server)>,
    changed: BTreeMap<String, Option<Arc<str>>>,
}

impl Edits {
    /// No edits yet, on a site that publishes these files.
    pub(crate) fn over(published: Files) -> Self {
        Self {
            published,
            ..Self::default()
        }
    }

    /// From now on `fill` points the published endpoints at the visitor's server. Returns false if that was so already,
    /// or nothing is published.
    pub(crate) fn fill_with(&mut self, fill: fn(&mut Files, &Server)) -> bool {
        self.has_published() && self.fill.replace(fill).is_none()
    }

    pub(crate) fn has_published(&self) -> bool {
        self.published != Files::default()
    }

    /// The whole setup.
    pub fn files(&self) -> Files {
        let written = self.changed.iter();
        let written = written.filter_map(|(path, text)| Some((path, text.clone()?)));
        let mut files: Files = written.collect();
        let mine = servers::my_server(&files);
        samples::fit_copies(&mut files, mine.clone().unwrap_or_default().reply_limit());
        for (path, text) in self.base(mine).iter() {
            if !self.changed.contains_key(path) {
                files.insert(path, text.clone());
            }
        }
        files
    }

    /// What lies under the edits. It follows the user's model.
    fn base(&self, mine: Option<Server>) -> Files {
        let mut base = samples::all();
        let changed = self.changed.iter();
        let own = changed.filter_map(|(path, text)| Some((path.as_str(), text.as_deref()?)));
        former_samples::restore(&mut base, own);
        for (path, text) in self.published.iter() {
            base.insert(path, text.clone());
        }
        if let Some((fill, server)) = self.fill.zip(mine.as_ref()) {
            fill(&mut base, server);
        }
        samples::fit(&mut base, mine.unwrap_or_default().reply_limit());
        base
    }

    /// The paths of the samples and published files that have been changed or removed.
    pub fn hidden(&self) -> Vec<String> {
        let base = self.base(None);
        let paths = self.changed.keys().filter(|path| base.get(path).is_some());
        paths.cloned().collect()
    }

    /// Brings back the sample or the published file at `path`, if there is one.
    pub fn forget(&mut self, path: &str) {
        self.changed.remove(path);
    }

    /// Drops the override of each file that equals its sample or its published text.
    /// Returns their paths.
    pub(crate) fn forget_restored(
        &mut self,
        changes: &[Change],
        mine: Option<Server>,
    ) -> Vec<String> {
        let base = self.base(mine);
        let restored = changes
            .iter()
            .filter(|Change { path, text }| text.is_some() && base.get(path) == text.as_deref());
        let paths: Vec<_> = restored.map(|change| change.path.clone()).collect();
        paths.iter().for_each(|path| self.forget(path));
        paths
    }

    /// Changes the setup, and returns what has to be stored.
    pub fn edit(&mut self, change: impl FnOnce(&mut Files)) -> Vec<Change> {
        let before = self.files();
        let mut after = before.clone();
        change(&mut after);
        self.record(&before, &after)
    }

    fn record(&mut self, before: &Files, after: &Files) -> Vec<Change> {
        let mut changes = difference(before, after);
        let mine = servers::my_server(after);
        if mine != servers::my_server(before) {
            // A published endpoint that only followed the new model is still the site's to update.
            let base = self.base(mine);
            changes.retain(|Change { path, .. }| {
                let followed = json_file::read(&base, path)
                    .is_some_and(|it| Some(it) == json_file::read(after, path));
                self.changed.contains_key(path) || !followed
            });
        }
        self.extend(changes.iter().cloned());
        changes
    }
}

impl Extend<Change> for Edits {
    fn extend<I: IntoIterator<Item = Change>>(&mut self, changes: I) {
        let changes = changes.into_iter();
        self.changed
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
