//! What the draft would send, and below it the output of its last run.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::controls::{Fold, failure_alert, optional_select};
use super::{Insight, Playground, results};
use crate::app::markdown::drawn_part;
use crate::app::playground::{
    Budget, ModelChoice, Part, PlaygroundDraft, Preview, marked, prompt_templates,
};
use crate::app::wording::counted;
use crate::engine::event::SentRequest;
use crate::engine::llm::Prompt;
use crate::engine::template::Filled;
use crate::ui::markdown::bounded_pre;
use crate::ui::setup::Setup;
use crate::ui::widgets::{CopyButton, Notice};

pub fn pane(playground: Playground, insight: Insight) -> AnyView {
    let preview = Memo::new(move |_| Some(insight.inspection.read().as_ref()?.preview.clone()));
    let request = Memo::new(move |_| match preview.get()? {
        Ok(Preview::Request(request)) => Some(request),
        _ => None,
    });
    let content = move || match preview.get() {
        None => ().into_any(),
        Some(Ok(Preview::Request(request))) => sent(&request),
        Some(Ok(Preview::Output(text))) => block(
            "This node calls no model itself. In a dry run it gives",
            &text,
            &[],
        ),
        Some(Err(error)) => failure_alert(error),
    };
    let notes = Memo::new(move |_| {
        let inspection = insight.inspection.read();
        inspection
            .as_ref()
            .map(|it| it.notes.join(" "))
            .filter(|notes| !notes.is_empty())
    });
    let calls_model = playground.watch(PlaygroundDraft::has_model);
    view! {
        <section class="playground-preview" aria-label="Preview" tabindex="0">
            <div class="row">
                <h2 class="grow">"Preview"</h2>
                {move || calls_model.get().then(|| [model_select(playground), format_select(playground)])}
            </div>
            {move || request.get().map(|request| budget_bar(Budget::of(&request)))}
            {move || notes.get().map(|notes| view! { <Notice>{notes}</Notice> })}
            {content}
            <div hidden=move || request.read().is_none()>
                <Fold title="Request as sent">{move || request.get().map(as_sent)}</Fold>
            </div>
        </section>
        {results::output(playground)}
    }
    .into_any()
}

fn model_select(playground: Playground) -> AnyView {
    let chosen = playground.watch(|draft| draft.model.clone());
    let models =
        Memo::new(move |_| ModelChoice::offered(&Setup::get().files(), chosen.read().as_slice()));
    optional_select(
        "Model to run",
        || "The node's model".into(),
        models,
        ModelChoice::to_string,
        chosen,
        move |model| playground.edit(|draft| draft.model = model),
    )
}

fn format_select(playground: Playground) -> AnyView {
    let chosen = playground.watch(|draft| draft.prompt_template.clone());
    let templates = Memo::new(move |_| prompt_templates(&Setup::get().files()));
    optional_select(
        "Format",
        || "The endpoint's format".into(),
        templates,
        |name| format!("One string: {name}"),
        chosen,
        move |template| playground.edit(|draft| draft.prompt_template = template),
    )
}

fn budget_bar(budget: Budget) -> AnyView {
    let bar = budget.context.map(|context| {
        let width = |tokens: usize| {
            format!(
                "{}%",
                (tokens.min(context) as f64 * 100.0 / context as f64).ceil() as usize
            )
        };
        view! {
            <div
                class="playground-budget"
                class:over=budget.warning().is_some()
                role="meter"
                aria-label="Tokens against the context"
                aria-valuenow=budget.prompt.min(context).to_string()
                aria-valuemax=context.to_string()
            >
                <span style=("width", width(budget.prompt))></span>
                <span style=("width", width(budget.reply))></span>
            </div>
        }
    });
    view! {
        <div>
            {bar}
            <p class="hint">{budget.to_string()} " " <strong>{budget.warning()}</strong></p>
        </div>
    }
    .into_any()
}

fn sent(request: &SentRequest) -> AnyView {
    let templates = [&request.system_prompt, &request.prompt];
    let title = |title: &str, images: usize| match images {
        0 => title.to_owned(),
        images => format!("{title}, with {}", counted(images, "image")),
    };
    match &request.sent {
        Prompt::Completion {
            text: whole,
            images,
        } => block(&title("one string", images.len()), whole, &templates),
        Prompt::Chat { messages } => {
            let blocks = messages.iter().map(|it| {
                block(
                    &title(it.role.as_str(), it.images.len()),
                    &it.content,
                    &templates,
                )
            });
            blocks.collect_view().into_any()
        }
    }
}

fn part(Part { text, variable }: Part) -> AnyView {
    let text = text.to_owned();
    match variable {
        Some(name) => view! { <mark title=name.to_owned()>{text}</mark> }.into_any(),
        None => text.into_any(),
    }
}

fn block(title: &str, text: &str, templates: &[&Filled]) -> AnyView {
    let with_marks = |text: &str| {
        let parts = marked(text, templates).into_iter();
        parts.map(part).collect_view().into_any()
    };
    view! {
        <div class="playground-block">
            <h3>{title.to_owned()}</h3>
            {bounded_pre(text, with_marks)}
        </div>
    }
    .into_any()
}

fn as_sent(request: Arc<SentRequest>) -> AnyView {
    let json: Value = serde_json::from_str(&request.body).unwrap_or_default();
    let address = format!("POST {}", request.url);
    view! {
        <div class="row">
            <code class="grow truncate">{address}</code>
            <CopyButton label="Copy the body" text=move || request.body.clone() />
        </div>
        <pre class="playground-json">{drawn_part(&format!("{json:#}")).to_owned()}</pre>
    }
    .into_any()
}
