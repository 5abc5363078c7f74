use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::{Error, ErrorKind};

/// The place of a node in a run, through nested workflows.
///
/// `3/1` is the first node of the workflow that node 3 runs. If node 3 runs a second workflow, or
/// the same again, its first node is `3/2:1`. Routing is node `0`. The empty path is the run itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
pub struct NodePath(Arc<[Segment]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Segment {
    round: usize,
    number: usize,
}

impl NodePath {
    /// A node of the turn's own workflow.
    pub fn top(number: usize) -> Self {
        Self::default().child(1, number)
    }

    /// Node `number` of the `round`th workflow that this node runs, both counted from 1.
    pub fn child(&self, round: usize, number: usize) -> Self {
        let segment = Segment { round, number };
        Self(self.0.iter().copied().chain([segment]).collect())
    }

    /// The node that runs this node's workflow; the empty path for a node at the top.
    pub fn parent(&self) -> Option<Self> {
        self.0.split_last().map(|(_, rest)| Self(rest.into()))
    }

    /// Another node of the same run of the same workflow.
    pub fn sibling(&self, number: usize) -> Option<Self> {
        Some(self.parent()?.child(self.0.last()?.round, number))
    }

    /// The node's number in its workflow.
    pub fn number(&self) -> Option<usize> {
        self.0.last().map(|segment| segment.number)
    }

    /// Which of the workflows that its parent ran it is in, counted from 1.
    pub(crate) fn round(&self) -> Option<usize> {
        self.0.last().map(|segment| segment.round)
    }

    /// 1 for a node at the top.
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// Whether this is `other`, or a node inside it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }
}

impl fmt::Display for NodePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Segment { round, number }) in self.0.iter().enumerate() {
            if index > 0 {
                f.write_str("/")?;
            }
            if *round != 1 {
                write!(f, "{round}:")?;
            }
            write!(f, "{number}")?;
        }
        Ok(())
    }
}

impl FromStr for NodePath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let segment = |segment: &str| {
            let (round, number) = segment.split_once(':').unwrap_or(("1", segment));
            Some(Segment {
                round: round.parse().ok()?,
                number: number.parse().ok()?,
            })
        };
        let steps: Option<_> = text.split_terminator('/').map(segment).collect();
        steps.map(Self).ok_or_else(|| {
            let cause = format!("\"{text}\" is not the path of a node. Write it like 2 or 3/1.");
            Error::new(ErrorKind::Request, cause)
        })
    }
}

impl TryFrom<String> for NodePath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<NodePath> for String {
    fn from(path: NodePath) -> Self {
        path.to_string()
    }
}
