//! The locks that WorkflowLock nodes take.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use chrono::{DateTime, TimeDelta, Utc};

const LONGEST_HOLD: TimeDelta = TimeDelta::minutes(10);

#[derive(Default)]
pub struct Locks(RefCell<HashMap<String, Weak<DateTime<Utc>>>>);

/// Holds a lock until it is dropped, or for ten minutes.
pub struct LockGuard {
    _taken_at: Rc<DateTime<Utc>>,
}

impl Locks {
    /// None if the lock is held.
    pub fn take(&self, name: &str, now: DateTime<Utc>) -> Option<LockGuard> {
        let mut locks = self.0.borrow_mut();
        locks.retain(|_, held| {
            held.upgrade()
                .is_some_and(|since| now - *since < LONGEST_HOLD)
        });
        if locks.contains_key(name) {
            return None;
        }
        let taken_at = Rc::new(now);
        locks.insert(name.to_owned(), Rc::downgrade(&taken_at));
        Some(LockGuard {
            _taken_at: taken_at,
        })
    }
}
