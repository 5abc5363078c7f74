//! Finds what a rename would break, before anything is changed.

use super::{all_users, moved, renamed, shared_folder, what_moves};
use crate::app::editor::{Folder, entry_file};
use crate::app::setup::json_file::stem;
use crate::app::setup::{HOME_USER, MY_MODEL, choices, servers};
use crate::app::workflows::report::{Needs, Presence};
use crate::engine::config::{FileKind, Profile};
use crate::engine::{Engine, Error, ErrorKind, Result};

/// Fails for a file that the page finds by its name.
pub(crate) fn check_renamable(path: &str) -> Result<()> {
    let is_home = path.contains(&format!("/{HOME_USER}/"));
    let cause = match (FileKind::of(path), stem(path)) {
        (Some(FileKind::Endpoint | FileKind::Preset), MY_MODEL) if is_home => {
            "the model that you pick in a chat is always known by it"
        }
        (Some(FileKind::User), HOME_USER) => "the samples and your servers belong to this user",
        (Some(FileKind::User), Profile::CURRENT_USER) => "it says which user is in use",
        (None, _) if path.starts_with("Configs/site.") => "a published site looks for it",
        _ => return Ok(()),
    };
    let cause = format!("This file cannot be renamed, since {cause}. Duplicate it instead.");
    Err(Error::config(cause))
}

/// A sentence for each reference that a move from `from` to `to` would break.
/// Fails if it cannot go there.
pub(crate) fn obstacles(engine: &Engine, from: &str, to: &str) -> Result<Vec<String>> {
    check_renamable(from)?;
    check_new_name(engine, from, to)?;
    let after = engine.detached().with_files(renamed(engine, from, to));
    let mut found = lost_names(engine, &after, from, to);
    found.extend(lost_in_runs(engine, &after));
    if is_offered(engine, from) && !is_offered(&after, to) {
        found.push("The picker will not offer it from that folder. Chats on it follow.".to_owned());
    }
    Ok(found)
}

fn check_new_name(engine: &Engine, from: &str, to: &str) -> Result<()> {
    let changes_folder = Folder::of(from).path != Folder::of(to).path;
    let servers = servers::all(engine.files());
    let is_server = servers.iter().any(|it| servers::path_of(&it.name) == from);
    let cause = match (shared_folder(engine, from), shared_folder(engine, to)) {
        (Some(_), None) => "The name of a shared workflow cannot hold a /.",
        (Some(_), Some(folder)) if engine.files().paths_under(folder).next().is_some() => {
            "A folder of that name exists."
        }
        _ if changes_folder && FileKind::of(from) == Some(FileKind::User) => {
            "The name of a user cannot hold a /."
        }
        _ if changes_folder && is_server => "The name of a server cannot hold a /.",
        _ if check_renamable(to).is_err() => "Tabloom keeps that name for a file of its own.",
        _ if FileKind::of(from) != FileKind::of(to) => "That would make it another kind of file.",
        _ => return Ok(()),
    };
    Err(Error::config(format!("{cause} Choose another name.")))
}

/// The fields that the move leaves with a dangling name, for any user.
fn lost_names(before: &Engine, after: &Engine, from: &str, to: &str) -> Vec<String> {
    let (old, new) = what_moves(before, from, to);
    let is_lost = |error: &Error| match error.kind() {
        ErrorKind::Missing { what, name, path } => {
            // These are looked for in more places than the one that the error names.
            let has_places = matches!(what, FileKind::Preset | FileKind::Schema);
            moved(path, old, new).is_some()
                || (has_places && stem(name) == stem(from))
                || (stem(name) == stem(to) && stem(to) != stem(from))
        }
        _ => false,
    };
    let mut found = Vec::new();
    for user in all_users(after.files()) {
        for problem in after.check(Some(&user)) {
            let line = format!(
                "{}: the name there stays, so runs will fail.",
                problem.error.words_for(problem.error.place())
            );
            if is_lost(&problem.error) && !found.contains(&line) {
                found.push(line);
            }
        }
    }
    found
}

/// The files that runs would no longer find, where a name is put together from inputs or is fixed.
fn lost_in_runs(before: &Engine, after: &Engine) -> Vec<String> {
    let missing = |engine: &Engine| {
        let needs = Needs::of(engine.files());
        let endpoints = needs
            .endpoints
            .iter()
            .filter(|(_, it)| it.address.is_none());
        let reads = needs
            .reads
            .iter()
            .filter(|(_, it)| **it == Presence::Missing);
        let paths = endpoints
            .map(|(path, _)| path)
            .chain(reads.map(|(path, _)| path));
        let paths = paths
            .chain(&needs.missing_presets)
            .chain(&needs.missing_entries);
        Vec::from_iter(paths.cloned())
    };
    let (known, mut paths) = (missing(before), missing(after));
    // Those that were missing anyway may have new paths now, as after the renaming of a user.
    if paths.len() <= known.len() {
        return Vec::new();
    }
    paths.retain(|path| !known.contains(path));
    let line = |path| format!("Runs will still look for {path}, and not find it.");
    paths.iter().map(line).collect()
}

fn is_offered(engine: &Engine, path: &str) -> bool {
    let mut offered = choices(engine.files()).into_iter();
    offered.any(|choice| entry_file(engine, &choice.workflow) == path)
}
