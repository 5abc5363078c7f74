//! The setup as a zip, in the layout that it is imported from.

use std::io::{Cursor, Write};

use serde_json::Value;
use zip::result::ZipResult;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::json_file::{self, text};
use super::samples::SAMPLES;
use super::servers::{self, POINTED_AT};
use super::{Edits, HOME_USER, origin_of};
use crate::engine::config::{FileKind, Files, parse_json};

/// Fields and request headers that hold a key, in lower case.
const SECRETS: [&str; 6] = [
    "apikey",
    "api_key",
    "api-key",
    "x-api-key",
    "authorization",
    "cookie",
];

/// Each service has its own header for a key, such as `X-Subscription-Token`. These are parts of
/// their names.
const SECRET_HEADERS: [&str; 4] = ["key", "token", "secret", "auth"];
/// Anything shorter is a stand-in for a key, such as "none", and may well be a word of a prompt.
const SHORTEST_KEY: usize = 10;

/// Gives the typed key of an origin.
pub type KeyFor = dyn Fn(&str) -> Option<String>;

pub struct Export {
    pub files: Files,
    /// Broken JSON that may hold a key, which therefore cannot be taken out.
    pub left_out: Vec<String>,
}

/// With `typed_keys`, keys are included. Without it none is.
/// A file that needs no change keeps its bytes.
pub fn export(files: &Files, typed_keys: Option<&KeyFor>) -> Export {
    let mut export = Export {
        files: files.clone(),
        left_out: Vec::new(),
    };
    if is_home_untouched(files) {
        for (path, _) in SAMPLES {
            export.files.remove(path);
        }
    }
    match typed_keys {
        Some(key_for) => add_keys(&mut export.files, key_for),
        None => {
            export.blank_fields(files);
            export.erase(&keys_in(files));
        }
    }
    export
}

/// If so, the setup is nothing but an imported folder, and is exported as that folder.
fn is_home_untouched(files: &Files) -> bool {
    let fresh = Edits::default().files();
    let home = format!("/{HOME_USER}/");
    let mut paths = files.iter().map(|(path, _)| path);
    *files != fresh
        && fresh
            .iter()
            .all(|(path, text)| files.get(path) == Some(text))
        && paths.all(|path| !path.contains(&home) || fresh.get(path).is_some())
}

/// Typed keys go into the files of servers, and of the endpoints that were pointed at them.
fn add_keys(files: &mut Files, key_for: &KeyFor) {
    let key_to_add = |path: &str| {
        let endpoint = json_file::read(files, path)?;
        let is_server = path == servers::path_of(json_file::stem(path));
        let ours = is_server || endpoint.contains_key(POINTED_AT);
        let key = key_for(&origin_of(text(&endpoint, "endpoint"))?)?;
        (ours && text(&endpoint, "apiKey").is_empty()).then(|| (path.to_owned(), key))
    };
    let paths = files.paths_under(FileKind::Endpoint.root());
    for (path, key) in paths.filter_map(key_to_add).collect::<Vec<_>>() {
        json_file::update(files, &path, &|endpoint| {
            endpoint.insert("apiKey".to_owned(), key.as_str().into());
        });
    }
}

/// The `apiKey` of each endpoint.
pub(super) fn keys_in(files: &Files) -> Vec<String> {
    let paths = files.paths_under(FileKind::Endpoint.root());
    let endpoints = paths.filter_map(|path| json_file::read(files, path));
    endpoints
        .map(|endpoint| text(&endpoint, "apiKey").trim().to_owned())
        .collect()
}

impl Export {
    /// For keys that were also pasted into a URL, a variable or a note.
    pub fn erase(&mut self, keys: &[String]) {
        let is_real = |key: &&String| key.len() >= SHORTEST_KEY && !key.contains(' ');
        for key in keys.iter().filter(is_real) {
            for (path, text) in self.files.clone().iter() {
                if text.contains(key) {
                    self.files.insert(path, text.replace(key, ""));
                }
            }
        }
    }

    fn blank_fields(&mut self, files: &Files) {
        for (path, text) in files.iter() {
            let lower = text.to_lowercase();
            let is_config = path.starts_with("Configs/") || path.ends_with(".json");
            let mut telling = SECRETS.iter().chain(&["headers"]);
            if !is_config || !telling.any(|name| lower.contains(&format!("\"{name}\""))) {
                continue;
            }
            let Ok(mut json) = parse_json(text) else {
                self.files.remove(path);
                self.left_out.push(path.to_owned());
                continue;
            };
            if blank_secrets(&mut json, false) {
                self.files.insert(path, json_file::print(&json));
            }
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let why = "is left out, since it may hold a key and is not valid JSON.";
        self.left_out
            .iter()
            .map(move |path| format!("{path} {why}"))
    }

    pub fn zip(&self) -> ZipResult<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, text) in self.files.iter() {
            zip.start_file(path, SimpleFileOptions::DEFAULT)?;
            zip.write_all(text.as_bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

/// Returns whether there was one.
fn blank_secrets(json: &mut Value, is_headers: bool) -> bool {
    let mut found = false;
    match json {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| found |= blank_secrets(item, false)),
        Value::Object(object) => {
            for (name, value) in object {
                let is_set = value.is_number() || value.as_str().is_some_and(|key| !key.is_empty());
                let name = name.to_lowercase();
                let is_secret = SECRETS.contains(&name.as_str())
                    || (is_headers && SECRET_HEADERS.iter().any(|part| name.contains(part)));
                if is_set && is_secret {
                    *value = "".into();
                    found = true;
                }
                found |= blank_secrets(value, name == "headers");
            }
        }
        _ => {}
    }
    found
}
