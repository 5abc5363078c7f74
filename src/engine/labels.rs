//! Finds which of a set of labels a text names.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// Labels that differ only in case, Markdown or punctuation are one label.
#[derive(Default)]
pub(crate) struct Labels {
    /// Each as it was first written, with its words.
    all: Vec<(String, Vec<String>)>,
    by_words: HashMap<Vec<String>, usize>,
    by_first_word: HashMap<String, Vec<usize>>,
}

impl Labels {
    /// The label's index. None if it has no words.
    pub fn add(&mut self, label: &str) -> Option<usize> {
        let words = words(label);
        if let Some(known) = self.by_words.get(&words) {
            return Some(*known);
        }
        let (index, first) = (self.all.len(), words.first()?.clone());
        self.by_first_word.entry(first).or_default().push(index);
        self.by_words.insert(words.clone(), index);
        self.all.push((label.to_owned(), words));
        Some(index)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn name(&self, index: usize) -> &str {
        self.all.get(index).map_or("", |(name, _)| name)
    }

    /// The label that `text` is, else those that it holds as whole words. A label inside a longer one
    /// that it also holds does not count. The text *matches* a label if this gives exactly one.
    pub fn named_in(&self, text: &str) -> Vec<usize> {
        let words = words(text);
        if let Some(label) = self.by_words.get(&words) {
            return vec![*label];
        }
        let mut held = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let candidates = self.by_first_word.get(word).into_iter().flatten();
            held.extend(candidates.filter(|it| words[at..].starts_with(&self.all[**it].1)));
        }
        held.sort_unstable();
        held.dedup();
        let is_inside_another = |label: &usize| {
            let inner = &self.all[*label].1;
            let mut others = held.iter().filter(|other| *other != label);
            others.any(|other: &usize| {
                self.all[*other]
                    .1
                    .windows(inner.len())
                    .any(|it| it == inner)
            })
        };
        let outermost = held.iter().filter(|label| !is_inside_another(label));
        outermost.copied().collect()
    }
}

/// Whether `text` starts with `label` as whole words.
pub(crate) fn starts_with(text: &str, label: &str) -> bool {
    words(text).starts_with(&words(label))
}

/// Whether `text` could be a label.
pub(crate) fn has_words(text: &str) -> bool {
    !words(text).is_empty()
}

/// In lower case. Signs that tell labels apart stay, as in `-1`, `C#` and `A+`.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let mut letters = text.nfc().flat_map(char::to_lowercase).peekable();
    while let Some(letter) = letters.next() {
        let is_kept = match letter {
            '\'' | '’' | '\u{fe0f}' => continue,
            '-' => word.is_empty() && letters.peek().is_some_and(char::is_ascii_digit),
            '#' | '+' => !word.is_empty(),
            _ => !is_separator(letter),
        };
        if !is_kept || stands_alone(letter) {
            words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
            words.extend(is_kept.then(|| letter.to_string()));
        } else {
            word.push(letter);
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

fn is_separator(letter: char) -> bool {
    let is_punctuation = matches!(
        letter,
        '\0'..='\u{bf}' | '،' | '؟' | '।' | '\u{2000}'..='\u{206f}' | '\u{3000}'..='\u{303f}' | '\u{ff01}'..='\u{ff65}'
    );
    letter.is_whitespace() || (is_punctuation && !letter.is_alphanumeric())
}

/// Symbols, emoji, and the Chinese and Japanese scripts, which put no spaces between words.
fn stands_alone(letter: char) -> bool {
    matches!(letter, '\u{2190}'..='\u{2bff}' | '\u{3040}'..='\u{9fff}' | '\u{1f000}'..)
}
