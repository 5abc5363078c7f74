//! One part of a discussion's state, and its stored form.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::engine::{Error, ErrorKind, Result};

pub(super) const VERSION: u32 = 1;

/// A clone starts from the same value, and goes its own way.
#[derive(Clone, Default)]
pub struct Record<T> {
    value: RefCell<Rc<T>>,
    status: Status,
}

/// How a record stands to its stored form.
#[derive(Clone, Default)]
pub(super) struct Status {
    /// Counted, since a record may change again while it is being saved.
    pub changes: Cell<u64>,
    pub saved_changes: Cell<u64>,
    /// The hash of the text that was last loaded or saved.
    pub revision: Cell<Option<u64>>,
    /// What is stored could not be read, so it must not be overwritten.
    pub is_unreadable: Cell<bool>,
}

impl Status {
    pub fn needs_saving(&self) -> bool {
        self.changes != self.saved_changes && !self.is_unreadable.get()
    }

    /// The value counts as saved.
    pub fn settle(&self) {
        self.saved_changes.set(self.changes.get());
    }

    fn count_change(&self) {
        self.changes.set(self.changes.get() + 1);
    }
}

impl<T: Clone> Record<T> {
    pub fn get(&self) -> Rc<T> {
        self.value.borrow().clone()
    }

    pub fn set(&self, value: impl Into<Rc<T>>) {
        self.status.count_change();
        self.value.replace(value.into());
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        self.status.count_change();
        change(Rc::make_mut(&mut self.value.borrow_mut()))
    }
}

/// A record of any type, as storage sees it.
pub(super) trait AnyRecord: Any {
    fn status(&self) -> &Status;
    fn to_text(&self) -> String;
    fn set_from_text(&self, text: &str) -> Result<()>;
    /// Takes the value of a record of the same type.
    fn set_from(&self, other: &dyn AnyRecord);
    fn clear(&self);
}

#[derive(Deserialize)]
struct Envelope<'a> {
    version: u32,
    /// Left unread until the version is known.
    #[serde(borrow)]
    value: &'a RawValue,
}

impl<T: Clone + Default + Serialize + DeserializeOwned + 'static> AnyRecord for Record<T> {
    fn status(&self) -> &Status {
        &self.status
    }

    fn to_text(&self) -> String {
        let value = serde_json::to_string(&*self.get()).expect("state has only string keys");
        seal(&value)
    }

    fn set_from_text(&self, text: &str) -> Result<()> {
        let value: T = serde_json::from_str(unseal(text)?).map_err(damaged)?;
        self.set(value);
        Ok(())
    }

    fn set_from(&self, other: &dyn AnyRecord) {
        if let Some(other) = (other as &dyn Any).downcast_ref::<Self>() {
            self.set(other.get());
        }
    }

    fn clear(&self) {
        self.set(T::default());
    }
}

fn seal(value: &str) -> String {
    format!(r#"{{"version":{VERSION},"value":{value}}}"#)
}

fn unseal(text: &str) -> Result<&str> {
    let envelope: Envelope = serde_json::from_str(text).map_err(damaged)?;
    check_version(envelope.version)?;
    Ok(envelope.value.get())
}

fn damaged(error: serde_json::Error) -> Error {
    Error::new(ErrorKind::Storage, format!("it is damaged: {error}."))
}

pub(super) fn check_version(version: u32) -> Result<()> {
    if version <= VERSION {
        return Ok(());
    }
    let cause = format!("a newer Tabloom wrote it (format {version}). Update to read it.");
    Err(Error::new(ErrorKind::Storage, cause))
}
