use super::{Message, Role};

/// Some of a conversation's messages, made one at a time from the newest back.
pub struct Selection<'a>(Box<dyn Iterator<Item = Message> + 'a>);

impl<'a> Selection<'a> {
    pub(super) fn new(newest_first: impl Iterator<Item = Message> + 'a) -> Self {
        Self(Box::new(newest_first))
    }

    /// All of `messages`, which are oldest first.
    pub fn of(messages: Vec<Message>) -> Self {
        Self::new(messages.into_iter().rev())
    }

    /// Keeps the newest `count` messages.
    pub fn last(self, count: usize) -> Self {
        Self::new(self.0.take(count))
    }

    /// Keeps the messages of one role.
    pub fn with_role(self, role: Role) -> Self {
        Self::new(self.0.filter(move |message| message.role == role))
    }

    /// Drops the system messages.
    pub fn without_system(self) -> Self {
        Self::new(self.0.filter(|message| message.role != Role::System))
    }

    /// Changes each message.
    pub fn map(self, change: impl FnMut(Message) -> Message + 'a) -> Self {
        Self::new(self.0.map(change))
    }

    /// The newest `min` messages, and older ones while all their estimates stay within `budget`.
    pub fn fit(self, min: usize, budget: usize) -> Self {
        self.fit_with_overhead(min, budget, 0)
    }

    /// The same, where each message costs `overhead` tokens more than its text.
    pub fn fit_with_overhead(self, min: usize, budget: usize, overhead: usize) -> Self {
        let (mut taken, mut sum) = (0, 0);
        Self::new(self.0.take_while(move |message| {
            taken += 1;
            sum += message.estimated_tokens() + overhead;
            taken <= min || sum <= budget
        }))
    }

    pub(crate) fn count(self) -> usize {
        self.0.count()
    }

    /// Oldest first.
    pub fn in_order(self) -> Vec<Message> {
        let mut messages: Vec<_> = self.0.collect();
        messages.reverse();
        messages
    }
}

/// All of `messages` if it holds nothing but system messages.
pub fn skip_leading_system(messages: &[Message]) -> &[Message] {
    let first = messages.iter().position(|m| m.role != Role::System);
    &messages[first.unwrap_or(0)..]
}
