//! Finding a `Configs` folder among the files, at any depth.

use std::collections::{BTreeMap, BTreeSet};

use super::{Import, Upload, decode_within, listed, size_limit, without_added_ending};
use crate::engine::config::FileKind;
use crate::engine::suite::SHEETS;
use crate::engine::tools::{McpServer, PythonModule};

const CONFIGS: &str = "Configs/";
const SITE_FILE_NAME: &str = "site.json";

/// The folder that holds `Users`, `Workflows` and the others.
pub struct Root {
    /// With its final `/`, or empty.
    folder: String,
    /// The other folders that hold a configuration, and are left out.
    rivals: Vec<String>,
}

impl Root {
    /// A folder counts if it is named `Configs` or holds users. Of several, the one with the most files wins.
    pub fn find(uploads: &[Upload]) -> Option<Self> {
        let mut folders = BTreeMap::<&str, (bool, usize)>::new();
        for (folder, kind) in uploads.iter().flat_map(|upload| roots_of(&upload.path)) {
            let (has_users, files) = folders.entry(folder).or_default();
            *has_users |= kind == FileKind::User;
            *files += 1;
        }
        // A site's file may be all that a setup has, since the samples are always there.
        for folder in uploads
            .iter()
            .filter_map(|it| it.path.strip_suffix(SITE_FILE_NAME))
        {
            folders.entry(folder).or_default().1 += 1;
        }
        let is_configs = |folder: &str| parent_of_configs(folder).is_some();
        folders.retain(|folder, (has_users, _)| *has_users || is_configs(folder));
        let rank = |(folder, (_, files)): &(&&str, &(bool, usize))| (is_configs(folder), *files);
        let (&folder, _) = folders.iter().max_by_key(rank)?;
        let rivals = folders
            .keys()
            .filter(|other| is_configs(other) == is_configs(folder) && !other.starts_with(folder));
        Some(Self {
            folder: folder.to_owned(),
            rivals: rivals.map(|other| (*other).to_owned()).collect(),
        })
    }

    pub fn warning(&self) -> Option<String> {
        (!self.rivals.is_empty()).then(|| format!(
            "There is more than one configuration. {} was taken, since it has the most files. To take another, import that folder alone. Left out:\n{}",
            self.folder,
            listed(&self.rivals)
        ))
    }

    pub fn place(&self, uploads: Vec<Upload>, import: &mut Import) {
        let given: BTreeSet<_> = uploads.iter().map(|it| it.path.clone()).collect();
        for Upload {
            path: source,
            bytes,
        } in uploads
        {
            let meant = without_added_ending(&source)
                .filter(|meant| meant.starts_with(&self.folder) && !given.contains(meant));
            let Some(path) = self.path_in_setup(meant.as_ref().unwrap_or(&source)) else {
                import.ignored.push(source);
                continue;
            };
            match decode_within(bytes, size_limit(&path)) {
                Ok(text) => import.add(&source, path, text),
                Err(error) if is_meant_as_text(&path) => import.errors.push(error.in_file(&source)),
                Err(_) => import.ignored.push(source),
            }
        }
    }

    /// Files next to `Configs` go to the workspace.
    fn path_in_setup(&self, source: &str) -> Option<String> {
        let parent = parent_of_configs(&self.folder);
        let Some(inner) = source.strip_prefix(&self.folder) else {
            let is_left_out = self.rivals.iter().any(|rival| source.starts_with(rival));
            return (!is_left_out).then_some(source.strip_prefix(parent?)?.to_owned());
        };
        let (first, rest) = inner.split_once('/').unwrap_or_default();
        Some(match kind_named(first) {
            // The engine looks up a user in lower case. On Windows and macOS, a file name in any case would match.
            Some(FileKind::User) if !rest.contains('/') => {
                format!("{}{}", FileKind::User.root(), rest.to_lowercase())
            }
            Some(kind) => format!("{}{rest}", kind.root()),
            None if first.eq_ignore_ascii_case("Tests") && parent.is_some() => {
                format!("{SHEETS}{rest}")
            }
            None if is_named(McpServer::FOLDER, first) => [McpServer::FOLDER, rest].concat(),
            None if parent.is_some() => format!("{CONFIGS}{inner}"),
            None => inner.to_owned(),
        })
    }
}

/// Each folder that would be the root if `path` were a configuration file.
fn roots_of(path: &str) -> Vec<(&str, FileKind)> {
    let mut roots = Vec::new();
    let mut rest = path;
    let is_json = path.ends_with(".json") || without_added_ending(path).is_some();
    while is_json && let Some((part, after)) = rest.split_once('/') {
        roots.extend(path.strip_suffix(rest).zip(kind_named(part)));
        rest = after;
    }
    roots
}

fn kind_named(folder: &str) -> Option<FileKind> {
    FileKind::ALL
        .into_iter()
        .find(|kind| is_named(kind.root(), folder))
}

fn is_named(root: &str, folder: &str) -> bool {
    root.eq_ignore_ascii_case(&format!("{CONFIGS}{folder}/"))
}

fn parent_of_configs(folder: &str) -> Option<&str> {
    let (parent, name) = folder.split_at_checked(folder.len().checked_sub(CONFIGS.len())?)?;
    let is_whole_name = parent.is_empty() || parent.ends_with('/');
    (is_whole_name && name.eq_ignore_ascii_case(CONFIGS)).then_some(parent)
}

fn is_meant_as_text(path: &str) -> bool {
    let endings = [".json", ".txt", ".md"];
    path.starts_with(SHEETS)
        || PythonModule::is_source(path)
        || endings.iter().any(|ending| path.ends_with(ending))
}
