//! `_collection.json`. Its settings hold for its folder and for those inside, unless these have their own.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::{Format, original_path};
use crate::engine::config::parse_json;
use crate::engine::state::Workspace;
use crate::engine::{Error, Result};

/// In an address, it stands for a document's path with its ending.
const PATH_MARK: &str = "{path}";
/// The same without the ending.
const PAGE_MARK: &str = "{page}";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

#[derive(Default)]
pub(crate) struct Settings {
    /// Where the documents of a folder are on the web, and that folder.
    address: Option<(String, String)>,
    /// For a search whose node names none.
    pub embedding_endpoint: Option<String>,
    /// The paths of the files that they came from.
    pub files: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SettingsFile {
    address: Option<String>,
    embedding_endpoint_name: Option<String>,
}

impl Settings {
    pub const FILE: &str = "_collection.json";
    pub const ADDRESS: &str = "address";
    pub const EMBEDDING_ENDPOINT: &str = "embeddingEndpointName";

    pub fn path(folder: &str) -> String {
        format!("{folder}/{}", Self::FILE)
            .trim_start_matches('/')
            .to_owned()
    }

    pub fn of(workspace: &Workspace, folder: &str) -> Result<Self> {
        let mut settings = Self::default();
        let parents =
            std::iter::successors(Some(folder), |it| (!it.is_empty()).then(|| parent(it)));
        for (folder, path) in parents.map(|folder| (folder, Self::path(folder))) {
            let Some(text) = workspace.read(&path) else {
                continue;
            };
            let typed = |json| {
                SettingsFile::deserialize(json).map_err(|it| Error::config(format!("{it}.")))
            };
            let file = parse_json(&text)
                .and_then(typed)
                .map_err(|it| it.in_file(&path))?;
            let given =
                |text: Option<String>| Some(text?.trim().to_owned()).filter(|it| !it.is_empty());
            settings.address = settings
                .address
                .or(given(file.address).map(|it| (it, folder.to_owned())));
            settings.embedding_endpoint = settings
                .embedding_endpoint
                .or(given(file.embedding_endpoint_name));
            settings.files.push(workspace.place(&path));
        }
        Ok(settings)
    }

    /// The address of the document at `path`, given the one in its front matter.
    pub(super) fn url(&self, path: &str, own: Option<&str>) -> Option<String> {
        let Some((address, folder)) = &self.address else {
            return own.map(str::to_owned);
        };
        let before_marks = address.split(PATH_MARK).next()?.split(PAGE_MARK).next()?;
        let base = format!("{}/", before_marks.trim_end_matches('/'));
        if let Some(own) = own {
            let resolved = url::Url::parse(&base).and_then(|base| base.join(own));
            return Some(resolved.map_or_else(|_| own.to_owned(), String::from));
        }
        let inner = original_path(path)
            .strip_prefix(folder)?
            .trim_start_matches('/');
        let escaped = |path| utf8_percent_encode(path, ESCAPED).to_string();
        Some(match before_marks == address {
            true => base + &escaped(page_of(inner)),
            false => address
                .replace(PATH_MARK, &escaped(inner))
                .replace(PAGE_MARK, &escaped(without_ending(inner))),
        })
    }
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn without_ending(path: &str) -> &str {
    let split = path
        .rsplit_once('.')
        .filter(|(_, ending)| !ending.contains('/'));
    split.map_or(path, |(page, _)| page)
}

/// Where a site generator puts the page that it makes of a file.
fn page_of(path: &str) -> &str {
    let is_markdown = matches!(Format::of(path), Some(Format::Markdown | Format::Mdx));
    let Some((page, _)) = path.rsplit_once('.').filter(|_| is_markdown) else {
        return path;
    };
    let (folder, name) = page.split_at(page.rfind('/').map_or(0, |at| at + 1));
    let is_front_page = ["index", "_index", "readme"].contains(&&*name.to_lowercase());
    if is_front_page { folder } else { page }
}
