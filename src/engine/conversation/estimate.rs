/// A model-independent guess at the number of tokens in `text`, on the high side.
pub fn estimate(text: &str) -> usize {
    let (words, characters) = words_and_characters(text);
    ((words as f64 * 1.35).max(characters as f64 / 3.5) * 1.1) as usize
}

fn words_and_characters(text: &str) -> (usize, usize) {
    // Trimming measures hundreds of messages in each turn, and ASCII needs no decoding.
    let (mut words, mut follows_space) = (0, true);
    for byte in text.as_bytes() {
        if !byte.is_ascii() {
            return (text.split_whitespace().count(), text.chars().count());
        }
        let is_space = matches!(byte, b' ' | b'\t'..=b'\r');
        words += usize::from(follows_space && !is_space);
        follows_space = is_space;
    }
    (words, text.len())
}
