//! One reply: the turn that a branch makes, and the message that a run's events add up to.

mod history;
mod progress;
mod split;
mod stats;

pub use history::{continuation, image_places, turn};
pub use progress::Progress;
pub use stats::Stats;
