//! The variables that a template box offers, and which of them fit what has been typed.

use serde::Serialize;

use crate::engine::template::jinja_expression;
use crate::engine::variables::{self, agent_number, built_in, everyday_name};

/// How many of the built-in variables are offered before a workflow's own.
const LEADING: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Suggestion {
    /// As a template has it.
    pub name: String,
    /// As Jinja2 has it.
    pub expression: String,
    /// Its name by meaning, such as "Output of Classify". Empty if it has none.
    pub label: String,
    /// A few words beside the name, such as its value.
    pub detail: String,
    /// Shown while it is the chosen one.
    pub help: String,
}

impl Suggestion {
    /// With the label of the built-in variable `name`, if there is one.
    pub fn new(name: String, detail: String, help: String) -> Self {
        let label = variables::label(&name).unwrap_or_default();
        let expression = jinja_expression(&name);
        Self {
            name,
            expression,
            label,
            detail,
            help,
        }
    }

    /// The variables that every node has.
    pub fn built_in() -> Vec<Self> {
        let suggest = |(name, help)| Self::new(name, String::new(), help);
        built_in().into_iter().map(suggest).collect()
    }

    /// Lower is better. None if one of the `typed` words is nowhere in it.
    fn distance(&self, typed: &str) -> Option<u8> {
        let name = self.name.to_lowercase();
        let synonyms = everyday_name(&self.name).map_or("", |it| it.synonyms);
        let meaning = format!("{} {synonyms}", self.label).to_lowercase();
        let fits = [
            name == typed,
            // An underscore shows that a name is being typed.
            name.starts_with(typed) && (typed.contains('_') || self.label.is_empty()),
            holds_words(&meaning, typed),
            name.starts_with(typed),
            name.contains(typed) || holds_words(&name, typed),
        ];
        (0..).zip(fits).find(|it| it.1).map(|it| it.0)
    }
}

/// Those of `all` whose label, name or synonyms fit `typed`, the most useful first.
pub fn matching<'a>(all: &'a [Suggestion], typed: &str) -> Vec<&'a Suggestion> {
    let typed = typed.trim().to_lowercase();
    let built_in = built_in();
    let usefulness = |name: &str| match everyday_name(name) {
        Some(known) if known.rank < LEADING => known.rank,
        Some(known) => known.rank + 1,
        None if built_in.iter().any(|it| it.0 == name) => usize::MAX,
        None => LEADING,
    };
    let rank = |it: &'a Suggestion| {
        let distance = if typed.is_empty() {
            0
        } else {
            it.distance(&typed)?
        };
        // Of "Output of Draft" and "Output of Draft, last round", the first is all typed.
        let is_partial = typed.is_empty() || it.label.to_lowercase() != typed;
        Some(((distance, is_partial, usefulness(&it.name)), it))
    };
    let mut found: Vec<_> = all.iter().filter_map(rank).collect();
    found.sort_by_key(|it| it.0);
    found.into_iter().map(|it| it.1).collect()
}

/// Whether each `typed` word starts a word of `text`.
pub(crate) fn holds_words(text: &str, typed: &str) -> bool {
    words(typed).all(|start| words(text).any(|word| word.starts_with(start)))
}

/// Without the outputs and inputs, which are others in a workflow that is called.
pub fn for_child(mut all: Vec<Suggestion>) -> Vec<Suggestion> {
    all.retain(|it| {
        ["Output", "Input"]
            .iter()
            .all(|end| agent_number(&it.name, end).is_none())
    });
    all
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}
