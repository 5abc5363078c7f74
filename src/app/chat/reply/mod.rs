//! One reply: the turn that a branch makes, and the message that its run's log adds up to.

mod audit;
mod history;
mod large_files;
mod matching;
mod progress;
mod seam;
mod stats;
#[cfg(test)]
mod tests;
mod visible;

pub(crate) use history::{History, WITHHELD_IMAGE};
pub(crate) use large_files::LargeFiles;
pub(crate) use progress::ReplyProgress;
pub use stats::Stats;
pub(crate) use visible::Visible;

pub use crate::released::reply::*;
