//! What a column of results tests: a workflow, or one node, on some models.

use std::sync::Arc;

use serde_json::json;

use super::outcome::{Call, StepOutput, has_sent, met_outage};
use super::{Inputs, Outcome};
use crate::engine::analysis::Reachable;
use crate::engine::event::{Fingerprint, NodePath};
use crate::engine::llm::{Backend, Finish, public_url};
use crate::engine::log::{RunLog, Step, Tokens};
use crate::engine::run::Turn;
use crate::engine::variables::agent_number;
use crate::engine::{Engine, Error, Place, Result};

/// A column `agent<N>Input` needs N inputs.
const MOST_INPUTS: usize = 1000;
/// For a workflow that calls no model.
const DEFAULT_ROWS_AT_A_TIME: usize = 4;

pub(crate) struct Subject {
    engine: Engine,
    /// Each row changes a copy.
    turn: Turn,
    /// The node whose output stands for the reply, if only one runs.
    node: Option<NodePath>,
    /// Words an error for the user.
    describe: fn(&Error) -> String,
    /// The names of the models that it may call, between commas. So are the servers' addresses.
    pub models: String,
    pub servers: String,
    /// The lowest cap of its endpoints, so that a row's time includes no wait for another row.
    pub rows_at_a_time: usize,
    /// The nodes that would change something outside Tabloom.
    pub effects: Vec<Place>,
    /// The paths of the workflows, settings and endpoints that it may use.
    files: Vec<String>,
}

impl Subject {
    pub fn workflow(engine: Engine, turn: Turn) -> Result<Self> {
        let profile = engine.profile(turn.user.as_deref())?;
        let reachable = Reachable::of(profile.clone(), [&turn.target]);
        let resolved = reachable
            .endpoints
            .iter()
            .map(|name| Backend::resolve(&profile, name));
        let backends: Vec<_> = resolved.flatten().collect();
        let listed = |name: fn(&Backend) -> String| {
            let mut names: Vec<_> = backends
                .iter()
                .map(name)
                .filter(|it| !it.is_empty())
                .collect();
            names.sort();
            names.dedup();
            names.join(", ")
        };
        let lowest_cap = backends.iter().map(Backend::concurrency).min();
        Ok(Self {
            models: listed(|backend| backend.endpoint.model.clone()),
            servers: listed(|backend| public_url(&backend.endpoint.url)),
            rows_at_a_time: lowest_cap.unwrap_or(DEFAULT_ROWS_AT_A_TIME),
            effects: reachable.effects,
            files: reachable.files.into_iter().collect(),
            node: None,
            describe: Error::to_string,
            engine,
            turn,
        })
    }

    /// `turn` gives the outputs of the workflow's other nodes.
    pub fn node(
        engine: Engine,
        turn: Turn,
        path: NodePath,
        describe: fn(&Error) -> String,
    ) -> Result<Self> {
        Ok(Self {
            node: Some(path),
            describe,
            ..Self::workflow(engine, turn)?
        })
    }

    /// A hash of its turn, and of its files and `more_files` with the overrides applied. Results are
    /// current for as long as it stays the same.
    pub fn signature(&self, more_files: &[String]) -> Result<Fingerprint> {
        let Turn {
            user,
            messages,
            inputs,
            replay,
            ..
        } = &self.turn;
        let config = self.engine.profile(user.as_deref())?.config;
        let files = self
            .files
            .iter()
            .chain(more_files)
            .map(|path| config.json(path).ok());
        let said = messages.iter().map(|it| (&it.role, &it.content));
        let all = json!([
            Vec::from_iter(files),
            Vec::from_iter(said),
            inputs,
            replay.outputs
        ]);
        Ok(Fingerprint::of(&[&all.to_string()]))
    }

    /// The turn of one row.
    fn turn(&self, inputs: &Inputs) -> Turn {
        let mut turn = self.turn.clone();
        inputs.replace_conversation(&mut turn.messages);
        if !inputs.messages.is_empty() {
            turn.discussion_id = None;
        }
        for (name, value) in inputs.variables.iter() {
            if let Some(number @ 1..=MOST_INPUTS) = agent_number(name, "Input") {
                turn.inputs
                    .resize(turn.inputs.len().max(number), Arc::default());
                turn.inputs[number - 1] = value.clone();
            } else if let Some(number) = agent_number(name, "Output")
                && let Some(output) = turn.replay.outputs.get_mut(&NodePath::top(number))
            {
                *output = value.clone();
            }
        }
        turn
    }

    /// How many calls a dry run of the row makes. One that takes another branch may make more or fewer.
    pub async fn count_calls(&self, inputs: &Inputs) -> usize {
        self.dry_run(inputs).await.call_count()
    }

    /// Whether two rows make it send the same requests.
    pub async fn ignores_difference(&self, rows: [&Inputs; 2]) -> bool {
        let first = self.outcome(&self.dry_run(rows[0]).await);
        first.has_requests_of(&self.outcome(&self.dry_run(rows[1]).await))
    }

    async fn dry_run(&self, inputs: &Inputs) -> RunLog {
        let mut turn = self.turn(inputs);
        turn.replay.dry = true;
        self.log_of(turn, inputs).await
    }

    /// A request that `earlier` has sent already gets its answer from there.
    pub(super) async fn run(
        &self,
        inputs: &Inputs,
        earlier: Option<&Outcome>,
    ) -> (Outcome, RunLog) {
        let mut turn = self.turn(inputs);
        turn.replay.calls = earlier
            .iter()
            .flat_map(|it| &it.calls)
            .map(Call::recorded)
            .collect();
        let mut log = self.log_of(turn, inputs).await;
        self.node.iter().for_each(|path| log.narrow_to(path));
        let mut outcome = self.outcome(&log);
        if let Some(earlier) = earlier.filter(|_| !has_sent(&log)) {
            outcome.millis = earlier.millis;
        }
        (outcome, log)
    }

    async fn log_of(&self, turn: Turn, inputs: &Inputs) -> RunLog {
        let mut variables = inputs.variables.clone();
        // A workflow that it calls has inputs of its own.
        variables.retain(|name| agent_number(name, "Input").is_none());
        RunLog::of(self.engine.for_test(variables).start(turn)).await
    }

    fn outcome(&self, log: &RunLog) -> Outcome {
        let steps = || log.steps().iter();
        let (output, replier) = match &self.node {
            Some(path) => (log.step(path).map(|step| step.output.clone()), Some(path)),
            None => (
                log.reply().map(|reply| reply.text.as_str().into()),
                log.replier(),
            ),
        };
        let last_call = replier.and_then(|path| log.step(path)?.calls.last());
        // A loop makes no call of its own.
        let answer = last_call.map(|call| &call.answer).or(log.reply());
        let tokens = steps()
            .filter_map(Step::tokens)
            .fold(Tokens::default(), Tokens::plus);
        let (began, ended) = log.span().unwrap_or_default();
        let step_output = |step: &Step| StepOutput {
            path: step.path.clone(),
            title: step.node.title.clone(),
            output: step.output.clone(),
        };
        Outcome {
            output: output.unwrap_or_default(),
            error: log.failure().map(self.describe),
            met_outage: met_outage(log),
            is_cut_off: answer.is_some_and(|answer| answer.finish == Finish::Length),
            warnings: log.warnings().cloned().collect(),
            millis: ended.abs_diff(began),
            tokens: tokens.sent.saturating_add(tokens.received),
            tokens_are_estimated: tokens.estimated,
            steps: steps()
                .filter(|it| it.has_output())
                .map(step_output)
                .collect(),
            calls: Call::all_in(log),
            opinions: Vec::new(),
        }
    }
}
