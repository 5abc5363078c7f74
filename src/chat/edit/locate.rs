//! Where in a file's text a problem lies.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::NODES;
use crate::engine::{Place, Position};

/// The position of the key that `place` names, else of its node.
pub fn locate(text: &str, place: &Place) -> Option<Position> {
    if place.node.is_none() && place.field.is_none() {
        return place.position;
    }
    let mut part = text;
    if let Some(node) = &place.node {
        let nodes: Vec<&RawValue> =
            serde_json::from_str(member(text, NODES).unwrap_or(text)).ok()?;
        part = nodes.get(node.number.checked_sub(1)?)?.get();
    }
    let offset_of = |slice: &str| slice.as_ptr().addr() - text.as_ptr().addr();
    let key = place.field.as_deref().and_then(|key| {
        let before_value = text.get(..offset_of(member(part, key)?))?;
        before_value.rfind(key)
    });
    Some(Position::of(text, key.unwrap_or(offset_of(part))))
}

/// The slice of an object's text that is the value of `key`.
fn member<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    let members: IndexMap<String, &RawValue> = serde_json::from_str(object).ok()?;
    members.get(key).copied().map(RawValue::get)
}
