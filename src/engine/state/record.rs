//! One part of a discussion's state, and its stored form.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::engine::{Error, ErrorKind, Result};

pub(super) const VERSION: u32 = 1;

/// A clone starts from the same value, and goes its own way.
#[derive(Clone, Default)]
pub struct Record<T> {
    value: RefCell<Rc<T>>,
    status: Cell<Status>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Status {
    #[default]
    Saved,
    Changed,
    /// What is stored could not be read, so it must not be overwritten.
    Unreadable,
}

impl<T: Clone> Record<T> {
    pub fn get(&self) -> Rc<T> {
        self.value.borrow().clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut T)) {
        change(Rc::make_mut(&mut self.value.borrow_mut()));
        if self.status.get() == Status::Saved {
            self.status.set(Status::Changed);
        }
    }
}

/// A record of any type, as storage sees it.
pub(super) trait AnyRecord {
    fn status(&self) -> &Cell<Status>;
    fn to_text(&self) -> String;
    fn set_from_text(&self, text: &str) -> Result<()>;
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    value: T,
}

impl<T: Serialize + DeserializeOwned> AnyRecord for Record<T> {
    fn status(&self) -> &Cell<Status> {
        &self.status
    }

    fn to_text(&self) -> String {
        let envelope = Envelope {
            version: VERSION,
            value: self.value.borrow().clone(),
        };
        serde_json::to_string(&envelope).expect("state has only string keys")
    }

    fn set_from_text(&self, text: &str) -> Result<()> {
        let damaged = |error| Error::new(ErrorKind::Storage, format!("it is damaged: {error}."));
        let head: Envelope<IgnoredAny> = serde_json::from_str(text).map_err(damaged)?;
        check_version(head.version)?;
        let envelope: Envelope<T> = serde_json::from_str(text).map_err(damaged)?;
        self.value.replace(Rc::new(envelope.value));
        Ok(())
    }
}

pub(super) fn check_version(version: u32) -> Result<()> {
    if version <= VERSION {
        return Ok(());
    }
    let cause = format!("a newer Tabloom wrote it (format {version}). Update to read it.");
    Err(Error::new(ErrorKind::Storage, cause))
}
