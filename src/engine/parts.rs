//! Code splitting: code that the page downloads on first use.
//!
//! With the feature `split`, the build moves all that is reached only through [`split!`] into wasm
//! files of its own. Any other reference to that code moves it back. Without the feature, every
//! part is there at once.
//!
//! The engine has one part, the *extras*: all that a plain reply does without. That is Jinja2, tools,
//! and every type of node but Standard. Parsing never awaits, so it fails while they are missing.

use std::cell::Cell;

use futures::FutureExt;

use super::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("A part of the page did not load. Check your connection, then reload.")]
pub(crate) struct NotLoaded;

#[cfg(feature = "split")]
impl From<wasm_split_helpers::SplitLoaderError> for NotLoaded {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        Self
    }
}

impl NotLoaded {
    pub fn into_error(self) -> Error {
        Error::new(ErrorKind::Request, self.to_string())
    }
}

/// Declares `async fn $name() -> Result<$type, NotLoaded>`, which downloads `$part` once and
/// returns `$value`: a function pointer, or a table of them.
macro_rules! split {
    ($part:ident, $vis:vis $name:ident: $type:ty = $value:expr) => {
        #[cfg(feature = "split")]
        #[wasm_split_helpers::wasm_split($part, fallible)]
        $vis fn $name() -> Result<$type, $crate::engine::parts::NotLoaded> {
            let value: $type = $value;
            Ok(value)
        }

        #[cfg(not(feature = "split"))]
        $vis async fn $name() -> Result<$type, $crate::engine::parts::NotLoaded> {
            let value: $type = $value;
            Ok(value)
        }
    };
}
pub(crate) use split;

thread_local! {
    static IS_PARSER_MISSING: Cell<bool> = const { Cell::new(false) };
}

/// A parser from the extras. It is there once this very function of the part has been awaited.
pub(super) fn parser<T>(part: impl Future<Output = Result<T, NotLoaded>>) -> Result<T> {
    part.now_or_never().and_then(Result::ok).ok_or_else(|| {
        IS_PARSER_MISSING.set(true);
        NotLoaded.into_error()
    })
}

/// Whether something was parsed without a parser that it needs. Until the extras load, cache no result.
pub(crate) fn is_parser_missing() -> bool {
    IS_PARSER_MISSING.get()
}

#[cfg(feature = "ui")]
pub(super) fn forget_missing_parsers() {
    IS_PARSER_MISSING.set(false);
}
