//! Where in a file's text a problem lies.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::NODES;
use crate::engine::list_path::ListPath;
use crate::engine::nodes::{ListId, NodeId};
use crate::engine::{Error, Place, Position};

/// The node that an error lies in, within its file.
pub(crate) fn node_of(error: &Error) -> Option<NodeId> {
    let number = error.place().node.as_ref()?.number;
    Some(ListId::of_path(&error.list()?).1.node(number))
}

/// The position of the key that `place` names, else of its node.
pub fn locate(text: &str, place: &Place) -> Option<Position> {
    locate_in(text, "", place)
}

/// `pointer` leads to the list of the node.
fn locate_in(text: &str, pointer: &str, place: &Place) -> Option<Position> {
    if place.node.is_none() && place.field.is_none() {
        return place.position;
    }
    let part = object_at(text, pointer, place)?;
    let key = place.field.as_deref().and_then(|key| {
        let before_value = text.get(..offset_in(text, member(part, key)?))?;
        before_value.rfind(key)
    });
    Some(Position::of(text, key.unwrap_or(offset_in(text, part))))
}

/// The position of an error in its file's `text`. The error's own counts from the start of its field.
pub(crate) fn in_file_text(text: &str, error: &Error) -> Option<Position> {
    let text = text.trim_start_matches('\u{feff}');
    let list = error.list().unwrap_or_default();
    let pointer = ListPath::of(&list).pointer;
    let exact =
        in_value(text, pointer, error).map(|rest| Position::of(text, offset_in(text, rest)));
    exact.or_else(|| locate_in(text, pointer, error.place()))
}

/// The end of the string that the error lies in, from its position on.
fn in_value<'a>(text: &'a str, pointer: &str, error: &Error) -> Option<&'a str> {
    let place = error.place();
    let value = member(object_at(text, pointer, place)?, place.field.as_deref()?)?;
    let from_position = |literal| from_position(literal, place.position?);
    let ends: Vec<_> = strings(value)
        .into_iter()
        .filter_map(from_position)
        .collect();
    // A field may hold several templates. The right one contains a word that the error quotes.
    let is_named = |end: &&&str| {
        let word = end.split(|c: char| !c.is_alphanumeric() && c != '_').next();
        word.is_some_and(|word| error.cause().contains(&format!("\"{word}\"")))
    };
    ends.iter().find(is_named).or(ends.first()).copied()
}

/// The end of a JSON string as it is written, from a position in the text that it stands for.
fn from_position(literal: &str, position: Position) -> Option<&str> {
    let mut rest = literal.strip_prefix('"')?.strip_suffix('"')?;
    let mut at = Position { line: 1, column: 1 };
    while at != position {
        let length = match rest.as_bytes() {
            // The first half of a surrogate pair.
            [
                b'\\',
                b'u',
                b'd' | b'D',
                b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B',
                ..,
            ] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => rest.chars().next()?.len_utf8(),
        };
        (at.line, at.column) = match rest.starts_with("\\n") {
            true => (at.line + 1, 1),
            false => (at.line, at.column + 1),
        };
        rest = rest.get(length..)?;
    }
    Some(rest)
}

/// The strings in a value's text, at any depth.
fn strings(value: &str) -> Vec<&str> {
    let items = serde_json::from_str::<Vec<&RawValue>>(value).ok();
    let items = items.or_else(|| Some(members(value)?.into_values().collect()));
    match items {
        Some(items) => items.into_iter().flat_map(|it| strings(it.get())).collect(),
        None => vec![value],
    }
}

/// The slice of `text` that is the node of `place`, or all of it.
fn object_at<'a>(text: &'a str, pointer: &str, place: &Place) -> Option<&'a str> {
    let Some(node) = &place.node else {
        return Some(text);
    };
    let index = node.number.checked_sub(1)?.to_string();
    let mut steps = pointer.split('/').skip(1).chain([index.as_str()]);
    steps.try_fold(
        member(text, NODES).unwrap_or(text),
        |text, step| match step.parse::<usize>() {
            Ok(index) => Some(
                serde_json::from_str::<Vec<&RawValue>>(text)
                    .ok()?
                    .get(index)?
                    .get(),
            ),
            Err(_) => member(text, step),
        },
    )
}

fn members(object: &str) -> Option<IndexMap<String, &RawValue>> {
    serde_json::from_str(object).ok()
}

/// The slice of an object's text that is the value of `key`.
fn member<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    members(object)?.get(key).copied().map(RawValue::get)
}

fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}
