//! Values that exports write in several ways, or as null. None of them fails its conversation.

use std::fmt;
use std::ops::Deref;

use chrono::{DateTime, NaiveDateTime};
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A smaller count since 1970 is in seconds, and a larger one in milliseconds.
const LATEST_SECOND: f64 = 1e11;
/// The last millisecond that an id can hold.
const LATEST_TIME: f64 = (1_u64 << 41) as f64;
/// Dates with no zone, as they are once their spaces are removed.
const LOCAL_FORMATS: [&str; 4] = [
    "%Y-%m-%dT%H:%M:%S",
    "%Y-%m-%d%H:%M:%S",
    "%Y-%m-%d@%Hh%Mm%Ss",
    "%B%d,%Y%I:%M%p",
];

/// A string or a number as text. Anything else is empty.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Text(pub String);

impl Text {
    pub fn or(self, other: Self) -> Self {
        if self.trim().is_empty() { other } else { self }
    }

    pub fn of(json: &RawValue) -> Self {
        let json = json.get();
        if json.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            return Self(json.to_owned());
        }
        // As bytes, since JavaScript writes half of an emoji where it has cut a text.
        let text = serde_json::Deserializer::from_str(json).deserialize_bytes(Lossy);
        Self(text.unwrap_or_default())
    }

    /// In milliseconds since 1970.
    pub fn time(&self, utc_offset: fn(i64) -> i64) -> Option<i64> {
        let of_count = |count: f64| count * if count < LATEST_SECOND { 1000.0 } else { 1.0 };
        let zoned = || Some(DateTime::parse_from_rfc3339(self).ok()?.timestamp_millis());
        let local = || {
            let text = self.replace(char::is_whitespace, "");
            let parse = |format| NaiveDateTime::parse_and_remainder(&text, format).ok();
            let time = LOCAL_FORMATS.into_iter().find_map(parse)?.0;
            let time = time.and_utc().timestamp_millis();
            Some(time - utc_offset(time))
        };
        let written = || zoned().or_else(local).map(|time| time as f64);
        let time = self.parse().map(of_count).ok().or_else(written)?;
        (1.0..LATEST_TIME).contains(&time).then_some(time as i64)
    }

    /// [`Self::time`] for an app that writes UTC.
    pub fn utc_time(&self) -> Option<i64> {
        self.time(|_| 0)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(Self::of)
    }
}

struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }
}

/// The default, if the value has another shape than `T`.
#[derive(Default)]
pub(super) struct OrDefault<T>(pub T);

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for OrDefault<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?;
        Ok(Self(serde_json::from_str(json.get()).unwrap_or_default()))
    }
}

pub(super) type List<T> = OrDefault<Vec<T>>;

/// A text, or an object.
#[derive(Default)]
pub(super) struct TextOr<T> {
    pub text: Text,
    pub other: T,
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?;
        let other = serde_json::from_str(json.get()).unwrap_or_default();
        let text = Text::of(json);
        Ok(Self { text, other })
    }
}
