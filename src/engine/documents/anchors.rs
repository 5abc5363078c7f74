//! The anchors of headings. The manual's builder includes this file too, so that citations find its headings.

use std::collections::HashMap;

/// How many headings of one page have had each anchor so far.
#[derive(Default)]
pub(crate) struct Anchors(HashMap<String, usize>);

impl Anchors {
    /// As GitHub and most site generators make it.
    pub fn add(&mut self, heading: &str) -> String {
        let kept = heading.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
        let anchor = kept.to_lowercase().replace(' ', "-");
        let uses = self.0.entry(anchor.clone());
        match *uses.and_modify(|it| *it += 1).or_default() {
            0 => anchor,
            earlier => format!("{anchor}-{earlier}"),
        }
    }
}
