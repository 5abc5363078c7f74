//! The setup as a zip, in the layout that it is imported from.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use zip::result::ZipResult;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::app::secrets::{self, Cleaned, Omission, Secrets};
use crate::app::setup::json_file::{self, text};
use crate::app::setup::samples::SAMPLES;
use crate::app::setup::servers::{self, POINTED_AT};
use crate::app::setup::{Edits, HOME_USER, origin_of};
use crate::engine::config::{FileKind, Files, parse_json};
use crate::engine::nodes::{Abilities, NodeId, NodeType, keys};
use crate::engine::suite::DRAFT_SHEETS;

/// Gives the typed key of an origin.
pub type KeyFor = dyn Fn(&str) -> Option<String>;

pub struct Export {
    pub files: Files,
    /// Broken JSON that may hold a key, which therefore cannot be taken out.
    pub left_out: Vec<String>,
}

/// With `typed_keys`, keys are included. Without it no secret is.
/// A file that needs no change keeps its bytes.
pub fn export(files: &Files, typed_keys: Option<&KeyFor>) -> Export {
    let Some(key_for) = typed_keys else {
        return Export::without(&Secrets::find(files, &[]), files).0;
    };
    let (mut files, left_out) = (exported_part(files), Vec::new());
    add_keys(&mut files, key_for);
    Export { files, left_out }
}

fn exported_part(files: &Files) -> Files {
    let mut part = files.clone();
    for path in files.paths_under(DRAFT_SHEETS) {
        part.remove(path);
    }
    if is_home_untouched(files) {
        for (path, _) in SAMPLES {
            part.remove(path);
        }
    }
    part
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

impl Export {
    /// The export of `files` with none of `secrets`, and where those were.
    pub(crate) fn without(secrets: &Secrets, files: &Files) -> (Self, Vec<Omission>) {
        let Cleaned { files, omissions } = secrets.remove_from(&exported_part(files));
        let left_out = Omission::whole_files(&omissions);
        (Self { files, left_out }, omissions)
    }

    /// For keys that were also pasted into a URL, a variable or a note.
    pub fn erase(&mut self, keys: &[String]) {
        self.files = secrets::erase_keys(&self.files, keys);
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let why = "is left out, since it may hold a key and is not valid JSON.";
        self.left_out
            .iter()
            .map(move |path| format!("{path} {why}"))
    }

    /// Names the workflows that hold nodes of Tabloom's own, or nodes with tools, if there are any.
    pub(crate) fn note_on_wilmer(&self) -> Option<String> {
        let (mut workflows, mut types, mut with_tools) = (Vec::new(), BTreeSet::new(), Vec::new());
        for path in self.files.paths_under(FileKind::Workflow.root()) {
            let json = self.files.get(path).and_then(|text| parse_json(text).ok());
            let nodes = || json.iter().flat_map(NodeId::all_in).map(|(_, node)| node);
            let has_tools = nodes().any(|node| node[keys::TOOLS].get(0).is_some());
            with_tools.extend(has_tools.then(|| json_file::stem(path)));
            let used = nodes().filter_map(|node| NodeType::named(node[keys::TYPE].as_str()?));
            let ours = used.filter(|it| it.abilities.contains(Abilities::NOT_IN_WILMER));
            let ours: Vec<_> = ours.map(|it| it.name).collect();
            workflows.extend((!ours.is_empty()).then(|| json_file::stem(path)));
            types.extend(ours);
        }
        let (workflows, types) = (workflows.join(", "), Vec::from_iter(types).join(" or "));
        let unrunnable = (!workflows.is_empty()).then(|| {
            format!("WilmerAI cannot run these, since it has no {types} node: {workflows}.")
        });
        let toolless = (!with_tools.is_empty()).then(|| {
            let (field, workflows) = (keys::TOOLS, with_tools.join(", "));
            format!("WilmerAI has no {field} field, so these get no tools there: {workflows}.")
        });
        let notes = unrunnable.into_iter().chain(toolless);
        notes.reduce(|first, second| format!("{first} {second}"))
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
