//! The texts of a setup, by path.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::{Error, ErrorKind, Position, Result, limits};

/// Texts by path. `Configs/…` is configuration; any other path is a workspace file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Files(BTreeMap<String, Arc<str>>);

impl Files {
    /// The text of the file at `path`.
    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(|text| &**text)
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, path: impl Into<String>, text: impl Into<Arc<str>>) {
        self.0.insert(path.into(), text.into());
    }

    /// Removes a file, and returns its text.
    pub fn remove(&mut self, path: &str) -> Option<Arc<str>> {
        self.0.remove(path)
    }

    /// Sorted by path.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<str>)> {
        self.0.iter().map(|(path, text)| (path.as_str(), text))
    }

    /// The paths that start with `prefix`, sorted.
    pub fn paths_under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let from_prefix = self.0.range(prefix.to_owned()..);
        from_prefix
            .map(|(path, _)| path.as_str())
            .take_while(move |path| path.starts_with(prefix))
    }
}

impl<P: Into<String>, T: Into<Arc<str>>> FromIterator<(P, T)> for Files {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        // `collect` would link a sort of its own for each kind of iterator.
        let mut all = Self::default();
        all.0
            .extend(files.into_iter().map(|(p, text)| (p.into(), text.into())));
        all
    }
}

/// Parses the text of a configuration file.
pub fn parse_json(text: &str) -> Result<Value> {
    limits::check_size("the file", text.len(), limits::CONFIG_FILE_BYTES)?;
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).map_err(|error| {
        // serde_json counts a column in bytes.
        let line = error.line();
        let row = text.split('\n').nth(line.saturating_sub(1));
        let starts = row.unwrap_or_default().char_indices();
        let column = starts
            .take_while(|(at, _)| *at < error.column())
            .count()
            .max(1);
        let words = error.to_string();
        let words = words.split(" at line ").next().unwrap_or_default();
        let error = match limits::passed_depth(&error) {
            Some(cause) => Error::new(ErrorKind::Limit, format!("{cause}.")),
            None => Error::config(format!("this is not valid JSON: {words}.")),
        };
        error.at(Position { line, column })
    })
}

/// The candidate that `name` is most likely a typo of.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(4).min(4);
    candidates
        .into_iter()
        .filter(|other| other.len().abs_diff(name.len()) <= 4 * allowed)
        .map(|other| (strsim::osa_distance(&name, &other.to_lowercase()), other))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, other)| other)
}
