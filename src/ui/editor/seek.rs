//! Moving the focus to a place in a file: a node, a field, or a line of the JSON.

use std::cell::RefCell;

use leptos::prelude::*;

use super::open_file::{Mode, OpenFile};
use crate::app::editor;
use crate::engine::nodes::{NodeId, keys};
use crate::engine::shape::Shape;
use crate::engine::{Error, Position};
use crate::ui::widgets::{focus, focus_control};

const CONTROL: &str = ":is(input, select, textarea, .code-editor, .form-add)";

thread_local! {
    /// An error in a file that is about to be opened.
    static AWAITED: RefCell<Option<Error>> = RefCell::default();
}

/// Call it before the file that `error` lies in is opened.
pub fn seek_on_opening(error: &Error) {
    AWAITED.set(Some(error.clone()));
}

/// Call it when `file` has been opened.
pub fn arrive(file: OpenFile) {
    let error = AWAITED.take();
    if let Some(error) = error.filter(|error| error.place().file == Some(file.path())) {
        seek(file, &error);
    }
}

/// Goes to an error in the open file. What no form shows is sought in the JSON.
pub fn seek(file: OpenFile, error: &Error) {
    let place = error.place();
    let in_form = file.mode.get_untracked() != Mode::Json && file.parsed.read_untracked().is_ok();
    let is_workflow = file.shape.get_untracked() == Shape::Workflow;
    match (editor::node_of(error), &place.field) {
        (node, field) if in_form && is_workflow && (node.is_some() || field.is_some()) => {
            let field = field.as_deref().unwrap_or_default();
            reveal_at(file, node, field, place.position);
        }
        // The workflow has no steps.
        (None, None) if in_form && is_workflow => focus(".gap-add"),
        (None, Some(field)) if in_form => {
            let row = format!(".editor-body {}", row_of(field));
            let selector = match file.shape.get_untracked() {
                Shape::Routes => format!("{row} {} {CONTROL}", row_of("workflow")),
                _ => format!("{row} {CONTROL}"),
            };
            file.show(Mode::Form);
            let position = place.position;
            request_animation_frame(move || focus_control(&selector, position));
        }
        _ => {
            let position = editor::in_file_text(&file.text.read_untracked(), error);
            file.show(Mode::Json);
            request_animation_frame(move || focus_control(".editor-body > .code-editor", position));
        }
    }
}

/// Opens a step's form, or without one the workflow's settings. The focus moves to `field`, if it is there.
pub fn reveal(file: OpenFile, node: Option<NodeId>, field: &str) {
    reveal_at(file, node, field, None);
}

fn reveal_at(file: OpenFile, node: Option<NodeId>, field: &str, position: Option<Position>) {
    let control = format!(".builder-panel {} {CONTROL}", row_of(field));
    open(file, node, control, position);
}

/// Opens a step's form, and moves the focus to its first control.
pub fn enter_form(file: OpenFile, node: NodeId) {
    open(
        file,
        Some(node),
        format!(".builder-panel [data-field] {CONTROL}"),
        None,
    );
}

/// The same for a new step, which has a title already. Its prompt leaves room at the start.
pub fn enter_new_form(file: OpenFile, node: NodeId) {
    let start = Position { line: 1, column: 1 };
    open(
        file,
        Some(node),
        format!(
            ".builder-panel [data-field]:not({}) {CONTROL}",
            row_of(keys::TITLE)
        ),
        Some(start),
    );
}

/// Moves the focus to a field that is about to be drawn.
pub fn focus_field(field: &str) {
    let control = format!(
        ".editor-body {} :is(.code-editor, .form-add)",
        row_of(field)
    );
    request_animation_frame(move || focus_control(&control, None));
}

fn open(file: OpenFile, node: Option<NodeId>, control: String, position: Option<Position>) {
    file.show(Mode::Form);
    if *file.open_node.read_untracked() != node {
        file.open_node.set(node);
    }
    file.is_panel_shown.set(true);
    request_animation_frame(move || {
        // Each takes the focus if it is there. The first also scrolls the picture.
        focus(".step-card.chosen .step-title");
        focus(".panel-back button");
        focus_control(&control, position);
    });
}

fn row_of(field: &str) -> String {
    format!("[data-field={field:?}]")
}
