//! The API types and prompt templates that need no file.

/// Paths and texts. A user's file at the same path wins.
pub const BUILT_IN: &[(&str, &str)] = &[];

pub fn text(path: &str) -> Option<&'static str> {
    let (_, text) = BUILT_IN.iter().find(|(known, _)| *known == path)?;
    Some(text)
}
