//! Finds the lines at which a text can be cut into parts that are parsed alone.
//!
//! It looks at each whole line once and never ahead, so the cuts do not depend on how the text
//! arrived.

use super::SLICE_LINES;

#[derive(Clone, Debug, PartialEq)]
pub enum Cut {
    /// Before the line, which starts a block or an item of a list.
    Before,
    /// Before the line, within a long paragraph or table.
    WithinText,
    /// Before the line, within the long code block that this fence opened.
    WithinCode(String),
    /// After the line, which closes a code block.
    After,
}

#[derive(Default)]
pub struct Splitter {
    /// Since the last cut.
    lines: usize,
    after_blank: bool,
    /// The line that opened the code block, if one is open outside any list.
    fence: Option<String>,
    /// In a list, the column at which the current item's content starts.
    item_indent: Option<usize>,
    /// Lines of a displayed formula may look like items: `+ y`.
    in_formula: bool,
}

impl Splitter {
    pub fn take(&mut self, line: &str) -> Option<Cut> {
        let cut = match self.fence.take() {
            Some(fence) => self.code_line(line, fence),
            None => self.text_line(line),
        };
        self.lines = match cut {
            None => self.lines + 1,
            Some(Cut::After) => 0,
            // A fence is no line of its code, whose first slice is to be as long as the others.
            Some(Cut::Before) if self.fence.is_some() => 0,
            Some(_) => 1,
        };
        cut
    }

    fn code_line(&mut self, line: &str, fence: String) -> Option<Cut> {
        let (indent, text) = indented(line);
        let closes = indent < 4
            && fence_run(text) == Some(text)
            && fence_run(fence.trim_start()).is_some_and(|opening| text.starts_with(opening));
        if closes {
            return Some(Cut::After);
        }
        let cut = (self.lines >= SLICE_LINES).then(|| Cut::WithinCode(fence.clone()));
        self.fence = Some(fence);
        cut
    }

    fn text_line(&mut self, line: &str) -> Option<Cut> {
        let (indent, text) = indented(line);
        let after_blank = std::mem::replace(&mut self.after_blank, text.is_empty());
        let in_formula = self.in_formula;
        self.in_formula = leaves_formula_open(in_formula, text);
        if text.is_empty() || indent >= self.item_indent.unwrap_or(4).min(4) {
            return None;
        }
        if fence_run(text).is_some() {
            (self.fence, self.in_formula) = (Some(line.to_owned()), false);
        } else if in_formula {
            return None;
        }
        let item = marker_width(text);
        if after_blank || self.fence.is_some() || item.is_some() || is_heading(text) {
            self.item_indent = item.map(|width| indent + width);
            return Some(Cut::Before);
        }
        // Under a heading or a table's first row, such a line decides what the line above is.
        let is_underline = text.chars().all(|c| "|-:= ".contains(c));
        let is_plain = self.item_indent.is_none() && !is_underline && !text.starts_with('>');
        (self.lines >= SLICE_LINES && is_plain).then_some(Cut::WithinText)
    }
}

/// The width of the line's indentation, and the rest without its trailing space.
fn indented(line: &str) -> (usize, &str) {
    let blanks = line.chars().take_while(|c| matches!(c, ' ' | '\t'));
    let indent = blanks.map(|c| if c == '\t' { 4 } else { 1 }).sum();
    (indent, line.trim_matches([' ', '\t', '\r', '\n']))
}

/// The backticks or tildes that make `text` a fence.
fn fence_run(text: &str) -> Option<&str> {
    let sign = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = text.trim_start_matches(sign);
    let run = text.strip_suffix(info)?;
    (run.len() >= 3 && !(sign == '`' && info.contains('`'))).then_some(run)
}

/// The width of a list item's marker with the spaces after it.
fn marker_width(text: &str) -> Option<usize> {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_marker = match text.len() - after_digits.len() {
        0 => text.strip_prefix(['-', '*', '+']),
        1..=9 => after_digits.strip_prefix(['.', ')']),
        _ => None,
    }?;
    let (spaces, content) = indented(after_marker);
    // `- | -` is the second row of a table.
    let is_item = spaces > 0 && !content.starts_with('|');
    // More than four spaces start indented code, one space after the marker.
    is_item.then(|| text.len() - after_marker.len() + if spaces > 4 { 1 } else { spaces })
}

fn is_heading(text: &str) -> bool {
    let title = text.trim_start_matches('#');
    (1..=6).contains(&(text.len() - title.len())) && title.starts_with(' ')
}

fn leaves_formula_open(was_open: bool, text: &str) -> bool {
    let has_odd_dollars = text.matches("$$").count() % 2 == 1;
    if was_open {
        return !(text.is_empty() || has_odd_dollars || text.contains("\\]"));
    }
    let is_at_an_end = |sign| text.starts_with(sign) || text.ends_with(sign);
    (has_odd_dollars && is_at_an_end("$$")) || (is_at_an_end("\\[") && !text.contains("\\]"))
}
