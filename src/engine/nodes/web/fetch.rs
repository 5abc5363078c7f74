use std::collections::BTreeMap;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{
    Missed, Page, Patience, announce, download, escape, failure, guards, headers, html, seconds,
};
use crate::engine::config::fields::{
    Field, FieldKind, FieldRole, FieldValue, Reader, expected, fields, key,
};
use crate::engine::config::{Choice, Typed};
use crate::engine::host::HttpRequest;
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::template::{Template, python};
use crate::engine::{Error, ErrorKind, Result};

const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const FORMATS: &[&str] = &["text", "json", "html-stripped", "full"];

pub const WEB_FETCH: NodeType = NodeType::new::<WebFetch>(
    "WebFetch",
    "Makes an HTTP request. The server must allow the page's origin.",
)
.called("Fetch from the web", Purpose::Web);

fields! {
    pub struct WebFetch {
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
        /// Whether a failure is an error (`raise`) or becomes the output (`return`).
        #[label = "On failure"]
        on_error: Choice = key("onError").kind(FieldKind::Choice(&["raise", "return"])).or(r#""raise""#),
        /// Seconds for the whole exchange.
        #[label = "Longest wait"]
        timeout: f64 = key("timeout").or("30"),
        /// The largest body. 0: up to the engine's limit of 32 MB.
        #[label = "Largest response"]
        max_bytes: usize = key("maxResponseBytes").or("10485760") => FieldRole::AtLeast(f64::NEG_INFINITY),
        /// The only hosts that may be asked.
        #[label = "Allowed hosts"]
        allowed_hosts: Option<Vec<Template>> = key("allowedHosts"),
        /// Refuse localhost and IP addresses that are not public. Names cannot be resolved in a page.
        #[label = "Refuse private addresses"]
        block_private: Typed<bool> = key("blockPrivateAddresses").kind(FieldKind::Switch),
        /// Follow redirects. Either guard above turns this off, since a page cannot inspect one.
        #[label = "Follow redirects"]
        allow_redirects: Typed<bool> = key("allowRedirects").kind(FieldKind::Switch).or("true"),
        /// A page cannot use a proxy, so this must be empty.
        #[label = "Proxy"]
        proxy: Template = key("proxy"),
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

/// What went wrong, and the response if there was one.
type Failure = (Error, Option<Page>);

impl Behaviour for WebFetch {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.contacts(self.url.source());
        match self.method.0 {
            "GET" | "HEAD" => declaration.reads(Shared::OUTSIDE_WORLD),
            _ => declaration.writes(Shared::OUTSIDE_WORLD),
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let patience = Patience::InAll(seconds(self.timeout, "timeout")?);
            let request = self.request(node)?;
            let fetched = match self.refusal(node, &request)? {
                Some(refusal) => Err((
                    failure(node, &request.url, ErrorKind::Config, &refusal),
                    None,
                )),
                None => match announce(node, &request) {
                    Some(output) => return Ok(output),
                    None => self.fetch(node, request, patience).await,
                },
            };
            match fetched {
                Err((error, page)) if self.on_error.0 == "return" => {
                    node.warn(error.to_string());
                    Ok(self.output_after(&error, page))
                }
                other => other.map_err(|(error, _)| error),
            }
        }
        .boxed_local()
    }
}

impl WebFetch {
    fn request(&self, node: &dyn NodeContext) -> Result<HttpRequest> {
        if !node.fill(&self.proxy)?.is_empty() {
            return Err(
                Error::config("a page cannot use a proxy. Remove this field.").in_field("proxy"),
            );
        }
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
        let guarded = self.block_private.0 || self.allowed_hosts.is_some();
        Ok(HttpRequest {
            method: self.method.0.to_owned(),
            url,
            headers,
            body: Some(body).filter(|body| !body.is_empty()),
            follow_redirects: self.allow_redirects.0 && !guarded,
        })
    }

    fn refusal(&self, node: &dyn NodeContext, request: &HttpRequest) -> Result<Option<String>> {
        let allowed = self
            .allowed_hosts
            .as_ref()
            .map(|hosts| node.fill_all(hosts))
            .transpose()?;
        if allowed.as_ref().is_some_and(Vec::is_empty) {
            return Err(
                Error::config("list at least one host, or remove this field.")
                    .in_field("allowedHosts"),
            );
        }
        let refusal = guards::refusal(&request.url, allowed.as_deref(), self.block_private.0);
        Ok(refusal.or_else(|| headers::refusal(&request.headers)))
    }

    async fn fetch(
        &self,
        node: &dyn NodeContext,
        request: HttpRequest,
        patience: Patience,
    ) -> Result<String, Failure> {
        let (url, follows) = (request.url.clone(), request.follow_redirects);
        let max_bytes = if self.max_bytes == 0 {
            usize::MAX
        } else {
            self.max_bytes
        };
        let page = download(node, request, patience, max_bytes)
            .await
            .map_err(|missed| {
                let remedy = if matches!(missed, Missed::TooLarge(_)) {
                    " See maxResponseBytes."
                } else {
                    ""
                };
                (
                    missed
                        .into_error(node, &url)
                        .reworded(|cause| [cause, remedy].concat()),
                    None,
                )
            })?;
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
        Err((page.refused(node, &url, trouble), Some(page)))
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
