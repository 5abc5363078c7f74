//! A turn from its start to its end: prepare, load the state, choose the workflow, run, save.

use std::rc::Rc;

use super::context::{EventQueue, RunContext};
use super::frame::Invocation;
use super::rebuild::Rebuilding;
use super::remember::MemoryState;
use super::{Runtime, Turn, routing, schedule};
use crate::engine::analysis::{EntryPoint, Target};
use crate::engine::config::Profile;
use crate::engine::conversation::{Clock, Message, Times};
use crate::engine::event::{NodePath, RunEventKind};
use crate::engine::memory::{Branch, ChatBranch, Discussion, Memory};
use crate::engine::state::Shared;
use crate::engine::{Error, Result};

pub(super) async fn run_turn(
    runtime: Runtime,
    profile: Result<Profile>,
    turn: Turn,
    chat: Option<Rc<ChatBranch>>,
    events: EventQueue,
) {
    if let Err(error) = try_turn(runtime, profile, turn, chat, &events).await {
        events.push(&NodePath::default(), RunEventKind::Failed { error });
    }
}

async fn try_turn(
    mut runtime: Runtime,
    profile: Result<Profile>,
    mut turn: Turn,
    chat: Option<Rc<ChatBranch>>,
    events: &EventQueue,
) -> Result<()> {
    let profile = profile?;
    let clock = Clock {
        now: turn.now.unwrap_or_else(|| runtime.host.now()),
        host: runtime.host.clone(),
    };
    let id = turn.prepare(&profile, chat.as_deref());
    let mut messages = turn.messages;
    if let Some(id) = &id {
        let discussion = runtime.state.discussion(id);
        warn(events, discussion.load(runtime.store.as_deref()).await);
    }
    if turn.replay.dry {
        runtime = runtime.detached();
    }
    let mut discussion = id.map(|id| runtime.state.discussion(&id));
    if let Some(discussion) = &discussion {
        let now = clock.now.timestamp();
        match turn.rebuild {
            // It changes nothing but the memory.
            Some(_) => Times::clone(&discussion.times.get()).date(&mut messages, now),
            None => discussion.times.update(|it| it.date(&mut messages, now)),
        }
    }
    let messages = Rc::<[Message]>::from(messages);
    let branch = enter_branch(chat, discussion.as_deref(), &messages);
    let mut rebuilding = None;
    if let Some(what) = turn.rebuild {
        let started =
            rebuilding.insert(Rebuilding::start(&runtime, discussion, &branch, what).await?);
        discussion = Some(started.copy.clone());
    }

    let run = Rc::new(RunContext {
        runtime,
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
        texts: Default::default(),
        is_rebuild: rebuilding.is_some(),
        memory_state: MemoryState {
            branch,
            before_rebuild: rebuilding.as_ref().map(|it| it.original.clone()),
            failures: Default::default(),
        },
    });
    let invocation = Invocation {
        inputs: turn.inputs,
        silent: turn.silent || run.is_rebuild,
        rebuilds: rebuilding.as_ref().map(|r| r.stores).unwrap_or_default(),
        ..Invocation::top(messages)
    };
    let result = run_target(&run, &turn.target, invocation, rebuilding).await;
    run.keep_memory_failures();
    save_discussion(&run).await;
    if run.has_replied() { Ok(()) } else { result }
}

/// Outside a chat, memory does not depend on the messages.
fn enter_branch(
    chat: Option<Rc<ChatBranch>>,
    discussion: Option<&Discussion>,
    messages: &Rc<[Message]>,
) -> Branch {
    let Some(stored) = discussion.filter(|_| chat.is_some()) else {
        return Branch::default();
    };
    let branch = Branch::new(chat, &stored.id, messages.clone());
    Memory {
        stored,
        branch: &branch,
    }
    .enter();
    branch
}

async fn run_target(
    run: &Rc<RunContext>,
    target: &Target,
    invocation: Invocation,
    rebuilding: Option<Rebuilding>,
) -> Result<()> {
    let workflow = match EntryPoint::of(&run.profile, target).workflow(&run.profile) {
        Some(workflow) => workflow?,
        None => routing::route(run, &invocation).await?,
    };
    let output = schedule::run_workflow(run, workflow, invocation).await?;
    if let Some(rebuilding) = rebuilding {
        rebuilding.finish(&run.runtime).await?;
    }
    // A silent workflow has not replied yet.
    run.give_reply(&NodePath::default(), &output);
    Ok(())
}

/// Saves what needs no claim, such as timestamps. Nodes save the memory that they write.
async fn save_discussion(run: &RunContext) {
    if let Some(discussion) = &run.discussion {
        let saved = discussion.save(Shared::empty(), run.runtime.store.as_deref());
        warn(&run.events, saved.await.err());
    }
}

fn warn(events: &EventQueue, errors: impl IntoIterator<Item = Error>) {
    for error in errors {
        let message = error.to_string();
        events.push(&NodePath::default(), RunEventKind::Warning { message });
    }
}
