//! A turn from its start to its end: prepare, load the state, choose the workflow, run, save.

use std::rc::Rc;

use super::context::{Events, RunContext};
use super::frame::Setting;
use super::{EventKind, NodePath, Target, Turn, routing, schedule};
use crate::engine::config::{Profile, Workflow};
use crate::engine::conversation::{Clock, prepare};
use crate::engine::state::Discussion;
use crate::engine::{Engine, Error, Result};

pub(super) async fn run_turn(engine: Engine, turn: Turn, events: Events) {
    if let Err(error) = try_turn(engine, turn, &events).await {
        events.push(&NodePath::default(), EventKind::Failed { error });
    }
}

async fn try_turn(mut engine: Engine, turn: Turn, events: &Events) -> Result<()> {
    let profile = engine.profile(turn.user.as_deref())?;
    let clock = Clock {
        now: turn.now.unwrap_or_else(|| engine.host.now()),
        host: engine.host.clone(),
    };
    let mut messages = turn.messages;
    let id = prepare(&mut messages, &profile.user, !turn.unlabelled).or(turn.discussion_id);
    let mut discussion = None;
    if let Some(id) = id.filter(|id| !id.is_empty()) {
        let opened = open_discussion(&engine, &id, turn.replay.dry, events).await;
        opened
            .times
            .update(|times| times.date(&mut messages, clock.now.timestamp()));
        discussion = Some(opened);
    }

    if turn.replay.dry {
        engine.state = Rc::new(engine.state.scratch());
    }

    let run = Rc::new(RunContext {
        engine,
        profile,
        events: events.clone(),
        clock,
        discussion,
        tools: turn.tools,
        whole: turn.whole,
        continue_from: turn.continue_from,
        replay: turn.replay,
        reply: Default::default(),
        nodes_run: Default::default(),
    });
    let setting = Setting {
        inputs: turn.inputs,
        silent: turn.silent,
        ..Setting::top(messages)
    };
    let result = run_target(&run, &turn.target, setting).await;
    save_discussion(&run).await;
    if run.has_replied() { Ok(()) } else { result }
}

async fn run_target(run: &Rc<RunContext>, target: &Target, setting: Setting) -> Result<()> {
    let workflow = match named_workflow(&run.profile, target)? {
        Some(workflow) => workflow,
        None => routing::route(run, &setting).await?,
    };
    let output = schedule::run_workflow(run, workflow, setting).await?;
    // A silent workflow has not replied yet.
    run.give_reply(&NodePath::default(), &output);
    Ok(())
}

/// None if the request is to be routed.
fn named_workflow(profile: &Profile, target: &Target) -> Result<Option<Rc<Workflow>>> {
    let shared = match target {
        Target::Workflow { folder, name } => return profile.workflow(folder, name).map(Some),
        Target::Model(model) => shared_workflow(profile, model),
        Target::UserDefault => None,
    };
    let user = &profile.user;
    match shared {
        Some(folder) => profile
            .workflow(&folder, Profile::DEFAULT_WORKFLOW)
            .map(Some),
        None if user.custom_workflow_override => {
            let name = profile.setting("customWorkflow", &user.custom_workflow)?;
            profile.workflow("", name).map(Some)
        }
        None => Ok(None),
    }
}

/// The folder of the shared workflow that a model's name, such as `user:general:latest`, picks.
fn shared_workflow(profile: &Profile, model: &str) -> Option<String> {
    let model = model.strip_suffix(":latest").unwrap_or(model);
    let name = model.split_once(':').map_or(model, |(_, name)| name);
    let exists = profile.shared_workflows().iter().any(|known| known == name);
    exists.then(|| format!("{}/{name}", profile.shared_folder()))
}

/// A dry run gets a scratch copy.
async fn open_discussion(engine: &Engine, id: &str, dry: bool, events: &Events) -> Rc<Discussion> {
    let discussion = engine.state.discussion(id);
    if let Some(store) = &engine.store {
        warn(events, discussion.load(&**store).await);
    }
    if dry {
        Rc::new((*discussion).clone())
    } else {
        discussion
    }
}

async fn save_discussion(run: &RunContext) {
    if let (Some(discussion), Some(store)) = (&run.discussion, &run.engine.store)
        && !run.replay.dry
    {
        warn(&run.events, discussion.save(&**store).await);
    }
}

fn warn(events: &Events, errors: Vec<Error>) {
    for error in errors {
        let message = error.to_string();
        events.push(&NodePath::default(), EventKind::Warning { message });
    }
}
