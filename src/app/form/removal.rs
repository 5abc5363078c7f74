//! Which edits take something away, and so come with an Undo.

use serde_json::Value;

use super::{FormField, Layout};

/// What to tell the user, if `new` takes away `old`, the value of `key`, or a row at any depth in it.
pub fn removal_notice(
    fields: &[FormField],
    key: &str,
    old: &Value,
    new: Option<&Value>,
) -> Option<String> {
    let field = fields.iter().find(|it| it.field.key == key);
    let title = field.map_or(key, |it| it.title());
    let is_list = field.is_some_and(|it| matches!(it.layout, Layout::List(_)));
    match new {
        None if field.is_none() => Some(format!("Removed {title}.")),
        None => (!old.is_null()).then(|| format!("Reset {title}.")),
        // A list field may hold its one item bare.
        Some(Value::Array(new)) if is_list && new.is_empty() && !old.is_null() => {
            Some(format!("Removed an item from {title}."))
        }
        Some(new) => Some(format!("Removed {} from {title}.", removed_row(old, new)?)),
    }
}

fn removed_row<'a>(old: &'a Value, new: &Value) -> Option<&'a str> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if new.len() < old.len() => {
            let key = old.keys().find(|key| !new.contains_key(*key))?;
            Some(if key.is_empty() { "a row" } else { key })
        }
        (Value::Object(old), Value::Object(new)) => {
            (old.iter()).find_map(|(key, old)| removed_row(old, new.get(key)?))
        }
        (Value::Array(old), Value::Array(new)) if new.len() < old.len() => Some("an item"),
        (Value::Array(old), Value::Array(new)) => old
            .iter()
            .zip(new)
            .find_map(|(old, new)| removed_row(old, new)),
        _ => None,
    }
}
