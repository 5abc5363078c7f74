//! A chat's turns made in one call, and its reader of released events.

use crate::app::chat::reply::{History, ReplyProgress, Visible};
use crate::app::chat::{Header, Image, Message, Status, Tree};
use crate::app::storage::Id;
use crate::engine::log::RunLog;
use crate::engine::run::Turn;
use crate::released::engine::run::Event;

/// The turn that answers the branch which ends at `last`.
pub fn turn(header: &Header, tree: &Tree, last: Option<Id>) -> Turn {
    History::of(header, tree, last).turn(header)
}

/// The turn that goes on from where `reply` broke off.
pub fn continuation(header: &Header, tree: &Tree, reply: &Message) -> Turn {
    History::of(header, tree, tree.parent(reply.id)).continuation(header, reply)
}

/// The images of the branch which ends at `last`, each with the index of its message in the turn.
/// Those that the user has chosen to leave out are not listed.
pub fn image_places(header: &Header, tree: &Tree, last: Option<Id>) -> Vec<(usize, Id)> {
    History::of(header, tree, last).image_places(header, tree)
}

/// Folds the events of a run into a chat's reply.
pub struct Progress {
    log: RunLog,
    reply: ReplyProgress,
}

impl Progress {
    /// What the run writes is added to `reply`.
    pub fn new(header: &Header, reply: Message) -> Self {
        Self {
            log: RunLog::with_excerpts(Vec::new()),
            reply: ReplyProgress::new(header, reply),
        }
    }

    /// The reply gets a notice unless some model is sent this image.
    pub fn watch_image(&mut self, image: Option<Image>) {
        let question = image.map(|image| Visible::of_image(image.url));
        self.reply.watch(question.unwrap_or_default());
    }

    /// Once the reply has ended, events no longer change it.
    pub fn apply(&mut self, event: &Event) {
        if !self.has_ended() {
            let event = event.clone().upgrade();
            self.log.record(&event);
            self.reply.update(&self.log, &event);
        }
    }

    /// Ends the reply where it is, unless it has ended.
    pub fn stop(&mut self) {
        self.reply.end(Status::Stopped);
    }

    /// Whether the reply is whole, has failed or was stopped.
    pub fn has_ended(&self) -> bool {
        self.reply.has_ended()
    }

    /// The titles of the nodes at work, without those that only wait for a nested workflow.
    pub fn running(&self) -> Vec<String> {
        self.reply.running(&self.log)
    }

    /// Brings the stored reply up to date.
    pub fn write_to(&self, reply: &mut Message) {
        self.reply.write_to(&self.log, reply);
    }
}
