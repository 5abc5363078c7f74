//! The list of a run's nodes, each with its bar in the waterfall.

use leptos::ev;
use leptos::prelude::*;

use crate::app::steps::{Row, Trace};
use crate::engine::event::NodePath;
use crate::engine::log::{Step, StepState};
use crate::ui::widgets::{Icon, focus};

/// How many rows are drawn at a time.
const PAGE: usize = 200;

#[component]
pub fn Timeline(
    trace: RwSignal<Trace>,
    /// Set when the user picks a step.
    chosen: RwSignal<Option<NodePath>>,
    selected: Memo<Option<NodePath>>,
    unsaved: Memo<Vec<NodePath>>,
) -> impl IntoView {
    let count = RwSignal::new(PAGE);
    let rows = Memo::new(move |_| trace.read().rows(count.get()));
    let walk = move |event: ev::KeyboardEvent| {
        let rows = rows.read();
        let at = rows
            .iter()
            .position(|row| selected.read().as_ref() == Some(&row.path));
        let to = match event.key().as_str() {
            "ArrowDown" => at.map_or(0, |at| at + 1),
            "ArrowUp" => at.unwrap_or_default().saturating_sub(1),
            "Home" => 0,
            "End" => rows.len().saturating_sub(1),
            _ => return,
        };
        event.prevent_default();
        if let Some(row) = rows.get(to) {
            chosen.set(Some(row.path.clone()));
            focus(&format!(".timeline li:nth-child({}) button", to + 1));
        }
    };
    let draw_rows = move || {
        let (rows, selected) = (rows.get(), selected.get());
        let current = rows
            .iter()
            .position(|row| selected.as_ref() == Some(&row.path));
        let draw = |(at, row): (usize, Row)| {
            let is_unsaved = unsaved.read().contains(&row.path);
            let round = trace.read_untracked().step(&row.path).and_then(Step::round);
            draw(
                row,
                round,
                is_unsaved,
                chosen,
                Some(at) == current,
                at == current.unwrap_or_default(),
            )
        };
        rows.into_iter().enumerate().map(draw).collect_view()
    };
    let left_out = move || trace.read().steps().len().saturating_sub(count.get());
    view! {
        <p class="steps-summary">{move || trace.read().summary()}</p>
        <div class="timeline">
            <ol on:keydown=walk>{draw_rows}</ol>
            <button class="small" hidden=move || left_out() == 0 on:click=move |_| *count.write() += PAGE>
                {move || format!("Show more nodes ({} left)", left_out())}
            </button>
        </div>
    }
    .into_any()
}

fn draw(
    row: Row,
    round: Option<usize>,
    is_unsaved: bool,
    chosen: RwSignal<Option<NodePath>>,
    is_current: bool,
    takes_tab: bool,
) -> AnyView {
    let (tone, icon) = look(&row.state, row.warned);
    let status = match row.warned {
        true => format!("{}, with a warning", row.state.label()),
        false => row.state.label().to_owned(),
    };
    let depth = row.path.depth().saturating_sub(1);
    let (start, length) = row.bar;
    let time = match row.state {
        StepState::Reused | StepState::Changed => row.state.label().to_lowercase(),
        _ => row.time,
    };
    view! {
        <li aria-label=row.title.clone() class=tone style=("--depth", depth.to_string())>
            <button
                aria-current=is_current.then_some("true")
                tabindex=if takes_tab { "0" } else { "-1" }
                on:click=move |_| chosen.set(Some(row.path.clone()))
            >
                <span class="step-name" title=format!("{}: {status}", row.title)>
                    {icon.view()}
                    <span class="truncate">{row.title.clone()}</span>
                    <span class="visually-hidden">{status.clone()}</span>
                    {is_unsaved.then(|| view! { <span class="badge accent">"Unsaved"</span> })}
                    {round.map(|round| view! { <span class="muted truncate">{format!("round {round}")}</span> })}
                    {row.route.map(|route| view! { <span class="muted truncate">{format!("→ {route}")}</span> })}
                </span>
                <span class="step-bar" style=("--start", start.to_string()) style=("--length", length.to_string())></span>
                <span class="step-figure">{time}</span>
                <span class="step-figure" title="Tokens">{row.tokens}</span>
            </button>
        </li>
    }
    .into_any()
}

/// The class of its colour, and its icon.
pub(crate) fn look(state: &StepState, warned: bool) -> (&'static str, Icon) {
    match state {
        StepState::Running => ("accent", Icon::Clock),
        StepState::Failed(_) => ("danger", Icon::Error),
        StepState::Cancelled => ("", Icon::Stop),
        _ if warned => ("warning", Icon::Warning),
        StepState::Done => ("success", Icon::Check),
        StepState::Reused => ("", Icon::Undo),
        StepState::Changed => ("accent", Icon::Edit),
    }
}
