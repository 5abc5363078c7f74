//! The list of a file's problems, each with a link to its location.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::open_file::{Mode, OpenFile, text_at};
use super::seek::{seek, seek_on_opening};
use crate::app::editor;
use crate::engine::{ErrorKind, Place, Problem};
use crate::ui::form::problem_line;
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::Icon;

pub fn draw(file: OpenFile) -> AnyView {
    let rows = move || {
        let problems = file.problems.read();
        problems.iter().map(|it| row(file, it)).collect_view()
    };
    view! {
        <section class="stack" aria-label="Problems">
            <h3>"Problems"</h3>
            <p class="row muted" hidden=move || !file.problems.read().is_empty()>{Icon::Check.view()} "None found."</p>
            <ul class="problems">{rows}</ul>
            <p class="hint" hidden=move || Setup::get().has_model()>
                "You have no model yet. " <a href=PageRoute::Settings.href()>"Get one"</a>
            </p>
        </section>
    }
    .into_any()
}

/// Reactive.
fn row(file: OpenFile, problem: &Problem) -> AnyView {
    let (error, is_here) = (problem.error.clone(), file.holds(problem));
    let path = error.place().file.clone();
    let place = Place {
        file: path.clone().filter(|_| !is_here),
        position: None,
        ..error.place().clone()
    };
    let label = file
        .place_in_words(&error)
        .or_else(|| Some(error.words_for(&place)));
    let label = label.filter(|label| !label.is_empty());
    let label = label.unwrap_or_else(|| "this file".to_owned());
    let line = match file.mode.get() {
        Mode::Json => problem_line(&at_line_of_file(problem)),
        _ => problem_line(problem),
    };
    let create = match error.kind() {
        ErrorKind::Missing { what, path, .. } => {
            let route = PageRoute::Workflows(Some(path.clone()));
            let create = move |event: MouseEvent| {
                event.stop_propagation();
                route.clone().go();
            };
            let label = format!("Add that {}", what.noun());
            Some(view! { <button class="problem-place" on:click=create>{label}</button> })
        }
        _ => None,
    };
    let go = move |_| match is_here {
        true => seek(file, &error),
        false => {
            seek_on_opening(&error);
            PageRoute::Workflows(path.clone()).go();
        }
    };
    // A click anywhere in the row counts. Keyboard users get its first button.
    view! { <li on:click=go><button class="problem-place">{label}</button> {line} {create}</li> }
        .into_any()
}

/// In the JSON view, line numbers are the file's, not the field's.
fn at_line_of_file(problem: &Problem) -> Problem {
    let (severity, error) = (problem.severity, problem.error.clone());
    let text = error.place().file.as_deref().and_then(text_at);
    let error = match text.and_then(|text| editor::in_file_text(&text, &error)) {
        Some(position) => error.at(position),
        None => error,
    };
    Problem { severity, error }
}
