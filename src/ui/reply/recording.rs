//! The traces of this tab's runs, from their first event until they are stored.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use gloo_events::EventListener;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::traces;
use super::workspace::Writer;
use crate::app::steps::Trace;
use crate::app::storage::Id;
use crate::app::storage::record::Record;
use crate::engine::event::{RunEvent, RunEventKind};
use crate::engine::log::RunLog;
use crate::engine::run::Turn;
use crate::ui::library::Chats;
use crate::ui::widgets::toast;

/// A tab that crashes loses what came within this time.
const CHECKPOINT_AFTER: Duration = Duration::from_secs(1);
/// A trace is written whole, so each this many bytes add one `CHECKPOINT_AFTER` to the wait.
const CHECKPOINT_BYTES: usize = 200_000;
/// While storage is full, this many traces stay in the tab's memory.
const MOST_UNSTORED: usize = 20;

#[derive(Clone, Copy)]
pub struct Recordings {
    chats: Chats,
    unstored: RwSignal<Vec<Rc<Recording>>, LocalStorage>,
    /// The reply whose run began last. It is set anew by each run.
    pub(crate) latest: RwSignal<Option<Id>>,
}

impl Recordings {
    pub fn new(chats: Chats) -> Self {
        let unstored = RwSignal::new_local(Vec::<Rc<Recording>>::new());
        traces::recover_unloaded();
        Self {
            chats,
            unstored,
            latest: RwSignal::new(None),
        }
    }

    /// It takes the place of any earlier trace of this reply.
    pub fn begin(self, chat: Id, reply: Id, mut trace: Trace) -> Rc<Recording> {
        if let Some(header) = untrack(|| self.chats.header(chat)) {
            trace.keep_options(&header);
        }
        let recording = Rc::new_cyclic(|recording| Recording {
            all: self,
            chat,
            reply,
            trace: ArcRwSignal::new(trace),
            afterwork: ArcRwSignal::default(),
            has_ended: Cell::new(false),
            checkpoint_is_set: Cell::new(false),
            stored_as: RefCell::default(),
            stored_bytes: Cell::default(),
            _on_pagehide: save_on_pagehide(recording.clone()),
        });
        self.unstored.update(|all| {
            all.retain(|other| other.reply != reply);
            let oldest_ended = all.iter().position(|other| other.has_ended.get());
            if let Some(at) = oldest_ended.filter(|_| all.len() >= MOST_UNSTORED) {
                all.remove(at);
            }
            all.push(recording.clone());
        });
        self.latest.set(Some(reply));
        recording
    }

    /// The title of the node that is at work after this reply. Reactive.
    pub fn afterwork(self, reply: Id) -> Option<String> {
        self.of(reply)?.afterwork.get()
    }

    /// Reactive.
    pub(crate) fn of(self, reply: Id) -> Option<Rc<Recording>> {
        let all = self.unstored.read();
        all.iter().find(|it| it.reply == reply).cloned()
    }
}

pub struct Recording {
    all: Recordings,
    chat: Id,
    reply: Id,
    /// Events do not notify its readers: the steps pane polls it while it is open.
    pub(crate) trace: ArcRwSignal<Trace>,
    afterwork: ArcRwSignal<Option<String>>,
    pub(crate) has_ended: Cell<bool>,
    checkpoint_is_set: Cell<bool>,
    stored_as: RefCell<Option<String>>,
    stored_bytes: Cell<usize>,
    _on_pagehide: EventListener,
}

fn save_on_pagehide(recording: Weak<Recording>) -> EventListener {
    EventListener::new(&window(), "pagehide", move |_| {
        if let Some(recording) = recording.upgrade() {
            recording.save_on_unload();
        }
    })
}

impl Recording {
    pub(super) fn with_log<T>(&self, read: impl FnOnce(&RunLog) -> T) -> T {
        read(self.trace.read_untracked().log())
    }

    /// Sets the workspace files to what the reply's branch has written.
    pub(super) async fn follow_branch(&self, turn: &Turn) {
        let earlier = self.trace.read_untracked().earlier_reply;
        for path in self.writer().follow_branch(earlier, turn).await {
            let note = format!("Before this run, {path} was set to what this branch has written.");
            self.trace.write_untracked().note(note);
        }
    }

    fn writer(&self) -> Writer {
        let (chats, chat, reply) = (self.all.chats, self.chat, self.reply);
        Writer { chats, chat, reply }
    }

    /// Adds the run's next event. The steps keep `masked`, its copy without secrets.
    pub(crate) fn add(self: &Rc<Self>, event: &RunEvent, masked: &RunEvent) {
        if let RunEventKind::FileSaved(saved) = &event.kind {
            return self.writer().note(&event.path, saved);
        }
        let mut trace = self.trace.write_untracked();
        let before = trace.trouble();
        trace.record_masked(event, masked);
        let (trouble, has_replied) = (trace.trouble(), trace.has_replied());
        drop(trace);

        if trouble != before && self.is_wanted() {
            let chats = self.all.chats;
            chats.update(self.chat, self.reply, |reply| reply.trouble = trouble);
        }
        if let RunEventKind::NodeStarted(node) = &masked.kind {
            let is_first_after_reply = has_replied && self.afterwork.read_untracked().is_none();
            if has_replied {
                self.afterwork.set(Some(node.title.clone()));
            }
            if is_first_after_reply {
                self.save();
            }
        }
        self.set_checkpoint();
    }

    pub fn end(self: &Rc<Self>, now: i64) {
        self.has_ended.set(true);
        self.trace.update(|trace| {
            trace.advance(now);
            trace.end();
        });
        self.afterwork.set(None);
        self.save();
    }

    fn set_checkpoint(self: &Rc<Self>) {
        if self.checkpoint_is_set.replace(true) {
            return;
        }
        let recording = Rc::downgrade(self);
        let checkpoint = move || {
            if let Some(recording) = recording.upgrade().filter(|it| !it.has_ended.get()) {
                recording.checkpoint_is_set.set(false);
                recording.save();
            }
        };
        let waits = 1 + self.stored_bytes.get() / CHECKPOINT_BYTES;
        set_timeout(checkpoint, CHECKPOINT_AFTER * waits as u32);
    }

    /// Saves the trace on `pagehide`.
    fn save_on_unload(self: &Rc<Self>) {
        if let Some((key, text)) = self.record_to_store() {
            let replaced = self.stored_as.replace(Some(key.clone()));
            traces::save_on_unload(key, text, replaced);
        }
    }

    fn record_to_store(self: &Rc<Self>) -> Option<(String, String)> {
        let encode = || self.trace.read_untracked().encode();
        let text = self.is_wanted().then(encode)?;
        self.stored_bytes.set(text.len());
        let key = traces::key(self.chat, self.reply, text.len());
        Some((key, text))
    }

    /// False once its reply has been deleted, or has a newer run.
    fn is_wanted(self: &Rc<Self>) -> bool {
        let Recordings {
            chats, unstored, ..
        } = self.all;
        let exists = untrack(|| chats.with_message(self.chat, self.reply, |_| ()).is_some());
        exists
            && unstored
                .read_untracked()
                .iter()
                .any(|it| Rc::ptr_eq(it, self))
    }

    fn save(self: &Rc<Self>) {
        let is_last = self.has_ended.get();
        let (record, recording) = (self.record_to_store(), self.clone());
        spawn_local(async move {
            if let Some((key, text)) = record {
                let replaced = recording.stored_as.replace(Some(key.clone()));
                match traces::save(key, text, replaced).await {
                    // It stays in view, until later ones take its place.
                    Err(error) if is_last => {
                        return toast(format!("This reply's steps were not saved: {error}."));
                    }
                    _ => {}
                }
            }
            if is_last {
                let unstored = recording.all.unstored;
                unstored.write().retain(|it| !Rc::ptr_eq(it, &recording));
            }
        });
    }
}
