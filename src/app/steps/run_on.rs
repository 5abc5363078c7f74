//! Running on from a step, without repeating the calls that its change does not affect.
//!
//! The steps before it keep their outputs, since a summary or a file that they read may have changed
//! since. The steps after it run, and get their recorded answer if they make the same request again.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::fix::moved;
use super::source::Numbers;
use super::{Fix, TemplateField, Trace};
use crate::app::secrets::is_masked;
use crate::engine::config::Files;
use crate::engine::event::FAILED_RESULT;
use crate::engine::llm::Reply;
use crate::engine::log::{CallEnd, Step, StepState};
use crate::engine::nodes::Abilities;
use crate::engine::run::{RecordedCall, Replay, Turn};
use crate::engine::{Engine, Overrides, Result};

#[derive(Clone, Debug)]
pub enum Change {
    Output(Arc<str>),
    Templates(Vec<Fix>),
}

/// A run that is ready to start, and the trace that is to record it.
pub struct Plan {
    pub engine: Engine,
    pub turn: Turn,
    pub trace: Trace,
}

impl Plan {
    pub fn new(engine: Engine, mut turn: Turn, now: DateTime<Utc>) -> Self {
        turn.now = Some(now);
        let trace = Trace::of(&turn, engine.files(), Vec::new());
        Self {
            engine,
            turn,
            trace,
        }
    }
}

impl Trace {
    /// A step's templates as they would run now.
    pub fn templates(&self, step: &Step, files: &Files) -> Result<Vec<TemplateField>> {
        step.check_place(&self.unmoved(files))?;
        let mut fields = step.templates(files)?;
        for tried in self.unsaved_fixes(files) {
            let own = fields.iter_mut().find(|it| it.fix.has_place_of(&tried));
            own.into_iter().for_each(|field| field.fix = tried.clone());
        }
        Ok(fields)
    }

    /// `turn` brings the conversation. The workflow and the clock are those of this trace.
    pub fn run_on(
        &self,
        engine: &Engine,
        mut turn: Turn,
        from: &Step,
        change: Change,
    ) -> Result<Plan> {
        let (output, new_fixes) = match change {
            Change::Output(output) => (Some(output), Vec::new()),
            Change::Templates(fixes) => (None, fixes),
        };
        let is_unmoved = self.unmoved(engine.files());
        from.check_place(&is_unmoved)?;
        let files = engine.files();
        let mut fixes: Vec<_> = self.unsaved_fixes(files).collect();
        fixes.retain(|old| !new_fixes.iter().any(|new| new.has_place_of(old)));
        fixes.extend(new_fixes.iter().filter(|it| it.before != it.after).cloned());
        let overrides = fixes
            .iter()
            .try_fold(Overrides::default(), |all, fix| fix.add_to(all, files))?;

        // A workflow that runs twice has its changed template in both runs.
        let is_reached =
            |step: &Step| step.path == from.path || new_fixes.iter().any(|it| it.reaches(step));
        let mut inherited = self.kept_before(&is_reached, &is_unmoved);
        let kept = inherited
            .iter()
            .map(|it| (it.path.clone(), it.output.clone()));
        let mut replay = Replay::default();
        replay.outputs.extend(kept);
        // The step that is run on from asks again, even with the same request.
        let others = self.steps().iter().filter(|step| step.path != from.path);
        replay.calls.extend(others.flat_map(Step::recorded_calls));
        replay.calls.extend(self.recorded_results(from));
        if let Some(output) = output {
            replay.outputs.insert(from.path.clone(), output);
            inherited.push(Step {
                state: StepState::Changed,
                ..from.clone()
            });
        }

        turn.user.clone_from(&self.workflow.user);
        (turn.target, turn.now, turn.replay) = (self.workflow.target.clone(), self.clock(), replay);
        let mut trace = Self {
            options: self.options.clone(),
            ..Self::of(&turn, engine.files(), inherited)
        };
        fixes
            .iter()
            .for_each(|fix| trace.keep_sources_of(&fix.file));
        trace.fixes = fixes;
        Ok(Plan {
            engine: engine.with_overrides(overrides),
            turn,
            trace,
        })
    }

    /// Of the calls of tools. One that ran a workflow runs again, since a step in that may have changed.
    /// So does one that failed or was denied in the step `from`.
    fn recorded_results(&self, from: &Step) -> impl Iterator<Item = RecordedCall> {
        let steps = self.steps();
        let next_paths = steps.iter().skip(1).map(|it| Some(&it.path)).chain([None]);
        steps.iter().zip(next_paths).filter_map(|(step, next)| {
            let fingerprint = step.tool.as_ref()?.fingerprint.clone();
            let ran_others = next.is_some_and(|next| next.is_within(&step.path));
            let is_whole = step.has_output() && !step.shortened.results && !is_masked(&step.output);
            let has_failed =
                step.output.starts_with(FAILED_RESULT) && step.path.is_within(&from.path);
            (is_whole && !ran_others && !has_failed && step.path != from.path).then(|| {
                RecordedCall {
                    path: step.path.clone(),
                    fingerprint,
                    answer: Reply::of_text(&step.output),
                }
            })
        })
    }

    /// A fix whose template has been saved or edited since is no longer in force.
    fn unsaved_fixes(&self, files: &Files) -> impl Iterator<Item = Fix> {
        let fixes = self.fixes.iter();
        let fixes = fixes.filter_map(|fix| self.relocate(fix, files).ok());
        fixes.filter(|fix| fix.in_file(files).as_ref() == Some(&fix.before))
    }

    /// Tells whether a step's node still has its number in `files`.
    fn unmoved(&self, files: &Files) -> impl Fn(&Step) -> bool {
        let mut numbers = HashMap::new();
        for Step { node, .. } in self.steps() {
            let find = || self.numbers(&node.file, files);
            numbers.entry(&node.file).or_insert_with(find);
        }
        move |step| {
            let (then, file) = (step.path.number().unwrap_or_default(), &step.node.file);
            let is_in_place = |it: &Numbers| it.list == *file && it.now(then) == Some(then);
            !step.is_node() || numbers.get(file).is_some_and(is_in_place)
        }
    }

    /// The steps that keep their output. One that ran others runs again, so that they show.
    fn kept_before(
        &self,
        is_reached: &dyn Fn(&Step) -> bool,
        is_unmoved: &dyn Fn(&Step) -> bool,
    ) -> Vec<Step> {
        let calls = self.steps().iter().filter(|step| step.tool.is_some());
        let calls = Vec::from_iter(calls.map(|step| step.path.clone()));
        let with_next = self.steps().iter().zip(self.steps().iter().skip(1));
        let before = with_next.take_while(|(step, _)| !is_reached(step));
        let kept = before.filter(|(step, next)| {
            // Its output is only the end of the reply, lacks a secret, or is an excerpt.
            let is_partial = self.continued && self.log.replier() == Some(&step.path);
            let is_partial = is_partial || is_masked(&step.output) || step.shortened.results;
            let ran_others = next.path.is_within(&step.path);
            let must_run = Abilities::of(&step.node.node_type).contains(Abilities::ALWAYS_RUNS)
                && step.state != StepState::Changed;
            // The model may make another call in its place, so all of it is found by fingerprints.
            let must_run = must_run || calls.iter().any(|call| step.path.is_within(call));
            step.has_output() && !(is_partial || ran_others || must_run) && is_unmoved(step)
        });
        let reused = kept.map(|(step, _)| match step.state {
            StepState::Changed => step.clone(),
            _ => Step {
                state: StepState::Reused,
                ..step.clone()
            },
        });
        reused.collect()
    }
}

impl Step {
    fn check_place(&self, is_unmoved: &dyn Fn(&Self) -> bool) -> Result<()> {
        let number = self.path.number().unwrap_or_default();
        let moved = || moved(&self.node.file, number, &self.node.title);
        is_unmoved(self).then_some(()).ok_or_else(moved)
    }

    /// An output that the user edited counts as the answer to that step's request.
    fn recorded_calls(&self) -> Vec<RecordedCall> {
        if self.shortened.results {
            return Vec::new();
        }
        let output = || Reply::of_text(&self.output);
        let answered = self
            .calls
            .iter()
            .filter(|call| matches!(call.end, Some(CallEnd::Answered | CallEnd::Reused)));
        let mut answers: Vec<_> = answered.map(|call| (call, call.answer.clone())).collect();
        if let ([(_, answer)], StepState::Changed) = (&mut *answers, &self.state)
            // Its model gave the label, and its branch the output.
            && !self.has_branches()
        {
            *answer = output();
        }
        let mut known = Vec::new();
        for (call, answer) in answers {
            // A request that a backup answered is first built for the endpoint that failed.
            let attempts = self.calls.iter().filter(|it| it.number == call.number);
            known.extend(attempts.map(|it| (&it.request.fingerprint, answer.clone())));
        }
        let fetch = self.fetch.as_ref().filter(|_| self.has_output());
        known.extend(fetch.map(|fetch| (&fetch.fingerprint, output())));
        // A secret in an answer was not recorded.
        known.retain(|(_, answer)| !is_masked(&answer.text));
        let recorded = known.into_iter().map(|(fingerprint, answer)| RecordedCall {
            path: self.path.clone(),
            fingerprint: fingerprint.clone(),
            answer,
        });
        recorded.collect()
    }
}
