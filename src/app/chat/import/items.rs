//! Cuts JSON that arrives in pieces into its items: the elements of a list, or the lines of JSON Lines.

use serde::de::IgnoredAny;

#[derive(Default)]
pub(super) struct Items {
    text: String,
    /// How much of `text` has been given out.
    taken: usize,
    /// An unfinished item is parsed again only once it has doubled, which keeps the work linear.
    wanted: usize,
    has_ended: bool,
    is_in_damage: bool,
}

pub(super) struct Damaged;

/// After damage, this is the only sure start of an item.
const NEXT_LINE: &str = "\n{";

impl Items {
    pub fn push(&mut self, piece: &str) {
        self.text.drain(..std::mem::take(&mut self.taken));
        self.text.push_str(piece);
    }

    pub fn end(&mut self) {
        self.has_ended = true;
    }

    /// None until more has been pushed.
    pub fn next(&mut self) -> Option<Result<String, Damaged>> {
        if self.is_in_damage {
            self.skip_damage()?;
        }
        let is_filler = |c: char| c.is_whitespace() || "[],\u{feff}".contains(c);
        let rest = self.text[self.taken..].trim_start_matches(is_filler);
        self.taken = self.text.len() - rest.len();
        if rest.len() < self.wanted && !self.has_ended {
            return None;
        }
        // The parser takes a number that is cut after its sign or its point for damage.
        let is_in_number = |c: char| !self.has_ended && "+-.eE".contains(c);
        let rest = rest.trim_end_matches(is_in_number);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        self.wanted = 0;
        match values.next()? {
            Ok(_) => {
                self.taken += values.byte_offset();
                Some(Ok(rest[..values.byte_offset()].to_owned()))
            }
            Err(error) if error.is_eof() && !self.has_ended => {
                self.wanted = 2 * rest.len();
                None
            }
            Err(_) => {
                self.is_in_damage = true;
                Some(Err(Damaged))
            }
        }
    }

    fn skip_damage(&mut self) -> Option<()> {
        let rest = &self.text[self.taken..];
        let next = rest.find(NEXT_LINE);
        // The next piece may begin with the brace.
        self.taken += next.unwrap_or(rest.strip_suffix('\n').unwrap_or(rest).len());
        next.map(|_| self.is_in_damage = false)
    }
}
