//! Moves of one step in a row count as one, so that it loses no link in a branch that it only passes.

use super::StepEdit;
use super::step_edit::gap_for;
use crate::engine::nodes::NodeId;
use crate::engine::{Error, Result};

/// The file's text, and the step's place in it.
type Stop = (String, NodeId);

#[derive(Clone)]
pub(crate) struct Journey {
    start: Stop,
    /// After the latest move.
    pub text: String,
    pub place: NodeId,
}

impl Journey {
    /// Moves the step at `from` into the gap `to`. If `earlier` ended just there, it goes on.
    pub fn after(earlier: Option<Self>, text: String, from: NodeId, to: NodeId) -> Result<Self> {
        let into_itself = || Error::config("a step cannot move into itself.");
        let place = StepEdit::Move {
            from: from.clone(),
            to,
        }
        .follow(&from)
        .ok_or_else(into_itself)?;
        let earlier = earlier.filter(|it| it.text == text && it.place == from);
        let start = earlier.map_or((text, from), |it| it.start);
        let (from, to) = (
            start.1.clone(),
            gap_for(&start.1, &place).ok_or_else(into_itself)?,
        );
        let text = StepEdit::Move { from, to }.apply(&start.0)?;
        Ok(Self { start, text, place })
    }
}
