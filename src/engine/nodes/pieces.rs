//! Keeping the first or the last pieces of a text.

use serde_json::Value;

use crate::engine::Result;
use crate::engine::config::fields::{Field, FieldKind, FieldValue, Reader};

#[derive(Clone, Copy)]
pub enum End {
    Head,
    Tail,
}

impl End {
    /// `count` is at least 1. Empty pieces count.
    pub fn keep<'a>(self, text: &'a str, delimiter: &str, count: usize) -> &'a str {
        // Always from the left, since a delimiter such as `--` may overlap itself.
        let cuts = || text.match_indices(delimiter).map(|(at, _)| at);
        let kept = match self {
            Self::Head => cuts().nth(count - 1).map(|at| &text[..at]),
            Self::Tail => {
                let dropped = cuts().count().checked_sub(count);
                dropped
                    .and_then(|n| cuts().nth(n))
                    .map(|at| &text[at + delimiter.len()..])
            }
        };
        kept.unwrap_or(text)
    }
}

/// A JSON integer of 1 or more. Any other value reads as none, and gives a note, not an error.
#[derive(Clone, Copy)]
pub struct Count(pub Option<usize>);

impl Count {
    pub fn note(field: &str) -> String {
        format!("The field {field} must be a whole number of 1 or more.")
    }
}

impl FieldValue for Count {
    const KIND: FieldKind = FieldKind::Integer;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        let count = value.as_u64().filter(|count| *count >= 1);
        Ok(Self(
            count.map(|count| count.try_into().unwrap_or(usize::MAX)),
        ))
    }
}
