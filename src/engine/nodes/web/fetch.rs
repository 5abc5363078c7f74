use std::collections::BTreeMap;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::exchange::{Ending, Exchange, explained};
use super::{Page, escape, html};
use crate::engine::config::Choice;
use crate::engine::config::fields::{
    Extended, Field, FieldKind, FieldValue, Reader, expected, fields, key,
};
use crate::engine::host::HttpRequest;
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::template::{Template, python};
use crate::engine::{Error, Result};

const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const FORMATS: &[&str] = &["text", "json", "html-stripped", "full"];

pub const WEB_FETCH: NodeType = NodeType::new::<WebFetch>(
    "WebFetch",
    "Makes an HTTP request. The server must allow the page's origin.",
)
.called("Fetch from the web", Purpose::Web);

type WebFetch = Extended<Fetch, Exchange>;

fields! {
    pub struct Fetch {
        /// The address. A value in its path or query is escaped.
        #[label = "Address"]
        url: Template = key("url").required(),
        /// The HTTP method.
        #[label = "Method"]
        method: Choice = key("method").kind(FieldKind::Choice(METHODS)).or(r#""GET""#).common(),
        /// The request's headers. Their values are templates.
        #[label = "Headers"]
        headers: IndexMap<String, Template> = key("headers"),
        /// The request's body. A value in JSON or in a form is escaped.
        #[label = "Body"]
        body: Body = key("body"),
        /// `html-stripped` is the visible text; `full` is JSON of the status, headers and body.
        #[label = "Output format"]
        format: Choice = key("outputFormat").kind(FieldKind::Choice(FORMATS)).or(r#""text""#).common(),
    }
}

/// No list or object, since that would be printed as Python does, which no server reads.
#[derive(Default)]
struct Body(Template);

impl FieldValue for Body {
    const KIND: FieldKind = FieldKind::Template;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        if value.is_array() || value.is_object() {
            return Err(expected("text, with any JSON written inside it", value));
        }
        FieldValue::parse(value, field, reader).map(Self)
    }
}

impl Behaviour for WebFetch {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.contacts(self.base.url.source());
        match self.base.method.0 {
            "GET" | "HEAD" => declaration.reads(Shared::OUTSIDE_WORLD),
            _ => declaration.writes(Shared::OUTSIDE_WORLD),
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        self.base.run(&self.own, node).boxed_local()
    }
}

impl Fetch {
    async fn run(&self, exchange: &Exchange, node: &dyn NodeContext) -> Result<String> {
        let (time, follows) = (exchange.time()?, exchange.may_follow_redirects());
        let request = self.request(node, follows)?;
        let url = request.url.clone();
        let fetched = match exchange.perform(node, request, time).await? {
            Ending::Known(output) => return Ok(output),
            Ending::Refused(error) => Err((error, None)),
            Ending::Sent(Err(missed)) => Err((explained(missed, node, &url), None)),
            Ending::Sent(Ok(page)) => self
                .output(page, follows)
                .map_err(|(trouble, page)| (page.refused(node, &url, trouble), Some(page))),
        };
        fetched.or_else(|(error, page)| {
            exchange.on_error.tolerate(node, &error)?;
            Ok(self.output_after(&error, page))
        })
    }

    fn request(&self, node: &dyn NodeContext, follow_redirects: bool) -> Result<HttpRequest> {
        let url = node.compose(&self.url).and_then(|url| escape::url(&url));
        let url = url.map_err(|error| error.in_field("url"))?;
        let header = |(name, value): (&String, _)| {
            let value = node.fill(value).map_err(|it| it.in_field("headers"))?;
            Ok((name.to_ascii_lowercase(), value.trim_ascii().to_owned()))
        };
        let headers: Vec<_> = self.headers.iter().map(header).collect::<Result<_>>()?;
        let content_type = headers.iter().find(|(name, _)| name == "content-type");
        let content_type = content_type.map(|(_, value)| value.as_str());
        let body = node
            .compose(&self.body.0)
            .and_then(|it| escape::body(it, content_type));
        let body = body.map_err(|error| error.in_field("body"))?;
        Ok(HttpRequest {
            method: self.method.0.to_owned(),
            url,
            headers,
            body: Some(body).filter(|body| !body.is_empty()),
            follow_redirects,
        })
    }

    /// Else what is wrong with the response, beside its status.
    fn output(&self, page: Page, follows: bool) -> Result<String, (&'static str, Page)> {
        let trouble = match (page.status, self.format.0) {
            (400.., _) => "",
            (301..=303 | 307 | 308, _) if !follows => ", a redirect that may not be followed",
            (_, "json") => match python::respace_json(&page.body) {
                Ok(json) => return Ok(json),
                Err(_) => ", but the body is not JSON",
            },
            (_, "html-stripped") => return Ok(html::visible_text(&page.body)),
            (_, "full") => return Ok(full(Map::new(), Some(page))),
            _ => return Ok(page.body),
        };
        Err((trouble, page))
    }

    fn output_after(&self, error: &Error, page: Option<Page>) -> String {
        let message = error.cause().to_owned();
        match (self.format.0, page) {
            ("full", page) => full(Map::from_iter([("error".to_owned(), message.into())]), page),
            ("html-stripped", Some(page)) => html::visible_text(&page.body),
            (_, Some(page)) => page.body,
            (_, None) => message,
        }
    }
}

/// `object` followed by the parts of the response, as spaced JSON.
fn full(mut object: Map<String, Value>, page: Option<Page>) -> String {
    let values = page.map(|page| {
        let sorted = BTreeMap::from_iter(page.headers);
        [
            page.status.into(),
            Value::from_iter(sorted),
            page.body.into(),
        ]
    });
    let keys = ["status_code", "headers", "body"].map(str::to_owned);
    object.extend(keys.into_iter().zip(values.unwrap_or_default()));
    python::spaced_json(&object.into())
}
