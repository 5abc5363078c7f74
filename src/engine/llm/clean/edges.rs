//! The steps of cleaning that act on the start and the end of a reply.

use std::collections::VecDeque;
use std::mem;

/// Removes leading white space and unwanted prefixes.
#[derive(Clone)]
pub struct Opening {
    /// Each step removes the first of its prefixes that the text then starts with.
    steps: VecDeque<Vec<String>>,
    /// Whether white space is dropped until something else comes.
    trims: bool,
    held: String,
}

impl Opening {
    pub fn new(mut steps: VecDeque<Vec<String>>, trims: bool) -> Self {
        for prefixes in &mut steps {
            prefixes.retain(|prefix| !prefix.is_empty());
        }
        Self {
            steps,
            trims,
            held: String::new(),
        }
    }

    pub fn push(&mut self, text: String, last: bool) -> String {
        if self.steps.is_empty() && !self.trims {
            return text;
        }
        self.held.push_str(&text);
        loop {
            if self.trims {
                self.held = self.held.trim_start().to_owned();
                self.trims = self.held.is_empty();
            }
            let Some(prefixes) = self.steps.front() else {
                return mem::take(&mut self.held);
            };
            for prefix in prefixes {
                if let Some(rest) = self.held.strip_prefix(prefix) {
                    (self.held, self.trims) = (rest.to_owned(), true);
                    break;
                }
                if !last && prefix.starts_with(&self.held) {
                    return String::new();
                }
            }
            self.steps.pop_front();
        }
    }
}

/// Holds white space back until something else follows it.
#[derive(Clone, Default)]
pub struct TrailingSpace(String);

impl TrailingSpace {
    pub fn push(&mut self, text: &str) -> String {
        let (words, space) = text.split_at(text.trim_end().len());
        let settled = match words {
            "" => String::new(),
            words => mem::take(&mut self.0) + words,
        };
        self.0.push_str(space);
        settled
    }
}

/// Puts the speaker's label before a reply that names no speaker.
#[derive(Clone)]
pub struct Label {
    /// None once it is decided.
    cue: Option<String>,
    held: String,
    has_whole_word: bool,
}

impl Label {
    pub fn new(cue: Option<&str>) -> Self {
        Self {
            cue: cue.map(str::to_owned),
            held: String::new(),
            has_whole_word: false,
        }
    }

    pub fn push(&mut self, text: String, last: bool) -> String {
        let Some(cue) = self.cue.as_deref() else {
            return text;
        };
        self.has_whole_word |= text.contains(' ');
        self.held.push_str(&text);
        let held = self.held.as_str();
        let label = if held.starts_with(cue) {
            None
        } else if !last && (!self.has_whole_word || cue.starts_with(held)) {
            return String::new();
        } else {
            let first_word = held.split(' ').next().unwrap_or_default();
            (!first_word.ends_with(':')).then(|| format!("{cue} "))
        };
        self.cue = None;
        label.unwrap_or_default() + &mem::take(&mut self.held)
    }
}
