//! The envelope around everything that is stored: `{"version": 1, "data": …}`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Something that is stored. Raise `VERSION` when older code would misread it or drop a part.
pub trait Record: Serialize + DeserializeOwned {
    const VERSION: u32;

    fn encode(&self) -> String {
        let (version, data) = (Self::VERSION, self);
        serde_json::to_string(&Envelope { version, data }).expect("a record's keys are strings")
    }

    fn decode(text: &str) -> Result<Self, Unreadable> {
        match serde_json::from_str::<Envelope<Self>>(text) {
            Ok(Envelope { version, data }) if version <= Self::VERSION => Ok(data),
            Ok(Envelope { version, .. }) => Err(Unreadable::Newer(version)),
            Err(error) => Err(match version_of(text) {
                Some(version) if version > Self::VERSION => Unreadable::Newer(version),
                _ => Unreadable::Damaged(error.to_string()),
            }),
        }
    }
}

/// Either way the record is to be kept as it is, and reported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("a newer Tabloom wrote it (format {0}). Reload the page to get that version")]
    Newer(u32),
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
