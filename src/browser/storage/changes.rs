//! Notifications of other tabs' writes.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use gloo_events::EventListener;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsCast;
use web_sys::{BroadcastChannel, Event, MessageEvent, StorageEvent};

use super::{StorageError, Table, namespaced};

thread_local! {
    // A BroadcastChannel does not deliver to its sender, so a tab is not told of its own writes.
    static CHANNEL: Option<BroadcastChannel> = open_channel();
    static IS_UNLOADING: Cell<bool> = const { Cell::new(false) };
    static WRITES_UNDER_WAY: RefCell<Vec<Weak<Change>>> = const { RefCell::new(Vec::new()) };
}

/// These keys were written or removed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// `None` is localStorage.
    pub table: Option<Table>,
    pub keys: Vec<String>,
}

/// Listens until it is dropped.
#[must_use]
pub struct Subscription {
    _listeners: [Option<EventListener>; 2],
}

/// Calls `listener` after another tab has written, and after a backup is restored in any tab.
pub fn on_change(listener: impl Fn(Change) + 'static) -> Subscription {
    let listener: Rc<dyn Fn(Change)> = Rc::new(listener);
    let relay = |read: fn(&Event) -> Option<Change>| {
        let listener = Rc::clone(&listener);
        move |event: &Event| read(event).into_iter().for_each(&*listener)
    };
    let (window, channel) = (web_sys::window(), CHANNEL.with(Clone::clone));
    Subscription {
        _listeners: [
            window.map(|window| EventListener::new(&window, "storage", relay(local_change))),
            channel.map(|channel| EventListener::new(&channel, "message", relay(table_change))),
        ],
    }
}

/// Awaits a write that is already queued, and tells the other tabs if it succeeds.
///
/// A page that unloads may never see its write end, so it tells them at once. IndexedDB makes their
/// reads wait for the write.
pub(super) async fn announce(
    change: Change,
    write: impl Future<Output = Result<(), StorageError>>,
) -> Result<(), StorageError> {
    let change = Rc::new(change);
    if IS_UNLOADING.get() {
        tell_other_tabs(&change);
    }
    WRITES_UNDER_WAY.with_borrow_mut(|writes| {
        writes.retain(|write| write.strong_count() > 0);
        writes.push(Rc::downgrade(&change));
    });
    write.await.map(|()| tell_other_tabs(&change))
}

/// Call it once, before the first [`announce`].
pub(super) fn watch_unloading() {
    let Some(window) = web_sys::window() else {
        return;
    };
    EventListener::new(&window, "pagehide", |_| {
        IS_UNLOADING.set(true);
        for change in WRITES_UNDER_WAY.take().iter().filter_map(Weak::upgrade) {
            tell_other_tabs(&change);
        }
    })
    .forget();
    EventListener::new(&window, "pageshow", |_| IS_UNLOADING.set(false)).forget();
}

fn tell_other_tabs(change: &Change) {
    CHANNEL.with(|channel| post(channel.as_ref()?, change));
}

pub(super) fn tell_every_tab(table: Option<Table>, keys: Vec<String>) {
    if let Some(channel) = open_channel() {
        post(&channel, &Change { table, keys });
        channel.close();
    }
}

fn open_channel() -> Option<BroadcastChannel> {
    BroadcastChannel::new(&namespaced("changes")).ok()
}

fn post(channel: &BroadcastChannel, change: &Change) -> Option<()> {
    let text = serde_json::to_string(change).ok()?;
    channel.post_message(&text.into()).ok()
}

fn local_change(event: &Event) -> Option<Change> {
    let key = event.dyn_ref::<StorageEvent>()?.key()?;
    let keys = vec![key.strip_prefix(&namespaced(""))?.to_owned()];
    Some(Change { table: None, keys })
}

fn table_change(event: &Event) -> Option<Change> {
    let text = event.dyn_ref::<MessageEvent>()?.data().as_string()?;
    serde_json::from_str(&text).ok()
}
