//! Turns pulldown-cmark's events into the tree.

use std::collections::BTreeMap;

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{
    Alignment, BrokenLink, CodeBlockKind, Event, Options, Parser, Tag, TextMergeStream,
};

use super::mask::Masked;
use super::{Align, Kind, Node, SLICE_LINES};

/// What is nested deeper is flattened, so that code which walks the tree may recurse.
const MAX_DEPTH: usize = 40;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// The addresses of reference links, by their labels in lower case.
pub type Definitions = BTreeMap<String, String>;

/// The blocks of a whole text.
pub fn parse(text: &str) -> Vec<Node> {
    parse_part(text, &Definitions::new()).0
}

/// The blocks of a part of a text, and the definitions that the part makes.
pub fn parse_part(text: &str, known: &Definitions) -> (Vec<Node>, Definitions) {
    let masked = Masked::new(text);
    let look_up = |link: BrokenLink| {
        let url = known.get(&link.reference.to_lowercase())?;
        Some((url.clone().into(), "".into()))
    };
    let parser = Parser::new_with_broken_link_callback(&masked.text, OPTIONS, Some(look_up));
    let defined = (parser.reference_definitions().iter())
        .map(|(label, link)| (label.to_lowercase(), masked.restore(&link.dest)))
        .collect();
    let mut builder = Builder {
        masked: &masked,
        blocks: Vec::new(),
        open: Vec::new(),
        flattened: 0,
        columns: Vec::new(),
    };
    TextMergeStream::new(parser).for_each(|event| builder.take(event));
    (builder.blocks, defined)
}

pub fn is_safe_link(url: &str) -> bool {
    is_web_address(url) || has_prefix(url, "mailto:")
}

fn is_web_address(url: &str) -> bool {
    has_prefix(url, "https://") || has_prefix(url, "http://")
}

fn has_prefix(url: &str, prefix: &str) -> bool {
    (url.get(..prefix.len())).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

struct Builder<'a> {
    masked: &'a Masked,
    blocks: Vec<Node>,
    /// The tags that have not ended yet, each with its children so far.
    open: Vec<(Tag<'a>, Vec<Node>)>,
    /// How many more are open beyond [`MAX_DEPTH`].
    flattened: usize,
    columns: Vec<Alignment>,
}

impl<'a> Builder<'a> {
    fn take(&mut self, event: Event<'a>) {
        match event {
            Event::Start(_) if self.open.len() == MAX_DEPTH => self.flattened += 1,
            Event::End(_) if self.flattened > 0 => self.flattened -= 1,
            Event::Start(tag) => {
                if let Tag::Table(columns) = &tag {
                    self.columns.clone_from(columns);
                }
                self.open.push((tag, Vec::new()));
            }
            Event::End(_) => {
                if let Some((tag, children)) = self.open.pop() {
                    self.end(tag, children);
                }
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text(&text),
            Event::Code(code) => self.push(Node::Code(self.masked.restore(&code))),
            Event::SoftBreak | Event::HardBreak => self.push(Node::Break),
            Event::Rule => self.push(Node::Rule),
            Event::TaskListMarker(done) => self.push(Node::Checkbox(done)),
            // Not among the options.
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn siblings(&mut self) -> &mut Vec<Node> {
        (self.open.last_mut()).map_or(&mut self.blocks, |(_, children)| children)
    }

    fn push(&mut self, node: Node) {
        self.siblings().push(node);
    }

    fn is_in(&self, wanted: fn(&Tag) -> bool) -> bool {
        self.open.iter().any(|(tag, _)| wanted(tag))
    }

    fn text(&mut self, text: &str) {
        let masked = self.masked;
        if self.is_in(|tag| matches!(tag, Tag::CodeBlock(_))) {
            let code = masked.restore(text);
            let lines: Vec<_> = code.split_inclusive('\n').collect();
            let slices = lines.chunks(SLICE_LINES).map(|lines| lines.concat());
            return self.siblings().extend(slices.map(Node::Lines));
        }
        let in_cell = self.is_in(|tag| matches!(tag, Tag::TableCell));
        for node in masked.nodes(text) {
            match node {
                Node::Text(text) if in_cell => self.cell_text(&text),
                Node::Text(text) => self.linked_text(&text),
                formula => self.push(formula),
            }
        }
    }

    /// A cell cannot hold a newline, so models write `<br>` for one.
    fn cell_text(&mut self, text: &str) {
        let text = text.replace("<br/>", "<br>").replace("<br />", "<br>");
        for (index, line) in text.split("<br>").enumerate() {
            if index > 0 {
                self.push(Node::Break);
            }
            self.linked_text(line);
        }
    }

    fn linked_text(&mut self, text: &str) {
        let in_link = self.is_in(|tag| matches!(tag, Tag::Link { .. }));
        let mut finder = LinkFinder::new();
        for span in finder.kinds(&[LinkKind::Url]).spans(text) {
            let (part, text) = (span.as_str(), Node::Text(span.as_str().to_owned()));
            self.push(
                if span.kind().is_some() && is_web_address(part) && !in_link {
                    Node::Parent(Kind::Link(part.to_owned()), vec![text])
                } else {
                    text
                },
            );
        }
    }

    fn end(&mut self, tag: Tag<'a>, mut children: Vec<Node>) {
        let kind = match tag {
            Tag::Paragraph | Tag::HtmlBlock => Kind::Paragraph,
            Tag::Heading { level, .. } => Kind::Heading(level as u8),
            Tag::BlockQuote(_) => Kind::Quote,
            Tag::List(start) => Kind::List(start),
            Tag::Item => return self.push(Node::Parent(Kind::Item, as_blocks(children))),
            Tag::CodeBlock(CodeBlockKind::Indented) => Kind::CodeBlock(String::new()),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                let language = info.split([' ', ',', '{']).next().unwrap_or_default();
                Kind::CodeBlock(self.masked.restore(language))
            }
            Tag::Table(_) if !children.is_empty() => Kind::Table(Box::new(children.remove(0))),
            Tag::TableHead | Tag::TableRow => Kind::Row,
            Tag::TableCell => self.cell(),
            Tag::Emphasis => Kind::Emphasis,
            Tag::Strong => Kind::Strong,
            Tag::Strikethrough => Kind::Strikethrough,
            Tag::Link { dest_url, .. } if is_safe_link(&dest_url) => {
                Kind::Link(self.masked.restore(&dest_url))
            }
            Tag::Image { dest_url, .. } if is_web_address(&dest_url) => {
                return self.push(Node::Image {
                    url: self.masked.restore(&dest_url),
                    alt: children.iter().map(Node::plain_text).collect(),
                });
            }
            // Any other link or image leaves its text.
            _ => return self.siblings().extend(children),
        };
        self.push(Node::Parent(kind, children));
    }

    fn cell(&mut self) -> Kind {
        let column = self.siblings().len();
        Kind::Cell {
            heading: self.is_in(|tag| matches!(tag, Tag::TableHead)),
            align: match self.columns.get(column) {
                Some(Alignment::Center) => Align::Center,
                Some(Alignment::Right) => Align::End,
                _ => Align::Start,
            },
        }
    }
}

/// Wraps a tight item's text in paragraphs. An item then stays the same when a later one turns
/// its list loose.
fn as_blocks(children: Vec<Node>) -> Vec<Node> {
    let mut blocks = Vec::new();
    let mut in_run = false;
    for child in children {
        let is_inline = !child.is_block();
        match blocks.last_mut() {
            Some(Node::Parent(_, run)) if is_inline && in_run => run.push(child),
            _ if is_inline => blocks.push(Node::Parent(Kind::Paragraph, vec![child])),
            _ => blocks.push(child),
        }
        in_run = is_inline;
    }
    blocks
}
