//! A draft's preview, problems and token budget, found without sending anything.

use std::fmt;

use chrono::{DateTime, Utc};

use super::trial::lies_in_draft;
use super::{PlaygroundDraft, Preview, Trial};
use crate::engine::event::SentRequest;
use crate::engine::list_path::ListPath;
use crate::engine::{Engine, ErrorKind, Problem, Result, Severity};

#[derive(Clone, Debug, PartialEq)]
pub struct Inspection {
    pub preview: Result<Preview>,
    /// In the node's own fields.
    pub problems: Vec<Problem>,
    /// A sentence for each stand-in.
    pub notes: Vec<String>,
    /// The variables that are used, have no value, and could be given one.
    pub unknown: Vec<String>,
}

impl Inspection {
    /// Of the current variant. Nothing is sent.
    pub async fn of(engine: &Engine, draft: &PlaygroundDraft, now: DateTime<Utc>) -> Self {
        let (preview, mut problems, notes) = match Trial::new(engine, draft, &draft.pick(), now) {
            Ok(trial) => {
                let (preview, notes) = (trial.preview().await, trial.notes());
                (preview, trial.problems, notes)
            }
            Err(error) => (Err(error), Vec::new(), Vec::new()),
        };
        // Some faults show only when a template is filled in.
        if let Err(error) = &preview
            && lies_in_draft(error)
            && problems.iter().all(|known| known.error != *error)
        {
            problems.push(Problem {
                severity: Severity::Error,
                error: error.clone(),
            });
        }
        Self {
            preview,
            problems,
            notes,
            unknown: draft.unknown_variables(engine),
        }
    }
}

/// The faults and the unknown names in the templates of one node of the list at `path`.
pub(crate) fn template_problems(
    engine: &Engine,
    user: Option<&str>,
    path: &str,
    number: usize,
) -> Vec<Problem> {
    let mut problems = engine
        .check_workflow(user, ListPath::of(path).file)
        .unwrap_or_default();
    problems.retain(|Problem { error, .. }| {
        let is_here = error.place().node.as_ref().map(|it| it.number) == Some(number);
        is_here
            && error.list().as_deref() == Some(path)
            && matches!(error.kind(), ErrorKind::Template | ErrorKind::Limit)
    });
    problems
}

/// A request's estimated tokens against its endpoint's context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub prompt: usize,
    /// The most that the reply may take.
    pub reply: usize,
    pub context: Option<usize>,
}

impl Budget {
    pub fn of(request: &SentRequest) -> Self {
        Self {
            prompt: request.sent.estimated_tokens(),
            reply: request.max_tokens,
            context: request.context_size.filter(|size| *size > 0),
        }
    }

    pub fn warning(&self) -> Option<&'static str> {
        match self.context?.checked_sub(self.prompt) {
            None => Some("This does not fit the context."),
            Some(room) => (room < self.reply).then_some("A reply that long would not fit."),
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            prompt,
            reply,
            context,
        } = self;
        match context {
            Some(context) => write!(f, "About {prompt} of {context} tokens")?,
            None => write!(f, "About {prompt} tokens of an unknown context size")?,
        }
        write!(f, ", and up to {reply} for the reply.")
    }
}
