//! Images whose data is in the text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::link::has_prefix;

const SCHEME: &str = "data:image/";
/// SVG is not among them, since it can hold scripts.
const BITMAPS: [&str; 7] = ["png", "jpeg", "jpg", "gif", "webp", "avif", "bmp"];
/// How much of a shortened URL is kept.
const SHOWN_BYTES: usize = 32;

/// Whether `url` holds a bitmap. Showing it contacts no host.
pub(crate) fn is_embedded(url: &str) -> bool {
    let rest = url.get(SCHEME.len()..).filter(|_| has_prefix(url, SCHEME));
    let Some((format, rest)) = rest.and_then(|rest| rest.split_once(';')) else {
        return false;
    };
    let is_base64 = |(parameters, _): (&str, _)| parameters.ends_with("base64");
    BITMAPS.iter().any(|it| it.eq_ignore_ascii_case(format))
        && rest.split_once(',').is_some_and(is_base64)
}

/// Where the `data:` addresses of images are, one that has not ended included.
pub(super) fn embedded(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut read_to = 0;
    // Built once, since each turn searches every reply of its chat.
    static START: LazyLock<Finder> = LazyLock::new(|| Finder::new("](data:image/"));
    START.find_iter(text.as_bytes()).filter_map(move |at| {
        let start = at + "](".len();
        let rest = text.get(start..).filter(|_| start >= read_to)?;
        let length = memchr::memchr3(b')', b' ', b'\n', rest.as_bytes());
        read_to = start + length.unwrap_or(rest.len());
        Some(start..read_to)
    })
}

/// Cuts short the addresses of more than `most` bytes, in a text that is shown as it is.
pub(super) fn shortened(text: String, most: usize) -> String {
    let start = |address: &str| {
        let shown = address.get(..SHOWN_BYTES).filter(|_| address.len() > most);
        shown.map(|shown| format!("{shown}…"))
    };
    let short = (text.len() > most).then(|| replace_addresses(&text, &start));
    short.flatten().unwrap_or(text)
}

/// The text with `stand_in` in place of each such address, which a model cannot read as an image.
pub(crate) fn without_data<'a>(text: &'a str, stand_in: &str) -> Cow<'a, str> {
    replace_addresses(text, &|_| Some(stand_in.to_owned())).map_or(text.into(), Cow::Owned)
}

/// Replaces the addresses that have a `replacement`. None if no address has one.
fn replace_addresses(text: &str, replacement: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let (mut replaced, mut copied) = (String::new(), 0);
    for address in embedded(text) {
        if let Some(new) = replacement(&text[address.clone()]) {
            replaced.extend([&text[copied..address.start], &new]);
            copied = address.end;
        }
    }
    (copied > 0).then(|| replaced + &text[copied..])
}
