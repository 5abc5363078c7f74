//! Which part of a long branch is drawn: its end at first, or the messages around a search hit.
//! The window moves as the reader scrolls, and its size does not depend on the branch's.

use super::Tree;
use crate::app::markdown::MOST_BYTES;
use crate::app::storage::Id;

/// The cost of drawing is counted in bytes of text, and each message costs this much besides:
/// its buttons and margins are about as tall as that much prose.
const MESSAGE_COST: usize = 300;
const FIRST_BUDGET: usize = 30_000;
const FURTHER_BUDGET: usize = 6_000;
/// Past either limit, the window drops the messages at its far end.
const LARGEST_BUDGET: usize = 4 * MOST_BYTES;
const MOST_MESSAGES: usize = 300;
/// A branch that grows by more messages than this at once is treated as a different branch.
const LARGEST_GROWTH: usize = 50;
/// How many messages stay drawn in a chat that keeps growing.
const MOST_KEPT: usize = 200;

#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    start: usize,
    /// `None` while it reaches the end of the branch, and grows with it.
    end: Option<usize>,
    /// The branch's length when the window was last fitted.
    length: usize,
}

impl Window {
    /// The message at `index`, and some on either side.
    pub(crate) fn around(tree: &Tree, branch: &[Id], index: usize) -> Self {
        let mut window = Self {
            start: index,
            end: Some(index + 1),
            length: branch.len(),
        };
        window.widen(tree, branch);
        window.widen_later(tree, branch);
        window
    }

    /// The part of `branch` to draw. What was drawn before stays, as the branch grows.
    pub fn fit<'a>(&mut self, tree: &Tree, branch: &'a [Id]) -> &'a [Id] {
        self.end.take_if(|end| *end >= branch.len());
        if self.end.is_none() {
            // The first budget is large so that most chats are drawn whole. This one cannot be.
            let is_long = branch.len() * MESSAGE_COST > FIRST_BUDGET;
            let budget = if is_long {
                FURTHER_BUDGET
            } else {
                FIRST_BUDGET
            };
            let latest = branch.len() - count_within(budget, tree, branch.iter().rev());
            let is_other = self.length == 0 || branch.len() > self.length + LARGEST_GROWTH;
            self.start = if is_other {
                latest
            } else {
                self.start.min(latest)
            };
        }
        self.length = branch.len();
        self.part_of(branch)
    }

    /// Moves to the end of the branch, and drops messages far from it.
    pub fn narrow(&mut self) {
        if self.end.is_some() {
            *self = Self::default();
        }
        self.start = self.start.max(self.length.saturating_sub(MOST_KEPT));
    }

    /// Extends the window with earlier messages.
    pub fn widen(&mut self, tree: &Tree, branch: &[Id]) {
        let earlier = branch.get(..self.start).unwrap_or_default();
        self.start -= count_within(FURTHER_BUDGET, tree, earlier.iter().rev());
        let drawn = self.part_of(branch);
        let kept = count_within(LARGEST_BUDGET, tree, drawn.iter());
        if kept < drawn.len() {
            self.end = Some(self.start + kept);
        }
    }

    /// Extends the window with later messages.
    pub(crate) fn widen_later(&mut self, tree: &Tree, branch: &[Id]) {
        let Some(end) = &mut self.end else { return };
        let later = branch.get(*end..).unwrap_or_default();
        *end += count_within(FURTHER_BUDGET, tree, later.iter());
        let drawn = self.part_of(branch);
        self.start += drawn.len() - count_within(LARGEST_BUDGET, tree, drawn.iter().rev());
    }

    fn part_of<'a>(&self, branch: &'a [Id]) -> &'a [Id] {
        let end = self.end.map_or(branch.len(), |end| end.min(branch.len()));
        branch.get(self.start..end).unwrap_or_default()
    }
}

/// How many of `messages` use up `budget`, including the one that exceeds it.
fn count_within<'a>(
    mut budget: usize,
    tree: &Tree,
    messages: impl Iterator<Item = &'a Id>,
) -> usize {
    let fits = |id: &&Id| {
        let has_room = budget > 0;
        let length = tree.get(**id).map_or(0, |message| message.text.len());
        budget = budget.saturating_sub(MESSAGE_COST + length.min(MOST_BYTES));
        has_room
    };
    messages.take(MOST_MESSAGES).take_while(fits).count()
}
