//! A filled-in template for a reader with a grammar, such as a URL or a condition. It tells what
//! the author wrote from what the variables brought in.

use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct Composed {
    pub text: String,
    /// By their starts. A custom string is followed by the values that were filled into it.
    pub values: Vec<Inserted>,
}

/// The value of a placeholder or of a printed expression.
#[derive(Clone, Debug)]
pub(crate) struct Inserted {
    pub range: Range<usize>,
    pub origin: Origin,
    pub handling: Handling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A custom or user-wide variable.
    Author,
    Conversation,
    /// An output, an input, or a name that Jinja2 has set.
    Other,
}

/// What a Jinja2 expression has done about escaping its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Handling {
    #[default]
    None,
    /// It uses `tojson`, or writes backslashes of its own.
    EscapedForJson,
    /// It replaces spaces by `+`.
    Pluses,
    /// It ends in `|safe`.
    Verbatim,
}

impl Handling {
    pub fn of(expression: &str) -> Self {
        match expression.rsplit_once('|').map(|(_, name)| name.trim()) {
            Some("safe") => Self::Verbatim,
            _ => Self::within(expression),
        }
    }

    /// What any part of this Jinja2 does.
    pub fn within(jinja: &str) -> Self {
        if jinja.contains("tojson") || jinja.contains("replace(") && jinja.contains('\\') {
            Self::EscapedForJson
        } else if jinja.contains("'+')") || jinja.contains("\"+\")") {
            Self::Pluses
        } else {
            Self::None
        }
    }
}

impl Composed {
    /// As if the author had written `start` before it.
    pub fn prepend(&mut self, start: &str) {
        self.text.insert_str(0, start);
        for Inserted { range, .. } in &mut self.values {
            *range = range.start + start.len()..range.end + start.len();
        }
    }

    /// Where the values lie, without the verbatim ones: first those of the template itself, then
    /// those within its custom strings. Each list is in order.
    pub fn levels(&self) -> [Vec<Range<usize>>; 2] {
        let [mut outer, mut inner] = [Vec::<Range<usize>>::new(), Vec::new()];
        for value in self
            .values
            .iter()
            .filter(|it| it.handling != Handling::Verbatim)
        {
            match outer.last() {
                Some(last) if value.range.start < last.end => inner.push(value.range.clone()),
                _ => outer.push(value.range.clone()),
            }
        }
        [outer, inner]
    }
}
