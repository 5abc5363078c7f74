//! The setup as a whole: importing files, exporting them, and the report on what will run.

pub(crate) mod assistant;
pub(crate) mod cards;
mod export;
pub mod import;
pub(crate) mod recipes;
pub mod report;

pub use export::{Export, export};
