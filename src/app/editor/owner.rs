//! Finds the user who owns a file, and maps between files and the picker's choices.

use crate::app::setup::json_file::stem;
use crate::app::setup::{HOME_USER, WorkflowChoice, choices, current_user, users};
use crate::engine::Engine;
use crate::engine::analysis::EntryPoint;
use crate::engine::config::{FileKind, Profile};
use crate::engine::conversation::{Message, Role};
use crate::engine::run::{Target, Turn};

/// The user whose folders hold the file. Else the imported user in use, else the page's own.
pub fn owner(engine: &Engine, path: &str) -> String {
    let current = current_user(engine.files());
    let holds = |user: &String| {
        let folder_holds = |any: String| path.starts_with(any.trim_end_matches("*.json"));
        path == Profile::user_path(user)
            || engine.profile(Some(user)).is_ok_and(|profile| {
                folder_holds(profile.workflow_path("", "*"))
                    || folder_holds(profile.endpoint_path("*"))
                    || is_routed_by(&profile, path)
            })
    };
    let likely = [HOME_USER.to_owned()].into_iter().chain(current.clone());
    let found = likely.chain(users(engine.files())).find(holds);
    found.or(current).unwrap_or(HOME_USER.to_owned())
}

fn is_routed_by(profile: &Profile, path: &str) -> bool {
    let default = EntryPoint::of(profile, &Target::UserDefault);
    matches!(default, EntryPoint::Routed) && path == default.path(profile)
}

/// The file at which a chat on this workflow starts.
pub fn entry_file(engine: &Engine, choice: &WorkflowChoice) -> String {
    let name = choice.user.as_deref().unwrap_or(HOME_USER);
    match engine.profile(Some(name)) {
        Ok(profile) => EntryPoint::requested(&profile, &choice.target).path(&profile),
        Err(_) => Profile::user_path(name),
    }
}

/// How a chat runs the workflow at `path`: as the picker offers it, if it does.
pub fn choice_for(engine: &Engine, path: &str) -> WorkflowChoice {
    let mut offered = choices(engine.files()).into_iter().map(|it| it.workflow);
    let listed = offered.find(|choice| entry_file(engine, choice) == path);
    listed.unwrap_or_else(|| {
        let within = path.trim_start_matches(FileKind::Workflow.root());
        let folder = within.rsplit_once('/').unwrap_or_default().0.to_owned();
        let name = stem(path).to_owned();
        WorkflowChoice {
            user: Some(owner(engine, path)).filter(|user| user != HOME_USER),
            target: Target::Workflow { folder, name },
        }
    })
}

/// A first turn on the workflow at `path`, in a discussion of its own.
pub(crate) fn turn_for(engine: &Engine, path: &str, message: String) -> Turn {
    let WorkflowChoice { user, target } = choice_for(engine, path);
    Turn {
        user,
        target,
        messages: vec![Message::new(Role::User, message)],
        discussion_id: Some("dry-run".into()),
        ..Turn::default()
    }
}
