//! Hides from pulldown-cmark what it would misread: formulas, whose `_`, `*` and `\` are not
//! Markdown, and the `<` of tags, which would switch Markdown off around them.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::{Formula, Node, formula};

// Unicode sets these aside for a program's own use.
pub const ANGLE: char = '\u{FDD0}';
/// Stands on both sides of a formula's number.
const FORMULA: char = '\u{FDD1}';

pub struct Masked {
    pub text: String,
    formulas: Vec<Formula>,
}

impl Masked {
    pub fn new(source: &str) -> Self {
        let source = source.replace([ANGLE, FORMULA], "\u{FFFD}");
        let source = hide_tags(&source);
        let mut masked = Self {
            text: String::with_capacity(source.len()),
            formulas: Vec::new(),
        };
        let mut copied = 0;
        for (range, formula) in formulas(&source) {
            let before = source.get(copied..range.start).unwrap_or_default();
            let number = masked.formulas.len();
            masked.text += &format!("{before}{FORMULA}{number}{FORMULA}");
            masked.formulas.push(Formula {
                tex: formula.tex.replace(ANGLE, "<"),
                source: formula.source.replace(ANGLE, "<"),
                ..formula
            });
            copied = range.end;
        }
        masked.text += source.get(copied..).unwrap_or_default();
        masked
    }

    /// The text and formulas that a run of the masked text stands for.
    pub fn nodes<'a>(&'a self, run: &'a str) -> impl Iterator<Item = Node> + 'a {
        let parts = run.split(FORMULA).enumerate();
        parts.filter_map(|(index, part)| match index % 2 {
            0 => (!part.is_empty()).then(|| Node::Text(part.replace(ANGLE, "<"))),
            _ => (self.formulas.get(part.parse::<usize>().ok()?).cloned()).map(Node::Formula),
        })
    }

    /// A run of the masked text as it was written.
    pub fn restore(&self, run: &str) -> String {
        self.nodes(run).map(|node| node.plain_text()).collect()
    }
}

/// Keeps only the `<` that starts an address.
fn hide_tags(text: &str) -> String {
    let mut parts = text.split('<');
    let mut hidden = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_address = super::build::is_safe_link(part) && part.contains('>');
        hidden.push(if is_address { '<' } else { ANGLE });
        hidden += part;
    }
    hidden
}

fn formulas(text: &str) -> Vec<(Range<usize>, Formula)> {
    if !["$", "\\(", "\\["].iter().any(|open| text.contains(open)) {
        return Vec::new();
    }
    let code = Parser::new_ext(text, Options::ENABLE_TABLES)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range);
    formula::find(text, code)
}
