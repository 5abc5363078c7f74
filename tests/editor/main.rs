//! The editor's logic, the checks, and the pages of the manual that describe workflows.

mod checks;
mod dry_run;
mod edits;
mod files;
mod forms;
mod manual;
mod ranges;
mod renaming;
#[path = "../support/mod.rs"]
mod support;

use tabloom::engine::conversation::{Message, Role};
use tabloom::engine::run::Turn;

const MAIN: &str = "Configs/Workflows/demo/Main.json";

fn turn(text: &str) -> Turn {
    Turn {
        messages: vec![Message::new(Role::User, text)],
        ..Turn::default()
    }
}
