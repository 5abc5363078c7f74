//! What a playground draft would run: a column for each variant on each model.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::models::{self, EMBEDDINGS_ENDPOINT, JUDGE_ENDPOINT};
use super::stored::{Run, RunColumn, RunHeader};
use crate::app::playground::{
    Embeddings, KeptDraft, ModelChoice, Origin, Pick, PlaygroundDraft, SAMPLERS_ENDPOINT, Trial,
    VariableKind, override_samplers, picked_server, printed, read_workflow, variant_name,
};
use crate::app::setup::json_file::{Object, stem};
use crate::app::setup::{MY_MODEL, Model, Server, servers};
use crate::app::storage::Id;
use crate::app::wording::counted;
use crate::engine::config::{FileKind, Profile};
use crate::engine::conversation::Role;
use crate::engine::run::{Target, Turn};
use crate::engine::suite::{
    Column, ColumnRole, Inputs, Judges, Outcome, Sheet, Slot, Subject, Suite,
};
use crate::engine::{Engine, Error, Overrides, Result};

pub(crate) struct Plan {
    pub subjects: Vec<Subject>,
    pub columns: Vec<RunColumn>,
    pub judges: Judges,
    pub repeats: usize,
    pub user: Option<String>,
    pub clock: DateTime<Utc>,
}

impl Plan {
    pub fn new(
        engine: &Engine,
        kept: &KeptDraft,
        sheet: &Sheet,
        now: DateTime<Utc>,
    ) -> Result<Self> {
        let kept = &without_inputs_of(sheet, kept);
        let (draft, clock) = (&kept.draft, kept.draft.time(now));
        let profile = engine.profile(draft.user.as_deref())?;
        let models = match &draft.comparison.models[..] {
            [] => vec![draft.model.clone()],
            models => models.iter().cloned().map(Some).collect(),
        };
        let (mut subjects, mut columns, sampling_files) =
            (Vec::new(), Vec::new(), sampling_files(&profile));
        for model in &models {
            for (variant, templates) in draft.variants.iter().enumerate() {
                let pick = Pick {
                    variant,
                    model: model.clone(),
                    ..Pick::default()
                };
                let subject = match draft
                    .origin
                    .as_ref()
                    .filter(|_| kept.tests_whole_workflow())
                {
                    Some(origin) => whole_workflow(engine, kept, origin, &pick, clock)?,
                    None => {
                        Trial::with_samplers(engine, draft, &pick, &kept.suite.samplers, clock)?
                            .into_subject()?
                    }
                };
                columns.push(RunColumn {
                    column: Column {
                        name: column_name(draft, &pick),
                        model: subject.models.clone(),
                        server: subject.servers.clone(),
                    },
                    variant,
                    templates: templates.clone(),
                    samplers: samplers_in_use(engine, kept, &pick),
                    signature: subject.signature(&sampling_files)?,
                });
                subjects.push(subject);
            }
        }
        Ok(Self {
            subjects,
            columns,
            judges: judges(engine, &profile, kept)?,
            repeats: kept.suite.repeats.max(1),
            user: draft.user.clone(),
            clock,
        })
    }

    pub fn header(&self, id: Id, sheet: &str) -> RunHeader {
        RunHeader {
            id,
            sheet: sheet.to_owned(),
            clock: self.clock.timestamp_millis(),
            columns: self.columns.clone(),
            repeats: self.repeats,
        }
    }

    /// Whether it would add to this run results like those that it has.
    pub fn continues(&self, run: &RunHeader) -> bool {
        let signatures =
            |columns: &[RunColumn]| Vec::from_iter(columns.iter().map(|it| it.signature.clone()));
        signatures(&self.columns) == signatures(&run.columns) && self.repeats == run.repeats
    }

    /// Those of the rows that can run.
    pub fn slots<'a>(&'a self, suite: &'a Suite) -> impl Iterator<Item = Slot> + 'a {
        let rows = (0..suite.cases.len()).filter(|row| suite.cases[*row].fault.is_none());
        let cells = rows.flat_map(|row| (0..self.columns.len()).map(move |column| (row, column)));
        cells.flat_map(|(row, column)| {
            (0..self.repeats).map(move |repeat| Slot {
                row,
                column,
                repeat,
            })
        })
    }

    /// A warning, if a column would send the same request for rows whose inputs all differ.
    pub async fn unused_rows(&self, suite: &Suite) -> Option<String> {
        let rows = Vec::from_iter(suite.inputs_to_send());
        let first = *rows.first()?;
        let differs_in =
            |name: &str, row: &Inputs| row.variables.text(name) != first.variables.text(name);
        let mut names = Vec::from_iter(first.variables.iter().map(|(name, _)| name));
        names.retain(|name| rows.iter().any(|row| differs_in(name, row)));
        let differs = |row: &&Inputs| {
            row.message() != first.message() && names.iter().all(|name| differs_in(name, row))
        };
        let second = rows.iter().copied().find(differs)?;
        for (subject, column) in self.subjects.iter().zip(&self.columns) {
            if subject.ignores_difference([first, second]).await {
                let names = names.join(", ");
                return Some(format!(
                    "{} sends the same request for every row, since its templates use no column. Put one in its prompt: {names}.",
                    column.column.name
                ));
            }
        }
        None
    }

    /// A sentence on the calls that a run would make, from a dry run of one row in each column.
    pub async fn forecast(&self, suite: &Suite, reuse: &Reuse) -> String {
        let mut calls_by_column = Vec::new();
        let sample = suite.inputs_to_send().next();
        for subject in &self.subjects {
            calls_by_column.push(match sample {
                Some(inputs) => subject.count_calls(inputs).await,
                None => 0,
            });
        }
        let (mut calls, mut judged, mut reused) = (0, 0, 0);
        for slot in self.slots(suite) {
            let case = &suite.cases[slot.row];
            let is_unchanged = reuse.is_unchanged(self, suite, slot);
            judged += case
                .checks
                .iter()
                .filter(|check| check.needs_call())
                .count();
            reused += usize::from(is_unchanged);
            if !is_unchanged && case.inputs.given_reply.is_none() {
                calls += calls_by_column[slot.column];
            }
        }
        let judging = (judged > 0).then(|| format!(", and up to {judged} for checks"));
        let reusing =
            (reused > 0).then(|| format!(" It reuses {}.", counted(reused, "unchanged result")));
        let run = if reused > 0 { "The next" } else { "A" };
        let about = if calls > 0 { "about " } else { "" };
        format!(
            "{run} run makes {about}{}{}.{}",
            counted(calls, "call"),
            judging.unwrap_or_default(),
            reusing.unwrap_or_default()
        )
    }
}

/// The run from which a new one takes the answers to requests that have not changed.
#[derive(Default)]
pub(crate) struct Reuse {
    pub earlier: Option<Rc<Run>>,
    /// These slots make new calls all the same.
    pub fresh: HashSet<Slot>,
}

impl Reuse {
    /// Even a changed column may share the calls of its first nodes.
    pub fn outcome(&self, plan: &Plan, suite: &Suite, slot: Slot) -> Option<Rc<Outcome>> {
        let run = self
            .earlier
            .as_ref()
            .filter(|_| !self.fresh.contains(&slot))?;
        let own = &plan.columns[slot.column];
        let same_model = || {
            run.header
                .columns
                .iter()
                .position(|it| it.column.model == own.column.model)
        };
        let column = same_column(&run.header, plan, slot.column).or_else(same_model)?;
        Some(
            run.get(suite.cases[slot.row].key, column, slot.repeat)?
                .outcome,
        )
    }

    fn is_unchanged(&self, plan: &Plan, suite: &Suite, slot: Slot) -> bool {
        self.earlier
            .iter()
            .any(|run| same_column(&run.header, plan, slot.column).is_some())
            && self
                .outcome(plan, suite, slot)
                .is_some_and(|outcome| outcome.error.is_none())
    }
}

/// The draft without the values that rows replace, so that a change to those outdates no result.
fn without_inputs_of(sheet: &Sheet, kept: &KeptDraft) -> KeptDraft {
    let (mut kept, runs_alone) = (kept.clone(), !kept.tests_whole_workflow());
    let draft = &mut kept.draft;
    for name in sheet.columns.iter().filter(|_| !sheet.rows.is_empty()) {
        match ColumnRole::of(name) {
            ColumnRole::Conversation => draft.messages.clear(),
            ColumnRole::Message | ColumnRole::Variable => {
                draft
                    .messages
                    .retain(|message| message.role == Role::System);
                draft.variables.shift_remove(name);
                if runs_alone {
                    draft.set_variable(name, "");
                }
            }
            _ => {}
        }
    }
    kept
}

/// Of equal columns, the one in the same place.
fn same_column(run: &RunHeader, plan: &Plan, column: usize) -> Option<usize> {
    let is_same = |at: &usize| {
        run.columns
            .get(*at)
            .is_some_and(|it| it.signature == plan.columns[column].signature)
    };
    [column]
        .into_iter()
        .chain(0..run.columns.len())
        .find(is_same)
}

fn column_name(draft: &PlaygroundDraft, pick: &Pick) -> String {
    let (variant, models) = (variant_name(pick.variant), &draft.comparison.models);
    let Some(choice) = pick.model.as_ref().filter(|_| models.len() > 1) else {
        return variant;
    };
    let model = match models.iter().filter(|it| it.model == choice.model).count() {
        1 => Model::label(&choice.model).to_owned(),
        _ => choice.to_string(),
    };
    if draft.variants.len() > 1 {
        format!("{variant} · {model}")
    } else {
        model
    }
}

/// The files that shape a request and that no analysis lists.
fn sampling_files(profile: &Profile) -> Vec<String> {
    let files = profile.config.files();
    let stored = [FileKind::Preset, FileKind::Schema]
        .into_iter()
        .flat_map(|kind| files.paths_under(kind.root()));
    let named = [SAMPLERS_ENDPOINT, MY_MODEL].map(|name| profile.endpoint_path(name));
    stored
        .map(str::to_owned)
        .chain(named)
        .chain([Profile::user_path(&profile.name)])
        .collect()
}

fn samplers_in_use(engine: &Engine, kept: &KeptDraft, pick: &Pick) -> Object {
    let picked = pick
        .model
        .as_ref()
        .and_then(|it| servers::named(engine.files(), &it.server));
    let mut samplers = picked
        .or_else(|| servers::my_server(engine.files()))
        .unwrap_or_default()
        .samplers;
    samplers.extend(kept.suite.samplers.clone());
    samplers
}

/// The workflow as its file has it, but with the draft's node and custom variables.
fn whole_workflow(
    engine: &Engine,
    kept: &KeptDraft,
    origin: &Origin,
    pick: &Pick,
    clock: DateTime<Utc>,
) -> Result<Subject> {
    let (draft, Origin { file, number, .. }) = (&kept.draft, origin);
    let (user, (nodes, _)) = (draft.user.as_deref(), read_workflow(engine.files(), file)?);
    if nodes.get(number.wrapping_sub(1)).and_then(Value::as_object) != Some(&origin.node) {
        let cause = format!(
            "node {number} has been changed or moved since it was opened here. Press Test in the workflow's editor, or run the node alone."
        );
        return Err(Error::config(cause).in_file(file));
    }
    let file = origin.path();
    let folder = file
        .trim_start_matches(FileKind::Workflow.root())
        .rsplit_once('/')
        .unwrap_or_default()
        .0;
    let target = Target::Workflow {
        folder: folder.to_owned(),
        name: stem(file).to_owned(),
    };

    let (profile, files) = (engine.profile(user)?, engine.files());
    let overrides = match &pick.model {
        Some(choice) => models::on_server(
            &profile,
            std::slice::from_ref(&target),
            &picked_server(files, choice)?,
        ),
        None => Overrides::default()
            .stand_in(FileKind::Endpoint, servers::stand_in_endpoint(files))
            .stand_in(FileKind::Preset, Object::new()),
    };
    let mut node = draft.node_with(pick.variant);
    let mut overrides =
        override_samplers(engine, user, overrides, &mut node, &kept.suite.samplers)?;
    for key in origin.node.keys() {
        node.entry(key).or_insert(Value::Null);
    }
    let mut inputs = Vec::new();
    for (name, value) in &draft.variables {
        match draft.kind_of(name) {
            VariableKind::Input(number @ 1..) => {
                inputs.resize(inputs.len().max(number), Arc::default());
                inputs[number - 1] = printed(value).into();
            }
            VariableKind::Custom | VariableKind::Category
                if origin.variables.get(name) != Some(value) =>
            {
                overrides = overrides.variable(file, name, value.clone());
            }
            _ => {}
        }
    }
    let turn = Turn {
        user: draft.user.clone(),
        target,
        messages: draft.messages.clone(),
        inputs,
        whole: true,
        now: Some(clock),
        ..Turn::default()
    };
    Subject::workflow(
        engine.with_overrides(overrides.node(&origin.file, *number, node)),
        turn,
    )
}

fn judges(engine: &Engine, profile: &Profile, kept: &KeptDraft) -> Result<Judges> {
    let server = |choice: &ModelChoice| picked_server(engine.files(), choice);
    let judge = kept.suite.judge.as_ref().map(server).transpose()?;
    let judge = judge
        .or_else(|| servers::my_server(engine.files()))
        .unwrap_or_else(Server::stand_in);
    let mut overrides = models::with_judge(Overrides::default(), profile, &judge);
    let embedder = match &kept.suite.embeddings {
        Some(Embeddings::Endpoint(name)) => Some(name.clone()),
        Some(Embeddings::Model(choice)) => {
            overrides = models::with_embedder(overrides, profile, &server(choice)?);
            Some(EMBEDDINGS_ENDPOINT.to_owned())
        }
        None => models::only_embeddings_endpoint(profile),
    };
    let embedder = embedder.ok_or_else(|| {
        "This check needs embeddings. Choose a model for them under Checks.".to_owned()
    });
    let (engine, user) = (engine.with_overrides(overrides), kept.draft.user.clone());
    Ok(Judges::new(
        &engine,
        user,
        Ok(JUDGE_ENDPOINT.to_owned()),
        embedder,
    ))
}
