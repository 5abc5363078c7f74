//! The envelope around everything that is stored: `{"version": 1, "data": …}`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::engine::stored;
pub use crate::engine::stored::{Unreadable, Upgrade};

/// Something that is stored. Raise `VERSION` when older code would misread it or drop a part.
pub trait Record: Serialize + DeserializeOwned {
    const VERSION: u32;
    /// One for each version after the first, oldest first.
    const UPGRADES: &'static [Upgrade] = &[];

    fn encode(&self) -> String {
        let (version, data) = (Self::VERSION, self);
        serde_json::to_string(&Envelope { version, data }).expect("a record's keys are strings")
    }

    fn decode(text: &str) -> Result<Self, Unreadable> {
        let (version, data) = unseal(text, Self::VERSION)?;
        stored::read(data, version, Self::VERSION, Self::UPGRADES)
    }
}

impl Record for String {
    const VERSION: u32 = 1;
}

/// A record's version, and its data as text. A newer Tabloom may have changed the envelope too.
fn unseal(text: &str, current: u32) -> Result<(u32, &str), Unreadable> {
    match serde_json::from_str::<Envelope<&RawValue>>(text) {
        Ok(Envelope { version, data }) => Ok((version, data.get())),
        Err(error) => Err(match version_of(text) {
            Some(version) if version > current => Unreadable::Newer(version),
            _ => stored::damaged(error),
        }),
    }
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    data: T,
}

/// The format version of any record.
pub fn version_of(text: &str) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let versioned: Versioned = serde_json::from_str(text).ok()?;
    Some(versioned.version)
}

/// For `skip_serializing_if`: localStorage is small.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// For the stored samples of private types.
#[cfg(test)]
pub(crate) fn is_written_back_whole<T: Record>(sample: &str) {
    let written = T::decode(sample).unwrap().encode();
    let parse = |json| serde_json::from_str::<serde_json::Value>(json).unwrap();
    assert_eq!(parse(&written), parse(sample));
}
