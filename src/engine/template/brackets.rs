//! Placeholders such as `[TextChunk]`, which a node fills in after the variables.

use super::{Filled, Span, check_length};
use crate::engine::Result;

/// A placeholder with its brackets, and its value.
pub type Bracket<'a> = (&'static str, &'a str);

impl Filled {
    /// Only the text as it was written is searched: not what a variable or a placeholder brought in.
    pub fn with_brackets(self, brackets: &[Bracket]) -> Result<Self> {
        if brackets.is_empty() {
            return Ok(self);
        }
        let (mut filled, mut end) = (Self::default(), 0);
        let part = |range| self.text.get(range).unwrap_or_default();
        for span in &self.spans {
            filled.push_written(part(end..span.range.start), brackets)?;
            filled.push_value(&span.name, part(span.range.clone()))?;
            end = span.range.end;
        }
        filled.push_written(part(end..self.text.len()), brackets)?;
        Ok(filled)
    }

    fn push_written(&mut self, mut written: &str, brackets: &[Bracket]) -> Result<()> {
        while let Some((before, rest)) = written.split_once('[') {
            self.text.push_str(before);
            let mut known = brackets.iter();
            written = match known.find_map(|b| Some((b, rest.strip_prefix(b.0.get(1..)?)?))) {
                Some(((name, value), after)) => self.push_value(name, value).map(|()| after)?,
                None => {
                    self.text.push('[');
                    rest
                }
            };
        }
        self.text.push_str(written);
        Ok(())
    }

    fn push_value(&mut self, name: &str, value: &str) -> Result<()> {
        let range = self.text.len()..self.text.len() + value.len();
        check_length(range.end)?;
        self.text.push_str(value);
        let name = name.to_owned();
        self.spans.push(Span { name, range });
        Ok(())
    }
}
