//! Removes the first think block.

use std::mem;
use std::ops::Range;

use super::Cleaned;
use crate::engine::config::Endpoint;

#[derive(Clone)]
pub struct Thinking {
    opening_tag: String,
    closing_tag: String,
    state: State,
    /// What may be the start of the opening tag; or the block so far, in case it never closes.
    held: String,
}

#[derive(Clone, Copy)]
enum State {
    /// The opening tag may come after at most `grace` more characters.
    Before {
        grace: usize,
    },
    /// The closing tag does not start in the first `searched` bytes that are held.
    Inside {
        searched: usize,
    },
    After,
}

impl Thinking {
    pub fn new(endpoint: &Endpoint) -> Self {
        let (opening_tag, closing_tag) = (&endpoint.opening_think_tag, &endpoint.closing_think_tag);
        let state = if !endpoint.remove_thinking || opening_tag.is_empty() || closing_tag.is_empty()
        {
            State::After
        } else if endpoint.only_closing_think_tag {
            State::Inside { searched: 0 }
        } else {
            State::Before {
                grace: endpoint.opening_tag_grace,
            }
        };
        Self {
            opening_tag: opening_tag.clone(),
            closing_tag: closing_tag.clone(),
            state,
            held: String::new(),
        }
    }

    pub fn push(&mut self, text: &str, last: bool) -> Cleaned {
        self.held.push_str(text);
        let mut cleaned = Cleaned::default();
        if let State::Before { grace } = self.state {
            cleaned.text = self.up_to_block(grace);
        }
        if let State::Inside { searched } = self.state {
            cleaned.thought = self.through_block(searched);
        }
        if last || matches!(self.state, State::After) {
            self.state = State::After;
            cleaned.text.push_str(&mem::take(&mut self.held));
        }
        cleaned
    }

    /// Gives up the text that is surely before the block.
    fn up_to_block(&mut self, grace: usize) -> String {
        let Search { place, whole } = find(&self.held, &self.opening_tag);
        let before: String = self.held.drain(..place.start).collect();
        self.state = match grace.checked_sub(before.chars().count()) {
            None => State::After,
            Some(_) if whole => State::Inside {
                searched: place.len(),
            },
            Some(grace) => State::Before { grace },
        };
        before
    }

    /// Gives the text that is newly known to be inside the block, and drops the block if it closes.
    fn through_block(&mut self, searched: usize) -> String {
        let (_, new) = self.held.split_at(searched);
        let Search { place, whole } = find(new, &self.closing_tag);
        let thought = new.split_at(place.start).0.to_owned();
        self.state = if whole {
            self.held.drain(..searched + place.end);
            State::After
        } else {
            State::Inside {
                searched: searched + place.start,
            }
        };
        thought
    }
}

/// The first tag in a text; else as much of one as the text ends in, which may be nothing.
struct Search {
    place: Range<usize>,
    whole: bool,
}

fn find(text: &str, tag: &str) -> Search {
    let at = |(start, _)| {
        let mut rest = text.get(start..)?.chars();
        let mut whole = true;
        for wanted in tag.chars() {
            match rest.next() {
                Some(found) if found.to_lowercase().eq(wanted.to_lowercase()) => {}
                Some(_) => return None,
                None => whole = false,
            }
        }
        let place = start..text.len() - rest.as_str().len();
        Some(Search { place, whole })
    };
    text.char_indices().find_map(at).unwrap_or(Search {
        place: text.len()..text.len(),
        whole: false,
    })
}
