//! Names for chats, messages and pages, which tabs make without asking each other.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

const RANDOM_BITS: u32 = 22;

/// A time in milliseconds followed by random bits, so ids sort by age. Written as 16 hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "String")]
pub struct Id(u64);

impl Id {
    /// An id that sorts after this one, even if the clock has gone back.
    pub fn successor(self, now_ms: i64, random: u32) -> Self {
        let floor = self.0.max(now_ms.max(0).unsigned_abs() << RANDOM_BITS);
        Self(floor.saturating_add(1 + u64::from(random % (1 << RANDOM_BITS))))
    }

    /// For what must get the same id each time. Its time means nothing, and lies in the past.
    pub(crate) fn of_hash(hash: u64) -> Self {
        Self(hash >> 2)
    }

    pub(crate) fn number(self) -> u64 {
        self.0
    }

    /// About when it was made, in milliseconds since 1970.
    pub fn time(self) -> i64 {
        (self.0 >> RANDOM_BITS).cast_signed()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Id {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// By hand, to make no `String` for each of a long chat's ids.
impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Digits;

        impl Visitor<'_> for Digits {
            type Value = Id;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Id, E> {
                text.parse().map_err(E::custom)
            }
        }

        deserializer.deserialize_str(Digits)
    }
}

impl TryFrom<String> for Id {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}
