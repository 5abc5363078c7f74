//! Rewrites a template from one syntax in the other.

use minijinja::machinery::Token;

use super::Syntax;
use super::jinja::VARIABLE_FILTER;
use super::jinja::tokens::{self, Placed};
use super::plain::{self, Parts, Piece, Placeholder};
use crate::engine::text::with_unix_line_ends;
use crate::engine::{Error, ErrorKind, Position, Result};

/// Names that mean something else to Jinja2.
const RESERVED: &[&str] = &[
    "False", "None", "True", "false", "none", "not", "self", "true",
];

/// A template that gives the same text, as long as its variables exist and hold no placeholders.
///
/// Every plain template has a Jinja2 form. Jinja2 has a plain form if it holds only text, comments
/// (which are dropped) and variables such as `{{ name }}` and `{{ a.b[0] }}`.
pub fn convert(source: &str, from: Syntax, to: Syntax) -> Result<String> {
    match (from, to) {
        (Syntax::Plain, Syntax::Jinja) => Ok(to_jinja(source)),
        (Syntax::Jinja, Syntax::Plain) => to_plain(&with_unix_line_ends(source)),
        _ => Ok(source.to_owned()),
    }
}

fn to_jinja(source: &str) -> String {
    let (mut out, mut text) = (String::new(), String::new());
    for piece in Parts::parse(source).pieces(source, &|_| false) {
        match piece {
            Piece::Text(more) => text.push_str(more),
            Piece::Placeholder(placeholder) => {
                push_jinja_text(&mut out, &std::mem::take(&mut text));
                out.extend(["{{ ", &expression(placeholder), " }}"]);
            }
        }
    }
    push_jinja_text(&mut out, &text);
    // Jinja2 drops the last one.
    if out.ends_with('\n') {
        out.push('\n');
    }
    out
}

fn push_jinja_text(out: &mut String, text: &str) {
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, chars.peek()) {
            ('{', None | Some('{' | '%' | '#' | '\r')) => out.push_str("{{ '{' }}"),
            ('\r', _) => out.push_str(r"{{ '\r' }}"),
            _ => out.push(c),
        }
    }
}

fn expression(placeholder: Placeholder) -> String {
    let (name, keys) = placeholder.path();
    let mut out = jinja_expression(name);
    if out != name && !keys.is_empty() {
        out = format!("({out})");
    }
    for key in keys {
        out.push_str(&match plain::as_index(key) {
            Some(index) => format!("[{index}]"),
            None if is_identifier(key) => format!(".{key}"),
            None => format!("[{}]", serde_json::Value::from(key)),
        });
    }
    out
}

/// What reads the variable `name`, also if Jinja2 cannot spell that.
pub(crate) fn jinja_expression(name: &str) -> String {
    match name {
        _ if is_identifier(name) && !RESERVED.contains(&name) => name.to_owned(),
        _ if name.contains(['\'', '\\']) => {
            format!("{}|{VARIABLE_FILTER}", serde_json::Value::from(name))
        }
        _ => format!("'{name}'|{VARIABLE_FILTER}"),
    }
}

fn is_identifier(name: &str) -> bool {
    let token = minijinja::machinery::tokenize(name, true, Default::default()).next();
    matches!(token, Some(Ok((Token::Ident(whole), _))) if whole == name)
}

fn to_plain(source: &str) -> Result<String> {
    let tokens = tokens::checked(source)?;
    let ends_part = |(token, _): &Placed| {
        matches!(
            token,
            Token::TemplateData(_) | Token::VariableEnd | Token::BlockEnd
        )
    };
    let plain_form = |part: &[Placed]| match part {
        [(Token::TemplateData(text), _)] => Ok(plain_text(text)),
        [(Token::VariableStart, _), inside @ .., _] => {
            plain_expression(inside).ok_or_else(|| no_plain_form(source, part))
        }
        _ => Err(no_plain_form(source, part)),
    };
    tokens.split_inclusive(ends_part).map(plain_form).collect()
}

fn plain_text(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn plain_expression(tokens: &[Placed]) -> Option<String> {
    use Token::*;
    let tokens: Vec<&Token> = tokens.iter().map(|(token, _)| token).collect();
    let (name, mut steps) = match tokens.as_slice() {
        [only @ (Str(_) | String(_))] => return literal(only).map(plain_text),
        [Str(name), Pipe, Ident(VARIABLE_FILTER)] => (*name, &[][..]),
        [
            ParenOpen,
            Str(name),
            Pipe,
            Ident(VARIABLE_FILTER),
            ParenClose,
            steps @ ..,
        ] => (*name, steps),
        [Ident(name), steps @ ..] if !RESERVED.contains(name) => (*name, steps),
        _ => return None,
    };
    let mut out = format!("{{{}", Some(name).filter(|name| plain::is_key(name))?);
    while !steps.is_empty() {
        let key;
        (key, steps) = match steps {
            [Dot, Ident(key), rest @ ..] => ((*key).to_owned(), rest),
            [Dot, Int(index), rest @ ..] | [BracketOpen, Int(index), BracketClose, rest @ ..] => {
                (index.to_string(), rest)
            }
            [BracketOpen, key, BracketClose, rest @ ..] => (literal(key)?.to_owned(), rest),
            _ => return None,
        };
        out.extend(["[", plain::is_key(&key).then_some(&key)?, "]"]);
    }
    Some(out + "}")
}

fn literal<'a>(token: &'a Token) -> Option<&'a str> {
    match token {
        Token::Str(text) => Some(text),
        Token::String(text) => Some(text),
        _ => None,
    }
}

fn no_plain_form(source: &str, tag: &[Placed]) -> Error {
    let start = tag.first().map_or(0, |(_, range)| range.start);
    let end = tag.last().map_or(0, |(_, range)| range.end);
    let cause = format!(
        "{} has no plain form. A plain template holds only text and variables, such as {{name}} \
         and {{name[key]}}.",
        &source[start..end]
    );
    Error::new(ErrorKind::Template, cause).at(Position::of(source, start))
}
