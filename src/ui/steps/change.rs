//! The form that changes a step's output or templates, and runs on from there.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::pane::ShownRun;
use super::unsaved::Subject;
use crate::app::steps::{Change, Plan, TemplateField, Trace};
use crate::app::suggestions::Suggestion;
use crate::engine::log::Step;
use crate::engine::nodes::Abilities;
use crate::engine::template::Filled;
use crate::engine::{Error, Problem, Result};
use crate::ui::form::problem_line;
use crate::ui::run_log::section;
use crate::ui::setup::Setup;
use crate::ui::storage::typed::{self, Typed};
use crate::ui::widgets::{CodeEditor, Icon, Language, Notice, error_alert, focus};

#[derive(Clone, Copy)]
struct Form {
    shown: ShownRun,
    step: StoredValue<Step>,
    subject: Subject,
    /// As they would run if nothing were typed.
    templates: Memo<Result<Vec<TemplateField>>>,
}

impl Form {
    /// The output has the empty key.
    fn typed(self, key: &str) -> Typed<String> {
        let path = &self.step.read_value().path;
        self.shown.unsaved().at(path, self.subject, key)
    }

    fn typed_keys(self) -> Vec<String> {
        let path = &self.step.read_value().path;
        self.shown.unsaved().keys(path, self.subject)
    }

    fn all_typed(self) -> Vec<Typed<String>> {
        let keys = untrack(|| self.typed_keys());
        keys.iter().map(|key| self.typed(key)).collect()
    }

    fn saved(self, key: &str) -> String {
        match self.subject {
            Subject::Output => self.step.read_value().output.to_string(),
            Subject::Templates => self
                .template(key)
                .map(|it| it.fix.after)
                .unwrap_or_default(),
        }
    }

    fn text(self, key: &str) -> String {
        self.typed(key).get().unwrap_or_else(|| self.saved(key))
    }

    fn set_text(self, key: &str, text: &String) {
        self.typed(key).set(&untrack(|| self.saved(key)), text);
    }

    fn template(self, key: &str) -> Option<TemplateField> {
        let templates = self.templates.read();
        let mut templates = templates.iter().flatten();
        templates.find(|it| it.fix.key == key).cloned()
    }

    fn change(self) -> Result<Change> {
        if self.subject == Subject::Output {
            return Ok(Change::Output(self.text("").into()));
        }
        let fix = |TemplateField { mut fix, .. }| {
            fix.after = self.text(&fix.key);
            fix
        };
        let fixes = self.templates.get()?.into_iter().map(fix);
        Ok(Change::Templates(fixes.collect()))
    }

    fn plan(self) -> Result<Plan> {
        let (engine, change) = (Setup::get().engine(), self.change()?);
        let (turn, _) = untrack(|| self.shown.question()).unwrap_or_default();
        let trace = self.shown.trace.read_untracked();
        trace.run_on(&engine, turn, &self.step.read_value(), change)
    }

    fn problems(self) -> Vec<Problem> {
        match (self.plan(), self.change()) {
            (Ok(Plan { engine, trace, .. }), Ok(Change::Templates(fixes))) => {
                trace.problems_in(&engine, &fixes)
            }
            _ => Vec::new(),
        }
    }
}

#[component]
pub fn ChangeForm(
    shown: ShownRun,
    step: Step,
    subject: Subject,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let step = StoredValue::new(step);
    let templates = Memo::new(move |_| {
        let trace = shown.trace.read_untracked();
        trace.templates(&step.read_value(), &Setup::get().files())
    });
    let form = Form {
        shown,
        subject,
        step,
        templates,
    };
    let editors = match subject {
        Subject::Output => output_editor(form),
        Subject::Templates => untrack(|| template_editors(form)),
    };
    let refusal = RwSignal::new(None);
    let failure = move || match subject {
        Subject::Output => refusal.get(),
        Subject::Templates => refusal.get().or_else(|| templates.get().err()),
    };
    let plan = move || {
        shown.open.use_model();
        untrack(|| form.plan())
    };
    let run_on = move |_| match plan() {
        Ok(plan) => {
            focus(".inspector");
            let (typed, replies) = (form.all_typed(), shown.open.replies);
            if replies.run_on(shown.chat, shown.reply, plan).is_some() {
                typed.into_iter().for_each(Typed::clear);
            }
        }
        Err(error) => refusal.set(Some(error)),
    };
    let close = move || {
        focus(".timeline [aria-current]");
        on_close.run(());
    };
    let cancel = move |_| {
        let typed = form.all_typed();
        close();
        typed::discard_all(typed, "Discarded your change.");
    };
    let alert = |error: Error| error_alert(error.to_string());
    view! {
        <div class="step-form stack" tabindex="-1">
            {editors}
            {move || failure().map(alert)}
            <div class="row">
                <button class="primary" disabled=move || shown.open.is_replying() on:click=run_on>
                    {Icon::Play.view()}"Run on from here"
                </button>
                <button hidden=move || form.typed_keys().is_empty() on:click=move |_| close()>"Later"</button>
                <button on:click=cancel>"Cancel"</button>
                <span class="hint">"It makes a new version of the reply."</span>
            </div>
            {(subject == Subject::Templates).then(|| preview(form))}
        </div>
    }
    .into_any()
}

fn output_editor(form: Form) -> AnyView {
    let value = Signal::derive(move || form.text(""));
    let on_change = move |text| form.set_text("", &text);
    view! { <CodeEditor label="Output" value on_change language=Language::Text rows=6 /> }
        .into_any()
}

fn suggestions(form: Form) -> Vec<Suggestion> {
    suggestions_for(&form.shown.trace.read_untracked(), &form.step.read_value())
}

/// The variables that a template of `step` can use, with the values that they had.
pub(crate) fn suggestions_for(trace: &Trace, step: &Step) -> Vec<Suggestion> {
    const LONGEST_VALUE: usize = 60;
    let known = trace.agent_variables(step);
    let known = known.into_iter().map(|(name, value)| {
        let start = value.chars().take(LONGEST_VALUE).collect();
        Suggestion::new(name, start, String::new())
    });
    known.chain(Suggestion::built_in()).collect()
}

fn template_editors(form: Form) -> AnyView {
    let templates = form.templates.get().unwrap_or_default();
    let mut keys: Vec<_> = templates.into_iter().map(|it| it.fix.key).collect();
    // Keeps typed text visible after its node has been removed.
    let mut left_over = form.typed_keys();
    left_over.retain(|key| !keys.contains(key));
    keys.extend(left_over);
    if keys.is_empty() {
        return view! { <p class="muted">"There is no template to change here."</p> }.into_any();
    }
    let problems = Memo::new(move |_| form.problems());
    let editors = keys
        .into_iter()
        .map(|it| template_editor(form, it, problems));
    editors.collect_view().into_any()
}

fn template_editor(form: Form, label: String, all_problems: Memo<Vec<Problem>>) -> AnyView {
    let key = StoredValue::new(label.clone());
    let template = move || form.template(&key.read_value());
    let value = Signal::derive(move || form.text(&key.read_value()));
    let on_change = move |text| form.set_text(&key.read_value(), &text);
    let language = Memo::new(move |_| template().map_or(Language::Text, |it| it.syntax.into()));
    let suggestions = Signal::derive(move || suggestions(form));
    let problems = Memo::new(move |_| {
        let mut problems = all_problems.get();
        problems.retain(|it| it.error.place().field.as_ref() == Some(&*key.read_value()));
        problems
    });
    let newer = Memo::new(move |_| {
        let (base, now) = (form.typed(&key.read_value()).base()?, template()?.fix.after);
        (base != now).then_some(now)
    });
    let clash = |now: String| {
        view! {
            <Notice warning=true>
                <p>"The file has been edited since you began. It now has:"</p>
                <pre class="marked" tabindex="0">{now}</pre>
            </Notice>
        }
    };
    view! {
        <div class="field">
            <span class="mono">{label.clone()}</span>
            <CodeEditor label value on_change language suggestions problems />
            {move || problems.read().iter().map(problem_line).collect_view()}
            {move || newer.get().map(clash)}
        </div>
    }
    .into_any()
}

/// The prompts that the templates give with this run's values, on each keystroke.
fn preview(form: Form) -> AnyView {
    let previewed = RwSignal::new(None::<Result<[Filled; 2]>>);
    let path = form.step.read_value().path.clone();
    let abilities = Abilities::of(&form.step.read_value().node.node_type);
    let has_preview = abilities.contains(Abilities::SINGLE_CALL);
    let (asked, path) = (StoredValue::new(0_usize), StoredValue::new(path));
    Effect::new(move || {
        let Some(Ok(Plan { engine, turn, .. })) = has_preview.then(|| form.plan()) else {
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
