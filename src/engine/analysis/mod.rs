//! What workflows call, name, read and need, worked out from their nodes' declarations without a run.
//!
//! The checks, the scheduler and the page all ask here, so that they agree with each other and with a run.

mod dependencies;
mod entry_point;
mod known;
mod names;
mod problem;
mod reachable;
mod synopsis;

pub(crate) use dependencies::{dependencies, outputs_used};
pub(crate) use entry_point::EntryPoint;
pub use entry_point::Target;
pub(crate) use known::Known;
pub(crate) use names::{Lookup, input_referents, preset_file, supplies_samplers};
pub(crate) use problem::Problems;
pub use problem::{Problem, Severity};
pub(crate) use reachable::Reachable;
pub(crate) use synopsis::Synopsis;
