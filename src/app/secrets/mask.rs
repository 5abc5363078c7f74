//! Searching text for secret values, however they are escaped or encoded there.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;

use memchr::memmem;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::form_urlencoded;

/// A shorter value is hidden only where it is a whole word.
const LONG: usize = 10;
/// A request body is nested in a step, and the step in a record. Each level escapes it once more.
const MOST_ESCAPES: usize = 4;

/// Words such as "none" and "Your key here" stand in for a key, and may well be part of a prompt.
pub(super) fn looks_like_a_key(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let least = if has_digit { 4 } else { LONG };
    value.len() >= least && !value.contains(char::is_whitespace)
}

/// Whether a [`Mask`] has hidden something in `text`.
pub(crate) fn is_masked(text: &str) -> bool {
    let mut after_openings = text.split("<**").skip(1);
    after_openings.any(|rest| rest.trim_start_matches('*').starts_with('>'))
}

/// Replaces secrets with `<****>` of the same length, so that offsets into a text stay right.
/// Each method gives `None` if there is nothing to hide.
#[derive(Clone, Default)]
pub(crate) struct Mask {
    spellings: BTreeSet<String>,
    /// Secrets together with their field names, which identify even values that are too short to search for.
    members: Vec<(String, Value)>,
}

impl Mask {
    pub fn is_empty(&self) -> bool {
        self.spellings.is_empty() && self.members.is_empty()
    }

    pub fn text(&self, text: &str) -> Option<String> {
        let stars = |length: usize| format!("<{}>", "*".repeat(length.saturating_sub(2)));
        let found = self.find(text);
        (!found.is_empty()).then(|| replace(text, found, &stars))
    }

    /// Only strings change, so that the JSON keeps its shape. Anything else is masked as text.
    pub fn json(&self, text: &str) -> Option<String> {
        let names = self.members.iter().map(|(name, _)| format!("\"{name}\":"));
        let starts = self
            .spellings
            .iter()
            .map(|it| it.get(..LONG).unwrap_or(it).to_owned());
        let mut signs = starts.chain(names);
        if !signs.any(|sign| memmem::find(text.as_bytes(), sign.as_bytes()).is_some()) {
            return None;
        }
        match serde_json::from_str(text) {
            Ok(mut json) => self.hide_in(&mut json).then(|| json.to_string()),
            Err(_) => self.text(text),
        }
    }

    pub fn value<T: Serialize + DeserializeOwned>(&self, value: &T) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        let json = serde_json::to_string(value).ok()?;
        let parse = |json: &str| serde_json::from_str(json).ok();
        parse(&self.json(&json)?).or_else(|| {
            // A secret that equals a keyword of the record's format cannot be masked. The others still are.
            let hide = |json: String, mask: Self| {
                let masked = mask.json(&json).filter(|masked| parse(masked).is_some());
                masked.unwrap_or(json)
            };
            parse(&self.one_by_one().fold(json, hide))
        })
    }

    fn one_by_one(&self) -> impl Iterator<Item = Self> {
        let spellings = self.spellings.iter().map(|it| Self {
            spellings: [it.clone()].into(),
            ..Self::default()
        });
        spellings.chain(self.members.iter().map(|it| Self {
            members: vec![it.clone()],
            ..Self::default()
        }))
    }

    /// Returns whether anything was hidden.
    fn hide_in(&self, json: &mut Value) -> bool {
        let mut changed = false;
        match json {
            // A short secret may occur in an image's data by chance.
            Value::String(text) if text.starts_with("data:image/") => {}
            Value::String(text) => changed = self.text(text).map(|it| *text = it).is_some(),
            Value::Array(items) => items.iter_mut().for_each(|it| changed |= self.hide_in(it)),
            Value::Object(object) => {
                for (name, value) in object {
                    if self
                        .members
                        .iter()
                        .any(|it| it.0 == *name && it.1 == *value)
                    {
                        (*value, changed) = ("".into(), true);
                    }
                    changed |= self.hide_in(value);
                }
            }
            _ => {}
        }
        changed
    }

    pub(super) fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for spelling in &self.spellings {
            let starts = memmem::find_iter(text.as_bytes(), spelling);
            let ranges = starts.map(|start| start..start + spelling.len());
            found.extend(ranges.filter(|it| it.len() >= LONG || is_whole_word(text, it)));
            found.extend(clipped_copy(text, spelling));
        }
        found
    }

    pub(super) fn add_key(&mut self, key: &str) {
        // A stand-in such as `1234` may well be a port or a year elsewhere.
        const FEWEST_DIGITS: usize = 8;
        let key = key.trim();
        let is_short_number =
            key.len() < FEWEST_DIGITS && key.bytes().all(|it| it.is_ascii_digit());
        if looks_like_a_key(key) && !is_short_number {
            self.add(key);
        }
    }

    /// A variable may hold a password, which need not look like a key.
    pub(super) fn add_variable(&mut self, value: &str) {
        const SHORTEST: usize = 6;
        if value.len() >= SHORTEST || looks_like_a_key(value) {
            self.add(value);
        }
    }

    pub(super) fn add_member(&mut self, name: &str, value: &Value) {
        self.members.push((name.to_owned(), value.clone()));
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.spellings.extend(other.spellings.iter().cloned());
        self.members.extend(other.members.iter().cloned());
    }

    fn add(&mut self, secret: &str) {
        // A marked variable may hold only a placeholder, which other templates use too.
        if secret.starts_with('{') && secret.ends_with('}') {
            return;
        }
        // One that was found in an address is encoded already.
        let query = secret.replace('+', "%2B");
        let decoded = form_urlencoded::parse(query.as_bytes()).next();
        let decoded = decoded.filter(|(text, _)| secret.contains('%') && looks_like_a_key(text));
        let decoded = decoded.map(|(text, _)| text.into_owned());
        for plain in decoded.into_iter().chain([secret.to_owned()]) {
            self.spellings.extend(url_spellings(&plain));
            for text in [plain.replace('/', "\\/"), plain] {
                let escaped = successors(Some(text), |text| Some(json_escaped(text)));
                self.spellings.extend(escaped.take(MOST_ESCAPES + 1));
            }
        }
    }
}

/// As a form, a browser's `encodeURIComponent` and Jinja2's `urlencode` write it.
fn url_spellings(text: &str) -> [String; 4] {
    let form: String = form_urlencoded::byte_serialize(text.as_bytes()).collect();
    let spaced = form.replace('+', "%20");
    let keeping = |kept: &str| {
        let restore =
            |text: String, c| text.replace(&format!("%{:02X}", c as u8), &String::from(c));
        kept.chars().fold(spaced.clone(), restore)
    };
    let jinja = keeping("~/").replace('*', "%2A");
    [form, keeping("~!'()"), jinja, text.replace(' ', "%20")]
}

fn json_escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The start of a secret before an ellipsis, as in a chat's title or a server's quoted words.
fn clipped_copy(text: &str, secret: &str) -> Option<Range<usize>> {
    let mut starts = memmem::find_iter(text.as_bytes(), secret.get(..LONG)?);
    starts.find_map(|start| {
        let pairs = text.as_bytes()[start..].iter().zip(secret.as_bytes());
        let end = start + pairs.take_while(|(a, b)| a == b).count();
        text.get(end..)?.starts_with('…').then_some(start..end)
    })
}

fn is_whole_word(text: &str, word: &Range<usize>) -> bool {
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let follows_escape = matches!(before.as_bytes(), [.., b'\\', _] | [.., b'%', _, _]);
    let starts_word = follows_escape || !before.ends_with(char::is_alphanumeric);
    starts_word && !after.starts_with(char::is_alphanumeric)
}

/// `ranges` may overlap. `filler` gets the length of what it replaces.
pub(super) fn replace(
    text: &str,
    mut ranges: Vec<Range<usize>>,
    filler: &dyn Fn(usize) -> String,
) -> String {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    let (mut result, mut copied) = (String::new(), 0);
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        result += &text[copied..range.start];
        result += &filler(range.len());
        copied = range.end;
    }
    result + &text[copied..]
}
