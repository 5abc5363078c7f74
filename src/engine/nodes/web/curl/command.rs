//! The request that curl would send for a list of arguments.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use url::Url;

use super::flags::{Argument, Data, Meaning, Reading, Switches};
use crate::engine::config::fields::{Field, FieldKind, FieldValue, Reader};
use crate::engine::host::HttpRequest;
use crate::engine::nodes::NodeContext;
use crate::engine::nodes::web::escape;
use crate::engine::template::python::URL_ESCAPED;
use crate::engine::template::{Composed, Template};
use crate::engine::{Error, Result};

const USUAL_SCHEME: &str = "http://";
const FORM: &str = "application/x-www-form-urlencoded";
const JSON: &str = "application/json";
const CONTENT_TYPE: &str = "content-type";

#[derive(Default)]
pub(super) struct Command {
    pub switches: Switches,
    values: Vec<(Meaning, Template)>,
}

impl FieldValue for Command {
    const KIND: FieldKind = <Vec<Template>>::KIND;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let words = <Vec<Template>>::parse(value, field, reader)?;
        let reading = Reading::of(words.iter().map(Template::source));
        if let Some(cause) = reading.fault.or_else(|| fault_in(&reading.arguments)) {
            return Err(Error::config(cause));
        }
        let value = |it: &Argument| {
            Ok((
                it.meaning,
                Template::parse(it.text, words[it.index].syntax())?,
            ))
        };
        Ok(Self {
            switches: reading.switches,
            values: reading.arguments.iter().map(value).collect::<Result<_>>()?,
        })
    }
}

fn fault_in(arguments: &[Argument]) -> Option<String> {
    let names_file = |it: &&Argument| match it.meaning {
        Meaning::Data(Data::UrlEncoded) => it.text.contains('@') && !it.text.contains('='),
        Meaning::Header | Meaning::Data(Data::Plain | Data::Json) => it.text.starts_with('@'),
        _ => false,
    };
    if let Some(Argument { index, .. }) = arguments.iter().find(names_file) {
        return Some(format!(
            "argument {} names a file with @, which CurlCommand cannot read. Read it with \
             GetCustomFile, and put that node's output here.",
            index + 1
        ));
    }
    let mut urls = arguments.iter().filter(|it| it.meaning == Meaning::Url);
    match (urls.next(), urls.next()) {
        (None, _) => Some("CurlCommand needs a URL. Add it as an argument.".to_owned()),
        (Some(first), Some(second)) => Some(format!(
            "arguments {} and {} would both be URLs, but CurlCommand sends one request. Remove \
             one, and leave out the word curl itself.",
            first.index + 1,
            second.index + 1
        )),
        (Some(_), None) => None,
    }
}

impl Command {
    /// As its author wrote it, with a scheme unless a variable may bring one.
    pub fn address(&self) -> String {
        let written = self.last(Meaning::Url).map_or("", Template::source);
        match written.starts_with('{') || has_scheme(written) {
            true => written.to_owned(),
            false => format!("{USUAL_SCHEME}{written}"),
        }
    }

    /// Whether it is sure to be a GET or a HEAD.
    pub fn only_reads(&self) -> bool {
        let method = self.last(Meaning::Method).map(Template::source);
        ["GET", "HEAD"].contains(&method.unwrap_or(self.usual_method()))
    }

    /// The time that `-m` allows. Zero means no limit.
    pub fn time(&self, node: &dyn NodeContext) -> Result<Option<Duration>> {
        let Some(text) = self.filled(Meaning::MaxTime, node)? else {
            return Ok(None);
        };
        let seconds = text.trim().parse().ok();
        let time = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
        let error = || Error::config(format!("-m takes a number of seconds, not \"{text}\"."));
        Ok(Some(time.ok_or_else(error)?).filter(|it| !it.is_zero()))
    }

    pub fn request(&self, node: &dyn NodeContext) -> Result<HttpRequest> {
        let mut headers = self.own_headers(node)?;
        let is_json = self.last(Meaning::Data(Data::Json)).is_some();
        let own_type = headers.iter().find(|(name, _)| name == CONTENT_TYPE);
        let own_type = own_type.and_then(|(_, value)| value.as_deref());
        let in_query = self.switches.contains(Switches::DATA_IN_QUERY);
        let data_type = match in_query {
            true => Some(FORM),
            false => own_type.or(is_json.then_some(JSON)),
        };
        let mut body = self.data(node, data_type)?;

        let (mut url, url_login) = self.url(node)?;
        if let Some(data) = body.take_if(|_| in_query).filter(|it| !it.is_empty()) {
            url.truncate(url.find('#').unwrap_or(url.len()));
            let separator = if url.contains('?') { '&' } else { '?' };
            url = format!("{url}{separator}{data}");
        }
        let login = self.filled(Meaning::Login, node)?.or(url_login);
        let implied = [
            ("authorization", login.map(basic_authorization)),
            (CONTENT_TYPE, is_json.then(|| JSON.to_owned())),
            (CONTENT_TYPE, body.as_ref().map(|_| FORM.to_owned())),
            ("accept", is_json.then(|| JSON.to_owned())),
        ];
        for (name, value) in implied {
            if value.is_some() && headers.iter().all(|(own, _)| own != name) {
                headers.push((name.to_owned(), value));
            }
        }
        let headers = headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        Ok(HttpRequest {
            method: self.method(node, body.is_some())?,
            url,
            headers: headers.collect(),
            body,
            follow_redirects: self.switches.contains(Switches::FOLLOW),
        })
    }

    fn last(&self, meaning: Meaning) -> Option<&Template> {
        let (_, template) = self.values.iter().rfind(|(it, _)| *it == meaning)?;
        Some(template)
    }

    fn filled(&self, meaning: Meaning, node: &dyn NodeContext) -> Result<Option<String>> {
        self.last(meaning).map(|it| node.fill(it)).transpose()
    }

    fn usual_method(&self) -> &'static str {
        let has_data = self
            .values
            .iter()
            .any(|(it, _)| matches!(it, Meaning::Data(_)));
        match has_data && !self.switches.contains(Switches::DATA_IN_QUERY) {
            true => "POST",
            false => "GET",
        }
    }

    fn method(&self, node: &dyn NodeContext, has_body: bool) -> Result<String> {
        let method = self.filled(Meaning::Method, node)?;
        let method = method.as_deref().unwrap_or(self.usual_method());
        let method = method.trim().to_ascii_uppercase();
        if method.is_empty() || !method.chars().all(|it| it.is_ascii_alphabetic()) {
            let cause = format!("-X takes a method such as POST, not \"{method}\".");
            return Err(Error::config(cause));
        }
        if has_body && ["GET", "HEAD"].contains(&method.as_str()) {
            return Err(Error::config(format!(
                "a page cannot send a body with {method}. Remove -X, or add -G to send the data in the URL."
            )));
        }
        Ok(method)
    }

    /// `fetch` refuses a URL with a name and a password, so those come apart.
    fn url(&self, node: &dyn NodeContext) -> Result<(String, Option<String>)> {
        let composed = self.last(Meaning::Url).map(|it| node.compose(it));
        let mut composed = composed.transpose()?.unwrap_or_default();
        if !has_scheme(composed.text.trim_start()) {
            composed.prepend(USUAL_SCHEME);
        }
        let text = escape::url(&composed)?.trim().to_owned();
        let Some(mut url) = Url::parse(&text)
            .ok()
            .filter(|it| it.authority().contains('@'))
        else {
            return Ok((text, None));
        };
        let login = [url.username(), url.password().unwrap_or_default()];
        let login = login
            .map(|it| percent_decode_str(it).decode_utf8_lossy())
            .join(":");
        _ = url.set_username("").and(url.set_password(None));
        Ok((url.into(), Some(login)))
    }

    /// One without a value is not to be sent, even where another flag implies it.
    fn own_headers(&self, node: &dyn NodeContext) -> Result<Vec<(String, Option<String>)>> {
        let mut headers: Vec<(String, Option<String>)> = Vec::new();
        for (_, template) in self.values.iter().filter(|(it, _)| *it == Meaning::Header) {
            let line = node.fill(template)?;
            let (name, value) = match (line.split_once(':'), line.strip_suffix(';')) {
                (Some((name, value)), _) => {
                    (name, Some(value.trim_ascii()).filter(|it| !it.is_empty()))
                }
                (None, Some(name)) => (name, Some("")),
                (None, None) if line.is_empty() => continue,
                (None, None) => return Err(Error::config("write each -H as \"Name: value\".")),
            };
            let name = name.to_ascii_lowercase();
            match (headers.iter_mut().find(|(known, _)| *known == name), value) {
                (Some((_, Some(earlier))), Some(value)) => *earlier = format!("{earlier}, {value}"),
                _ => headers.push((name, value.map(str::to_owned))),
            }
        }
        Ok(headers)
    }

    fn data(&self, node: &dyn NodeContext, content_type: Option<&str>) -> Result<Option<String>> {
        let mut all = None::<String>;
        for (meaning, template) in &self.values {
            let Meaning::Data(kind) = *meaning else {
                continue;
            };
            let composed = node.compose(template)?;
            // Many send JSON without saying so, and servers take it.
            let guessed = (!composed.text.trim_start().starts_with(['{', '['])).then_some(FORM);
            let piece = match kind {
                Data::UrlEncoded => url_encoded(&composed),
                _ => escape::body(composed, content_type.or(guessed))?,
            };
            let all = all.get_or_insert_default();
            if !all.is_empty() && kind != Data::Json {
                all.push('&');
            }
            all.push_str(&piece);
        }
        Ok(all)
    }
}

fn has_scheme(url: &str) -> bool {
    let start = url.split_once("://").map(|(start, _)| start);
    start.is_some_and(|it| it.chars().all(|letter| letter.is_ascii_alphanumeric()))
}

fn basic_authorization(mut login: String) -> String {
    if !login.contains(':') {
        login.push(':');
    }
    format!("Basic {}", BASE64_STANDARD.encode(login))
}

/// Encodes what follows the first `=` that the author wrote, or else all of it.
fn url_encoded(Composed { text, values }: &Composed) -> String {
    let is_written = |at: &usize| values.iter().all(|it| !it.range.contains(at));
    let (name, content) = match text.match_indices('=').map(|(at, _)| at).find(is_written) {
        Some(0) => ("", &text[1..]),
        Some(at) => text.split_at(at + 1),
        None => ("", text.as_str()),
    };
    let encoded = utf8_percent_encode(content, URL_ESCAPED).to_string();
    format!("{name}{}", encoded.replace("%20", "+"))
}
