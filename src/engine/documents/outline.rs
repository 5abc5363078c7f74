//! Cuts a document into passages, along its headings and paragraphs.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::anchors::Anchors;
use super::blocks::{Block, BlockKind, Blocks, Dialect, PAGE_BREAK};
use super::{Document, Format, front_matter, original_path};

/// About 400 tokens, so that a few passages fit a small model's context.
const PASSAGE_BYTES: usize = 1600;
/// Code and tables stay whole up to this size.
const WHOLE_BYTES: usize = 2 * PASSAGE_BYTES;
/// Every passage under it repeats a heading.
const HEADING_CHARS: usize = 200;
/// Where a long block is best cut, best first.
const BREAKS: [&str; 8] = [".\n", ". ", "。", "? ", "! ", "\n", ", ", " "];

#[derive(Serialize, Deserialize)]
pub(super) struct Outline {
    pub title: String,
    /// From its front matter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The text that the spans refer to, if that is not the file's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub headings: Vec<Heading>,
    pub spans: Vec<Span>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    pub text: String,
    pub anchor: String,
    #[serde(skip)]
    level: usize,
    /// The index of the heading above it.
    #[serde(skip)]
    parent: Option<usize>,
}

/// Where a passage lies.
#[derive(Serialize, Deserialize)]
pub(super) struct Span {
    pub bytes: Range<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}

impl Outline {
    pub fn of(document: &Document) -> Self {
        let text = document.readable();
        let (matter, at) = front_matter::split(&text);
        let dialect = match Format::of(&document.path) {
            Some(Format::Markdown | Format::Html) => Dialect::Markdown,
            Some(Format::Mdx) => Dialect::Mdx,
            _ => Dialect::Plain,
        };
        let mut cutter = Cutter {
            text: &text,
            page: text.contains(PAGE_BREAK).then_some(1),
            ..Cutter::default()
        };
        let blocks = Blocks {
            text: &text,
            at,
            dialect,
        };
        blocks.for_each(|block| cutter.add(block));
        let Cutter {
            headings, spans, ..
        } = cutter;
        let top = headings.first().filter(|heading| heading.level == 1);
        let title = front_matter::value(matter, "title").or(top.map(|it| it.text.clone()));
        Self {
            title: shortened(title.as_deref().unwrap_or(file_stem(&document.path))),
            url: front_matter::value(matter, "url"),
            headings,
            spans,
            text: match text {
                Cow::Owned(text) => Some(text),
                Cow::Borrowed(_) => None,
            },
        }
    }

    pub fn text_of<'a>(&'a self, span: &Span, document: &'a Document) -> &'a str {
        let text = self.text.as_deref().unwrap_or(&document.text);
        text.get(span.bytes.clone()).unwrap_or_default()
    }

    /// The heading that a span lies under, unless that is only the title again.
    pub fn heading_of(&self, span: &Span) -> Option<&Heading> {
        let heading = self.headings.get(span.heading?)?;
        (heading.text != self.title).then_some(heading)
    }

    /// That heading, those above it, and the title.
    pub fn trail(&self, span: &Span) -> impl Iterator<Item = &str> {
        let above = |heading: &&Heading| self.headings.get(heading.parent?);
        let headings = std::iter::successors(self.heading_of(span), above).map(|it| &*it.text);
        headings
            .filter(|it| *it != self.title)
            .chain([&*self.title])
    }
}

#[derive(Default)]
struct Cutter<'a> {
    text: &'a str,
    headings: Vec<Heading>,
    anchors: Anchors,
    page: Option<u32>,
    spans: Vec<Span>,
    /// Whether the next block may join the last span.
    is_open: bool,
}

impl Cutter<'_> {
    fn add(&mut self, Block { range, kind }: Block) {
        match kind {
            BlockKind::Prose => return self.add_text(range, PASSAGE_BYTES),
            BlockKind::Whole => return self.add_text(range, WHOLE_BYTES),
            BlockKind::Heading(level, source) => self.add_heading(level, source),
            BlockKind::PageBreak => self.page = self.page.map(|page| page + 1),
            BlockKind::Hidden => {}
        }
        self.is_open = false;
    }

    /// It joins the last span if the two are at most `most` bytes.
    fn add_text(&mut self, mut bytes: Range<usize>, most: usize) {
        let last = self.spans.last_mut().filter(|_| self.is_open);
        if let Some(last) = last.filter(|last| bytes.end - last.bytes.start <= most) {
            last.bytes.end = bytes.end;
            return;
        }
        let (heading, page, is_cut) = (
            self.headings.len().checked_sub(1),
            self.page,
            bytes.len() > most,
        );
        while !bytes.is_empty() {
            let rest = &self.text[bytes.clone()];
            let end = bytes.start
                + if is_cut {
                    first_piece(rest)
                } else {
                    rest.len()
                };
            let piece = std::mem::replace(&mut bytes.start, end)..end;
            self.spans.push(Span {
                bytes: piece,
                heading,
                page,
            });
        }
        self.is_open = true;
    }

    fn add_heading(&mut self, level: usize, source: &str) {
        let own_anchor = source.strip_suffix('}').and_then(|it| it.rsplit_once("{#"));
        let text = shortened(&without_markup(own_anchor.map_or(source, |(text, _)| text)));
        let anchor = own_anchor.map_or_else(|| self.anchors.add(&text), |(_, it)| shortened(it));
        let above = std::iter::successors(self.headings.len().checked_sub(1), |it| {
            self.headings[*it].parent
        });
        let parent = above
            .into_iter()
            .find(|it| self.headings[*it].level < level);
        self.headings.push(Heading {
            text,
            anchor,
            level,
            parent,
        });
    }
}

/// The length of the first of some pieces of about equal size.
fn first_piece(text: &str) -> usize {
    let even = text.len().div_ceil(text.len().div_ceil(PASSAGE_BYTES));
    let Some(most) = (even..text.len()).find(|at| text.is_char_boundary(*at)) else {
        return text.len();
    };
    let after =
        |sign: &str| Some(text[..most].rfind(sign).filter(|at| *at > most / 2)? + sign.len());
    BREAKS.into_iter().find_map(after).unwrap_or(most)
}

fn without_markup(heading: &str) -> String {
    let (mut plain, mut rest) = (String::new(), heading);
    while let Some((label, target)) = rest.split_once("](")
        && let Some((before, label)) = label.rsplit_once('[')
        && let Some((_, after)) = target.split_once(')')
    {
        plain.extend([before.trim_end_matches('!'), label]);
        rest = after;
    }
    (plain + rest).replace(['`', '*'], "")
}

fn shortened(text: &str) -> String {
    text.trim().chars().take(HEADING_CHARS).collect()
}

fn file_stem(path: &str) -> &str {
    let name = original_path(path).rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
