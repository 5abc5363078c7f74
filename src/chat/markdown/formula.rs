//! Tells formulas from prices, shell variables and escaped brackets.

use std::ops::Range;

use super::Formula;
use super::mask::ANGLE;

/// Finds the formulas of `text` that lie outside the ranges of `code`, which are in order.
pub fn find(text: &str, code: impl Iterator<Item = Range<usize>>) -> Vec<(Range<usize>, Formula)> {
    let mut code = code.peekable();
    let mut found = Vec::new();
    let mut read_to = 0;
    let mut line_lead = lead(text);
    for (at, sign) in text.match_indices(['$', '\\', '\n']) {
        let (before, rest) = text.split_at(at);
        if sign == "\n" {
            line_lead = rest.strip_prefix('\n').and_then(lead);
            continue;
        }
        while code.next_if(|code| code.end <= at).is_some() {}
        let prose_end = code.peek().map_or(text.len(), |code| code.start);
        let Some(rest) = text.get(at..prose_end).filter(|_| at >= read_to) else {
            continue;
        };
        if let Some(formula) = read(before.chars().next_back(), rest, line_lead) {
            read_to = at + formula.source.len();
            found.push((at..read_to, formula));
        } else if ["\\\\", "\\$", "$$"]
            .iter()
            .any(|pair| rest.starts_with(pair))
        {
            read_to = at + 2;
        }
    }
    found
}

/// A line's first character, which tells a table's row or a quotation.
fn lead(line: &str) -> Option<char> {
    line.trim_start_matches(' ').chars().next()
}

/// Reads the formula that `rest` starts with, if it does.
fn read(before: Option<char>, rest: &str, line_lead: Option<char>) -> Option<Formula> {
    let (open, close, display) = [
        ("$$", "$$", true),
        ("$", "$", false),
        ("\\[", "\\]", true),
        ("\\(", "\\)", false),
    ]
    .into_iter()
    .find(|(open, ..)| rest.starts_with(open))?;
    let (inner, after) = enclosed(rest.strip_prefix(open)?, open, close)?;

    let spans_cells = line_lead == Some('|') && (inner.contains(" | ") || inner.contains('\n'));
    // Price ($), and cheap ($$)
    let has_substance = inner.contains(|c: char| c.is_alphanumeric() || c == '\\')
        && !inner.starts_with([')', ',', ';', '/']);
    let meant = match open {
        "$" => is_between_single_dollars(before, inner, after.chars().next()),
        // `\[1\]` is how Markdown escapes a citation's brackets.
        "\\[" => inner.starts_with(char::is_whitespace) || has_tex_sign(inner),
        _ => true,
    };
    (meant && has_substance && !spans_cells).then(|| Formula {
        tex: match line_lead {
            Some('>') => unquoted(inner),
            _ => inner.trim().to_owned(),
        },
        display,
        source: format!("{open}{inner}{close}"),
    })
}

/// Splits `text` around `close`. It gives up at a blank line or a second `open`, so that a text
/// full of unclosed formulas is still read in linear time.
fn enclosed<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, &'a str)> {
    let mut escaped = false;
    let mut blank = false;
    for (at, c) in text.char_indices() {
        let (inner, rest) = text.split_at_checked(at)?;
        if !escaped {
            if let Some(after) = rest.strip_prefix(close) {
                return Some((inner, after));
            }
            if rest.starts_with(open) || (c == '\n' && (blank || open == "$")) {
                return None;
            }
        }
        escaped = c == '\\' && !escaped;
        blank = c == '\n' || (blank && c.is_whitespace());
    }
    None
}

fn is_between_single_dollars(before: Option<char>, inner: &str, after: Option<char>) -> bool {
    // US$5
    let is_currency = before.is_some_and(|c| c.is_ascii_alphanumeric());
    // $5-$10 and $HOME/$USER, but not the $n$th
    let opens_another = after.is_some_and(|c| {
        c.is_ascii_digit()
            || (c.is_ascii_alphabetic() || c == '{')
                && !inner.ends_with(|c: char| c.is_alphanumeric() || c == '}')
    });
    let spaced_like_tex = match (inner.starts_with(' '), inner.ends_with(' ')) {
        (false, false) => true,
        (true, true) => has_tex_sign(inner) || inner.trim().len() == 1,
        _ => false,
    };
    spaced_like_tex && !is_currency && !opens_another
}

fn has_tex_sign(text: &str) -> bool {
    text.contains(['\\', '^', '_', '=', '+', '>', ANGLE])
}

fn unquoted(tex: &str) -> String {
    let lines = tex.lines().map(|line| line.trim_start_matches(['>', ' ']));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}
