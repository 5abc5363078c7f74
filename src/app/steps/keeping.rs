//! Saving the templates that a run tried.

use serde_json::Value;

use super::source::workflow_in;
use super::{Fix, Trace};
use crate::app::editor::nodes;
use crate::app::playground::template_problems;
use crate::engine::config::Files;
use crate::engine::nodes::{ListId, Node, Slot, keys};
use crate::engine::{Engine, Error, ErrorKind, Problem, Result, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixState {
    Saved,
    Unsaved,
    /// A template was edited in the file since, and matches neither version.
    Overtaken,
}

/// What keeping a run's fixes would do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Keeping {
    pub state: FixState,
    pub problems: Vec<Problem>,
    changed: Files,
}

impl Keeping {
    /// The files to write. A template that is known to fail is refused.
    pub fn files(self) -> Result<Files> {
        let mut problems = self.problems.into_iter();
        let fault = problems.find(|it| it.severity == Severity::Error);
        fault.map_or(Ok(self.changed), |fault| Err(fault.error))
    }
}

impl Trace {
    pub(crate) fn keeping(&self, engine: &Engine) -> Result<Keeping> {
        let files = engine.files();
        let fixes = self.fixes.iter().map(|fix| self.relocate(fix, files));
        let fixes: Vec<_> = fixes.collect::<Result<_>>()?;
        let has = |fix: &Fix, text: &String| fix.in_file(files).as_ref() == Some(text);
        let is_known = |fix: &Fix| has(fix, &fix.after) || has(fix, &fix.before);
        let state = match fixes.iter().all(|fix| has(fix, &fix.after)) {
            true => FixState::Saved,
            false if fixes.iter().all(is_known) => FixState::Unsaved,
            false => FixState::Overtaken,
        };

        let mut fixed = files.clone();
        fixes.iter().try_for_each(|fix| fix.apply(&mut fixed))?;
        let text = |fix: &Fix| Some((fix.path().to_owned(), fixed.get(fix.path())?.to_owned()));
        let changed = fixes.iter().filter_map(text).collect();
        let mut problems = self.problems_in(&engine.detached().with_files(fixed), &fixes);
        if problems.iter().all(|it| it.severity != Severity::Error) {
            problems.extend(self.failure_of_fix());
        }
        Ok(Keeping {
            state,
            problems,
            changed,
        })
    }

    /// What the checks find in these templates, which `engine` has among its files.
    pub(crate) fn problems_in(&self, engine: &Engine, fixes: &[Fix]) -> Vec<Problem> {
        let user = self.workflow.user.as_deref();
        let problems = |fix: &Fix| {
            let mut problems = template_problems(engine, user, &fix.file, fix.number);
            problems.retain(|it| it.error.place().field.as_ref() == Some(&fix.key));
            problems
        };
        fixes.iter().flat_map(problems).collect()
    }

    /// Some faults show only when a template is filled in.
    fn failure_of_fix(&self) -> Option<Problem> {
        self.steps().iter().find_map(|step| {
            let error = step.error()?;
            let is_at_fault =
                |fix: &Fix| fix.reaches(step) && error.place().field.as_ref() == Some(&fix.key);
            let is_own = *error.kind() == ErrorKind::Template && self.fixes.iter().any(is_at_fault);
            is_own.then(|| Problem {
                severity: Severity::Error,
                error: error.clone(),
            })
        })
    }

    /// One of this run's fixes, for its node as `files` have it.
    pub(super) fn relocate(&self, fix: &Fix, files: &Files) -> Result<Fix> {
        let numbers = self.numbers(&fix.file, files);
        let workflow = workflow_in(files, &numbers.list);
        let found = |number: usize| Some((number, nodes(&workflow).get(number - 1)?));
        let Some((number, node)) = numbers.now(fix.number).and_then(found) else {
            return Err(gone(&fix.file, &fix.title));
        };
        // The outputs that end a loop are those of its own nodes.
        let of_loop = (fix.key == keys::UNTIL).then(|| {
            let (file, list) = ListId::of_path(&fix.file);
            self.numbers(
                &list.node(fix.number).inner(Slot::Round).path_in(file),
                files,
            )
        });
        let renumbered =
            |text: &str| match of_loop.as_ref().unwrap_or(&numbers).renumber(text.into()) {
                Value::String(text) => text,
                _ => text.to_owned(),
            };
        Ok(Fix {
            file: numbers.list.clone(),
            number,
            title: Node::parse(number, node).title().to_owned(),
            before: renumbered(&fix.before),
            after: renumbered(&fix.after),
            ..fix.clone()
        })
    }
}

pub(super) fn gone(file: &str, title: &str) -> Error {
    let cause = format!(
        "the node \"{title}\" of this run cannot be found here any more. Regenerate the reply, \
         and use the new one."
    );
    Error::config(cause).in_file(file)
}
