//! A draft in the engine's terms: a scratch workflow, given as overrides, and a turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use futures::StreamExt;
use serde_json::Value;

use super::stand_ins::{endpoint_name, override_endpoint, override_samplers};
use super::variables::printed;
use super::{Outcome, Pick, PlaygroundDraft, Status, VariableKind};
use crate::app::setup::MY_MODEL;
use crate::app::setup::json_file::Object;
use crate::engine::config::FileKind;
use crate::engine::event::{NodePath, SentRequest};
use crate::engine::log::RunLog;
use crate::engine::nodes::keys;
use crate::engine::run::{Replay, Target, Turn};
use crate::engine::suite::Subject;
use crate::engine::{Engine, Error, ErrorKind, Overrides, Place, Problem, Result};

const FOLDER: &str = "_playground";
const NAME: &str = "Draft";

#[derive(Clone)]
pub struct Trial {
    engine: Engine,
    turn: Turn,
    path: NodePath,
    /// What the engine's check finds in the node.
    pub(super) problems: Vec<Problem>,
    endpoint_note: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Preview {
    Request(Arc<SentRequest>),
    /// What a node that sends nothing itself gives in a dry run.
    Output(String),
}

impl Trial {
    pub fn new(
        engine: &Engine,
        draft: &PlaygroundDraft,
        pick: &Pick,
        now: DateTime<Utc>,
    ) -> Result<Self> {
        Self::with_samplers(engine, draft, pick, &Object::new(), now)
    }

    pub(crate) fn with_samplers(
        engine: &Engine,
        draft: &PlaygroundDraft,
        pick: &Pick,
        samplers: &Object,
        now: DateTime<Utc>,
    ) -> Result<Self> {
        let draft = &*draft.picked(pick);
        let mut node = draft.node_with(pick.variant);
        let (overrides, endpoint_note) = if draft.has_model() {
            let name = endpoint_name(draft)?;
            node.insert(keys::ENDPOINT.to_owned(), name.as_str().into());
            override_endpoint(engine, &name, draft, pick)?
        } else {
            Default::default()
        };
        let overrides = override_samplers(
            engine,
            draft.user.as_deref(),
            overrides,
            &mut node,
            samplers,
        )?;
        let scratch = Scratch::new(draft);
        let overrides = scratch
            .define(overrides, node, draft.responds)
            .stand_in(FileKind::Preset, Object::new());
        let engine = engine.detached().with_overrides(overrides);

        let turn = Turn {
            user: draft.user.clone(),
            target: Target::Workflow {
                folder: FOLDER.to_owned(),
                name: NAME.to_owned(),
            },
            messages: draft.messages.clone(),
            discussion_id: Some(draft.discussion_id.clone()),
            unlabelled: draft.unlabelled,
            silent: draft.silent,
            now: Some(draft.time(now)),
            inputs: scratch.inputs(),
            replay: Replay {
                outputs: scratch.outputs(),
                ..Replay::default()
            },
            ..Turn::default()
        };

        let mut problems = engine.check_workflow(draft.user.as_deref(), &scratch_file())?;
        let number = scratch.number;
        let is_its_own = |place: &Place| place.node.as_ref().is_some_and(|it| it.number == number);
        problems.retain(|Problem { error, .. }| lies_in_draft(error) && is_its_own(error.place()));
        Ok(Self {
            engine,
            turn,
            path: NodePath::top(number),
            problems,
            endpoint_note,
        })
    }

    /// For the rows of a suite.
    pub(crate) fn into_subject(self) -> Result<Subject> {
        let mut subject = Subject::node(self.engine, self.turn, self.path, describe)?;
        for place in &mut subject.effects {
            place.file.take_if(|file| *file == scratch_file());
        }
        Ok(subject)
    }

    /// A sentence for each stand-in that has been used so far.
    pub(super) fn notes(&self) -> Vec<String> {
        let presets = self.engine.stand_ins_used().into_iter();
        let presets = presets
            .filter(|(_, name)| name != MY_MODEL)
            .map(|(_, name)| {
                format!("There is no preset named \"{name}\", so the server's own samplers apply.")
            });
        self.endpoint_note.iter().cloned().chain(presets).collect()
    }

    pub async fn preview(&self) -> Result<Preview> {
        match self.engine.preview(self.turn.clone(), &self.path).await {
            Ok(request) => Ok(Preview::Request(request)),
            Err(error) if *error.kind() == ErrorKind::Request => self.dry_output().await,
            Err(error) => Err(error),
        }
    }

    async fn dry_output(&self) -> Result<Preview> {
        let mut dry = self.clone();
        dry.turn.replay.dry = true;
        let outcome = dry.run(&|_| {}).await;
        match outcome.status {
            Status::Failed(error) => Err(error),
            _ => Ok(Preview::Output(outcome.text)),
        }
    }

    /// Sends what the preview shows, and changes no discussion's state. Dropping it cancels.
    pub async fn run(&self, on_progress: &dyn Fn(&Outcome)) -> Outcome {
        let mut run = self.engine.start(self.turn.clone());
        let (mut log, mut outcome) = (RunLog::default(), Outcome::default());
        while let Some(event) = run.next().await {
            log.record(&event);
            outcome.update(&log, &self.path);
            on_progress(&outcome);
        }
        outcome
    }
}

/// The error's text, without the scratch workflow as its place.
pub fn describe(error: &Error) -> String {
    let place = error.place();
    if !lies_in_draft(error) {
        // A node that the draft's node holds is named from there on.
        let scratch = Place {
            file: Some(scratch_file()),
            ..Place::default()
        };
        let text = error.to_string();
        let text = text.strip_prefix(&format!("{scratch}, ")).unwrap_or(&text);
        let lines = text
            .lines()
            .filter(|line| !line.contains(&format!("/{FOLDER}/")));
        return lines.collect::<Vec<_>>().join("\n");
    }
    match (Place {
        file: None,
        node: None,
        ..place.clone()
    }) {
        within if within == Place::default() => error.cause().to_owned(),
        within => format!("{within}: {}", error.cause()),
    }
}

pub(super) fn lies_in_draft(error: &Error) -> bool {
    error.list() == Some(scratch_file())
}

fn scratch_file() -> String {
    FileKind::Workflow.path(&[FOLDER, NAME])
}

/// The workflow around the node. Its other nodes are empty, and never run: their outputs are given.
struct Scratch {
    /// The number of the draft's node.
    number: usize,
    outputs: BTreeMap<usize, Arc<str>>,
    inputs: BTreeMap<usize, Arc<str>>,
    custom: Object,
}

impl Scratch {
    fn new(draft: &PlaygroundDraft) -> Self {
        let (mut outputs, mut inputs, mut custom) =
            (BTreeMap::new(), BTreeMap::new(), Object::new());
        for (name, value) in &draft.variables {
            match draft.kind_of(name) {
                VariableKind::Output(number) => _ = outputs.insert(number, printed(value).into()),
                VariableKind::Input(number) => _ = inputs.insert(number, printed(value).into()),
                VariableKind::Category | VariableKind::Loop | VariableKind::Custom => {
                    _ = custom.insert(name.clone(), value.clone())
                }
            }
        }
        let after_outputs = outputs.keys().max().map_or(1, |last| last + 1);
        let number = draft
            .origin
            .as_ref()
            .map_or(after_outputs, |origin| origin.number.max(1));
        Self {
            number,
            outputs,
            inputs,
            custom,
        }
    }

    /// One more node follows the draft's node, to be the responder if that is not.
    fn define(&self, mut overrides: Overrides, node: Object, responds: bool) -> Overrides {
        let file = scratch_file();
        for (name, value) in &self.custom {
            overrides = overrides.variable(&file, name, value.clone());
        }
        let mut nodes = vec![Object::new(); self.number + 1];
        nodes[self.number - 1] = node;
        let responder = [
            (keys::RETURN_TO_USER, responds.into()),
            (keys::IS_RESPONDER, Value::Null),
        ];
        overrides
            .nodes(&file, nodes)
            .node(&file, self.number, responder)
    }

    fn outputs(&self) -> BTreeMap<NodePath, Arc<str>> {
        let others = (1..self.number).chain([self.number + 1]);
        others
            .map(|number| {
                (
                    NodePath::top(number),
                    given(&self.outputs, number, "Output"),
                )
            })
            .collect()
    }

    fn inputs(&self) -> Vec<Arc<str>> {
        let last = self.inputs.keys().max().copied().unwrap_or(0);
        (1..=last)
            .map(|number| given(&self.inputs, number, "Input"))
            .collect()
    }
}

fn given(values: &BTreeMap<usize, Arc<str>>, number: usize, ending: &str) -> Arc<str> {
    let stand_in = || format!("[agent{number}{ending}]").into();
    values.get(&number).cloned().unwrap_or_else(stand_in)
}
