//! Reading loose files, a folder or a zip into files of the setup.

mod archive;
mod layout;
mod loose;

use std::sync::Arc;

use super::json_file::stem;
use crate::engine::config::{Files, Profile};
use crate::engine::state::normalise;
use crate::engine::{Error, Result, limits};

/// A file as the user gave it.
pub struct Upload {
    /// With the folders that were picked or dropped, if any.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// What an import would add. Nothing is changed until it is applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Import {
    pub files: Files,
    /// One for each file that cannot be taken.
    pub errors: Vec<Error>,
    /// Files that lie beside a configuration, but are no part of it.
    pub ignored: Vec<String>,
}

impl Import {
    /// `compose` gives Unicode's composed form of a path. macOS writes an accent in a file's name as
    /// a character of its own, so the name would not match the one inside a workflow.
    pub fn read(uploads: Vec<Upload>, setup: &Files, compose: fn(&str) -> String) -> Self {
        let mut import = Self::default();
        let mut unpacked = Vec::new();
        let mut room = limits::ARCHIVE_BYTES;
        for upload in uploads {
            if !is_zip(&upload.path) {
                unpacked.push(upload);
                continue;
            }
            match archive::unpack(&upload.bytes, &mut room) {
                Ok(files) => unpacked.extend(files),
                Err(error) => import.errors.push(error.in_file(&upload.path)),
            }
        }
        for upload in &mut unpacked {
            upload.path = with_lower_case_json(normalise(&compose(&upload.path)));
        }
        unpacked.retain(|upload| !is_clutter(&upload.path));
        match layout::Root::find(&unpacked) {
            Some(root) => root.place(unpacked, &mut import),
            None => loose::place(unpacked, setup, &mut import),
        }
        import
    }

    /// The files that would replace different ones.
    pub fn clashes(&self, setup: &Files) -> Vec<String> {
        let differs =
            |(path, text): &(&str, &Arc<str>)| setup.get(path).is_some_and(|old| old != &***text);
        let clashes = self.files.iter().filter(differs).map(|(path, _)| path);
        // That file is a choice, not anyone's work, and the newest import should win it.
        let asked_about = clashes.filter(|path| stem(path) != Profile::CURRENT_USER);
        asked_about.map(str::to_owned).collect()
    }

    /// Adds the files, except at the paths in `keep`. Returns how many there were.
    pub fn apply(&self, setup: &mut Files, keep: &[String]) -> usize {
        let taken = self
            .files
            .iter()
            .filter(|(path, _)| !keep.iter().any(|kept| kept == path));
        taken
            .map(|(path, text)| setup.insert(path, text.clone()))
            .count()
    }

    fn add(&mut self, source: &str, path: String, text: String) {
        if self.files.get(&path).is_some_and(|other| other != text) {
            let cause = format!("another file of this import is also {path}. Rename one of them.");
            self.errors.push(Error::config(cause).in_file(source));
        } else {
            self.files.insert(path, text);
        }
    }
}

fn is_zip(path: &str) -> bool {
    path.to_lowercase().ends_with(".zip")
}

/// The text of a file, with its byte order mark and line ends as they are.
pub fn decode(bytes: Vec<u8>) -> Result<String> {
    limits::check_size("the file", bytes.len(), limits::CONFIG_FILE_BYTES)?;
    let text = String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains('\0'));
    text.ok_or_else(|| Error::config("this is not text in UTF-8. Save it with that encoding."))
}

fn with_lower_case_json(path: String) -> String {
    match path.rsplit_once('.') {
        Some((name, ending)) if ending.eq_ignore_ascii_case("json") => format!("{name}.json"),
        _ => path,
    }
}

/// What file managers and version control leave in a folder.
pub fn is_clutter(path: &str) -> bool {
    const NAMES: [&str; 5] = ["__MACOSX", ".DS_Store", ".git", "Thumbs.db", "desktop.ini"];
    path.is_empty()
        || path
            .split('/')
            .any(|part| NAMES.contains(&part) || part.starts_with("._"))
}
