//! Locates credentials in a URL, a request body or a header. Each may be a template.

use std::ops::Range;

use crate::engine::config::is_credential_name;
use crate::engine::nodes::curl;

const QUOTES: [char; 2] = ['"', '\''];
const SCHEMES: [&str; 6] = ["bearer", "basic", "token", "apikey", "key", "bot"];
/// Fields that hold a key in whatever file they are.
const KEY_FIELDS: [&str; 4] = ["apikey", "api_key", "api-key", "x-api-key"];

/// Each service has its own, such as `X-Subscription-Token` or `X-Auth-Email`.
pub(super) fn is_credential_header(name: &str) -> bool {
    let mut starts = name.match_indices(['-', '_']).map(|(at, _)| &name[..at]);
    name.eq_ignore_ascii_case("cookie")
        || is_credential_name(name)
        || starts.any(is_credential_name)
}

/// Whether a field that is not a header holds a key.
pub(super) fn is_key_field(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    KEY_FIELDS.contains(&name.as_str()) || (name == "authorization" && has_scheme(value))
}

/// Whether it reads like `Bearer abc`.
pub(super) fn has_scheme(value: &str) -> bool {
    let key = without_scheme(value);
    key != value.trim() && !key.contains(' ')
}

/// `Bearer abc` gives `abc`.
pub(super) fn without_scheme(value: &str) -> &str {
    let value = value.trim();
    let (first, rest) = value.split_once(' ').unwrap_or((value, ""));
    if SCHEMES.contains(&first.to_lowercase().as_str()) {
        rest.trim_start()
    } else {
        value
    }
}

/// The password before the host, and the values of the query's credentials.
pub(super) fn in_address(address: &str) -> Vec<Range<usize>> {
    let parameters = address.match_indices('=').filter_map(|(at, _)| {
        let (before, name) = split_off_name(&address[..at]);
        let starts_parameter = before.is_empty() || before.ends_with(['?', '&', ';', '#']);
        (starts_parameter && is_credential_name(name)).then(|| unquoted_value(address, at + 1))
    });
    password(address).into_iter().chain(parameters).collect()
}

/// With no password, the name is the credential.
fn password(address: &str) -> Option<Range<usize>> {
    let start = address.find("://")? + "://".len();
    let authority = value_until(address, start, &|c| "/?#\"".contains(c));
    let (userinfo, _) = address[authority].rsplit_once('@')?;
    Some(secret_of_login(userinfo, start))
}

/// `login` lies at `start` in its text.
fn secret_of_login(login: &str, start: usize) -> Range<usize> {
    match login.split_once(':') {
        Some((name, "")) => start..start + name.len(),
        Some((name, _)) => start + name.len() + 1..start + login.len(),
        None => start..start + login.len(),
    }
}

/// In an argument of curl's such as `name:password`.
pub(super) fn in_login(argument: &str) -> Option<Range<usize>> {
    let login = without_flags(argument);
    let start = argument.len() - login.len();
    login.contains(':').then(|| secret_of_login(login, start))
}

/// In an argument of curl's such as `Name: value`.
pub(super) fn in_header_line(argument: &str) -> Option<Range<usize>> {
    let (name, value) = without_flags(argument).split_once(':')?;
    let start = argument.len() - value.trim_start().len();
    (is_credential_header(name) || has_scheme(value)).then_some(start..argument.len())
}

/// `-uada:secret` gives `ada:secret`.
fn without_flags(argument: &str) -> &str {
    let reading = curl::Reading::of([argument]);
    reading.arguments.first().map_or(argument, |it| it.text)
}

/// The values of credentials in a form or in JSON.
pub(super) fn in_body(body: &str) -> Vec<Range<usize>> {
    const PLAIN_DATA: [&str; 2] = ["key", "signature"];
    let value_after = |(at, separator): (usize, &str)| {
        let (_, name) = split_off_name(body[..at].trim_end().trim_end_matches(QUOTES));
        if PLAIN_DATA.contains(&name) || !is_credential_name(name) {
            return None;
        }
        let rest = body[at + 1..].trim_start_matches(' ');
        let start = body.len() - rest.len();
        match rest.chars().next()? {
            quote @ ('"' | '\'') => Some(value_until(body, start + 1, &|c| c == quote)),
            _ if separator == "=" || rest.starts_with("{{ ") => Some(unquoted_value(body, start)),
            _ => None,
        }
    };
    let separators = body.match_indices(['=', ':']);
    separators.filter_map(value_after).collect()
}

/// Whether text that should be JSON names a credential, in quotes or in an address.
pub(super) fn is_named_in(text: &str) -> bool {
    let is_name = |quoted: &&str| quoted.chars().all(is_name_character);
    let mut names = text.split(QUOTES).filter(is_name);
    names.any(is_credential_header) || !in_address(text).is_empty()
}

/// The literal parts of a credential, without placeholders and cookie names.
pub(super) fn written_words(text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let (mut words, mut start) = (Vec::new(), within.start);
    let (mut depth, mut is_quoted) = (0_usize, false);
    let characters = text[within.clone()].char_indices();
    for (offset, c) in characters.chain([(within.len(), ' ')]) {
        if !c.is_whitespace() && !"{}\"';,:=".contains(c) {
            continue;
        }
        let end = within.start + offset;
        let is_name = c == '=' && text[end + 1..].starts_with(|c| !"=; ".contains(c));
        if (depth == 0 || is_quoted) && !is_name {
            words.push(start..end);
        }
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            '"' | '\'' => is_quoted = depth > 0 && !is_quoted,
            _ => {}
        }
        start = end + c.len_utf8();
    }
    words
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

/// What comes before the name that `text` ends in, and that name.
fn split_off_name(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_name_character).len())
}

fn unquoted_value(text: &str, start: usize) -> Range<usize> {
    value_until(text, start, &|c| c.is_whitespace() || "&#\"'".contains(c))
}

/// From `start` to the first character outside a placeholder that ends the value.
fn value_until(text: &str, start: usize, ends: &dyn Fn(char) -> bool) -> Range<usize> {
    let mut depth = 0_usize;
    let length = text[start..].find(|c| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && ends(c)
    });
    start..length.map_or(text.len(), |length| start + length)
}
