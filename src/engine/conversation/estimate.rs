/// A model-independent guess at the number of tokens in `text`, on the high side.
pub fn estimate(text: &str) -> usize {
    let (words, characters) = (word_count(text) as f64, text.chars().count() as f64);
    ((words * 1.35).max(characters / 3.5) * 1.1) as usize
}

fn word_count(text: &str) -> usize {
    if !text.is_ascii() {
        return text.split_whitespace().count();
    }
    // Trimming measures hundreds of messages in each turn, and bytes need no decoding.
    let (mut words, mut follows_space) = (0, true);
    for byte in text.as_bytes() {
        let is_space = matches!(byte, b' ' | b'\t'..=b'\r');
        words += usize::from(follows_space && !is_space);
        follows_space = is_space;
    }
    words
}
