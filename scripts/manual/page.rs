//! One page of Markdown as HTML.

use pulldown_cmark::{CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

use crate::anchors::Anchors;

#[derive(Default)]
pub(crate) struct Page {
    /// Of its file, with no ending.
    pub name: String,
    pub title: String,
    pub html: String,
    /// The anchor and the text of each second-level heading.
    pub sections: Vec<(String, String)>,
    /// By name, in the order of the links.
    pub linked_pages: Vec<String>,
    pub images: Vec<String>,
    anchors: Anchors,
}

impl Page {
    pub fn of(name: &str, markdown: &str) -> Self {
        let mut page = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        let mut parser = Parser::new_ext(markdown, Options::ENABLE_TABLES);
        let mut events = Vec::new();
        while let Some(event) = parser.next() {
            let mut inside = |end| {
                parser
                    .by_ref()
                    .take_while(|it| *it != Event::End(end))
                    .collect::<Vec<_>>()
            };
            events.extend(match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    page.heading(level, inside(TagEnd::Heading(level)))
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    page.link(&dest_url, inside(TagEnd::Link))
                }
                Event::Start(Tag::Image { ref dest_url, .. }) => {
                    page.images.push(dest_url.to_string());
                    vec![event]
                }
                // What scrolls sideways takes the focus, so that the keyboard can scroll it.
                Event::Start(Tag::Table(_) | Tag::CodeBlock(_)) => {
                    vec![markup("<div class=\"scrolls\" tabindex=\"0\">"), event]
                }
                Event::End(TagEnd::Table | TagEnd::CodeBlock) => vec![event, markup("</div>")],
                Event::Html(text) | Event::InlineHtml(text) if text.starts_with("<!--") => {
                    Vec::new()
                }
                Event::Html(text) | Event::InlineHtml(text) => vec![Event::Text(text)],
                other => vec![other],
            });
        }
        html::push_html(&mut page.html, events.into_iter());
        page
    }

    fn heading<'a>(&mut self, level: HeadingLevel, words: Vec<Event<'a>>) -> Vec<Event<'a>> {
        let text = text_of(&words);
        let anchor = self.anchors.add(&text);
        match level {
            HeadingLevel::H1 => self.title = text,
            HeadingLevel::H2 => self.sections.push((anchor.clone(), text)),
            _ => {}
        }
        let start = format!("<{level} id=\"{anchor}\"><a href=\"#{anchor}\">");
        [
            vec![markup(start)],
            words,
            vec![markup(format!("</a></{level}>\n"))],
        ]
        .concat()
    }

    fn link<'a>(&mut self, address: &str, mut words: Vec<Event<'a>>) -> Vec<Event<'a>> {
        // The site has no source files, so the reader gets the path to look for.
        if let Some(path) = address.strip_prefix("../") {
            if !text_of(&words).contains(path) {
                words.push(markup(format!(" (<code>{}</code>)", escaped(path))));
            }
            return words;
        }
        let address = match address.split_once(".md").filter(|_| !address.contains(':')) {
            Some((name, anchor)) => {
                self.linked_pages.push(name.to_owned());
                format!("{name}.html{anchor}")
            }
            None => address.to_owned(),
        };
        let start = format!("<a href=\"{}\">", escaped(&address));
        [vec![markup(start)], words, vec![markup("</a>")]].concat()
    }
}

pub(crate) fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    pulldown_cmark_escape::escape_html(&mut escaped, text).expect("a String takes any text");
    escaped
}

fn markup<'a>(html: impl Into<CowStr<'a>>) -> Event<'a> {
    Event::InlineHtml(html.into())
}

fn text_of(events: &[Event]) -> String {
    let texts = events.iter().filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(&**text),
        _ => None,
    });
    texts.collect()
}
