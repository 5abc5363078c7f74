//! All that is known of one step.

use leptos::prelude::*;

use super::change::{ChangeForm, Subject};
use super::marked::MarkedText;
use super::pane::Shown;
use super::timeline::look;
use crate::chat::trace::{Call, CallEnd, Part, State, Step, Trace, duration};
use crate::engine::run::{NodeInfo, NodePath};
use crate::engine::template::Filled;
use crate::ui::playground;
use crate::ui::widgets::{CopyButton, Icon, Notice, error_alert};

/// With its heading, and whether it starts open.
const PARTS: [(Part, &str, bool); 7] = [
    (Part::SystemPrompt, "System prompt", true),
    (Part::History, "Messages sent", true),
    (Part::Prompt, "Prompt", true),
    (Part::Reasoning, "Reasoning", false),
    (Part::Answer, "The model's answer", true),
    (Part::Output, "Output", true),
    (Part::Raw, "Raw output, before cleaning", false),
];

#[component]
pub fn Detail(shown: Shown, path: NodePath) -> impl IntoView {
    let first = shown.trace.read_untracked().step(&path).cloned();
    let Some(first) = first else {
        return ().into_any();
    };
    let (title, place) = (first.node.title.clone(), place(&first));
    let step = Memo::new(move |_| shown.trace.read().step(&path).unwrap_or(&first).clone());
    let subject = RwSignal::new(None);
    let badge = move || {
        let state = &step.read().state;
        let class = format!("badge {}", look(state, false).0);
        view! { <span class=class>{state.label()}</span> }
    };
    let body = move || {
        match subject.get() {
        Some(it) => view! { <ChangeForm shown step=step.get_untracked() subject=it on_close=move || subject.set(None) /> }.into_any(),
        None => untrack(|| view! { {actions(shown, step, subject)} {remarks(step)} {texts(step)} }).into_any(),
    }
    };
    view! {
        <div class="step">
            <div class="row">
                <h3 class="truncate">{title}</h3>
                {badge}
                <span class="step-figure grow">{move || figures(&step.read(), &shown.trace.read())}</span>
            </div>
            <p class="hint">{place}</p>
            {body}
        </div>
    }
    .into_any()
}

fn figures(step: &Step, trace: &Trace) -> String {
    let time = duration(trace.time_of(step));
    match step.tokens() {
        Some(tokens) => format!("{time} · {tokens}"),
        None => time,
    }
}

fn place(step: &Step) -> String {
    let NodeInfo {
        node_type, file, ..
    } = &step.node;
    let file = file.strip_prefix("Configs/").unwrap_or(file);
    let when = if step.after_reply {
        ", after the reply"
    } else {
        ""
    };
    format!("{node_type} node in {file}{when}")
}

fn actions(shown: Shown, step: Memo<Step>, subject: RwSignal<Option<Subject>>) -> AnyView {
    let viewing: super::Viewing = expect_context();
    let change = move |label: &'static str, what: Subject| {
        let begin = move |_| {
            // Or a run that goes on would take the pane to another step.
            viewing.step.set(Some(step.read().path.clone()));
            subject.set(Some(what));
        };
        view! { <button class="small" on:click=begin>{label}</button> }
    };
    let to_playground = move |_| {
        if let Some(turn) = shown.turn() {
            let opening = shown.trace.read().opening(&step.read(), turn);
            playground::open(opening);
        }
    };
    let in_workflow = step.read().path.number() != Some(0);
    view! {
        <div class="row">
            {in_workflow.then(|| change("Change template", Subject::Templates))}
            {change("Change output", Subject::Output)}
            <button class="small" hidden=!in_workflow on:click=to_playground>
                "Open in the playground"
            </button>
        </div>
    }
    .into_any()
}

fn remarks(step: Memo<Step>) -> AnyView {
    let remarks = Memo::new(move |_| {
        let step = step.read();
        let error = match &step.state {
            State::Failed(error) => Some(error.to_string()),
            _ => None,
        };
        let fetch = step
            .fetch
            .as_ref()
            .map(|it| format!("{} {}", it.method, it.url));
        (error, step.warnings.clone(), [step.route_taken(), fetch])
    });
    let notice = |text: String, warning| view! { <Notice warning>{text}</Notice> };
    (move || {
        let (error, warnings, notes) = remarks.get();
        let warnings = warnings.into_iter().map(|text| notice(text, true));
        let notes = notes.into_iter().flatten().map(|text| notice(text, false));
        let error = error.map(error_alert);
        (error, warnings.chain(notes).collect_view())
    })
    .into_any()
}

fn texts(step: Memo<Step>) -> AnyView {
    let chosen = RwSignal::new(None);
    let labels = Memo::new(move |_| {
        (1..)
            .zip(&step.read().calls)
            .map(call_label)
            .collect::<Vec<_>>()
    });
    let call = move || {
        chosen
            .get()
            .unwrap_or(labels.read().len().saturating_sub(1))
    };
    let request = Memo::new(move |_| Some(step.read().calls.get(call())?.request.clone()));
    let options = move || {
        let option = |(at, label): (usize, String)| view! { <option value=at prop:selected={at == call()}>{label}</option> };
        labels
            .get()
            .into_iter()
            .enumerate()
            .map(option)
            .collect_view()
    };
    let part = move |(part, heading, open)| {
        section(
            heading,
            open,
            Memo::new(move |_| step.read().part(part, call())),
        )
    };
    let readable = Memo::new(move |_| Some(Filled::from(&*request.get()?.readable())));
    let server = move || {
        request
            .get()
            .map(|it| [&*it.endpoint, &*it.model].join(" · "))
    };
    view! {
        <select
            aria-label="Call"
            hidden=move || { labels.read().len() < 2 }
            on:change=move |event| chosen.set(event_target_value(&event).parse().ok())
        >
            {options}
        </select>
        {PARTS.map(part)}
        {section("Request as sent", false, readable)}
        <div class="step-server" hidden=move || request.read().is_none()>
            <span class="hint truncate">{server}</span>
            <CopyButton label="Copy as curl" text=move || request.get().map(|it| it.curl()).unwrap_or_default() />
        </div>
    }
    .into_any()
}

fn call_label((number, call): (usize, &Call)) -> String {
    let end = match call.end {
        None => "no whole answer",
        Some(CallEnd::Answered) => "answered",
        Some(CallEnd::Reused) => "reused",
        Some(CallEnd::Replaced) => "failed, and a backup took over",
    };
    format!("Call {number} to {}: {end}", call.request.endpoint)
}

/// A text under a heading that folds it away. It is drawn only while it is open.
pub(super) fn section(heading: &'static str, open: bool, text: Memo<Option<Filled>>) -> AnyView {
    let is_open = RwSignal::new(open);
    let is_drawn = Memo::new(move |_| is_open.get() && text.read().is_some());
    let toggled =
        move |event| is_open.set(event_target::<web_sys::HtmlDetailsElement>(&event).open());
    let filled = Signal::derive(move || text.get().unwrap_or_default());
    view! {
        <details class="step-text" prop:open=open hidden=move || text.read().is_none() on:toggle=toggled>
            <summary>{Icon::ChevronRight.view()}{heading}</summary>
            {move || is_drawn.get().then(|| view! { <MarkedText text=filled /> })}
        </details>
    }
    .into_any()
}
