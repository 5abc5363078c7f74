//! Caps the calls that each server gets at once. Those that must wait go in order of arrival.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use futures::channel::oneshot;

#[derive(Default)]
pub struct Slots(RefCell<HashMap<String, Rc<Server>>>);

#[derive(Default)]
struct Server(RefCell<Queue>);

#[derive(Default)]
struct Queue {
    running: usize,
    /// Each with its own cap, since endpoints that share a server may differ in it.
    waiting: VecDeque<(usize, oneshot::Sender<Slot>)>,
}

/// The right to one call. Dropping it lets the next one start.
pub struct Slot(Rc<Server>);

impl Slots {
    /// Waits until fewer than `cap` calls to `server` are running.
    pub async fn take(&self, server: String, cap: usize) -> Slot {
        let server = self.0.borrow_mut().entry(server).or_default().clone();
        let (sender, receiver) = oneshot::channel();
        server.0.borrow_mut().waiting.push_back((cap, sender));
        server.admit();
        receiver
            .await
            .expect("a sender leaves the queue only to send, or once its receiver is gone")
    }
}

impl Server {
    fn admit(self: &Rc<Self>) {
        while let Some(next) = self.next_to_start() {
            // A slot that comes back undelivered is dropped, which frees it.
            drop(next.send(Slot(self.clone())));
        }
    }

    fn next_to_start(&self) -> Option<oneshot::Sender<Slot>> {
        let mut queue = self.0.borrow_mut();
        while queue.waiting.front()?.1.is_canceled() {
            queue.waiting.pop_front();
        }
        let (cap, _) = queue.waiting.front()?;
        if queue.running >= *cap {
            return None;
        }
        queue.running += 1;
        queue.waiting.pop_front().map(|(_, sender)| sender)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.0.borrow_mut().running -= 1;
        self.0.admit();
    }
}
