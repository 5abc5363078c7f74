//! Running a turn: what goes in ([`Turn`]) and what comes out ([`Event`]).

mod event;
mod path;
mod turn;

pub use event::{Event, EventKind, NodeInfo, Route, SentRequest};
pub use path::NodePath;
pub use turn::{RecordedCall, Replay, Target, Turn};
