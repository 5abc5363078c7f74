//! The names that every provider takes for a tool, in a definition and in an earlier call.

pub(crate) const LONGEST: usize = 64;

/// Gemini refuses a name that starts with a digit or a hyphen.
pub(crate) fn allowed(name: &str, length: usize) -> String {
    let start = (!name.starts_with(|c: char| !c.is_ascii_digit() && c != '-')).then_some('_');
    let replaced = |c: char| {
        if c.is_ascii_alphanumeric() || c == '-' {
            c
        } else {
            '_'
        }
    };
    start
        .into_iter()
        .chain(name.chars().map(replaced))
        .take(length)
        .collect()
}
