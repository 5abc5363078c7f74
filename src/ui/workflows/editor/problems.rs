//! The list of a file's problems, each with the way to its place.

use leptos::prelude::*;

use super::nodes::reveal;
use super::open_file::OpenFile;
use crate::engine::{ErrorKind, Place, Problem};
use crate::ui::form::problem_line;
use crate::ui::route::Route;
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
                "You have no model yet. " <a href=Route::Settings.href()>"Get one"</a>
            </p>
        </section>
    }
    .into_any()
}

fn row(file: OpenFile, problem: &Problem) -> AnyView {
    let (place, is_here) = (problem.error.place().clone(), file.holds(problem));
    let label = Place {
        file: place.file.clone().filter(|_| !is_here),
        position: None,
        ..place.clone()
    };
    let leads_somewhere = !is_here || place.node.is_some();
    let go = Callback::new(move |()| match &place.node {
        Some(node) if is_here => reveal(
            file,
            node.number,
            place.field.as_deref().unwrap_or_default(),
        ),
        _ => Route::Workflows(place.file.clone()).go(),
    });
    let create = match problem.error.kind() {
        ErrorKind::Missing { what, path, .. } => {
            let route = Route::Workflows(Some(path.clone()));
            let go = Callback::new(move |()| route.clone().go());
            Some(link(format!("Add that {}", what.noun()), go))
        }
        _ => None,
    };
    let label = match leads_somewhere {
        true => link(label.to_string(), go),
        false => view! { <p class="hint">{label.to_string()}</p> }.into_any(),
    };
    view! { <li>{label} {problem_line(problem)} {create}</li> }.into_any()
}

fn link(label: String, go: Callback<()>) -> AnyView {
    view! { <button class="problem-place" on:click=move |_| go.run(())>{label}</button> }.into_any()
}
