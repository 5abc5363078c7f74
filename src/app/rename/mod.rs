//! Renames a file, and updates the references to it in other files, the site and chats.

mod key;
mod obstacles;
mod references;

use std::collections::HashMap;

pub use key::KeyRenaming;
pub(crate) use obstacles::{check_renamable, obstacles};
use references::Follower;

use crate::app::editor::{Edit, Folder, Part, choice_for, entry_file, owner};
use crate::app::publish::Site;
use crate::app::setup::json_file::stem;
use crate::app::setup::{Choice, HOME_USER, WorkflowChoice, current_user, set_current_user, users};
use crate::engine::config::{FileKind, Files, Profile};
use crate::engine::nodes::ListId;
use crate::engine::run::Target;
use crate::engine::suite::sheet_path;
use crate::engine::{Engine, Result};

/// The engine's files with the one at `from` moved to `to`.
pub fn renamed(engine: &Engine, from: &str, to: &str) -> Files {
    let mut files = engine.files().clone();
    let (old, new) = what_moves(engine, from, to);
    follow_in_fields(engine, old, new, &mut files);
    if FileKind::of(from) == Some(FileKind::User) {
        keep_folders(engine, from, &mut files);
    }
    for (path, _) in engine.files().iter() {
        if let Some(moved) = moved(path, old, new)
            && let Some(text) = files.remove(path)
        {
            if let Some((from, to)) = sheet_path(path).zip(sheet_path(&moved))
                && let Some(sheet) = files.remove(&from)
            {
                files.insert(to, sheet);
            }
            files.insert(moved, text);
        }
    }
    if current_user(engine.files()).is_some_and(|user| Profile::user_path(&user) == from) {
        set_current_user(&mut files, stem(to));
    }
    follow_in_site(engine, from, to, &mut files);
    files
}

/// What replaces `choice`, in an engine whose file `from` has been moved to `to`.
pub fn renamed_choice(
    engine: &Engine,
    choice: &WorkflowChoice,
    from: &str,
    to: &str,
) -> Option<WorkflowChoice> {
    let user = choice.user.as_deref().unwrap_or(HOME_USER);
    if Profile::user_path(user) == from {
        return Some(for_user(engine, choice, to));
    }
    let (old, new) = what_moves(engine, from, to);
    let target = match &choice.target {
        // The page's default is known by the name of its sample, so it becomes a choice like any other.
        Target::UserDefault if choice.user.is_none() && entry_file(engine, choice) == to => {
            return Some(choice_for(engine, to));
        }
        Target::UserDefault => return None,
        Target::Model(_) => {
            let path = moved(&entry_file(engine, choice), old, new)?;
            Target::Model(format!("{user}:{}", path.rsplit('/').nth(1)?))
        }
        Target::Workflow { .. } => {
            let offered = choice_for(engine, &moved(&entry_file(engine, choice), old, new)?);
            if offered.user == choice.user && offered.target != Target::UserDefault {
                return Some(offered);
            }
            named_target(engine, user, &entry_file(engine, &offered))?
        }
    };
    let user = choice.user.clone();
    Some(WorkflowChoice { user, target })
}

/// A file's name as users see it: the part of its path between `start` and `end`.
pub(crate) struct FileName {
    start: String,
    pub name: String,
    end: String,
}

impl FileName {
    /// A shared workflow is named by its folder. A file in a subfolder of its user's is `subfolder/name`.
    pub fn of(engine: &Engine, path: &str) -> Self {
        let kind = FileKind::of(path);
        let profile = engine.profile(Some(&owner(engine, path))).ok();
        let any = profile.and_then(|profile| match kind? {
            FileKind::Workflow => Some(profile.workflow_path("", "*")),
            FileKind::Endpoint => Some(profile.endpoint_path("*")),
            _ => None,
        });
        let own = any.map(|any| Folder::of(&any).path);
        let own = own.filter(|own| path.starts_with(own));
        let (start, end) = match shared_folder(engine, path) {
            Some(folder) => (
                Folder::of(folder.trim_end_matches('/')).path,
                format!("/{}.json", Profile::DEFAULT_WORKFLOW),
            ),
            None if kind.is_none() => (Folder::of(path).path, String::new()),
            None => (own.unwrap_or(Folder::of(path).path), ".json".to_owned()),
        };
        let name = path
            .strip_prefix(&start)
            .and_then(|it| it.strip_suffix(&end));
        let name = name.unwrap_or_default().to_owned();
        Self { start, name, end }
    }

    /// The path of such a file under another name, or an error if that is taken or invalid.
    pub fn path_for(&self, name: &str, files: &Files) -> Result<String> {
        let end = self.end.trim_end_matches(".json");
        Folder::of(&self.start).path_for(&format!("{}{end}", name.trim()), files)
    }
}

/// The folder that `path` is the entry of, with its final `/`, if that is a shared workflow.
fn shared_folder<'a>(engine: &Engine, path: &'a str) -> Option<&'a str> {
    let folder = path.strip_suffix(".json")?;
    let folder = folder.strip_suffix(Profile::DEFAULT_WORKFLOW)?;
    let within = folder.strip_prefix(FileKind::Workflow.root())?;
    let (parent, _) = within.strip_suffix('/')?.rsplit_once('/')?;
    let shares = |user: &String| {
        let profile = engine.profile(Some(user));
        profile.is_ok_and(|profile| profile.shared_folder() == parent)
    };
    all_users(engine.files())
        .iter()
        .any(shares)
        .then_some(folder)
}

fn all_users(files: &Files) -> Vec<String> {
    [vec![HOME_USER.to_owned()], users(files)].concat()
}

/// The file, or the whole folder of a shared workflow.
fn what_moves<'a>(engine: &Engine, from: &'a str, to: &'a str) -> (&'a str, &'a str) {
    let folders = shared_folder(engine, from).zip(shared_folder(engine, to));
    folders.unwrap_or((from, to))
}

/// Where the file at `path` goes. None if it stays.
fn moved(path: &str, from: &str, to: &str) -> Option<String> {
    let rest = path.strip_prefix(from)?;
    (rest.is_empty() || from.ends_with('/')).then(|| format!("{to}{rest}"))
}

fn follow_in_fields(engine: &Engine, from: &str, to: &str, files: &mut Files) {
    let name = stem(from.trim_end_matches('/'));
    let mut owners = HashMap::new();
    for (path, text) in engine.files().iter() {
        // The name may be written with escapes.
        let may_name_it = text.contains(name) || text.contains("\\u");
        let group = match FileKind::of(path).filter(|_| may_name_it) {
            Some(FileKind::Workflow | FileKind::Endpoint) => Folder::of(path).path,
            Some(_) => path.to_owned(),
            None => continue,
        };
        let user = owners.entry(group).or_insert_with(|| owner(engine, path));
        if let Ok(profile) = &engine.profile(Some(user)) {
            apply(files, path, &Follower { profile, from, to }.edits(path));
        }
    }
}

/// A user's folders default to the user's name. They are not renamed, so the user's file must name them.
fn keep_folders(engine: &Engine, path: &str, files: &mut Files) {
    let Ok(Profile { name, user, .. }) = engine.profile(Some(&owner(engine, path))) else {
        return;
    };
    let folders = [
        (
            FileKind::Workflow,
            "workflowConfigsSubDirectoryOverride",
            &user.workflow_folder,
        ),
        (
            FileKind::Preset,
            "presetConfigsSubDirectoryOverride",
            &user.preset_folder,
        ),
        (
            FileKind::Schema,
            "structuredOutputConfigsSubDirectory",
            &user.schema_folder,
        ),
    ];
    for (kind, key, setting) in folders {
        let mut paths = engine.files().paths_under(kind.root());
        if setting.is_empty() && paths.any(|path| path.contains(&format!("/{name}/"))) {
            let edit = Edit::Set(Part::Root, key.to_owned(), Some((*name).into()));
            apply(files, path, &[(ListId::default(), edit)]);
        }
    }
}

fn follow_in_site(engine: &Engine, from: &str, to: &str, files: &mut Files) {
    let named = Site::read(files).ok().filter(|it| !it.workflow.is_empty());
    if let Some(mut site) = named
        && let Ok(Choice { workflow, .. }) = site.choice(engine.files())
        && let after = engine.detached().with_files(files.clone())
        && let Some(new) = renamed_choice(&after, &workflow, from, to)
    {
        site.choose(&Choice::new(new));
        site.write(files);
    }
}

fn apply(files: &mut Files, path: &str, edits: &[(ListId, Edit)]) {
    let text = files.get(path).unwrap_or_default().to_owned();
    let apply =
        |text: String, (list, edit): &(ListId, Edit)| edit.apply_in(list, &text).unwrap_or(text);
    files.insert(path, edits.iter().fold(text, apply));
}

/// The same choice for the user whose file is at `path`.
fn for_user(engine: &Engine, choice: &WorkflowChoice, path: &str) -> WorkflowChoice {
    let mut users = users(engine.files()).into_iter();
    let user = users.find(|user| Profile::user_path(user) == path);
    let user = user.unwrap_or_else(|| stem(path).to_owned());
    let target = match &choice.target {
        Target::Model(_) => Target::Model(format!("{user}:{}", Choice::new(choice.clone()).label)),
        target => target.clone(),
    };
    let user = Some(user);
    WorkflowChoice { user, target }
}

/// The workflow at `path` by its name, as the picker has those in the user's own folder.
fn named_target(engine: &Engine, user: &str, path: &str) -> Option<Target> {
    let own = engine
        .profile(Some(user))
        .ok()?
        .workflow_folder()
        .to_owned();
    let within = path.strip_prefix(FileKind::Workflow.root())?;
    let (folder, name) = within.strip_suffix(".json")?.rsplit_once('/')?;
    let folder = if folder == own { "" } else { folder }.to_owned();
    let name = name.to_owned();
    Some(Target::Workflow { folder, name })
}
