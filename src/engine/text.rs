//! Small operations on texts that several parts share.

use xxhash_rust::xxh64::Xxh64;

/// With `\n` for every line ending.
pub(crate) fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A hash of `texts`, in order. Stored results and indexes are found by it, so it must not change.
pub(crate) fn hash_of<'a>(texts: impl Iterator<Item = &'a str>) -> u64 {
    let mut hash = Xxh64::new(0);
    for text in texts {
        hash.update(text.as_bytes());
        // No text holds this byte.
        hash.update(&[0xff]);
    }
    hash.digest()
}

/// The first `most` characters, with an ellipsis if there are more.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text.split_at(end).0.trim_end()),
        None => text.to_owned(),
    }
}

/// At most about `most` characters, of which the last say how many are left out.
pub(crate) fn cut_with_note(text: &str, most: usize) -> String {
    const NOTE_CHARACTERS: usize = 60;
    let length = text.chars().count();
    if length <= most {
        return text.to_owned();
    }
    let kept = most.saturating_sub(NOTE_CHARACTERS);
    let start = String::from_iter(text.chars().take(kept));
    format!(
        "{start}\n[Cut here: {} more characters are left out.]",
        length - kept
    )
}

/// Whether it is only whitespace. Unlike a `trim`, it is mostly decided by the first byte, which counts in a chat of thousands of messages.
pub(crate) fn is_blank(text: &str) -> bool {
    match text.as_bytes() {
        [] => true,
        [b'!'..=b'~', ..] => false,
        _ => text.trim_start().is_empty(),
    }
}
