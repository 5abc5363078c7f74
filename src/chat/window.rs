//! How much of a long branch is drawn: its end at first, and more as the reader goes back.

use super::{Id, Tree};

/// The cost of drawing is counted in bytes of text, and each message costs this much besides.
const MESSAGE_COST: usize = 150;
const FIRST_BUDGET: usize = 24_000;
const FURTHER_BUDGET: usize = 6_000;
/// A branch that grows by more messages than this at once is another branch.
const LARGEST_GROWTH: usize = 50;
/// How many messages stay drawn in a chat that goes on and on.
const MOST_KEPT: usize = 200;

#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    /// How many messages at the start are left out.
    hidden: usize,
    length: usize,
}

impl Window {
    /// The part of `branch` to draw. What was drawn before stays, as the branch grows.
    pub fn fit<'a>(&mut self, tree: &Tree, branch: &'a [Id]) -> &'a [Id] {
        // The first budget is large so that most chats are drawn whole. This one cannot be.
        let is_long = branch.len() * MESSAGE_COST > FIRST_BUDGET;
        let budget = if is_long {
            FURTHER_BUDGET
        } else {
            FIRST_BUDGET
        };
        let most = start_within(budget, tree, branch);
        let is_other = self.length == 0 || branch.len() > self.length + LARGEST_GROWTH;
        self.hidden = if is_other {
            most
        } else {
            self.hidden.min(most)
        };
        self.length = branch.len();
        branch.get(self.hidden..).unwrap_or_default()
    }

    /// Lets go of messages far from the end, for a reader who is there.
    pub fn narrow(&mut self) {
        self.hidden = self.hidden.max(self.length.saturating_sub(MOST_KEPT));
    }

    /// Takes in some earlier messages.
    pub fn widen(&mut self, tree: &Tree, branch: &[Id]) {
        let earlier = branch.get(..self.hidden).unwrap_or_default();
        self.hidden = start_within(FURTHER_BUDGET, tree, earlier);
    }
}

/// Where the last messages start that use up `budget`. The one that overdraws it is among them.
fn start_within(mut budget: usize, tree: &Tree, branch: &[Id]) -> usize {
    let overdraws = |id: &Id| {
        let length = tree.get(*id).map_or(0, |message| message.text.len());
        budget = budget.saturating_sub(MESSAGE_COST + length);
        budget == 0
    };
    branch.iter().rposition(overdraws).unwrap_or(0)
}
