//! Runs one reply, and writes it into its chat as it streams.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use futures::stream::{AbortHandle, Abortable};
use futures::{FutureExt, StreamExt};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::recording::Recording;
use super::replies::{ReplyHandle, Starter};
use super::{Replies, memory};
use crate::app::chat::reply::{History, LargeFiles, ReplyProgress, Visible};
use crate::app::chat::{Header, Message, Status, Tree};
use crate::app::memory::branch;
use crate::app::setup::{Choice, WorkflowChoice, renewal};
use crate::app::steps::Plan;
use crate::app::storage::Id;
use crate::browser::{clock, site};
use crate::engine::analysis::Reachable;
use crate::engine::event::{RunEvent, RunEventKind};
use crate::engine::log::Pause;
use crate::engine::parts::NotLoaded;
use crate::engine::run::Turn;
use crate::engine::{self, Engine};
use crate::ui::library::{Chats, extras, images};
use crate::ui::parts::part;
use crate::ui::secrets;
use crate::ui::setup::{Setup, follow_context, tools};

/// Events are batched for this long before the page is updated.
const PUBLISH_AFTER: Duration = Duration::from_millis(40);
/// A reload breaks the connection just before the page ends, which is no failure to record.
const FAILURE_WAIT: Duration = Duration::from_millis(100);
/// Publishing copies and saves the whole reply, so it waits a millisecond for each this many bytes.
const BYTES_PER_MS_OF_WAIT: usize = 4_000;

type FileSearch =
    for<'a> fn(&'a LargeFiles, &'a Engine, &'a mut Turn) -> LocalBoxFuture<'a, String>;

part!(search, file_search: FileSearch = |files, engine, turn| files.search(engine, turn).boxed_local());

thread_local! {
    /// Of this tab's latest turn, whose chat is likely to have the next one too.
    static HISTORY: RefCell<History> = RefCell::default();
}

/// `read` gets what comes before `reply`. `None` if the chat is gone.
fn with_history<T>(
    chats: Chats,
    header: &Header,
    reply: Id,
    read: impl FnOnce(&Tree, &History) -> T,
) -> Option<T> {
    chats.with_tree(header.id, |tree| {
        HISTORY.with_borrow_mut(|history| {
            history.follow(header, tree, tree.parent(reply));
            read(tree, history)
        })
    })
}

/// Loads all that a reply by `workflow` needs, so that no download can fail once its request is sent.
pub(in crate::ui) fn load(
    workflow: WorkflowChoice,
) -> LocalBoxFuture<'static, Result<Starter, NotLoaded>> {
    Box::pin(async move {
        let setup = Setup::get();
        setup.load_site_model().await?;
        let parse = || {
            let profile = untrack(|| setup.engine()).profile(workflow.user.as_deref());
            _ = profile.map(|profile| Reachable::of(profile, [&workflow.target]));
        };
        engine::extras::load_for(parse).await?;
        secrets::load_event_masker().await?;
        Ok(start as Starter)
    })
}

/// Runs the chat's workflow to fill the stored message `reply`, or to continue its text.
fn start(replies: Replies, header: &Header, reply: Message) -> Option<()> {
    extras::use_model_of(header.id);
    let turn = with_history(replies.chats, header, reply.id, |_, history| {
        if reply.text.is_empty() {
            history.turn(header)
        } else {
            history.continuation(header, &reply)
        }
    })?;
    if turn.continue_from.is_some() {
        Setup::get().edit(renewal::settle_prefill);
    }
    let plan = Plan::new(Setup::get().engine(), turn, clock::now());
    launch(replies, header, reply, plan)
}

pub(super) fn launch(replies: Replies, header: &Header, reply: Message, plan: Plan) -> Option<()> {
    let (chats, chat, id) = (replies.chats, header.id, reply.id);
    let Plan {
        engine,
        mut turn,
        trace,
    } = plan;
    let tools_on = untrack(tools::tools_on);
    let (large_files, chat_tools, image_places, mut visible, branch) =
        with_history(chats, header, id, |tree, history| {
            (
                LargeFiles::of(header, tree, history, &engine),
                tools_on.for_reply(engine.files(), header, tree, history, &reply),
                history.image_places(header, tree),
                Visible::of(history, tree),
                Rc::new(branch(header, tree, history, Some(id))),
            )
        })?;
    let engine = engine.with_chat_tools(chat_tools);
    chats.update(chat, id, |reply| {
        reply.workflow = Choice::new(trace.workflow.clone()).label;
        reply.trouble = None;
    });
    let is_model_new = untrack(|| extras::own_model(chat)).is_none();
    extras::keep_model_for(chat);
    let (abort, registration) = AbortHandle::new_pair();
    let live = Rc::new(Live {
        replies,
        chat,
        id,
        recording: replies.recordings.begin(chat, id, trace),
        progress: RefCell::new(ReplyProgress::new(header, reply)),
        running: ArcRwSignal::default(),
        pause: ArcRwSignal::default(),
        publishing: Cell::new(false),
        is_model_new,
        abort,
    });
    replies.refusals.write().remove(&id);
    replies.live.write().insert(chat, live.handle());
    live.publish();
    // Nodes after the responder go on for as long as the run is polled. By then the reply has
    // left `replies.live`, so the next message neither waits for them nor stops them.
    spawn_local(async move {
        let watched = live.clone();
        let _watch = chats.on_deletion(chat, Box::new(move || watched.cancel()));
        memory::begin_reply(chats, chat, turn.discussion_in(&branch)).await;
        images::put_into(&mut turn, chat, image_places).await;
        if let Some(files) = large_files {
            let note = match file_search().await {
                Ok(search) => search(&files, &engine, &mut turn).await,
                Err(cause) => return live.abandon(cause),
            };
            live.progress.borrow_mut().note_turn(note);
        }
        visible.fill(&turn);
        live.progress.borrow_mut().watch(visible);
        live.recording.follow_branch(&turn).await;
        let _until_the_end = site::delay_updates();
        let mut run = Abortable::new(engine.start_in_chat(turn, Some(branch)), registration);
        let mut has_waited = false;
        while let Some(event) = run.next().await {
            let is_failure = matches!(event.kind, RunEventKind::NodeFailed { .. });
            if is_failure && !std::mem::replace(&mut has_waited, true) {
                clock::sleep(FAILURE_WAIT).await;
            }
            match secrets::load_event_masker().await {
                Ok(mask) => live.receive(&event, mask(&event).as_ref().unwrap_or(&event)),
                Err(cause) => return live.abandon(cause),
            }
        }
        live.recording.end(clock::now().timestamp_millis());
    });
    Some(())
}

/// One run, and the reply that it writes.
struct Live {
    replies: Replies,
    chat: Id,
    id: Id,
    /// Holds the run's log.
    recording: Rc<Recording>,
    progress: RefCell<ReplyProgress>,
    running: ArcRwSignal<Vec<String>>,
    pause: ArcRwSignal<Option<Pause>>,
    /// Whether a timer is set to publish.
    publishing: Cell<bool>,
    /// The chat had no model of its own before this reply.
    is_model_new: bool,
    abort: AbortHandle,
}

impl Live {
    fn handle(self: &Rc<Self>) -> ReplyHandle {
        let live = self.clone();
        ReplyHandle {
            id: self.id,
            running: self.running.clone(),
            pause: self.pause.clone(),
            stop: Rc::new(move || live.stop()),
        }
    }

    fn receive(self: &Rc<Self>, event: &RunEvent, masked: &RunEvent) {
        let event = if event.kind.is_diagnostic() {
            masked
        } else {
            event
        };
        self.recording.add(event, masked);
        if self.has_ended() {
            return;
        }
        let bytes = self.recording.with_log(|log| {
            let mut progress = self.progress.borrow_mut();
            progress.update(log, event);
            progress.bytes(log)
        });
        if self.has_ended() {
            self.publish();
        } else if !self.publishing.replace(true) {
            let live = self.clone();
            let wait_ms = bytes / BYTES_PER_MS_OF_WAIT;
            let wait = PUBLISH_AFTER.max(Duration::from_millis(wait_ms as u64));
            set_timeout(move || live.publish_gathered(), wait);
        }
    }

    /// Cancels the run, and keeps the text so far.
    fn stop(&self) {
        self.abort.abort();
        self.progress.borrow_mut().end(Status::Stopped);
        self.publish();
    }

    fn abandon(&self, cause: NotLoaded) {
        if !self.has_ended() {
            self.progress
                .borrow_mut()
                .end(Status::Failed(cause.into_error()));
            self.publish();
        }
        self.recording.end(clock::now().timestamp_millis());
    }

    /// Also ends the nodes after the responder, which would store memory for a chat that is gone.
    fn cancel(&self) {
        self.replies.stop(self.chat);
        self.abort.abort();
    }

    fn publish_gathered(&self) {
        self.publishing.set(false);
        if !self.has_ended() {
            self.publish();
        }
    }

    /// Puts the reply so far into its chat, which both draws and saves it.
    fn publish(&self) {
        let Replies { chats, live, .. } = self.replies;
        let mut progress = self.progress.borrow_mut();
        let recording = &self.recording;
        let write = |reply: &mut Message| recording.with_log(|log| progress.write_to(log, reply));
        if !chats.update(self.chat, self.id, write) {
            // It has been deleted.
            self.abort.abort();
            progress.end(Status::Stopped);
        }
        let running = recording.with_log(|log| progress.running(log));
        if *self.running.read_untracked() != running {
            self.running.set(running);
        }
        let pause = recording.with_log(|log| log.pause().cloned());
        if *self.pause.read_untracked() != pause {
            self.pause.set(pause);
        }
        if progress.has_ended() {
            live.write().remove(&self.chat);
            self.learn_from_ending();
        }
    }

    fn learn_from_ending(&self) {
        let Replies {
            chats, refusals, ..
        } = self.replies;
        if let Some(refusal) = self.recording.with_log(|log| log.refused_parameter()) {
            refusals.write().insert(self.id, refusal);
        }
        if self.recording.with_log(|log| log.failure().is_some()) {
            Setup::get().doubt_site_server();
            // Retry then takes a server that the user connects next.
            if self.is_model_new {
                extras::edit(&[self.chat], &|_, extras| extras.model = None);
            }
        }
        let model = untrack(|| chats.with_message(self.chat, self.id, |it| it.model.clone()));
        spawn_local(follow_context(model.unwrap_or_default()).map(drop));
    }

    fn has_ended(&self) -> bool {
        self.progress.borrow().has_ended()
    }
}
