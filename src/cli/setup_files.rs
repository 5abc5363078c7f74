//! Reading `--setup` from the disk.

use unicode_normalization::UnicodeNormalization;

use super::process::Process;
use crate::app::workflows::import::{Import, Upload, decode, is_zip};
use crate::engine::analysis::Reachable;
use crate::engine::config::Files;
use crate::engine::documents::{Settings, is_index_file};
use crate::engine::state::{Workspace, normalise};
use crate::engine::tools::PythonModule;
use crate::engine::{Error, Result, limits};

const CONFIGS: &str = "Configs";
/// Ends a circle of links.
const DEEPEST: usize = 16;

#[derive(Default)]
pub(super) struct Imported {
    pub import: Import,
    pub warnings: Vec<String>,
    /// The folder from which nodes read their files. None for a zip, which holds its own.
    pub workspace: Option<String>,
}

/// Of a folder only `Configs` is read, since it may be a whole project. An empty `path` gives nothing.
pub(super) fn import(path: &str, base: &Files, process: &Process) -> Result<Imported> {
    if path.is_empty() {
        return Ok(Imported::default());
    }
    let path = path.trim_end_matches(['/', '\\']);
    let (parent, name) = path.rsplit_once(['/', '\\']).unwrap_or((".", path));
    let (mut uploads, mut room) = (Vec::new(), limits::ARCHIVE_BYTES);
    let workspace = if process.is_folder(path) {
        let is_configs = |name: &str| name.eq_ignore_ascii_case(CONFIGS);
        let (root, configs) = match process
            .list(path)?
            .into_iter()
            .find(|name| is_configs(name))
        {
            Some(configs) => (path, configs),
            None if is_configs(name) => (parent, name.to_owned()),
            None => {
                return Err(Error::config(format!(
                    "the folder {path} holds no {CONFIGS}. Give --setup a folder that does, an exported zip, or a workflow's JSON file."
                )));
            }
        };
        for path in files_under(root, &configs, &|_| true, process)? {
            let bytes = read(&format!("{root}/{path}"), &mut room, process)?;
            uploads.push(Upload { path, bytes });
        }
        Some(root.to_owned())
    } else {
        uploads.push(Upload {
            path: name.to_owned(),
            bytes: read(path, &mut room, process)?,
        });
        (!is_zip(name)).then(|| parent.to_owned())
    };
    let (import, warnings) = Import::read_with_warnings(uploads, base, |path| path.nfc().collect());
    Ok(Imported {
        import,
        warnings,
        workspace,
    })
}

/// Adds the text files under `root` that nodes may read.
pub(super) fn add_workspace(
    files: &mut Files,
    root: &str,
    reachable: &Reachable,
    process: &Process,
) -> Result<()> {
    let starts = reachable
        .varying_paths
        .iter()
        .map(|template| template.split('{').next().unwrap_or_default());
    let starts = reachable
        .read_paths
        .iter()
        .map(String::as_str)
        .chain(starts);
    let starts: Vec<_> = starts.map(|path| normalise(path).to_lowercase()).collect();
    let may_be_read = |path: &str| {
        let path = path.to_lowercase();
        let leads_there =
            |start: &String| path.starts_with(start) || start.starts_with(&format!("{path}/"));
        !path.eq_ignore_ascii_case(CONFIGS)
            && !path.ends_with("node_modules")
            && starts.iter().any(leads_there)
    };
    add_texts(
        files,
        root,
        files_under(root, "", &may_be_read, process)?,
        process,
    )
}

/// Adds the Python files that each module can import. Its path may be that of another machine.
pub(super) fn add_python(
    files: &mut Files,
    root: &str,
    reachable: &Reachable,
    process: &Process,
) -> Result<()> {
    if reachable.python_modules.is_empty() {
        return Ok(());
    }
    let is_own = |path: &str| {
        !["node_modules", "site-packages"]
            .iter()
            .any(|it| path.ends_with(it))
    };
    let sources = files_under(root, "", &is_own, process)?.into_iter();
    let names = Files::from_iter(
        sources
            .filter(|it| PythonModule::is_source(it))
            .map(|path| (path, "")),
    );
    let workspace = Workspace::of(&names);
    for written in &reachable.python_modules {
        // Without a match, the checks are to see all that it could mean.
        let module =
            PythonModule::find(&workspace, written).map_or_else(|_| names.clone(), |it| it.files);
        add_texts(
            files,
            root,
            module.paths_under("").map(str::to_owned).collect(),
            process,
        )?;
    }
    Ok(())
}

/// Without those that are large, or no text.
fn add_texts(files: &mut Files, root: &str, paths: Vec<String>, process: &Process) -> Result<()> {
    let mut room = limits::ARCHIVE_BYTES;
    for path in paths {
        let on_disk = format!("{root}/{path}");
        let is_small = process
            .size(&on_disk)
            .is_some_and(|size| size as usize <= limits::CONFIG_FILE_BYTES);
        if is_small && let Ok(text) = decode(read(&on_disk, &mut room, process)?) {
            files.insert(path, text);
        }
    }
    Ok(())
}

/// What a collection has besides its documents: the settings that it inherits, and its indexes.
pub(super) fn add_collection_files(
    files: &mut Files,
    root: &str,
    folder: &str,
    process: &Process,
) -> Result<()> {
    let inside = files_under(root, folder, &|it| !it.ends_with("node_modules"), process)?;
    let parents = folder.match_indices('/').map(|(end, _)| &folder[..end]);
    let settings = parents.chain([""]).map(Settings::path);
    let mut room = limits::ARCHIVE_BYTES;
    for path in inside
        .into_iter()
        .filter(|it| is_index_file(it))
        .chain(settings)
    {
        let on_disk = format!("{root}/{path}");
        if process.size(&on_disk).is_some() {
            let text = decode(read(&on_disk, &mut room, process)?);
            files.insert(path, text.map_err(|it| it.in_file(&on_disk))?);
        }
    }
    Ok(())
}

/// The paths from `root` of the files in its `folder` and below. Hidden ones are left out.
pub(super) fn files_under(
    root: &str,
    folder: &str,
    is_wanted: &dyn Fn(&str) -> bool,
    process: &Process,
) -> Result<Vec<String>> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for name in process.list(&format!("{root}/{folder}"))? {
            let path = normalise(&format!("{folder}/{name}"));
            if name.starts_with('.') || !is_wanted(&path) || path.matches('/').count() > DEEPEST {
                continue;
            }
            if process.is_folder(&format!("{root}/{path}")) {
                &mut folders
            } else {
                &mut files
            }
            .push(path);
        }
    }
    Ok(files)
}

/// `room` is how many bytes may still be read.
fn read(path: &str, room: &mut usize, process: &Process) -> Result<Vec<u8>> {
    let size = process.size(path).unwrap_or_default() as usize;
    let total = (limits::ARCHIVE_BYTES - *room).saturating_add(size);
    limits::check_size("with this file the setup", total, limits::ARCHIVE_BYTES)
        .map_err(|it| it.in_file(path))?;
    *room -= size;
    process.read(path)
}
