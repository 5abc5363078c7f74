//! What all the nodes of one turn share.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use super::remember::MemoryState;
use super::texts::Texts;
use super::{Replay, Runtime};
use crate::engine::config::Profile;
use crate::engine::conversation::Clock;
use crate::engine::event::{NodePath, RunEvent, RunEventKind};
use crate::engine::llm::{Priority, Reply, Tools};
use crate::engine::memory::Discussion;
use crate::engine::{Error, ErrorKind, Host, Result, limits};

/// The events that wait to be read.
#[derive(Clone)]
pub(super) struct EventQueue {
    queue: Rc<RefCell<VecDeque<RunEvent>>>,
    host: Rc<dyn Host>,
}

impl EventQueue {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self {
            queue: Rc::default(),
            host,
        }
    }

    pub fn push(&self, path: &NodePath, kind: RunEventKind) {
        let (path, at) = (path.clone(), self.host.now().timestamp_millis());
        self.queue
            .borrow_mut()
            .push_back(RunEvent { path, at, kind });
    }

    pub fn pop(&self) -> Option<RunEvent> {
        self.queue.borrow_mut().pop_front()
    }
}

pub(super) struct RunContext {
    pub runtime: Runtime,
    pub profile: Profile,
    pub events: EventQueue,
    pub clock: Clock,
    pub discussion: Option<Rc<Discussion>>,
    pub tools: Option<Tools>,
    pub whole: bool,
    pub continue_from: Option<String>,
    pub replay: Replay,
    pub reply: RefCell<ReplyState>,
    pub nodes_run: Cell<usize>,
    pub texts: Texts,
    pub is_rebuild: bool,
    pub memory_state: MemoryState,
}

#[derive(Default)]
pub(super) enum ReplyState {
    #[default]
    Awaited,
    /// A model has streamed this as the reply, and its node is about to finish.
    Streamed(Reply),
    /// A model has written this in a loop, and it is the reply if the loop gives its text.
    Drafted(Reply),
    Given,
}

impl RunContext {
    pub fn has_replied(&self) -> bool {
        matches!(*self.reply.borrow(), ReplyState::Given)
    }

    /// The priority of a call that starts now.
    pub fn priority(&self) -> Priority {
        if self.has_replied() || self.is_rebuild {
            Priority::Background
        } else {
            Priority::Foreground
        }
    }

    /// Makes `output` the reply, unless a nested responder has given it already.
    pub fn give_reply(&self, path: &NodePath, output: &str) {
        let answer = match self.reply.replace(ReplyState::Given) {
            ReplyState::Given => return,
            ReplyState::Streamed(answer) => answer,
            unseen => {
                let text = RunEventKind::Text {
                    call: 0,
                    text: output.to_owned(),
                    reply: true,
                };
                self.events.push(path, text);
                match unseen {
                    ReplyState::Drafted(answer) if answer.text == output => answer,
                    _ => Reply::of_text(output),
                }
            }
        };
        self.events.push(path, RunEventKind::Replied { answer });
    }

    pub fn count_node(&self) -> Result<()> {
        let limit = limits::NODES_PER_TURN;
        if self.nodes_run.replace(self.nodes_run.get() + 1) < limit {
            return Ok(());
        }
        let cause = format!(
            "this turn has run the limit of {limit} nodes. Look for workflows that call each other, or lower the maxRounds of a loop."
        );
        Err(Error::new(ErrorKind::Limit, cause))
    }
}
