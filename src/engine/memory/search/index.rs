//! An inverted index with phrases, scored by BM25.

use std::collections::HashMap;

use super::tokens;
use crate::engine::memory::Fact;

const K1: f64 = 1.2;
const B: f64 = 0.75;
const LEAST_IDF: f64 = 0.000_001;
/// The field that counts twice: as the second and as the fifth.
const SUMMARY: u8 = 1;

#[derive(Clone, Default)]
pub struct Index {
    /// Where each token stands, in order.
    occurrences: HashMap<String, Vec<Occurrence>>,
    /// The tokens in each memory.
    lengths: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    memory: u32,
    field: u8,
    position: u32,
}

impl Index {
    pub fn len(&self) -> usize {
        self.lengths.len()
    }

    pub fn add(&mut self, fact: &Fact) {
        let (entities, phrases) = (fact.entities.join(" "), fact.phrases.join(" "));
        let (memory, mut length) = (self.len() as u32, 0);
        for (field, text) in (0..).zip([&fact.title, &fact.text, &entities, &phrases]) {
            for (position, token) in (0..).zip(tokens(text)) {
                self.occurrences.entry(token).or_default().push(Occurrence {
                    memory,
                    field,
                    position,
                });
                length += if field == SUMMARY { 2 } else { 1 };
            }
        }
        self.lengths.push(length);
    }

    /// The place and the score of each memory that holds one of the keywords.
    pub fn scores(&self, keywords: &[&str], weights: [f64; 5]) -> Vec<(usize, f64)> {
        let [title, summary, entities, phrases, summary_again] = weights;
        let weights = [title, summary + summary_again, entities, phrases];
        let count = self.len() as f64;
        let average = self.lengths.iter().copied().map(f64::from).sum::<f64>() / count;

        let mut scores = vec![None; self.len()];
        for keyword in keywords {
            let found = self.phrase(&tokens(keyword));
            let by_memory = || found.chunk_by(|a, b| a.memory == b.memory);
            let holders = by_memory().count() as f64;
            let idf = ((count - holders + 0.5) / (holders + 0.5)).ln();
            let idf = if idf > 0.0 { idf } else { LEAST_IDF };
            for within in by_memory() {
                let place = within[0].memory as usize;
                let f: f64 = within.iter().map(|at| weights[usize::from(at.field)]).sum();
                let damping = K1 * (1.0 - B + B * f64::from(self.lengths[place]) / average);
                *scores[place].get_or_insert(0.0) += idf * (f * (K1 + 1.0) / (f + damping));
            }
        }
        let scores = scores.into_iter().enumerate();
        scores
            .filter_map(|(place, score)| Some((place, score?)))
            .collect()
    }

    /// Where these tokens start to stand in a row.
    fn phrase(&self, tokens: &[String]) -> Vec<Occurrence> {
        let of = |token| self.occurrences.get(token).map_or(&[][..], Vec::as_slice);
        let mut starts = tokens.first().map(of).unwrap_or_default().to_vec();
        for (offset, token) in (0..).zip(tokens).skip(1) {
            // Both lists are in order, so one walk through them will do.
            let mut later = of(token).iter().peekable();
            starts.retain(|start| {
                let position = start.position + offset;
                let wanted = Occurrence { position, ..*start };
                while later.next_if(|other| **other < wanted).is_some() {}
                later.peek() == Some(&&wanted)
            });
        }
        starts
    }
}
