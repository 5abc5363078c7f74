use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

use crate::engine::conversation::Message;

/// Tells a message by its exact text, whatever its role or place; a blank one by its images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Anchor(u64);

impl Anchor {
    pub fn of(message: &Message) -> Self {
        let text = xxh64(message.content.as_bytes(), 0);
        if !message.content.trim().is_empty() {
            return Self(text);
        }
        let images = message.images.iter();
        Self(images.fold(text, |seed, image| xxh64(image.as_bytes(), seed)))
    }
}

/// In hexadecimal, since JavaScript would round it as a number.
impl From<Anchor> for String {
    fn from(Anchor(hash): Anchor) -> Self {
        format!("{hash:x}")
    }
}

impl TryFrom<String> for Anchor {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}
