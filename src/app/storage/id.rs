//! Names for chats, messages and pages, which tabs make without asking each other.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const RANDOM_BITS: u32 = 22;

/// A time in milliseconds followed by random bits, so ids sort by age. Written as 16 hex digits.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(try_from = "String", into = "String")]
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
