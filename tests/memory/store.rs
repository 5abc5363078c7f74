//! A store that several engines share, as tabs share a database.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, ready};
use futures::lock::Mutex;
use tabloom::engine::Engine;
use tabloom::engine::host::{HostError, RecordKey, Store};

use crate::support::Case;

/// It holds one discussion, so everything is by the name of the part.
#[derive(Default)]
pub struct Shelf {
    pub records: RefCell<BTreeMap<String, String>>,
    pub is_full: Cell<bool>,
    /// The parts that were found and fetched.
    pub fetched: RefCell<Vec<String>>,
    /// The parts in each write, without their revisions.
    pub writes: RefCell<Vec<Vec<String>>>,
    locks: RefCell<BTreeMap<String, Arc<Mutex<()>>>>,
}

impl Shelf {
    pub fn new() -> Rc<Self> {
        Rc::default()
    }

    pub fn tab(self: &Rc<Self>, case: &Case) -> Engine {
        case.engine().with_store(self.clone())
    }
}

impl Store for Shelf {
    fn load(&self, key: &RecordKey) -> LocalBoxFuture<'_, Result<Option<String>, HostError>> {
        let text = self.records.borrow().get(&key.part).cloned();
        self.fetched
            .borrow_mut()
            .extend(text.as_ref().map(|_| key.part.clone()));
        ready(Ok(text)).boxed_local()
    }

    fn save(&self, records: Vec<(RecordKey, String)>) -> LocalBoxFuture<'_, Result<(), HostError>> {
        if self.is_full.get() {
            return ready(Err(HostError("the disk is full.".to_owned()))).boxed_local();
        }
        let parts = records.iter().map(|(key, _)| key.part.clone());
        self.writes
            .borrow_mut()
            .push(parts.filter(|part| !part.contains('.')).collect());
        let records = records.into_iter().map(|(key, text)| (key.part, text));
        self.records.borrow_mut().extend(records);
        ready(Ok(())).boxed_local()
    }

    fn lock(&self, key: &RecordKey) -> LocalBoxFuture<'_, Box<dyn Any>> {
        let lock = self
            .locks
            .borrow_mut()
            .entry(key.part.clone())
            .or_default()
            .clone();
        async move { Box::new(lock.lock_owned().await) as Box<dyn Any> }.boxed_local()
    }
}
