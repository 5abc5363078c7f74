//! Running a turn: what goes in ([`Turn`]) and what comes out ([`RunEvent`]).
//!
//! Three contexts nest: a `RunContext` for the turn, a `Frame` for each run of a workflow, and a
//! `NodeRun` for each node, which its behaviour sees as a `NodeContext`.

mod call;
mod context;
mod effects;
mod forecast;
mod frame;
mod node_run;
pub(super) mod overrides;
pub(crate) mod prepare;
mod prompts;
mod rebuild;
mod remember;
mod routing;
mod runtime;
mod schedule;
mod start;
mod state;
mod texts;
mod tools;
mod turn;
pub mod variables;

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use futures::future::{Fuse, FusedFuture, LocalBoxFuture};
use futures::{FutureExt, Stream};

pub(crate) use prepare::needs_preparing;
pub(crate) use runtime::Runtime;
pub use state::{Snapshot, State};
pub use turn::{RecordedCall, Replay, Turn};

pub use super::analysis::Target;

pub use crate::released::engine::run::*;

use super::Result;
use super::config::Profile;
use super::event::RunEvent;
use super::memory::ChatBranch;
use context::EventQueue;
use node_run::NodeRun;

/// A turn under way, as a stream of events. Dropping it cancels its requests.
///
/// It goes on after [`Replied`](super::event::RunEventKind::Replied) while there are nodes after the responder.
#[must_use = "a run does nothing until it is polled"]
pub struct RunStream {
    events: EventQueue,
    work: Fuse<LocalBoxFuture<'static, ()>>,
}

impl RunStream {
    /// With a `chat`, memory follows its branch. An error in place of the profile fails the run.
    pub(super) fn new(
        runtime: Runtime,
        profile: Result<Profile>,
        turn: Turn,
        chat: Option<Rc<ChatBranch>>,
    ) -> Self {
        let events = EventQueue::new(runtime.host.clone());
        let work = start::run_turn(runtime, profile, turn, chat, events.clone());
        Self {
            events,
            work: work.boxed_local().fuse(),
        }
    }
}

impl Stream for RunStream {
    type Item = RunEvent;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if let Some(event) = self.events.pop() {
            return Poll::Ready(Some(event));
        }
        let _ = self.work.poll_unpin(cx);
        match self.events.pop() {
            None if !self.work.is_terminated() => Poll::Pending,
            next => Poll::Ready(next),
        }
    }
}
