//! Runs the library of chats in a tab: decides when to save, takes the locks, and listens to the
//! other tabs.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::pin::pin;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{Either, LocalBoxFuture, select};
use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Date, Math};
use wasm_bindgen_futures::spawn_local;

use super::overflow::Overflow;
use super::{LocalShelf, Lock, StorageError, Table, lock, memories, on_change, owned_key, rescue};
use crate::app::chat::library::{Archive, Chat, Library, Receipt, Shelves, Surroundings, Topic};
use crate::app::chat::{Header, Message};
use crate::app::storage::Id;
use crate::app::storage::shelf::{NoShelf, Shelf};
use crate::engine::parts::split;

/// The most that a crash can lose of a streaming reply or a draft.
const CHECKPOINT_MS: u32 = 400;

/// How long a deleted chat can be brought back.
const UNDO_MS: u32 = 15_000;

/// A tab that has crashed in the middle of a write never releases its lock.
const LOCK_PATIENCE_MS: u32 = 5_000;

split!(list, purger: fn(&Rc<Keeper>, Option<i64>) -> LocalBoxFuture<'_, ()> = |keeper, time| keeper.purge_deleted_at(time).boxed_local());

pub struct Keeper {
    library: Library,
    has_local: bool,
    save_is_queued: Cell<bool>,
    save_is_timed: Cell<bool>,
    /// A tab holds a lock for each reply that it writes, so that others can tell when it is gone.
    own_replies: RefCell<BTreeMap<Id, Lock>>,
    watched_replies: RefCell<BTreeSet<Id>>,
}

impl Keeper {
    /// It lives as long as the page.
    pub fn start(changed: fn(Topic)) -> Rc<Self> {
        let local = LocalShelf::open();
        let has_local = local.is_some();
        let shelves = Shelves {
            local: local.map_or(Rc::new(NoShelf), |local| Rc::new(local) as Rc<dyn Shelf>),
            overflow: Rc::new(Overflow { has_local }),
        };
        let keeper = Rc::new(Self {
            library: Library::new(shelves, Box::new(Tab(changed))),
            has_local,
            save_is_queued: Cell::default(),
            save_is_timed: Cell::default(),
            own_replies: RefCell::default(),
            watched_replies: RefCell::default(),
        });
        keeper.listen();
        keeper.spawn(async |keeper| {
            keeper.library.load().await;
            keeper.purge_when_due();
        });
        keeper
    }

    /// Call [`Keeper::save`] after a change to it.
    pub fn library(&self) -> &Library {
        &self.library
    }

    pub fn has_local_storage(&self) -> bool {
        self.has_local
    }

    /// Resolves to whether there is such a chat.
    pub async fn open(self: &Rc<Self>, chat: Id) -> bool {
        let exists = self.library.open(chat).await;
        self.watch_replies();
        exists
    }

    pub async fn open_all(self: &Rc<Self>) -> Result<(), StorageError> {
        self.library.open_all().await?;
        self.watch_replies();
        Ok(())
    }

    pub fn add(self: &Rc<Self>, chat: Id, parent: Option<Id>, message: Message) -> Option<Id> {
        let is_streaming = message.is_streaming();
        let id = self.library.add(chat, parent, message)?;
        if is_streaming {
            self.claim(id);
        }
        self.save();
        Some(id)
    }

    /// Returns whether there is such a message.
    pub fn update(self: &Rc<Self>, chat: Id, id: Id, change: impl FnOnce(&mut Message)) -> bool {
        let mut is_streaming = false;
        let found = self.library.update(chat, id, |message| {
            change(message);
            is_streaming = message.is_streaming();
        });
        if is_streaming {
            self.claim(id);
            self.save_soon();
        } else {
            self.save();
        }
        found
    }

    /// For a while, clearing the header's `deleted_at` brings it back.
    pub fn delete(self: &Rc<Self>, chat: Id) {
        self.delete_all(&[chat]);
    }

    pub(crate) fn delete_all(self: &Rc<Self>, chats: &[Id]) {
        let now = Some(now());
        for chat in chats {
            self.library.edit(*chat, |header| header.deleted_at = now);
        }
        self.save();
        self.purge_when_due();
    }

    pub(crate) async fn import(
        self: &Rc<Self>,
        chats: Vec<Chat>,
        receipt: &mut Receipt,
    ) -> Result<(), StorageError> {
        let _lock = write_lock().await;
        self.library.import(chats, receipt).await?;
        self.save();
        Ok(())
    }

    /// Resolves to the number of chats that it added or changed, once they are saved.
    pub(crate) async fn restore_chats(
        self: &Rc<Self>,
        archive: Archive,
    ) -> Result<usize, StorageError> {
        let _lock = write_lock().await;
        let gained = self.library.restore(archive).await?;
        self.library.save().await;
        self.watch_replies();
        self.library.failure().map_or(Ok(gained), Err)
    }

    /// Removes a record that cannot be read.
    pub async fn discard(self: &Rc<Self>, key: &str) -> Result<(), StorageError> {
        let _lock = write_lock().await;
        self.library.discard(key).await?;
        self.save();
        Ok(())
    }

    pub fn save(self: &Rc<Self>) {
        if self.save_is_queued.replace(true) {
            return;
        }
        self.spawn(async |keeper| {
            let _lock = write_lock().await;
            keeper.save_is_queued.set(false);
            let streaming = keeper.library.streaming();
            let mut ended: Vec<_> = keeper.own_replies.borrow().keys().copied().collect();
            ended.retain(|id| !streaming.contains_key(id));
            keeper.library.save().await;
            keeper.release(&ended);
        });
    }

    pub fn save_soon(self: &Rc<Self>) {
        if !self.save_is_timed.replace(true) {
            self.spawn(async |keeper| {
                TimeoutFuture::new(CHECKPOINT_MS).await;
                keeper.save_is_timed.set(false);
                keeper.save();
            });
        }
    }

    fn listen(self: &Rc<Self>) {
        let keeper = Rc::clone(self);
        // The listeners are for the life of the page.
        std::mem::forget(on_change(move |change| {
            if matches!(change.table, None | Some(Table::Chats)) {
                keeper.spawn(async |keeper| keeper.refresh(change.keys).await);
            }
        }));
        let Some(window) = web_sys::window() else {
            return;
        };
        let keeper = Rc::clone(self);
        let rescue = move |_: &_| rescue::leave(keeper.library.rescue());
        EventListener::new(&window, "pagehide", rescue).forget();
        let keeper = Rc::clone(self);
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&window, "beforeunload", options, move |event| {
            if keeper.library.failure().is_some() && keeper.library.has_unsaved() {
                event.prevent_default();
            }
        })
        .forget();
    }

    async fn refresh(self: &Rc<Self>, keys: Vec<String>) {
        self.library.refresh_all(keys).await;
        self.watch_replies();
        if self.library.has_unsaved() {
            self.save_soon();
        }
    }

    fn claim(&self, reply: Id) {
        let mut own = self.own_replies.borrow_mut();
        own.entry(reply)
            .or_insert_with(|| Lock::request(&reply_lock(reply)));
    }

    /// Releases the locks of replies whose end has been saved, unless they have been continued.
    fn release(&self, ended: &[Id]) {
        let streaming = self.library.streaming();
        let mut own = self.own_replies.borrow_mut();
        own.retain(|id, _| !ended.contains(id) || streaming.contains_key(id));
    }

    /// Watches the lock of each reply that another tab is streaming, to notice when that tab is gone.
    fn watch_replies(self: &Rc<Self>) {
        for (reply, chat) in self.library.streaming() {
            if self.owns(reply) || !self.watched_replies.borrow_mut().insert(reply) {
                continue;
            }
            self.spawn(async move |keeper| {
                drop(lock(&reply_lock(reply)).await);
                keeper.watched_replies.borrow_mut().remove(&reply);
                if !keeper.owns(reply) {
                    keeper.library.end_abandoned_reply(chat, reply).await;
                }
            });
        }
    }

    fn owns(&self, reply: Id) -> bool {
        self.own_replies.borrow().contains_key(&reply)
    }

    /// Purges the chats that are now marked deleted, unless the deletion is undone in time.
    fn purge_when_due(self: &Rc<Self>) {
        let times = self.library.deleted().into_iter().map(|it| it.deleted_at);
        for deleted_at in HashSet::<_>::from_iter(times) {
            let age = now().saturating_sub(deleted_at.unwrap_or_default());
            let wait = UNDO_MS.saturating_sub(age.max(0).try_into().unwrap_or(UNDO_MS));
            self.spawn(async move |keeper| {
                TimeoutFuture::new(wait).await;
                // A purge that fails is tried again at the next start.
                if let Ok(purge) = purger().await {
                    purge(keeper, deleted_at).await;
                }
            });
        }
    }

    async fn purge_deleted_at(self: &Rc<Self>, time: Option<i64>) {
        let _lock = write_lock().await;
        let due = self.library.still_deleted(time).await;
        if !due.is_empty() {
            _ = self.purge(&due).await;
            // There may now be room for what did not fit.
            self.save();
        }
    }

    async fn purge(&self, headers: &[Header]) -> Result<(), StorageError> {
        let chats = BTreeSet::from_iter(headers.iter().map(|header| header.id));
        let owners = BTreeSet::from_iter(chats.iter().map(|it| owned_key(&it.to_string(), "")));
        for table in [Table::Traces, Table::Images] {
            table.delete_owned_by(&owners).await?;
        }
        memories::purge(&self.library, headers).await?;
        self.library.purge_all(&chats).await
    }

    fn spawn(self: &Rc<Self>, task: impl AsyncFnOnce(&Rc<Self>) + 'static) {
        let keeper = Rc::clone(self);
        spawn_local(async move { task(&keeper).await });
    }
}

async fn write_lock() -> Option<Lock> {
    match select(pin!(lock("chats")), TimeoutFuture::new(LOCK_PATIENCE_MS)).await {
        Either::Left((lock, _)) => Some(lock),
        Either::Right(_) => None,
    }
}

fn reply_lock(reply: Id) -> String {
    format!("reply:{reply}")
}

fn now() -> i64 {
    Date::now() as i64
}

struct Tab(fn(Topic));

impl Surroundings for Tab {
    fn now(&self) -> i64 {
        now()
    }

    fn random(&self) -> u32 {
        (Math::random() * f64::from(u32::MAX)) as u32
    }

    fn changed(&self, topic: Topic) {
        self.0(topic);
    }
}
