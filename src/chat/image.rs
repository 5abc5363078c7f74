//! An image that goes with a message. It is stored apart, since localStorage is small.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::record::Record;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// That of the file that it came from.
    pub name: String,
    /// A `data:` URI.
    pub url: Arc<str>,
}

impl Record for Image {
    const VERSION: u32 = 1;
}

impl Image {
    /// Whether a request's body holds it. Some servers take it without the head of its URI.
    pub fn is_in(&self, body: &str) -> bool {
        let data = self.url.rsplit(',').next();
        data.is_some_and(|data| body.contains(data))
    }
}
