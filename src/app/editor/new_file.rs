//! Where a new file can go, and what it starts with.

use crate::app::setup::json_file::Object;
use crate::app::setup::{HOME_USER, MY_MODEL, current_user};
use crate::engine::analysis::Lookup;
use crate::engine::config::{FileKind, Files};
use crate::engine::nodes::keys;
use crate::engine::tools::PythonModule;
use crate::engine::{Engine, Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Folder {
    /// The kind of file that it holds, in words.
    pub label: String,
    /// With its final `/`. Empty for the workspace.
    pub path: String,
}

impl Folder {
    pub fn of(file: &str) -> Self {
        let path = file.trim_end_matches(|c| c != '/').to_owned();
        let label = FileKind::of(file).map_or("workspace file", FileKind::noun);
        let label = label.to_owned();
        Self { label, path }
    }

    /// The folders in which the page's user, and the imported one, look for each kind of file.
    pub fn all(engine: &Engine) -> Vec<Self> {
        let mut folders = Vec::new();
        let imported = current_user(engine.files());
        for user in [HOME_USER].into_iter().chain(imported.as_deref()) {
            let Ok(profile) = engine.profile(Some(user)) else {
                continue;
            };
            let mut my_model = Object::new();
            my_model.insert(keys::ENDPOINT.into(), MY_MODEL.into());
            let lookup = Lookup::of(&profile, &my_model, None);
            for kind in FileKind::ALL.into_iter().filter(|it| *it != FileKind::User) {
                let patterns = lookup.paths(kind, "*");
                let Some(mut folder) = patterns.first().map(|any| Self::of(any)) else {
                    continue;
                };
                if user != HOME_USER {
                    folder.label = format!("{} of {user}", folder.label);
                }
                if folders.iter().all(|it: &Self| it.path != folder.path) {
                    folders.push(folder);
                }
            }
        }
        folders.extend([Self::of(&FileKind::User.path(&["*"])), Self::of("")]);
        folders
    }

    /// The path for a file that is to be called `name`, or an error if that is taken or invalid.
    pub fn path_for(&self, name: &str, files: &Files) -> Result<String> {
        let name = name.trim();
        let is_bad = |part: &str| ["", ".", ".."].contains(&part.trim());
        if name.split('/').any(is_bad) || name.contains(|c: char| c == '\\' || c.is_control()) {
            return Err(Error::config(
                "Type a name, such as Review or drafts/Review.",
            ));
        }
        let bare = name.strip_suffix(".json").unwrap_or(name);
        let path = match FileKind::of(&format!("{}{bare}.json", self.path)) {
            Some(FileKind::User) => format!("{}{}.json", self.path, bare.to_lowercase()),
            Some(_) => format!("{}{bare}.json", self.path),
            None => format!("{}{name}", self.path),
        };
        match files.get(&path) {
            Some(_) => Err(Error::config(format!(
                "{path} exists. Choose another name."
            ))),
            None => Ok(path),
        }
    }

    /// A free path beside `path`, for another version of that file.
    pub(crate) fn spare_path(path: &str, files: &Files) -> String {
        let dot = path
            .rfind('.')
            .filter(|dot| *dot > Self::of(path).path.len());
        let (name, ending) = path.split_at(dot.unwrap_or(path.len()));
        let mut paths = (2..).map(|number| format!("{name} ({number}){ending}"));
        paths.find(|it| files.get(it).is_none()).unwrap_or_default()
    }
}

/// The initial text of a new file.
pub fn starter(path: &str) -> &'static str {
    match FileKind::of(path) {
        Some(FileKind::Workflow) => include_str!("new_workflow.json"),
        Some(FileKind::Schema) => "{\n  \"type\": \"object\",\n  \"properties\": {}\n}\n",
        Some(_) => "{}\n",
        None if PythonModule::is_source(path) => PYTHON_STARTER,
        None => "",
    }
}

const PYTHON_STARTER: &str = "def Invoke(*args, **kwargs):\n    # Each argument is a string. What this returns is the step's output.\n    return \" \".join(args)\n";

/// The workspace file that a Python step names, or a free one if it names none. None for a path that
/// has variables, or is from another machine.
pub(crate) fn python_path(written: &str, files: &Files) -> Option<String> {
    let path = match written.trim() {
        "" if files.get("script.py").is_none() => return Some("script.py".to_owned()),
        "" => return Some(Folder::spare_path("script.py", files)),
        path => path,
    };
    let is_plain = !path.contains(['{', '\\', ':']) && !path.starts_with(['/', '.', '~']);
    (is_plain && PythonModule::is_source(path)).then(|| path.to_owned())
}
