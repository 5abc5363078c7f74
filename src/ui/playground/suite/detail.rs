//! One result: its checks, and the steps that made it or that judged it.

use std::sync::Arc;

use futures::FutureExt;
use leptos::prelude::*;

use super::boards::Boards;
use super::table::look;
use crate::app::steps::Trace;
use crate::app::suite::stored::RUNS_WITH_STEPS;
use crate::app::suite::{Board, Shown};
use crate::engine::event::Fingerprint;
use crate::engine::list_path::ListPath;
use crate::engine::log::Step;
use crate::engine::run::Turn;
use crate::engine::suite::{Cell, Inputs, Slot};
use crate::engine::template::Filled;
use crate::ui::playground::controls::Segmented;
use crate::ui::playground::results::badge;
use crate::ui::playground::{Playground, stored_runs};
use crate::ui::run_log::{Timeline, figures, remarks, section, texts};
use crate::ui::setup::Setup;
use crate::ui::widgets::{Dialog, Notice, error_alert, keep_running, toast, toast_with_undo};

/// `opened` is the slot whose dialog is drawn.
pub(super) fn dialog(boards: Boards, slot: Slot, opened: RwSignal<Option<Slot>>) -> AnyView {
    let name = boards
        .read(|it| Some(it.results.columns.get(slot.column)?.name.clone()))
        .flatten();
    let title = format!("Row {}, {}", slot.row + 1, name.unwrap_or_default());
    let slot = RwSignal::new(slot);
    // The opinion whose judge's steps are shown in place of the row's.
    let opinion = RwSignal::new(None);
    let state = Memo::new(move |_| boards.read(|it| it.shown(slot.get()).0));
    let repeats = boards.read(|it| it.results.repeats).unwrap_or(1);
    let choices = Signal::derive(move || {
        (
            (1..=repeats).map(|it| it.to_string()).collect(),
            slot.read().repeat,
        )
    });
    let choose_repeat = move |repeat| {
        opinion.set(None);
        slot.write().repeat = repeat;
    };
    let body = move || {
        let (slot, _) = (slot.get(), state.get());
        untrack(|| {
            Some([
                boards.read(|it| verdicts(it, slot, opinion))??,
                steps(boards, slot, opinion),
            ])
        })
    };
    view! {
        <Dialog title on_close=move || _ = opened.try_set(None)>
            <div class="stack suite-detail">
                {(repeats > 1).then(|| view! { <div class="row"><span class="hint">"Repeat"</span><Segmented label="Repeat" choices on_choice=choose_repeat /></div> })}
                {body}
            </div>
        </Dialog>
    }
    .into_any()
}

fn verdicts(board: &Board, slot: Slot, opinion: RwSignal<Option<Fingerprint>>) -> Option<AnyView> {
    let (case, (shown, result)) = (board.results.suite.cases.get(slot.row)?, board.shown(slot));
    let grade = board.results.get(slot).map(|Cell { grade, .. }| grade);
    let marks = case.checks.iter().zip(grade.iter().flat_map(|it| &it.marks)).map(|(check, mark)| {
        let (tone, words) = look(Shown::Graded(mark.verdict), true);
        let step = check.step.as_ref().map(|step| format!("On step {step}. "));
        let judge = mark.opinion.clone().filter(|_| !check.needs_embeddings()).map(|key| {
            let key = StoredValue::new(Some(key));
            let is_shown = move || *opinion.read() == *key.read_value();
            let toggle = move |_| opinion.set(key.get_value().filter(|_| !untrack(is_shown)));
            view! { <button class="small" aria-pressed=move || is_shown().to_string() on:click=toggle>"The judge's steps"</button> }
        });
        view! {
            <li>
                {badge(tone, words)}
                <div class="grow"><code>{check.text.clone()}</code><p class="hint">{step} {mark.reason.clone()}</p></div>
                {judge}
            </li>
        }
    });
    let (tone, words) = look(shown, !case.checks.is_empty());
    let text = |heading, text: Option<&str>| {
        let filled = text.map(Filled::from);
        section(heading, true, Memo::new(move |_| filled.clone()))
    };
    let outcome = result.map(|it| it.outcome).filter(|it| it.error.is_none());
    let threshold = case
        .threshold
        .map(|it| format!("It passes with a mean score of {it}."));
    let view = view! {
        <div class="row">{badge(tone, words)} <span class="hint">{case.description.clone()} " " {threshold}</span></div>
        {grade.and_then(|it| it.error.clone()).map(error_alert)}
        {text("Message", Some(case.inputs.message()).filter(|it| !it.is_empty()))}
        {text("Reply", outcome.as_ref().map(|it| &*it.output))}
        <ul class="suite-marks" aria-label="Checks">{marks.collect_view()}</ul>
    };
    Some(view.into_any())
}

fn steps(boards: Boards, slot: Slot, opinion: RwSignal<Option<Fingerprint>>) -> AnyView {
    let found = boards
        .read(|it| Some((it.run.header.id, it.shown(slot).1?)))
        .flatten();
    let is_given = boards.read(|it| {
        it.results.suite.cases[slot.row]
            .inputs
            .given_reply
            .is_some()
    }) == Some(true);
    let Some((run, result)) = found else {
        return ().into_any();
    };
    // None while it loads.
    let loaded = RwSignal::new(None::<Option<Trace>>);
    keep_running(Box::new(move || {
        let (result, opinion) = (result.clone(), opinion.get());
        async move {
            _ = loaded.try_set(Some(
                stored_runs::trace(run, &result, opinion.as_ref()).await,
            ))
        }
        .boxed_local()
    }));
    let content = move || {
        let is_judge = opinion.read_untracked().is_some();
        Some(match loaded.get()? {
            Some(trace) => untrack(|| trace_view(boards, slot, trace, is_judge)),
            None if is_given && !is_judge => view! { <Notice>"The sheet gives this reply, so nothing ran."</Notice> }.into_any(),
            None => view! { <Notice>{format!("These steps are not stored. Only a sheet's last {RUNS_WITH_STEPS} runs keep theirs.")}</Notice> }.into_any(),
        })
    };
    view! { <section class="steps" aria-label="Steps">{content}</section> }.into_any()
}

fn trace_view(boards: Boards, slot: Slot, trace: Trace, is_judge: bool) -> AnyView {
    let (trace, chosen) = (RwSignal::new(trace), RwSignal::new(None));
    let selected = Memo::new(move |_| {
        chosen
            .get()
            .or_else(|| Some(trace.read().highlight()?.path.clone()))
    });
    let detail = move || {
        let step = trace.read().step(&selected.get()?)?.clone();
        let (title, figures, can_open) = (
            step.node.title.clone(),
            figures(&step, &trace.read()),
            !is_judge && step.path.number() != Some(0),
        );
        let step = Memo::new(move |_| step.clone());
        let open =
            move |_| _ = untrack(|| open_in_playground(boards, slot, &trace.read(), &step.read()));
        Some(view! {
            <div class="step">
                <div class="row">
                    <h3 class="truncate">{title}</h3>
                    <button class="small" hidden=!can_open on:click=open>"Open in the playground"</button>
                    <span class="step-figure grow">{figures}</span>
                </div>
                {untrack(|| [remarks(step), texts(step)])}
            </div>
        })
    };
    view! {
        <h3>{if is_judge { "The judge's steps" } else { "Steps" }}</h3>
        <Timeline trace chosen selected unsaved=Memo::new(|_| Vec::new()) />
        {detail}
    }
    .into_any()
}

/// The draft's own node gets the row's values. Any other opens as a new draft.
fn open_in_playground(boards: Boards, slot: Slot, trace: &Trace, step: &Step) -> Option<()> {
    let (suite, variant) = boards.read(|it| {
        (
            it.results.suite.clone(),
            it.run.header.columns.get(slot.column).map(|it| it.variant),
        )
    })?;
    let (inputs, playground) = (&suite.cases.get(slot.row)?.inputs, boards.sheet.playground);
    let origin = playground
        .snapshot()
        .origin
        .map(|origin| (origin.file, Some(origin.number)));
    let is_in_a_file = Setup::get()
        .files()
        .get(ListPath::of(&step.node.file).file)
        .is_some();
    if is_in_a_file && origin != Some((step.node.file.clone(), step.path.number())) {
        let turn = Turn {
            messages: inputs.messages.clone(),
            ..Turn::default()
        };
        match playground
            .snapshot()
            .open(&Setup::get().engine(), trace.opening(step, turn))
        {
            Ok(mut draft) => {
                draft.variables.extend(trace.loop_variables(step));
                draft.take_row(inputs);
                playground.add_with_undo(draft, "Opened the step as a new draft.");
            }
            Err(error) => toast(error.to_string()),
        }
    } else {
        let outputs = if is_in_a_file {
            trace.agent_variables(step)
        } else {
            Vec::new()
        };
        preview_row(playground, slot.row, inputs, variant?, outputs);
    }
    Some(())
}

fn preview_row(
    playground: Playground,
    row: usize,
    inputs: &Inputs,
    variant: usize,
    outputs: Vec<(String, Arc<str>)>,
) {
    let (key, before) = (playground.key(), playground.snapshot());
    playground.edit(|draft| {
        draft.take_row(inputs);
        outputs
            .iter()
            .for_each(|(name, text)| draft.set_variable(name, &**text));
        draft.shown = variant.min(draft.variants.len().saturating_sub(1));
    });
    playground.compare(false);
    toast_with_undo(
        format!("The preview now has the inputs of row {}.", row + 1),
        move || {
            playground.edit_at(&key, |draft| {
                (draft.messages, draft.variables) = (before.messages, before.variables)
            });
        },
    );
}
