//! The cards of the Workflows screen, in their groups.

use std::collections::HashMap;

use super::report::{Report, Verdict};
use crate::app::setup::{Choice, listed};
use crate::engine::config::Files;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Card {
    pub choice: Choice,
    pub description: String,
    pub verdict: Verdict,
    pub group: Group,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Own,
    Samples,
    /// Those that need inputs, and so are not offered for chatting.
    Parts,
}

impl Card {
    pub fn all(report: &Report, files: &Files) -> Vec<Self> {
        let verdicts: HashMap<_, _> = report
            .workflows
            .iter()
            .map(|(it, verdict)| (it, *verdict))
            .collect();
        let cards = listed(files).into_iter().filter_map(|it| {
            let group = match (it.is_for_chat(), it.choice.is_sample()) {
                (false, _) => Group::Parts,
                (true, true) => Group::Samples,
                (true, false) => Group::Own,
            };
            Some(Self {
                verdict: *verdicts.get(&it.choice)?,
                choice: it.choice,
                description: it.synopsis.description,
                group,
            })
        });
        cards.collect()
    }

    /// Whether each word of `query` is in its name or its description.
    pub fn matches(&self, query: &str) -> bool {
        let text = format!("{} {}", self.choice.label, self.description).to_lowercase();
        query
            .to_lowercase()
            .split_whitespace()
            .all(|word| text.contains(word))
    }
}
