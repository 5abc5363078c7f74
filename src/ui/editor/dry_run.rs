//! The requests that the workflow would make for a message.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::open_file::OpenFile;
use crate::app::editor::{self, DryRun, DryStep};
use crate::engine::config::parse_json;
use crate::engine::event::{NodePath, SentRequest};
use crate::engine::llm::Prompt;
use crate::ui::markdown::bounded_pre;
use crate::ui::setup::Setup;
use crate::ui::storage::typed::{self, Typed, TypedText, place_in};
use crate::ui::widgets::{Alert, Notice};

/// The storage prefix of the answers typed for a workflow's nodes. A node's path follows it.
fn answers_place(file: OpenFile) -> String {
    place_in(&file.path(), "dry-run/")
}

/// Reactive.
fn answers(file: OpenFile) -> BTreeMap<NodePath, Arc<str>> {
    let prefix = answers_place(file);
    let answer = |place: String| {
        let node = place.strip_prefix(&prefix)?.parse().ok()?;
        Some((node, Typed::<String>::at(&place).get()?.into()))
    };
    typed::places(&prefix)
        .into_iter()
        .filter_map(answer)
        .collect()
}

pub fn draw(file: OpenFile) -> AnyView {
    let question = TypedText::at("dry-run/question", "Why is the sky blue?".to_owned());
    let (answers, run) = (
        Memo::new(move |_| answers(file)),
        RwSignal::new(DryRun::default()),
    );
    Effect::new(move || {
        let (engine, answers) = (Setup::get().engine(), answers.get());
        let turn = editor::turn_for(&engine, &file.path(), question.get());
        // Disposed of when the effect runs again, so that a late result is dropped.
        let wanted = StoredValue::new(());
        spawn_local(async move {
            let result = DryRun::of(&engine, turn, &answers).await;
            wanted.try_with_value(|()| run.set(result));
        });
    });
    let summary = move || {
        let count: usize = run.read().steps.iter().map(|it| it.requests.len()).sum();
        let noun = if count == 1 { "request" } else { "requests" };
        format!("This turn would make {count} {noun} to a model. Nothing is sent.")
    };
    let notes = move || {
        let notes = run.read().notes.join("\n");
        (!notes.is_empty()).then(|| view! { <Notice>{notes}</Notice> })
    };
    let failure = move || {
        let error = run.read().failure.as_ref().map(ToString::to_string);
        error.map(|error| view! { <Alert>{error}</Alert> })
    };
    view! {
        <label class="field"><span>"What the user says"</span> <textarea rows="2" prop:value=move || question.get() on:input=question.on_input()></textarea></label>
        <p class="muted">{summary}</p>
        {notes}
        <ol class="nodes" aria-label="Requests">
            <For each=move || 0..run.read().steps.len() key=|index| *index children=move |index| {
                card(Memo::new(move |_| run.read().steps.get(index).cloned().unwrap_or_default()), file)
            } />
        </ol>
        {failure}
    }
    .into_any()
}

fn card(step: Memo<DryStep>, file: OpenFile) -> AnyView {
    let path = move || step.read().path.clone();
    let output = move || step.read().output.as_deref().map(str::to_owned);
    let details = move || {
        let step = step.get();
        let output = step.output.filter(|_| step.requests.is_empty());
        let note = |note: String| view! { <p class="muted">{note}</p> }.into_any();
        let notes = step.notes.into_iter().map(note);
        let parts = step.requests.iter().map(|it| request(it)).chain(notes);
        parts
            .chain(output.map(|it| passage("output", &it)))
            .collect_view()
    };
    let answer = move || Typed::<String>::at(&format!("{}{}", answers_place(file), path()));
    let set_answer = move |event| answer().set(&String::new(), &event_target_value(&event));
    view! {
        <li class="node">
            <h3 class="node-name"><span class="node-number">{move || path().to_string()}</span> {move || step.read().title.clone()}</h3>
            <div class="node-body stack">
                {details}
                <label class="field" hidden=move || step.read().requests.is_empty()>
                    <span class="hint">{move || format!("Answer for node {}", path())}</span>
                    <input type="text" placeholder=output on:input=set_answer
                        prop:value=move || answer().get().unwrap_or_default() />
                </label>
            </div>
        </li>
    }
    .into_any()
}

fn request(request: &SentRequest) -> AnyView {
    let passages = match &request.sent {
        Prompt::Chat { messages } => {
            let messages = messages.iter();
            messages
                .map(|it| passage(it.role.as_str(), &it.content))
                .collect()
        }
        Prompt::Completion { text, .. } => vec![passage("prompt", text)],
    };
    let (endpoint, tokens) = (&request.endpoint, request.sent.estimated_tokens());
    let about = format!(
        "{endpoint}: about {tokens} tokens in, at most {} out",
        request.max_tokens
    );
    let body = parse_json(&request.body).unwrap_or_default();
    let sent = passage(&format!("POST {}", request.url), &format!("{body:#}"));
    view! { {passages} <details><summary class="hint">{about}</summary> {sent}</details> }
        .into_any()
}

fn passage(label: &str, text: &str) -> AnyView {
    let text = bounded_pre(text, |part| part.to_owned().into_any());
    view! { <div class="passage"><p class="hint">{label.to_owned()}</p> {text}</div> }.into_any()
}
