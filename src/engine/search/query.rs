//! Scores texts for a question in people's words.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::bm25::{saturation, smooth_idf};
use super::ranking::{Ranking, best};
use super::terms::TermIndex;
use super::words::{WordTerms, term, words};
use crate::engine::fold::folded;

/// Of a longer query, such as a pasted page, only the last words count. That is where a question tends to be.
const MOST_WORDS: usize = 256;
/// Feedback only reorders what the query has found. It weighs less than is usual, to stay close to the question.
const FEEDBACK_WEIGHT: f64 = 0.25;
const FEEDBACK_TEXTS: usize = 5;
const FEEDBACK_TERMS: usize = 10;
const TITLE_WEIGHT: f64 = 1.5;
/// At this place in its document, a text gains half as much from the title as the first.
const TITLE_HALF_PLACE: f64 = 3.0;
/// Only so many of the best texts gain from it.
const TITLE_TEXTS: usize = 200;
const PART_WEIGHT: f64 = 0.4;
const TYPO_WEIGHT: f64 = 0.7;
const MOST_TYPOS: usize = 4;
/// In a shorter word, one wrong letter mostly gives another word.
const TYPO_LENGTHS: RangeInclusive<usize> = 5..=30;

/// English words that say nothing of a topic, sorted.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "all", "also", "am", "an", "and", "any", "anyone", "are", "as", "at", "be", "been",
    "before", "being", "between", "both", "but", "by", "can", "could", "d", "did", "do", "does", "doing",
    "each", "for", "from", "had", "has", "have", "having", "he", "her", "here", "him", "his", "how", "i",
    "if", "in", "into", "is", "it", "its", "just", "ll", "m", "may", "me", "might", "much", "must", "my",
    "of", "on", "or", "other", "our", "over", "please", "re", "s", "shall", "she", "should", "so", "some",
    "such", "t", "tell", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this",
    "those", "through", "to", "under", "up", "us", "ve", "very", "was", "we", "were", "what", "when", "where",
    "whether", "which", "while", "who", "whom", "whose", "why", "will", "with", "would", "you", "your",
];

type Weights = BTreeMap<String, f64>;

/// Texts and their indexes. They are numbered through all of these.
pub(crate) struct Corpus<'a> {
    pub indexes: Vec<&'a TermIndex>,
    pub text: &'a dyn Fn(usize) -> &'a str,
    /// The title of a text's document, and how many of its texts come before it.
    pub title: &'a dyn Fn(usize) -> (&'a str, usize),
}

impl Corpus<'_> {
    /// The best of the texts that hold a term of `query`.
    pub fn rank(&self, query: &str, limit: usize) -> Ranking {
        let asked = weighted_terms(query, &|term| self.holders(term));
        let mut scores: Vec<_> = self
            .scores(&asked)
            .into_iter()
            .enumerate()
            .filter(|(_, it)| *it > 0.0)
            .collect();
        self.favour_named_documents(&asked, &mut scores);
        let leaders = best(scores.clone(), FEEDBACK_TEXTS);
        let related = self.related_terms(scores.iter().filter(|(text, _)| leaders.contains(text)));
        let (bonus, weight) = (
            self.scores(&related),
            FEEDBACK_WEIGHT * asked.values().sum::<f64>(),
        );
        for (text, score) in &mut scores {
            // Many questions have one answer, which the query itself finds best.
            let is_best = leaders.first() == Some(text);
            *score += if is_best {
                f64::INFINITY
            } else {
                weight * bonus[*text]
            };
        }
        best(scores, limit)
    }

    /// A question that holds a document's whole title is most likely answered by its first texts.
    fn favour_named_documents(&self, asked: &Weights, scores: &mut [(usize, f64)]) {
        let worth = |title| {
            let terms = words(title)
                .filter(|it| is_telling(it))
                .flat_map(|it| WordTerms::of(it).whole);
            let idf = |term: String| {
                asked
                    .contains_key(&term)
                    .then(|| smooth_idf(self.holders(&term), self.len()))
            };
            terms.map(idf).sum::<Option<f64>>().unwrap_or_default()
        };
        let mut titles = BTreeMap::new();
        for text in best(scores.to_vec(), TITLE_TEXTS) {
            let (title, place) = (self.title)(text);
            let worth = *titles.entry(title).or_insert_with(|| worth(title));
            if let Ok(at) = scores.binary_search_by_key(&text, |(text, _)| *text) {
                scores[at].1 += TITLE_WEIGHT * worth / (1.0 + place as f64 / TITLE_HALF_PLACE);
            }
        }
    }

    /// The BM25 score of each text.
    fn scores(&self, weights: &Weights) -> Vec<f64> {
        let (count, lengths) = (
            self.len(),
            self.indexes.iter().flat_map(|index| &index.lengths),
        );
        let average = lengths.copied().map(f64::from).sum::<f64>() / count as f64;
        let mut scores = vec![0.0; count];
        for (term, weight) in weights {
            let (weight, mut first) = (weight * smooth_idf(self.holders(term), count), 0);
            for index in &self.indexes {
                for (text, times) in index.holders(term) {
                    // A stored index may be damaged.
                    if let Some(length) = index.lengths.get(text) {
                        scores[first + text] += weight * saturation(times.into(), *length, average);
                    }
                }
                first += index.len();
            }
        }
        scores
    }

    /// Pseudo-relevance feedback, as in RM3: the terms that mark out the best texts. Their weights add up to 1.
    fn related_terms<'s>(&self, leaders: impl Iterator<Item = &'s (usize, f64)>) -> Weights {
        let mut uses = BTreeMap::<&str, Vec<(usize, f64)>>::new();
        for (text, score) in leaders {
            let words: Vec<_> = words((self.text)(*text)).collect();
            let share = score / words.len() as f64;
            words
                .into_iter()
                .for_each(|word| uses.entry(word).or_default().push((*text, share)));
        }
        // A word of one text alone would only raise that text.
        uses.retain(|word, uses| is_telling(word) && uses.iter().any(|it| it.0 != uses[0].0));
        let mut by_term = Weights::new();
        for (word, uses) in uses {
            for term in WordTerms::of(word).whole {
                *by_term.entry(term).or_default() +=
                    uses.iter().map(|(_, share)| share).sum::<f64>();
            }
        }
        let (terms, count) = (Vec::from_iter(by_term), self.len());
        let worth = terms
            .iter()
            .map(|(term, weight)| weight * smooth_idf(self.holders(term), count));
        let chosen = best(worth.enumerate().collect(), FEEDBACK_TERMS);
        let total: f64 = chosen.iter().map(|at| terms[*at].1).sum();
        chosen
            .into_iter()
            .map(|at| (terms[at].0.clone(), terms[at].1 / total))
            .collect()
    }

    fn len(&self) -> usize {
        self.indexes.iter().map(|index| index.len()).sum()
    }

    fn holders(&self, term: &str) -> usize {
        self.indexes
            .iter()
            .map(|index| index.holder_count(term))
            .sum()
    }
}

fn is_telling(word: &str) -> bool {
    STOP_WORDS
        .binary_search(&&*word.to_ascii_lowercase())
        .is_err()
}

fn weighted_terms(query: &str, holders: &dyn Fn(&str) -> usize) -> Weights {
    let mut words: Vec<_> = words(query).collect();
    words.drain(..words.len().saturating_sub(MOST_WORDS));
    if words.iter().any(|word| is_telling(word)) {
        words.retain(|word| is_telling(word));
    }
    let (mut weights, mut typos) = (BTreeMap::new(), 0);
    for word in words {
        let WordTerms { whole, parts } = WordTerms::of(word);
        let is_unknown = matches!(&*whole, [only] if holders(only) == 0);
        typos += usize::from(is_unknown);
        let meant = (is_unknown && typos <= MOST_TYPOS).then(|| corrected(word, holders));
        let whole = whole.into_iter().map(|term| (term, 1.0));
        let parts = parts.into_iter().map(|term| (term, PART_WEIGHT));
        let meant = meant.flatten().map(|term| (term, TYPO_WEIGHT));
        for (term, weight) in whole.chain(parts).chain(meant) {
            *weights.entry(term).or_default() += weight;
        }
    }
    weights
}

/// The commonest term of a word that is one edit away. Words are edited, not terms, since a typo can change a stem.
fn corrected(word: &str, holders: &dyn Fn(&str) -> usize) -> Option<String> {
    let letters: Vec<_> = folded(word).chars().filter(|it| *it != '_').collect();
    if !TYPO_LENGTHS.contains(&letters.len()) || letters.iter().any(|it| it.is_numeric()) {
        return None;
    }
    let mut candidates = BTreeSet::new();
    let mut add = |pieces: &[&[char]]| {
        let word = String::from_iter(pieces.concat());
        candidates.extend(is_telling(&word).then(|| term(&word)));
    };
    for at in 0..=letters.len() {
        let (head, tail) = letters.split_at(at);
        let rest = tail.get(1..).unwrap_or_default();
        add(&[head, rest]);
        if let [first, second, rest @ ..] = tail {
            add(&[head, &[*second, *first], rest]);
        }
        for letter in 'a'..='z' {
            add(&[head, &[letter], tail]);
            add(&[head, &[letter], rest]);
        }
    }
    let counted = candidates.into_iter().map(|term| (holders(&term), term));
    let (_, commonest) = counted.filter(|(holders, _)| *holders > 0).max()?;
    Some(commonest)
}
