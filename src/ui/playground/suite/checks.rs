//! The checks that all rows share, and the models that some of them ask.

use leptos::prelude::*;

use super::OpenSheet;
use crate::app::playground::{Embeddings, ModelChoice};
use crate::app::suite::{example_check, models, step_names};
use crate::app::wording::counted;
use crate::engine::suite::{ColumnRole, JUDGE_FILES, KINDS, Kind};
use crate::ui::playground::Playground;
use crate::ui::playground::controls::{Action, Fold, TextBox, optional_select};
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Icon, IconButton, Popover, focus};

pub(super) fn fold(sheet: OpenSheet) -> AnyView {
    let count = Memo::new(move |_| {
        sheet
            .get()
            .roles()
            .filter(|it| matches!(it, ColumnRole::Check(_)))
            .count()
    });
    let summary = Signal::derive(move || {
        match count.get().saturating_sub(sheet.shared_checks.read().len()) {
            0 => counted(count.get(), "check"),
            own => format!(
                "{}, {own} of them in the rows",
                counted(count.get(), "check")
            ),
        }
    });
    // Whether any check needs the judge, and whether any needs embeddings.
    let needs = Memo::new(move |_| {
        let suite = sheet.suite.get().unwrap_or_default();
        let asking = || {
            suite
                .cases
                .iter()
                .flat_map(|case| &case.checks)
                .filter(|it| it.needs_call())
        };
        (
            asking().any(|it| !it.needs_embeddings()),
            asking().any(|it| it.needs_embeddings()),
        )
    });
    let faults = Memo::new(move |_| sheet.suite.get()?.faults());
    let answer_columns = Memo::new(move |_| {
        let sheet = sheet.get();
        let columns = sheet
            .answer_columns()
            .into_iter()
            .filter(|_| count.get() == 0);
        columns
            .map(|column| (column, sheet.columns[column].clone()))
            .collect::<Vec<_>>()
    });
    let answer_button = move |(column, name)| {
        view! { <Action icon=Icon::Check label=format!("“{name}” is the right answer") on_click=move || sheet.edit(|it| it.check_answers_in(column)) /> }
    };
    view! {
        <Fold title="Checks" summary open=true>
            <Show when=move || sheet.parsed.read().is_ok()>
                <For each=move || 0..sheet.shared_checks.read().len() key=|index| *index children=move |index| line(sheet, index) />
                <p class="refusal" hidden=move || faults.read().is_none()>{move || faults.get()}</p>
                <div class="row suite-actions">
                    <Popover icon=Icon::Plus label="Add a check" text="Add a check">{kind_menu(sheet)}</Popover>
                    {move || answer_columns.get().into_iter().map(answer_button).collect_view()}
                </div>
                <Show when=move || needs.get().0>{judge(sheet.playground)}</Show>
                <Show when=move || needs.get().1>{embeddings(sheet.playground)}</Show>
            </Show>
        </Fold>
    }
    .into_any()
}

fn kind_menu(sheet: OpenSheet) -> AnyView {
    let item = move |&(name, kind, about): &(&'static str, Kind, &'static str)| {
        let add = move |_| {
            sheet.extend(|it| _ = it.add_check(&example_check(name, kind)));
            request_animation_frame(|| focus(".suite-check:not(:has(~ .suite-check)) textarea"));
        };
        view! { <button type="button" class="menu-item" on:click=add><code>{name}</code> <span class="hint">{about}</span></button> }
    };
    let offered = KINDS.iter().filter(|(.., about)| !about.is_empty());
    view! {
        <div class="menu suite-kinds">
            {offered.map(item).collect_view()}
            <p class="hint">"Put " <code>"not-"</code> " before any of them. " <code>"{{name}}"</code> " is the row's value in that column."</p>
        </div>
    }
    .into_any()
}

fn line(sheet: OpenSheet, index: usize) -> AnyView {
    let number = index + 1;
    let column = move || {
        sheet
            .shared_checks
            .read()
            .get(index)
            .copied()
            .unwrap_or(usize::MAX)
    };
    let value = Signal::derive(move || sheet.get().cell(0, column()).to_owned());
    let on_input = move |text: String| sheet.edit(|it| it.fill_column(untrack(column), &text));
    let remove = move || {
        sheet.remove_with_undo(format!("Removed check {number}."), |it| {
            it.remove_column(untrack(column))
        })
    };

    let step = Memo::new(move |_| match sheet.get().roles().nth(column())? {
        ColumnRole::Check(step) => step.map(str::to_owned),
        _ => None,
    });
    let steps = Memo::new(move |_| {
        let kept = sheet.playground.drafts.shown.read();
        let origin = kept
            .draft
            .origin
            .as_ref()
            .filter(|_| kept.tests_whole_workflow());
        let mut names = origin
            .map(|it| step_names(&Setup::get().files(), it.path()))
            .unwrap_or_default();
        names.extend(step.get().filter(|step| !names.contains(step)));
        names
    });
    let target = move || {
        optional_select(
            format!("Target of check {number}"),
            || "On the reply".into(),
            steps,
            |step| format!("On step {step}"),
            step,
            move |step| sheet.edit(|it| it.set_checked_step(untrack(column), step.as_deref())),
        )
    };
    view! {
        <div class="row suite-check">
            <div class="grow mono"><TextBox label=format!("Check {number}") value on_input /></div>
            <Show when=move || { steps.read().len() > 1 || step.read().is_some() }>
                {target()}
            </Show>
            <IconButton icon=Icon::Trash label=format!("Remove check {number}") on_click=remove />
        </div>
    }
    .into_any()
}

fn judge(playground: Playground) -> AnyView {
    let chosen = playground.watch_suite(|suite| suite.judge.clone());
    let offered =
        Memo::new(move |_| ModelChoice::offered(&Setup::get().files(), chosen.read().as_slice()));
    let select = optional_select(
        "Judge",
        || "My model".into(),
        offered,
        ModelChoice::to_string,
        chosen,
        move |judge| playground.edit_suite(|suite| suite.judge = judge),
    );
    let edit = move || {
        Setup::get().edit(|files| {
            let missing =
                JUDGE_FILES.map(|(path, text)| files.get(path).is_none().then_some((path, text)));
            missing
                .into_iter()
                .flatten()
                .for_each(|(path, text)| files.insert(path, text));
        });
        PageRoute::Workflows(Some(JUDGE_FILES[0].0.to_owned())).go();
    };
    view! {
        <div class="row">
            <span class="hint">"Judge"</span>
            {select}
            <Action icon=Icon::Edit label="Edit the judge's workflow" on_click=edit />
        </div>
    }
    .into_any()
}

fn embeddings(playground: Playground) -> AnyView {
    let chosen = playground.watch_suite(|suite| suite.embeddings.clone());
    let user = playground.watch(|draft| draft.user.clone());
    let profile = move || Setup::get().engine().profile(user.read().as_deref()).ok();
    let offered = Memo::new(move |_| {
        let endpoints = profile()
            .as_ref()
            .map(models::embeddings_endpoints)
            .unwrap_or_default();
        let models = ModelChoice::offered(&Setup::get().files(), &[])
            .into_iter()
            .map(Embeddings::Model);
        let mut all: Vec<_> = endpoints
            .into_iter()
            .map(Embeddings::Endpoint)
            .chain(models)
            .collect();
        all.extend(chosen.get().filter(|it| !all.contains(it)));
        all
    });
    let default = move || {
        let only = profile()
            .as_ref()
            .and_then(models::only_embeddings_endpoint);
        only.map_or("Choose a model".into(), |it| format!("Default: {it}"))
    };
    let select = optional_select(
        "Embeddings",
        default,
        offered,
        Embeddings::to_string,
        chosen,
        move |embeddings| playground.edit_suite(|suite| suite.embeddings = embeddings),
    );
    view! { <div class="row"><span class="hint">"Embeddings"</span> {select}</div> }.into_any()
}
