//! The visible text of a page, in one pass over it.

use super::references::decode;

const HIDDEN: [&str; 3] = ["head", "noscript", "iframe"];
/// These hold no markup up to their end tag.
const RAW_TEXT: [&str; 2] = ["script", "style"];

/// Each run of text between two tags, decoded and trimmed, on a line of its own.
pub fn visible_text(html: &str) -> String {
    let mut runs = Vec::new();
    let mut open = [0_usize; HIDDEN.len()];
    let mut rest = html;
    while !rest.is_empty() {
        let (text, markup) = rest.split_at(markup_start(rest));
        if open == [0; HIDDEN.len()] {
            runs.push(decode(text).trim().to_owned());
        }
        let (tag, after) = split_markup(markup);
        rest = after;
        let Some(Tag {
            name,
            closes,
            self_closing,
        }) = tag
        else {
            continue;
        };
        let is = |other: &&str| name.eq_ignore_ascii_case(other);
        if let Some(index) = HIDDEN.iter().position(is) {
            open[index] = if closes {
                open[index].saturating_sub(1)
            } else {
                open[index] + usize::from(!self_closing)
            };
        } else if is(&"body") {
            // A page may leave out `</head>`.
            let [head, ..] = &mut open;
            *head = 0;
        } else if RAW_TEXT.iter().any(is) && !closes && !self_closing {
            rest = from_end_tag(rest, name);
        }
    }
    runs.retain(|run| !run.is_empty());
    runs.join("\n")
}

struct Tag<'a> {
    name: &'a str,
    closes: bool,
    self_closing: bool,
}

/// A `<` that nothing of a tag follows is text.
fn markup_start(html: &str) -> usize {
    let opens = |at: &usize| {
        html[at + 1..]
            .starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '!' | '?'))
    };
    html.match_indices('<')
        .map(|(at, _)| at)
        .find(opens)
        .unwrap_or(html.len())
}

/// The tag that `markup` starts with, unless it is a comment or a doctype, and what follows it.
fn split_markup(markup: &str) -> (Option<Tag<'_>>, &str) {
    let inside = markup.strip_prefix('<').unwrap_or(markup);
    if inside.starts_with("!--") {
        return (None, after(inside, "-->"));
    }
    if inside.starts_with(['!', '?']) {
        return (None, after(inside, ">"));
    }
    let named = inside.strip_prefix('/').unwrap_or(inside);
    let ends_name = |c: char| c.is_whitespace() || c == '/' || c == '>';
    let (name, mut attributes) = named.split_at(named.find(ends_name).unwrap_or(named.len()));
    while let Some(at) = attributes.find(['>', '=']) {
        let (before, from_mark) = attributes.split_at(at);
        if let Some(rest) = from_mark.strip_prefix('>') {
            let (closes, self_closing) = (named.len() < inside.len(), before.ends_with('/'));
            return (
                Some(Tag {
                    name,
                    closes,
                    self_closing,
                }),
                rest,
            );
        }
        let value = from_mark[1..].trim_start();
        attributes = match value.split_at_checked(1) {
            Some((quote @ ("\"" | "'"), quoted)) => after(quoted, quote),
            _ => value.trim_start_matches(|c: char| !c.is_whitespace() && c != '>'),
        };
    }
    (None, "")
}

/// What follows the first `end`; nothing if there is none.
fn after<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, rest)| rest)
}

fn from_end_tag<'a>(text: &'a str, name: &str) -> &'a str {
    let is_end_tag = |from: &&str| match from[2..].split_at_checked(name.len()) {
        Some((found, rest)) => {
            found.eq_ignore_ascii_case(name) && !rest.starts_with(char::is_alphanumeric)
        }
        None => false,
    };
    let mut candidates = text.match_indices("</").map(|(at, _)| &text[at..]);
    candidates.find(is_end_tag).unwrap_or_default()
}
