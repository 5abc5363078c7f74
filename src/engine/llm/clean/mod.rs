//! Cleans a reply while it arrives.
//!
//! Each step holds back only what it may still change, so the result is the same however the text
//! is cut, and no step looks at the same text over and over.

mod edges;
mod thinking;

use crate::engine::config::{Endpoint, User};
use crate::engine::conversation::{ASSISTANT_CUE, FRESH_STAMP};
use edges::{Label, Opening, TrailingSpace};
use thinking::Thinking;

/// A node's part of the cleaning. The rest is the endpoint's and the user's.
#[derive(Clone, Copy, Default)]
pub struct NodeCleaning<'a> {
    /// The first of these that the reply starts with is removed.
    pub prefixes: &'a [String],
    /// Remove an echo of the newest relative timestamp.
    pub strip_stamp: bool,
    /// The label, such as `Ann:`, to put before a reply that names no speaker.
    pub speaker: Option<&'a str>,
    /// The text goes on from an earlier reply, so it keeps its leading white space and gets no label.
    pub continues: bool,
}

#[derive(Clone)]
pub struct Cleaner {
    thinking: Thinking,
    opening: Opening,
    trailing_space: Option<TrailingSpace>,
    label: Label,
}

#[derive(Default)]
pub struct Cleaned {
    pub text: String,
    /// From inside a think block.
    pub thought: String,
}

impl Cleaner {
    pub fn new(user: &User, endpoint: &Endpoint, node: &NodeCleaning) -> Self {
        let endpoint_prefixes = endpoint.prefixes.iter().filter(|_| endpoint.remove_prefix);
        let only_if = |on: bool, prefix: &str| Vec::from_iter(on.then(|| prefix.to_owned()));
        let removals = [
            node.prefixes.to_vec(),
            endpoint_prefixes
                .map(|prefix| prefix.trim().to_owned())
                .collect(),
            only_if(node.strip_stamp, FRESH_STAMP),
            only_if(user.cues_assistant(), ASSISTANT_CUE),
        ];
        let is_removed = |cue| user.cues_assistant() && cue == ASSISTANT_CUE;
        Self {
            thinking: Thinking::new(endpoint),
            opening: Opening::new(removals.into(), !node.continues),
            trailing_space: endpoint.trim_replies.then(TrailingSpace::default),
            label: Label::new(
                node.speaker
                    .filter(|cue| !node.continues && !is_removed(*cue)),
            ),
        }
    }

    /// What is settled once `text` has come. After the `last` text, that is all the rest.
    pub fn push(&mut self, text: &str, last: bool) -> Cleaned {
        let Cleaned { text, thought } = self.thinking.push(text, last);
        let mut text = self.opening.push(text, last);
        if let Some(trailing_space) = &mut self.trailing_space {
            text = trailing_space.push(&text);
        }
        let text = self.label.push(text, last);
        Cleaned { text, thought }
    }
}
