//! The form in which searches compare text: lower case, and without accents.

use std::ops::RangeInclusive;

use unicode_normalization::char::decompose_canonical;

const COMBINING_ACCENTS: RangeInclusive<char> = '\u{300}'..='\u{36f}';
/// In later scripts a mark makes another letter, as in Russian `й` or Japanese `が`.
const LAST_LATIN_OR_GREEK: char = '\u{3ff}';

pub(crate) fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().filter_map(fold).collect()
}

/// `None` for an accent that is a character of its own.
pub(crate) fn fold(letter: char) -> Option<char> {
    if COMBINING_ACCENTS.contains(&letter) {
        return None;
    }
    let lower = letter.to_lowercase().next()?;
    let mut base = None;
    decompose_canonical(lower, |part| _ = base.get_or_insert(part));
    match base? {
        'ς' => Some('σ'),
        base if base <= LAST_LATIN_OR_GREEK && base.is_alphabetic() => Some(base),
        _ => Some(lower),
    }
}

/// Whether `text` holds each word of `query`, whatever their case and accents.
pub(crate) fn has_words(text: &str, query: &str) -> bool {
    let text = folded(text);
    folded(query)
        .split_whitespace()
        .all(|word| text.contains(word))
}
