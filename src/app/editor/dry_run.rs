//! Every request that a turn would make, with nothing sent and nothing changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::app::setup::json_file::Object;
use crate::app::setup::{MY_MODEL, servers};
use crate::engine::config::FileKind;
use crate::engine::event::{NodePath, SentRequest};
use crate::engine::log::{RunLog, Step};
use crate::engine::nodes::Abilities;
use crate::engine::run::Turn;
use crate::engine::{Engine, Error, Overrides};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DryRun {
    /// In the order of the workflow.
    pub steps: Vec<DryStep>,
    /// Which files were missing, and had stand-ins.
    pub notes: Vec<String>,
    pub failure: Option<Error>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DryStep {
    pub path: NodePath,
    pub title: String,
    pub requests: Vec<Arc<SentRequest>>,
    /// Other requests, routes, warnings, and its failure.
    pub notes: Vec<String>,
    pub output: Option<Arc<str>>,
}

impl DryRun {
    /// A node in `answers` gets that text from its model, so that any branch can be tried.
    pub async fn of(
        engine: &Engine,
        mut turn: Turn,
        answers: &BTreeMap<NodePath, Arc<str>>,
    ) -> Self {
        turn.replay.dry = true;
        let stand_ins = Overrides::default()
            .stand_in(
                FileKind::Endpoint,
                servers::stand_in_endpoint(engine.files()),
            )
            .stand_in(FileKind::Preset, Object::new());
        let overrides = answers.iter().fold(stand_ins, |overrides, (path, text)| {
            overrides.answer(path.clone(), text.clone())
        });
        let engine = engine.with_overrides(overrides);
        let log = RunLog::of(engine.start(turn)).await;
        let notes = engine.stand_ins_used().into_iter().filter_map(note);
        Self {
            steps: log.steps().iter().map(DryStep::of).collect(),
            notes: notes.collect(),
            failure: log.first_step_error().or(log.failure()).cloned(),
        }
    }
}

impl DryStep {
    fn of(step: &Step) -> Self {
        let fetch = (step.fetch.iter()).map(|it| format!("{} {}", it.method, it.url));
        let route = step.route.iter().map(|route| {
            let has_branches = Abilities::of(&step.node.node_type).contains(Abilities::BRANCHES);
            let to = match (&route.workflow, &route.matched) {
                (Some(workflow), _) => workflow.clone(),
                (None, Some(label)) => format!("the branch {label}"),
                (None, None) if has_branches => "Otherwise".to_owned(),
                (None, None) => "the default content".to_owned(),
            };
            format!("The key \"{}\" leads to {to}.", route.key)
        });
        Self {
            path: step.path.clone(),
            title: step.node.title.clone(),
            requests: step.calls.iter().filter_map(|it| it.sent.clone()).collect(),
            notes: fetch.chain(route).chain(step.warnings.clone()).collect(),
            output: step.has_output().then(|| step.output.clone()),
        }
    }
}

/// None for the preset of the user's model, which comes with the endpoint of that name.
fn note((kind, name): (FileKind, String)) -> Option<String> {
    let noun = kind.noun();
    (kind != FileKind::Preset || name != MY_MODEL)
        .then(|| format!("There is no {noun} named \"{name}\", so a stand-in is used."))
}
