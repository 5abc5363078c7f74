//! The steps of a reply: its run's log, with what it takes to store that and to run on from it.

mod excerpt;
mod file_writes;
mod fix;
pub(crate) mod format;
mod keeping;
mod opening;
mod run_on;
mod source;
mod step;
pub mod stored;
mod timeline;

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

pub use excerpt::{Excerpt, Piece};
pub use file_writes::FileWrite;
pub(crate) use file_writes::NextRun;
pub use fix::{Fix, TemplateField};
pub(crate) use keeping::FixState;
pub use run_on::{Change, Plan};
pub use step::Part;
pub use timeline::{Row, duration};

use super::chat::{Header, Speakers, Trouble};
use super::playground::printed;
use super::setup::WorkflowChoice;
use super::setup::json_file::Object;
use super::storage::Id;
use crate::engine::config::Files;
use crate::engine::event::{NodePath, RunEvent, RunEventKind};
use crate::engine::log::{RunLog, Step};
use crate::engine::run::Turn;
use crate::engine::variables::{ROUND, previous_name};
use source::Source;

/// The log of a reply's run, and what that run was started with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    pub workflow: WorkflowChoice,
    /// Templates that ran in place of those in the files.
    pub fixes: Vec<Fix>,
    log: RunLog,
    /// The time that the templates saw, in milliseconds since 1970.
    clock: i64,
    /// The run continued a reply that had broken off.
    continued: bool,
    /// The nodes of each workflow that ran, by its file, without the fixes.
    sources: BTreeMap<String, Vec<Source>>,
    options: Option<ChatOptions>,
    /// What the page did before the run.
    preparations: Vec<String>,
    /// The reply whose steps this run reuses.
    pub(crate) earlier_reply: Option<Id>,
    /// Where the sources come from, while it records.
    files: Files,
}

/// What a chat's options give a run, and may have changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChatOptions {
    system_prompt: String,
    speakers: Speakers,
}

impl Trace {
    /// An empty trace for a turn whose clock is set. `inherited` are the steps that it reuses.
    fn of(turn: &Turn, files: &Files, inherited: Vec<Step>) -> Self {
        Self {
            workflow: WorkflowChoice {
                user: turn.user.clone(),
                target: turn.target.clone(),
            },
            log: RunLog::with_excerpts(inherited),
            clock: turn.now.unwrap_or_default().timestamp_millis(),
            continued: turn.continue_from.is_some(),
            files: files.clone(),
            ..Self::default()
        }
    }

    /// For a run that has ended, and that nobody runs on from.
    pub(crate) fn of_log(log: RunLog, user: Option<String>, clock: DateTime<Utc>) -> Self {
        Self {
            workflow: WorkflowChoice {
                user,
                ..WorkflowChoice::default()
            },
            log,
            clock: clock.timestamp_millis(),
            ..Self::default()
        }
    }

    /// Adds the run's next event. The steps get `masked`, which is its copy with secrets hidden.
    pub(crate) fn record_masked(&mut self, event: &RunEvent, masked: &RunEvent) {
        self.log.record_masked(event, masked);
        if let RunEventKind::NodeStarted(node) = &masked.kind
            && !node.file.is_empty()
        {
            self.keep_sources_of(&node.file);
        }
    }

    /// Lets time pass for the steps that are running.
    pub fn advance(&mut self, now: i64) {
        self.log.advance(now);
    }

    /// Says that no more events will come.
    pub fn end(&mut self) {
        self.log.end();
        self.files = Files::default();
    }

    pub(crate) fn log(&self) -> &RunLog {
        &self.log
    }

    /// Notes the chat's options, unless the run has those of an earlier one.
    pub(crate) fn keep_options(&mut self, header: &Header) {
        self.options.get_or_insert_with(|| ChatOptions {
            system_prompt: header.system_prompt.clone(),
            speakers: header.speakers.clone(),
        });
    }

    /// The chat's header with the options of this run.
    pub(crate) fn with_options(&self, mut header: Header) -> Header {
        if let Some(options) = self.options.clone() {
            (header.system_prompt, header.speakers) = (options.system_prompt, options.speakers);
        }
        header
    }

    /// Adds to the [`notes`](Self::notes).
    pub(crate) fn note(&mut self, note: String) {
        self.preparations.push(note);
    }

    pub fn steps(&self) -> &[Step] {
        self.log.steps()
    }

    pub fn step(&self, path: &NodePath) -> Option<&Step> {
        self.log.step(path)
    }

    fn clock(&self) -> Option<DateTime<Utc>> {
        DateTime::from_timestamp_millis(self.clock)
    }

    /// A failed step if there is one, else a warning.
    pub fn trouble(&self) -> Option<Trouble> {
        match self.log.first_step_error() {
            Some(_) => Some(Trouble::Failed),
            None => (self.log.warning_count() > 0).then_some(Trouble::Warned),
        }
    }

    pub fn has_replied(&self) -> bool {
        self.log.replier().is_some()
    }

    /// Notices about the run as a whole.
    pub fn notes(&self) -> Vec<String> {
        let continued = "This is the run that continued the reply.";
        let continued = self.continued.then(|| continued.to_owned());
        let in_no_step = self.log.first_step_error().is_none();
        let failure = self.log.failure().filter(|_| in_no_step);
        let failure = failure.map(|error| format!("The run failed: {error}"));
        continued
            .into_iter()
            .chain(failure)
            .chain(self.run_notes())
            .collect()
    }

    fn run_notes(&self) -> Vec<String> {
        [self.preparations.as_slice(), self.log.run_warnings()].concat()
    }

    /// The step to look at first: where a failure began, else the one that replied, else the last.
    pub fn highlight(&self) -> Option<&Step> {
        let failed = self.steps().iter().rfind(|step| step.error().is_some());
        let replier = || self.step(self.log.replier()?);
        failed.or_else(replier).or(self.steps().last())
    }

    /// The name and the value of each output and input that a step could use.
    pub fn agent_variables(&self, step: &Step) -> Vec<(String, Arc<str>)> {
        let outputs = self.outputs_before(step);
        let outputs = outputs.map(|(number, text)| (format!("agent{number}Output"), text));
        let inputs = (1..).zip(&step.node.inputs);
        let inputs = inputs.map(|(number, text)| (format!("agent{number}Input"), text.clone()));
        let of_loop = self.loop_variables(step).into_iter();
        let of_loop = of_loop.map(|(name, value)| (name, printed(&value).into()));
        outputs.chain(inputs).chain(of_loop).collect()
    }

    /// What a step of a loop had as `round` and as each `previous<N>Output`.
    pub(crate) fn loop_variables(&self, step: &Step) -> Object {
        let Some((round, holder)) = step.round().zip(step.path.parent()) else {
            return Object::new();
        };
        // The first round may have failed before its last node.
        let known = self.sources.get(&step.node.file).map_or(0, Vec::len);
        let ran = (1..).take_while(|number| self.step(&holder.child(1, *number)).is_some());
        let previous = (1..=ran.count().max(known)).map(|number| {
            let before = self.step(&holder.child(round - 1, number));
            let output = before.map_or("", |it| &it.output);
            (previous_name(number), output.into())
        });
        previous.chain([(ROUND.to_owned(), round.into())]).collect()
    }

    /// By the number of their nodes in the step's workflow.
    fn outputs_before(&self, step: &Step) -> impl Iterator<Item = (usize, Arc<str>)> {
        (1..step.path.number().unwrap_or_default()).filter_map(|number| {
            let earlier = self.step(&step.path.sibling(number)?)?;
            earlier
                .has_output()
                .then(|| (number, earlier.output.clone()))
        })
    }
}
