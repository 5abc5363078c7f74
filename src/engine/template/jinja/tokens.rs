//! A template's tokens, and a bound on how deep a tree they can make.

use std::ops::Range;

use minijinja::machinery::{Token, tokenize};

use crate::engine::limits::JINJA_CHAIN;
use crate::engine::{Error, ErrorKind, Position, Result};

/// A token and its bytes in the source.
pub type Placed<'a> = (Token<'a>, Range<usize>);

/// The tokens of a template that is valid Jinja2.
pub fn checked(source: &str) -> Result<Vec<Placed<'_>>> {
    let tokens = of(source);
    if let Some(offset) = end_of_long_chain(&tokens) {
        let cause = format!(
            "the limit is {JINJA_CHAIN} names and operators in one expression, and as many elif \
             branches in one if. Split it up."
        );
        return Err(Error::new(ErrorKind::Limit, cause).at(Position::of(source, offset)));
    }
    super::check_syntax(source)?;
    Ok(tokens)
}

/// The tokens up to the first that cannot be read.
pub(super) fn of(source: &str) -> Vec<Placed<'_>> {
    tokenize(source, false, Default::default())
        .map_while(Result::ok)
        .map(|(token, at)| (token, at.start_offset as usize..at.end_offset as usize))
        .collect()
}

/// minijinja bounds nested brackets and blocks, but follows `a + b + …` and `elif` by recursion
/// until the stack ends.
fn end_of_long_chain(tokens: &[Placed]) -> Option<usize> {
    let (mut expression, mut branches) = (Chain::default(), Chain::default());
    let mut starts_statement = false;
    for (token, range) in tokens {
        match token {
            Token::VariableStart | Token::BlockStart => expression = Chain::default(),
            Token::Ident("if") if starts_statement => branches.open(),
            Token::Ident("elif") if starts_statement => branches.length += 1,
            Token::Ident("endif") if starts_statement => branches.length = branches.close().0,
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => expression.open(),
            Token::Comma => expression.next_item(),
            Token::ParenClose | Token::BracketClose | Token::BraceClose => {
                expression.length = expression.close().1 + 1;
            }
            Token::Str(_) | Token::String(_) | Token::Int(_) | Token::Float(_) => {}
            _ => expression.length += 1,
        }
        starts_statement = matches!(token, Token::BlockStart);
        if expression.length.max(branches.length) > JINJA_CHAIN {
            return Some(range.start);
        }
    }
    None
}

/// Counts the links of a chain. Items that stand side by side do not add up.
#[derive(Default)]
struct Chain {
    length: usize,
    /// For each open group: the length at its start, and the greatest within it.
    groups: Vec<(usize, usize)>,
}

impl Chain {
    fn open(&mut self) {
        self.groups.push((self.length, self.length));
    }

    fn next_item(&mut self) {
        if let Some((start, greatest)) = self.groups.last_mut() {
            *greatest = self.length.max(*greatest);
            self.length = *start;
        }
    }

    fn close(&mut self) -> (usize, usize) {
        let (start, greatest) = self.groups.pop().unwrap_or_default();
        (start, greatest.max(self.length))
    }
}
