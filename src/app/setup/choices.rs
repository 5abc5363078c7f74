//! The workflows that a chat can use.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::HOME_USER;
use super::json_file::{self, stem, text};
use super::samples::SAMPLES;
use crate::app::storage::record::is_default;
use crate::engine::analysis::{EntryPoint, Synopsis};
use crate::engine::config::{Config, FileKind, Files, Profile};
use crate::engine::run::Target;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WorkflowChoice {
    /// The file in `Configs/Users`. Default: the page's own user.
    #[serde(default, skip_serializing_if = "is_default")]
    pub user: Option<String>,
    pub target: Target,
}

/// The home user's `customWorkflow`, which a new chat starts on.
const PLAIN: &str = "Plain";
/// The home user's folder of workflows that only other workflows run.
const PARTS: &str = "parts/";

/// An entry of the workflow picker.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub label: String,
    pub workflow: WorkflowChoice,
}

impl Choice {
    pub fn new(workflow: WorkflowChoice) -> Self {
        let label = match &workflow.target {
            Target::UserDefault => workflow.user.as_deref().unwrap_or(PLAIN),
            Target::Model(model) => model.split_once(':').map_or(&**model, |(_, name)| name),
            Target::Workflow { name, .. } => name,
        };
        let label = label.to_owned();
        Self { label, workflow }
    }

    fn of(user: &str, target: Target) -> Self {
        let user = (user != HOME_USER).then(|| user.to_owned());
        Self::new(WorkflowChoice { user, target })
    }

    /// A workflow in the user's own folder.
    fn named(profile: &Profile, name: &str) -> Self {
        let user = &*profile.name;
        if (user, name) == (HOME_USER, PLAIN) && profile.user.custom_workflow == PLAIN {
            return Self::new(WorkflowChoice::default());
        }
        let (folder, name) = (String::new(), name.to_owned());
        Self::of(user, Target::Workflow { folder, name })
    }

    pub fn user(&self) -> &str {
        self.workflow.user.as_deref().unwrap_or(HOME_USER)
    }

    pub(crate) fn is_sample(&self) -> bool {
        self.sample_number().is_some()
    }

    fn sample_number(&self) -> Option<usize> {
        let path = FileKind::Workflow.path(&[self.user(), &self.label]);
        SAMPLES.iter().position(|(sample, _)| *sample == path)
    }
}

/// A workflow, with what its file says of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listed {
    pub choice: Choice,
    pub synopsis: Synopsis,
}

impl Listed {
    fn of(profile: &Profile, choice: Choice) -> Self {
        let path = EntryPoint::requested(profile, &choice.workflow.target).path(profile);
        let synopsis = Synopsis::of(&profile.config.json(&path).unwrap_or_default());
        Self { choice, synopsis }
    }

    /// Whether it is offered for chatting. A chat that is on it already goes on either way.
    pub fn is_for_chat(&self) -> bool {
        !self.synopsis.needs_inputs
    }
}

/// The home user's workflows, samples first, and then those of the current user.
pub fn choices(files: &Files) -> Vec<Choice> {
    listed(files).into_iter().map(|it| it.choice).collect()
}

/// In the order of [`choices`].
pub(crate) fn listed(files: &Files) -> Vec<Listed> {
    let config = Config::new(files.clone());
    let mut listed = listed_for(&config, HOME_USER);
    listed.sort_by_cached_key(|it| it.choice.sample_number().unwrap_or(usize::MAX));
    if let Some(user) = current_user(files) {
        listed.extend(listed_for(&config, &user));
    }
    listed
}

fn listed_for(config: &Rc<Config>, user: &str) -> Vec<Listed> {
    let Ok(profile) = Profile::new(config, Some(user)) else {
        // Listed, so that the report and a run can say what is wrong with the user's file.
        let (choice, synopsis) = (Choice::of(user, Target::UserDefault), Synopsis::default());
        return vec![Listed { choice, synopsis }];
    };
    let has_default =
        profile.user.custom_workflow_override || !profile.user.routing_config.is_empty();
    let default = (has_default && user != HOME_USER).then(|| Choice::of(user, Target::UserDefault));

    let shared = profile.shared_workflows().into_iter();
    let shared = shared
        .filter(|name| profile.user.allow_shared_workflows && !name.starts_with('_'))
        .map(|name| Choice::of(user, Target::Model(format!("{user}:{name}"))));

    let folder = format!(
        "{}{}/",
        FileKind::Workflow.root(),
        profile.workflow_folder()
    );
    let own = profile.workflows_in(profile.workflow_folder());
    // WilmerAI's users keep the parts of their workflows in folders of any name.
    let is_part = |name: &str| match user {
        HOME_USER => name.starts_with(PARTS),
        _ => name.contains('/'),
    };
    let own = own
        .iter()
        .filter_map(|path| path.strip_prefix(&folder)?.strip_suffix(".json"))
        .filter(|name| !is_part(name))
        .map(|name| Choice::named(&profile, name));
    let choices = default.into_iter().chain(shared).chain(own);
    choices.map(|it| Listed::of(&profile, it)).collect()
}

/// The imported users, sorted.
pub fn users(files: &Files) -> Vec<String> {
    let paths = files.paths_under(FileKind::User.root());
    paths
        .filter(|path| *path == Profile::user_path(stem(path)))
        .map(stem)
        .filter(|name| ![HOME_USER, Profile::CURRENT_USER].contains(name))
        .map(|name| as_spelled(files, name).to_owned())
        .collect()
}

/// A user's file is named in lower case, but the folder of their workflows need not be.
fn as_spelled<'a>(files: &'a Files, user: &'a str) -> &'a str {
    let root = FileKind::Workflow.root();
    let paths = files.paths_under(root);
    let mut folders = paths.filter_map(|path| path.strip_prefix(root)?.split('/').next());
    folders
        .find(|folder| folder.to_lowercase() == user)
        .unwrap_or(user)
}

/// The imported user whose workflows are offered: the one in `_current-user`, else the first.
pub fn current_user(files: &Files) -> Option<String> {
    let file =
        json_file::read(files, &Profile::user_path(Profile::CURRENT_USER)).unwrap_or_default();
    let named = text(&file, "currentUser").to_lowercase();
    let users = users(files);
    let current = users.iter().find(|user| user.to_lowercase() == named);
    current.or(users.first()).cloned()
}

pub fn set_current_user(files: &mut Files, user: &str) {
    json_file::update(files, &Profile::user_path(Profile::CURRENT_USER), &|file| {
        json_file::set(file, json!({ "currentUser": user }));
    });
}
