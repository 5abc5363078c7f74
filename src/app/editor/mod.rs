//! Editing the setup's files: what a form shows, and what an edit does to a file's text.

mod align;
mod document;
mod dry_run;
mod history;
mod locate;
mod merge;
mod missing;
mod names;
mod new_file;
pub(crate) mod outputs;
mod owner;
pub(crate) mod picture;
pub mod value;

pub(crate) use align::follow_node;
pub(crate) use document::workflow_at;
pub use document::{Edit, NODES, Part, nodes, saved_like, variables};
pub use dry_run::{DryRun, DryStep};
pub use history::History;
pub(crate) use history::{take_back, taken_back};
pub use locate::locate;
pub(crate) use locate::{in_file_text, node_of};
pub use missing::missing_workflow;
pub use names::{Named, names, shown_name};
pub(crate) use new_file::python_path;
pub use new_file::{Folder, starter};
pub(crate) use owner::turn_for;
pub use owner::{choice_for, entry_file, owner};

pub use crate::released::outline::*;
