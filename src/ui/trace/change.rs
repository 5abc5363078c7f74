//! The form that changes a step's output or templates, and runs on from there.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::detail::section;
use super::pane::Shown;
use crate::chat::trace::{Change, Plan, Step, TemplateField};
use crate::engine::run::variables::built_in;
use crate::engine::template::Filled;
use crate::engine::{Error, Problem, Result, Severity};
use crate::ui::setup::Setup;
use crate::ui::widgets::{CodeEditor, Completion, Icon, Language, error_alert, focus};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Output,
    Templates,
}

#[derive(Clone, Copy)]
struct Form {
    shown: Shown,
    step: StoredValue<Step>,
    subject: Subject,
    output: RwSignal<String>,
    fields: RwSignal<Vec<TemplateField>>,
}

impl Form {
    fn plan(self) -> Result<Plan> {
        let change = match self.subject {
            Subject::Output => Change::Output(self.output.get().into()),
            Subject::Templates => {
                Change::Templates(self.fields.get().into_iter().map(|it| it.fix).collect())
            }
        };
        let (engine, turn) = (Setup::get().engine(), untrack(|| self.shown.turn()));
        let trace = self.shown.trace.read_untracked();
        trace.run_on(
            &engine,
            turn.unwrap_or_default(),
            &self.step.read_value(),
            change,
        )
    }
}

#[component]
pub fn ChangeForm(
    shown: Shown,
    step: Step,
    subject: Subject,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let fields = match subject {
        Subject::Output => Ok(Vec::new()),
        Subject::Templates => {
            untrack(|| shown.trace.read().templates(&step, &Setup::get().files()))
        }
    };
    let failure = RwSignal::new(fields.as_ref().err().cloned());
    let form = Form {
        shown,
        subject,
        output: RwSignal::new(step.output.to_string()),
        fields: RwSignal::new(fields.unwrap_or_default()),
        step: StoredValue::new(step),
    };
    let editors = match subject {
        Subject::Output => output_editor(form.output),
        Subject::Templates => untrack(|| template_editors(form)),
    };
    let run_on = move |_| match form.plan() {
        Ok(plan) => {
            focus(".inspector");
            shown.open.replies.run_on(shown.chat, shown.reply, plan);
        }
        Err(error) => failure.set(Some(error)),
    };
    let cancel = move |_| {
        focus(".timeline [aria-current]");
        on_close.run(());
    };
    request_animation_frame(|| focus(".step-form"));
    let alert = |error: Error| error_alert(error.to_string());
    view! {
        <div class="step-form stack" tabindex="-1">
            {editors}
            {move || failure.get().map(alert)}
            <div class="row">
                <button class="primary" disabled=move || shown.open.is_replying() on:click=run_on>
                    {Icon::Play.view()}"Run on from here"
                </button>
                <button on:click=cancel>"Cancel"</button>
                <span class="hint">"It makes a new version of the reply."</span>
            </div>
            {(subject == Subject::Templates).then(|| preview(form))}
        </div>
    }
    .into_any()
}

fn output_editor(output: RwSignal<String>) -> AnyView {
    view! { <CodeEditor label="Output" value=output on_change=move |text| output.set(text) language=Language::Text rows=6 /> }
        .into_any()
}

fn completions(form: Form) -> Vec<Completion> {
    const LONGEST_VALUE: usize = 60;
    let known = form
        .shown
        .trace
        .read_untracked()
        .agent_variables(&form.step.read_value());
    let known = known.into_iter().map(|(name, value)| {
        (
            name,
            value.chars().take(LONGEST_VALUE).collect(),
            String::new(),
        )
    });
    let others = built_in()
        .into_iter()
        .map(|(name, help)| (name, String::new(), help));
    let completion = |(name, detail, help)| Completion { name, detail, help };
    known.chain(others).map(completion).collect()
}

fn template_editors(form: Form) -> AnyView {
    let (fields, completions) = (form.fields, Signal::derive(move || completions(form)));
    let editor = move |(at, first): (usize, TemplateField)| {
        let field = move || fields.read().get(at).cloned();
        let value = Signal::derive(move || field().map(|it| it.fix.after).unwrap_or_default());
        let problems = Signal::derive(move || {
            let problem = |error| Problem {
                severity: Severity::Error,
                error,
            };
            Vec::from_iter(field().and_then(|it| it.error()).map(problem))
        });
        let on_change = move |text| {
            if let Some(field) = fields.write().get_mut(at) {
                field.fix.after = text;
            }
        };
        let (key, language) = (first.fix.key, Language::from(first.syntax));
        view! {
            <div class="field">
                <span class="mono">{key.clone()}</span>
                <CodeEditor label=key value on_change language completions problems />
            </div>
        }
    };
    let editors: Vec<_> = fields.get().into_iter().enumerate().map(editor).collect();
    if editors.is_empty() {
        return view! { <p class="muted">"There is no template to change here."</p> }.into_any();
    }
    editors.into_any()
}

/// The prompts that the templates give with this run's values, on each keystroke.
fn preview(form: Form) -> AnyView {
    let previewed = RwSignal::new(None::<Result<[Filled; 2]>>);
    let path = form.step.read_value().path.clone();
    let is_standard = form.step.read_value().node.node_type == "Standard";
    let (asked, path) = (StoredValue::new(0_usize), StoredValue::new(path));
    Effect::new(move || {
        let Some(Ok(Plan { engine, turn, .. })) = is_standard.then(|| form.plan()) else {
            return;
        };
        let (number, path) = (asked.get_value() + 1, path.get_value());
        asked.set_value(number);
        spawn_local(async move {
            let request = engine.preview(turn, &path).await;
            if asked.try_get_value() == Some(number) {
                previewed.set(Some(
                    request.map(|it| [it.system_prompt.clone(), it.prompt.clone()]),
                ));
            }
        });
    });
    let filled = move |at: usize| {
        Memo::new(move |_| {
            let filled = previewed.read().as_ref()?.as_ref().ok()?.get(at)?.clone();
            (filled != Filled::default()).then_some(filled)
        })
    };
    let failure = move || Some(previewed.read().as_ref()?.as_ref().err()?.to_string());
    view! {
        {move || failure().map(error_alert)}
        {section("The system prompt will be", true, filled(0))}
        {section("The prompt will be", true, filled(1))}
    }
    .into_any()
}
