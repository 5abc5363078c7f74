//! The texts and figures of one step.

use leptos::prelude::*;

use super::MarkedText;
use crate::app::chat::readable_arguments;
use crate::app::steps::{Part, Trace, duration};
use crate::engine::log::Step;
use crate::engine::template::Filled;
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

pub(crate) fn figures(step: &Step, trace: &Trace) -> String {
    let time = duration(trace.time_of(step));
    match (step.tokens(), step.cached_tokens()) {
        (Some(tokens), Some(cached)) => format!("{time} · {tokens} · {cached} cached"),
        (Some(tokens), None) => format!("{time} · {tokens}"),
        (None, _) => time,
    }
}

pub(crate) fn remarks(step: Memo<Step>) -> AnyView {
    let remarks = Memo::new(move |_| {
        let step = step.read();
        let error = step.error().map(ToString::to_string);
        let fetch = step
            .fetch
            .as_ref()
            .map(|it| format!("{} {}", it.method, it.url));
        (
            error,
            step.warnings.clone(),
            [step.route_taken(), fetch, step.excerpt_note()],
        )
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

pub(crate) fn texts(step: Memo<Step>) -> AnyView {
    let chosen = RwSignal::new(None);
    let labels = Memo::new(move |_| step.read().call_labels());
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
    let filled = |text: &str| (!text.is_empty()).then(|| Filled::from(text));
    let arguments = Memo::new(move |_| filled(&readable_arguments(step.read().tool_arguments()?)));
    let printed = Memo::new(move |_| filled(&step.read().printed));
    let readable = Memo::new(move |_| Some(Filled::from(&*request.get()?.readable())));
    let is_whole = Memo::new(move |_| request.get().is_some_and(|it| !it.is_cut));
    let curl = move || {
        let text = move || request.get().map(|it| it.curl()).unwrap_or_default();
        view! { <CopyButton label="Copy as curl" text /> }
    };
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
        {section("Arguments", true, arguments)}
        {section("Printed", true, printed)}
        {PARTS.map(part)}
        {section("Request as sent", false, readable)}
        <div class="step-server" hidden=move || request.read().is_none()>
            <span class="hint truncate">{server}</span>
            {move || is_whole.get().then(curl)}
        </div>
    }
    .into_any()
}

/// A text under a heading that folds it away. It is drawn only while it is open.
pub(crate) fn section(heading: &'static str, open: bool, text: Memo<Option<Filled>>) -> AnyView {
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
