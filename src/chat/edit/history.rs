//! Undo and redo for one file.

use std::sync::Arc;

const MOST_STEPS: usize = 200;
/// Keystrokes in one place are one step, up to a pause of this length.
const PAUSE_MS: f64 = 1000.0;

#[derive(Default)]
pub struct History {
    past: Vec<Arc<str>>,
    future: Vec<Arc<str>>,
    /// Where and when the last change was typed.
    typing: Option<(String, f64)>,
}

impl History {
    /// Notes that `before` is being replaced. `typed_in` names the control, for a keystroke.
    pub fn record(&mut self, before: &str, typed_in: Option<String>, now_ms: f64) {
        let goes_on = self.typing.take().is_some_and(|(place, then)| {
            Some(&place) == typed_in.as_ref() && now_ms - then < PAUSE_MS
        });
        if !goes_on {
            if self.past.len() == MOST_STEPS {
                self.past.remove(0);
            }
            self.past.push(before.into());
        }
        self.future.clear();
        self.typing = typed_in.map(|place| (place, now_ms));
    }

    /// The text to go back to. `current` can be redone, even if it was written elsewhere.
    pub fn undo(&mut self, current: &str) -> Option<Arc<str>> {
        self.typing = None;
        self.past
            .pop()
            .inspect(|_| self.future.push(current.into()))
    }

    pub fn redo(&mut self, current: &str) -> Option<Arc<str>> {
        self.future
            .pop()
            .inspect(|_| self.past.push(current.into()))
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }
}
