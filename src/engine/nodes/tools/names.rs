//! The names under which a model knows its tools.

use std::collections::HashSet;

use crate::engine::conversation::tool_name::{LONGEST, allowed};

/// Room for `_` and a number.
const SUFFIX: usize = 8;

/// In lower case, since some models change the case of a name.
pub(super) struct Names(HashSet<String>);

impl Names {
    pub fn beside<'a>(taken: impl Iterator<Item = &'a str>) -> Self {
        Self(taken.map(str::to_lowercase).collect())
    }

    /// The tool's own name if that is allowed and free, else one with its `owner`'s before it.
    pub fn take(&mut self, own: &str, owner: &str) -> String {
        let qualified = format!("{owner}_{own}");
        let numbered =
            (2_usize..).map(|it| format!("{}_{it}", allowed(&qualified, LONGEST - SUFFIX)));
        let mut names = [allowed(own, LONGEST), allowed(&qualified, LONGEST)]
            .into_iter()
            .chain(numbered);
        names
            .find(|name| self.0.insert(name.to_lowercase()))
            .unwrap_or_default()
    }
}
