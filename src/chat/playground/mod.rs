//! The playground: one node, with everything that it needs in order to run alone.
//!
//! A [`Draft`] becomes a [`Trial`], which is a scratch workflow and a turn. The preview and the run
//! both hand that turn to the engine, so nothing here builds a request.

mod checks;
mod comparison;
mod diff;
mod draft;
mod export;
mod grid;
mod inspection;
pub mod link;
mod marks;
mod open;
mod outcome;
mod sample;
pub mod save;
mod stand_ins;
mod trial;
mod variables;

pub use checks::{Check, CheckKind};
pub use comparison::{Comparison, LAST_MESSAGE, ModelChoice, Pick, Row};
pub use diff::{Change, word_diff};
pub use draft::{Draft, Origin, PromptField, Variant, variant_name};
pub use export::{to_csv, to_json};
pub use grid::{Cell, Grid};
pub use inspection::{Budget, Inspection};
pub use marks::{Part, marked};
pub use open::{Opening, RealValues, looks_like_node};
pub use outcome::{Outcome, Status};
pub use stand_ins::prompt_templates;
pub use trial::{Preview, Trial, describe};
use variables::VariableKind;
pub use variables::{KnownVariable, known_variables};
