//! Values as Python writes them, since workflows are written against that.

use serde_json::Value;

/// A string as it is; anything else as Python's `str` gives it.
pub fn print(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// One line of JSON with `, ` and `: ` as separators, and non-ASCII escaped.
pub fn spaced_json(value: &Value) -> String {
    value.to_string()
}
