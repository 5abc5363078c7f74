//! Finds what is wrong with a user's files before a run does.

mod endpoint;
mod file;
mod ranges;
mod references;
mod variables;
mod workflow;

use std::collections::HashSet;

pub(super) use file::one_file;

use super::analysis::{EntryPoint, Problem, Problems, Target};
use super::config::{Config, FileKind, Profile, Routes, User, parse_json};

use super::{Error, Result};

pub(super) fn check(config: &Config, profile: Result<Profile>) -> Vec<Problem> {
    let mut problems = Problems::default();
    match profile {
        Ok(profile) => Checker::new(profile, &mut problems).check_all(),
        Err(error) => {
            let all_in_file = error.place().file.as_deref();
            let all_in_file = all_in_file.map(|path| config.errors::<User>(path));
            problems.errors([error].into_iter().chain(all_in_file.unwrap_or_default()));
        }
    }
    for (path, text) in config.files().iter() {
        if FileKind::of(path).is_some() {
            problems.errors(parse_json(text).err().map(|error| error.in_file(path)));
        }
    }
    problems.found
}

pub(super) fn one_workflow(profile: Profile, path: &str) -> Vec<Problem> {
    let mut problems = Problems::default();
    Checker::new(profile, &mut problems).check_workflow(path);
    problems.found
}

struct Checker<'a> {
    profile: Profile,
    problems: &'a mut Problems,
    /// The paths of the workflows and endpoints found so far. Each is checked once.
    seen: HashSet<String>,
    /// The paths of the workflows still to check.
    unchecked: Vec<String>,
}

impl<'a> Checker<'a> {
    fn new(profile: Profile, problems: &'a mut Problems) -> Self {
        Self {
            profile,
            problems,
            seen: HashSet::new(),
            unchecked: Vec::new(),
        }
    }

    /// Checks the workflows that the user can run, and all that they lead to.
    fn check_all(mut self) {
        let profile = self.profile.clone();
        self.check_entry();
        let shared = Some(profile.shared_folder()).filter(|_| profile.user.allow_shared_workflows);
        for folder in [profile.workflow_folder()].into_iter().chain(shared) {
            for path in profile.workflows_in(folder) {
                self.queue(path);
            }
        }
        self.unchecked.reverse();
        while let Some(path) = self.unchecked.pop() {
            self.check_workflow(&path);
        }
    }

    fn queue(&mut self, path: String) {
        if self.seen.insert(path.clone()) {
            self.unchecked.push(path);
        }
    }

    /// Checks the user's default: the custom workflow, or routing.
    fn check_entry(&mut self) {
        let profile = self.profile.clone();
        let (user, user_file) = (&profile.user, Profile::user_path(&profile.name));
        self.check_ranges(&user_file);
        if let EntryPoint::Custom = EntryPoint::of(&profile, &Target::UserDefault) {
            return self.needs_workflow("customWorkflow", &user.custom_workflow, &user_file);
        }
        match profile.routes() {
            Ok(routes) => {
                let categorizer = &user.categorization_workflow;
                self.needs_workflow("categorizationWorkflow", categorizer, &user_file);
                self.check_routes(&routes, &EntryPoint::Routed.path(&profile));
            }
            // Every request of such a user picks a shared workflow.
            Err(_) if user.allow_shared_workflows && user.routing_config.is_empty() => {}
            Err(error) => self
                .problems
                .errors([error.in_field("routingConfig").in_file(&user_file)]),
        }
    }

    fn check_routes(&mut self, routes: &Routes, file: &str) {
        for (name, category) in &routes.0 {
            self.needs_workflow(name, &category.workflow, file);
        }
    }

    /// `key` in `file` names the workflow `name`.
    fn needs_workflow(&mut self, key: &str, name: &str, file: &str) {
        let workflow = match name {
            "" => Err(Error::config("this needs the name of a workflow.")),
            name => self.profile.workflow("", name),
        };
        self.problems
            .errors(workflow.err().map(|e| e.in_field(key).in_file(file)));
    }
}
