//! The nodes that hold nodes. Each of their lists runs as a child workflow that is written in place.

mod choose;
mod place;
mod repeat;
mod sorter;

use std::rc::Rc;

use serde_json::Value;

pub(super) use choose::CHOOSE;
pub(crate) use place::{ListId, NodeId, Slot};
pub(super) use repeat::REPEAT;

use super::Workflow;
use crate::engine::Result;
use crate::engine::config::fields::{Field, FieldKind, FieldValue, Reader, expected};

/// A list that a node holds, parsed. An empty one is left out.
pub(crate) struct NestedList {
    pub slot: Slot,
    pub workflow: Rc<Workflow>,
}

/// A field with nodes, which the workflow parses. This is how many there are.
#[derive(Clone, Copy, Default)]
struct NodeCount(usize);

impl FieldValue for NodeCount {
    const KIND: FieldKind = FieldKind::Json;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        let count = value.as_array().map(|nodes| Self(nodes.len()));
        count.ok_or_else(|| expected("a list of nodes", value))
    }
}
