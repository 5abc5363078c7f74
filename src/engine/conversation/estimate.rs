/// A model-independent guess at the number of tokens in `text`, on the high side.
pub fn estimate(text: &str) -> usize {
    let words = text.split_whitespace().count() as f64;
    let characters = text.chars().count() as f64;
    ((words * 1.35).max(characters / 3.5) * 1.1) as usize
}
