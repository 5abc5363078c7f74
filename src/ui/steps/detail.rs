//! All that is known of one step.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::change::ChangeForm;
use super::pane::ShownRun;
use super::unsaved::Subject;
use crate::app::tools::ToolsOn;
use crate::engine::event::{NodeInfo, NodePath};
use crate::engine::list_path::ListPath;
use crate::engine::log::Step;
use crate::ui::library::images;
use crate::ui::playground;
use crate::ui::run_log::{figures, look, remarks, texts};
use crate::ui::setup::{Setup, tools};
use crate::ui::site;
use crate::ui::widgets::{focus, toast};

#[component]
pub fn Detail(shown: ShownRun, path: NodePath) -> impl IntoView {
    let first = shown.trace.read_untracked().step(&path).cloned();
    let Some(first) = first else {
        return ().into_any();
    };
    let (title, place) = (first.node.title.clone(), place(&first));
    let is_typed = |it: &Subject| !untrack(|| shown.unsaved().keys(&path, *it)).is_empty();
    let subject = RwSignal::new(
        [Subject::Templates, Subject::Output]
            .into_iter()
            .find(is_typed),
    );
    let step = Memo::new(move |_| shown.trace.read().step(&path).unwrap_or(&first).clone());
    let badge = move || {
        let state = &step.read().state;
        let class = format!("badge {}", look(state, false).0);
        view! { <span class=class>{state.label()}</span> }
    };
    let form = Memo::new(move |_| subject.get());
    let body = move || match form.get() {
        Some(it) => {
            let (step, on_close) = (step.get_untracked(), move || subject.set(None));
            view! { <ChangeForm shown step subject=it on_close /> }.into_any()
        }
        None => untrack(|| [remarks(step), texts(step)]).into_any(),
    };
    view! {
        <div class="step">
            <div class="row">
                <h3 class="truncate">{title}</h3>
                {badge}
                <span class="step-figure grow">{move || figures(&step.read(), &shown.trace.read())}</span>
            </div>
            <p class="hint">{place}</p>
            {untrack(|| actions(shown, step, subject))}
            {body}
        </div>
    }
    .into_any()
}

fn place(step: &Step) -> String {
    match step.tool.as_ref().map(|it| &*it.origin) {
        Some("") => return "The model's call of a tool that it does not have".to_owned(),
        Some(origin) => return format!("The model's call, to {origin}"),
        None => {}
    }
    let NodeInfo {
        node_type, file, ..
    } = &step.node;
    let file = ListPath::of(file).file;
    let file = file.strip_prefix("Configs/").unwrap_or(file);
    let when = if step.after_reply {
        ", after the reply"
    } else {
        ""
    };
    format!("{node_type} node in {file}{when}")
}

fn actions(shown: ShownRun, step: Memo<Step>, subject: RwSignal<Option<Subject>>) -> AnyView {
    let viewing: super::Viewing = expect_context();
    let change = move |label: &'static str, what: Subject| {
        let begin = move |_| {
            // Or a run that goes on would take the pane to another step.
            viewing.step.set(Some(step.read().path.clone()));
            subject.set(Some(what));
            request_animation_frame(|| focus(".step-form"));
        };
        let is_open = move || (subject.get() == Some(what)).to_string();
        view! { <button class="small" aria-expanded=is_open on:click=begin>{label}</button> }
    };
    let to_playground = move |_| _ = untrack(|| open_in_playground(shown, step.get()));
    let in_workflow = step.read().is_node();
    view! {
        <div class="row step-actions">
            {in_workflow.then(|| change("Change template", Subject::Templates))}
            {change("Change output", Subject::Output)}
            <button class="small" hidden=!in_workflow || site::is_chat_only() on:click=to_playground>
                "Open in the playground"
            </button>
        </div>
    }
    .into_any()
}

fn open_in_playground(shown: ShownRun, step: Step) -> Option<()> {
    let ((mut turn, places), trace) = (shown.question()?, shown.trace.get());
    let has_tools = tools::tools_on()
        .among(&Setup::get().files())
        .next()
        .is_some();
    if has_tools && ToolsOn::apply_to(&trace.workflow) {
        toast("The playground does not offer the chat's tools. Add them to the node, under Tools.");
    }
    spawn_local(async move {
        images::put_into(&mut turn, shown.chat, places).await;
        match trace.node_as_run(&step, turn, &untrack(|| Setup::get().files())) {
            Ok(node) => playground::open_step(node),
            Err(error) => toast(error.to_string()),
        }
    });
    Some(())
}
