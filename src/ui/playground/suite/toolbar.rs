//! Above the results: starting runs, choosing among them, and exporting one.

use std::collections::HashSet;
use std::rc::Rc;

use chrono::DateTime;
use futures::FutureExt;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::boards::{Baseline, Boards};
use super::job::{self, Work};
use crate::app::playground::describe;
use crate::app::suite::stored::RunHeader;
use crate::app::suite::{Board, Plan, Reuse};
use crate::app::wording::counted;
use crate::browser::clock;
use crate::engine::suite::export::Format;
use crate::engine::suite::{Pacer, Verdict};
use crate::engine::{Error, Place, Result};
use crate::ui::playground::controls::{Select, after_default, failure_alert};
use crate::ui::playground::stored_runs;
use crate::ui::secrets::download_masked;
use crate::ui::setup::Setup;
use crate::ui::widgets::{
    Alert, Confirm, Icon, Menu, MenuItem, Notice, Popover, keep_running, text_with_button, toast,
    toast_with_undo,
};

/// Which slots a run takes, and which of them make new calls.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// A new run, which reuses the calls that have not changed.
    All,
    Fresh,
    /// A new run, with new calls for the results that have this verdict.
    Again(Verdict),
    Resume,
}

#[derive(Clone, Copy)]
struct Starter {
    boards: Boards,
    /// A start that waits for consent, with the nodes that would change the outside world.
    asking: RwSignal<Option<(Start, String)>>,
    heading: NodeRef<html::H2>,
}

pub(super) fn draw(boards: Boards) -> AnyView {
    let playground = boards.sheet.playground;
    let starter = Starter {
        boards,
        asking: RwSignal::new(None),
        heading: NodeRef::new(),
    };
    Effect::new(move || {
        if playground.wants_suite_run.get() {
            playground.wants_suite_run.set(false);
            starter.start(Start::All);
        }
    });
    let has_runs = Memo::new(move |_| !boards.headers.read().is_empty());
    let is_running = Memo::new(move |_| playground.suite_run.read().is_some());
    let status = move || match is_running.get() {
        true => progress(),
        false => untrack(|| [forecast(boards), starter.resumption()].into_any()),
    };
    let outages = move || {
        let progress = job::progress();
        let is_shown = boards
            .shown_header
            .read()
            .as_ref()
            .is_some_and(|run| run.id == progress.run);
        let alert = |error| view! { <Alert>{format!("The run stopped early, and kept its finished rows: {error}")}</Alert> };
        is_shown.then(|| progress.outages.into_iter().map(alert).collect_view())
    };
    view! {
        <div class="row suite-bar">
            <h2 class="grow" node_ref=starter.heading>"Results"</h2>
            {move || has_runs.get().then(|| untrack(|| [run_selects(boards), export_menu(boards), starter.menu(is_running)]))}
        </div>
        {outages}
        {status}
        {move || starter.question()}
    }
    .into_any()
}

impl Starter {
    fn start(self, start: Start) {
        self.try_start(start, false);
    }

    fn try_start(self, start: Start, has_consent: bool) {
        let playground = self.boards.sheet.playground;
        let plan = match untrack(|| self.plan(start)) {
            Ok(plan) => plan,
            Err(error) => return toast(format!("Nothing ran: {}", describe(&error))),
        };
        let effects: HashSet<_> = plan
            .subjects
            .iter()
            .flat_map(|it| &it.effects)
            .map(Place::to_string)
            .collect();
        if !effects.is_empty() && !has_consent {
            return self
                .asking
                .set(Some((start, Vec::from_iter(effects).join("; "))));
        }
        let work = untrack(|| self.work(start, plan));
        spawn_local(async move {
            let work = work.await;
            if playground.suite_run.read_untracked().is_none() {
                job::start(playground, work());
                // Only a section that shows a run is tall enough to reach the top.
                request_animation_frame(move || {
                    let heading = self.heading.try_get_untracked().flatten();
                    heading.inspect(|heading| heading.scroll_into_view());
                });
            }
        });
        if start != Start::Resume {
            self.boards.chosen.set(None);
        }
    }

    fn plan(self, start: Start) -> Result<Plan> {
        let sheet = self.boards.sheet;
        let resumed = self
            .boards
            .shown_header
            .get()
            .filter(|_| start == Start::Resume);
        let now = resumed
            .as_ref()
            .and_then(|run| DateTime::from_timestamp_millis(run.clock));
        let kept = sheet.playground.drafts.shown.read();
        let plan = Plan::new(
            &Setup::get().engine(),
            &kept,
            &*sheet.parsed.get()?,
            now.unwrap_or_else(clock::now),
        )?;
        match resumed.is_none_or(|run| plan.continues(&run)) {
            true => Ok(plan),
            false => Err(Error::config(
                "the draft has changed since this run. Press Run all.",
            )),
        }
    }

    /// Reads the screen's state at once, since the user may leave it. The run is stored when the result is called.
    fn work(self, start: Start, plan: Plan) -> impl Future<Output = impl FnOnce() -> Work> {
        let (sheet, shown) = (
            self.boards.sheet,
            self.boards.shown_header.get().map(stored_runs::open),
        );
        let of_board = |board: &Board| match start {
            Start::Resume => Some((board.results.suite.clone(), board.unfinished().collect())),
            Start::Again(verdict) => Some((
                board.results.suite.clone(),
                board.slots_with(verdict).collect(),
            )),
            Start::All | Start::Fresh => None,
        };
        let (picked, compiled, path) = (
            self.boards.read(of_board).flatten(),
            sheet.compile(),
            sheet.path.get(),
        );
        async move {
            let (suite, picked): (_, Vec<_>) = match picked {
                Some(picked) => picked,
                None => (compiled.await, Vec::new()),
            };
            let earlier = shown.filter(|_| start != Start::Fresh);
            if let Some(earlier) = &earlier {
                stored_runs::load(earlier).await;
            }
            move || {
                let (run, slots, fresh) = match earlier.clone().filter(|_| start == Start::Resume) {
                    Some(run) => (run, picked, HashSet::new()),
                    None => (
                        stored_runs::begin(plan.header(clock::new_id(), &path)),
                        plan.slots(&suite).collect(),
                        picked.into_iter().collect(),
                    ),
                };
                Work {
                    plan,
                    suite,
                    slots,
                    reuse: Reuse { earlier, fresh },
                    run,
                }
            }
        }
    }

    /// Reactive.
    fn question(self) -> Option<AnyView> {
        let (start, nodes) = self.asking.get()?;
        let on_answer = move |agreed| {
            self.asking.set(None);
            if agreed {
                self.try_start(start, true);
            }
        };
        let warning = format!(
            "For each row, in each column, these nodes will send requests that may change something and cannot be undone: {nodes}."
        );
        Some(view! { <Confirm question="Let the rows change the outside world?" warning yes="Run them" on_answer /> }.into_any())
    }

    fn resumption(self) -> AnyView {
        let boards = self.boards;
        let left = Memo::new(move |_| {
            boards
                .read(|board| board.unfinished().count())
                .filter(|left| *left > 0 && boards.is_current())
        });
        let is_at_rest = RwSignal::new(false);
        keep_running(Box::new(move || {
            let run = left.get().and(boards.shown_header.get());
            is_at_rest.set(false);
            Box::pin(async move {
                if let Some(run) = run {
                    job::at_rest(run.id).await;
                    is_at_rest.try_set(true);
                }
            })
        }));
        let offer = move |left| {
            let lacking = counted(left, "result");
            if !is_at_rest.get() {
                return view! { <Notice>{format!("This run is under way, with {lacking} to go.")}</Notice> }.into_any();
            }
            let text = format!("This run lacks {lacking}.");
            view! { <Notice>{text_with_button(text, "Resume", Callback::new(move |()| self.start(Start::Resume)))}</Notice> }.into_any()
        };
        (move || left.get().map(offer)).into_any()
    }

    fn menu(self, is_running: Memo<bool>) -> AnyView {
        let boards = self.boards;
        let again = move |label: &'static str, verdict| {
            let has_any =
                boards.read(|board| board.slots_with(verdict).next().is_some()) == Some(true);
            let on_click = move || self.start(Start::Again(verdict));
            (has_any && boards.is_current())
                .then(|| view! { <MenuItem icon=Icon::Refresh label on_click /> })
        };
        view! {
            <Show when=move || !is_running.get()>
                <Menu label="Actions for this run">
                    <MenuItem icon=Icon::Play label="Run all with fresh calls" on_click=move || self.start(Start::Fresh) />
                    {untrack(|| again("Run the failures again", Verdict::Fail))}
                    {untrack(|| again("Run the errors again", Verdict::Error))}
                    <MenuItem icon=Icon::Trash label="Delete this run" danger=true on_click=move || delete(boards) />
                </Menu>
            </Show>
        }
        .into_any()
    }
}

fn delete(boards: Boards) {
    if let Some(header) = boards.shown_header.get_untracked() {
        spawn_local(async move {
            toast_with_undo("Deleted the run.", stored_runs::remove(&header).await)
        });
    }
}

fn progress() -> AnyView {
    let progress = Memo::new(|_| job::progress());
    view! {
        <div class="row suite-progress">
            <progress aria-label="Progress" max=move || progress.read().total.max(1) value=move || progress.read().done />
            <span class="hint">{move || progress.with(|it| format!("{} of {}", it.done, counted(it.total, "result")))}</span>
        </div>
    }
    .into_any()
}

fn forecast(boards: Boards) -> AnyView {
    let text = RwSignal::new(String::new());
    keep_running(Box::new(move || {
        let inputs = boards.next_run();
        let reuse = Reuse {
            earlier: boards.read(|board| board.run.clone()),
            ..Reuse::default()
        };
        let work = async move {
            if let Some((plan, suite)) = inputs {
                text.try_set(plan.forecast(&suite, &reuse).await);
            }
        };
        work.boxed_local()
    }));
    let failure = Memo::new(move |_| boards.plan.get()?.err());
    let line = move || {
        failure.get().map_or_else(
            || view! { <p class="hint">{text}</p> }.into_any(),
            failure_alert,
        )
    };
    line.into_any()
}

/// It stands beside the templates, so that it is seen before a run.
pub(super) fn unused_rows(boards: Boards) -> AnyView {
    let warning = RwSignal::new(None);
    keep_running(Box::new(move || {
        let inputs = boards.next_run();
        Box::pin(async move {
            warning.try_set(match inputs {
                Some((plan, suite)) => plan.unused_rows(&suite).await,
                None => None,
            });
        })
    }));
    let notice = |text: String| view! { <Notice warning=true>{text}</Notice> };
    (move || warning.get().map(notice)).into_any()
}

fn run_selects(boards: Boards) -> AnyView {
    let names = move || {
        (1..)
            .zip(boards.headers.read().iter())
            .map(run_name)
            .collect::<Vec<_>>()
    };
    let index_of = move |header: Memo<Option<RunHeader>>| {
        let id = header.read().as_ref()?.id;
        boards.headers.read().iter().position(|it| it.id == id)
    };
    let id_at = move |index: usize| Some(boards.headers.read_untracked().get(index)?.id);
    let shown =
        Signal::derive(move || (names(), index_of(boards.shown_header).unwrap_or_default()));
    let other = Signal::derive(move || {
        let others = names().into_iter().map(|name| format!("Against {name}"));
        after_default(
            "Against no other run",
            others,
            index_of(boards.other_header),
        )
    });
    let choose_other = move |index: usize| {
        boards
            .baseline
            .set(id_at(index.wrapping_sub(1)).map_or(Baseline::None, Baseline::Run))
    };
    view! {
        <Select label="Displayed run" choices=shown on_choice=move |index| boards.chosen.set(id_at(index)) />
        <Show when=move || { boards.headers.read().len() > 1 }>
            <Select label="Earlier run to compare with" choices=other on_choice=choose_other />
        </Show>
    }
    .into_any()
}

fn run_name((number, header): (usize, &RunHeader)) -> String {
    let began = clock::from_millis(header.id.time() as f64);
    format!(
        "Run {number}, {}",
        began
            .with_timezone(&clock::utc_offset(began))
            .format("%-d %b %H:%M")
    )
}

fn export_menu(boards: Boards) -> AnyView {
    let item = move |format: Format| {
        let (label, media_type) = match format {
            Format::Csv => ("CSV", "text/csv"),
            Format::Json => ("JSON", "application/json"),
            Format::JUnit => ("JUnit XML", "application/xml"),
        };
        view! { <MenuItem icon=Icon::Download label on_click=move || untrack(|| export(boards, format, media_type)) /> }
    };
    view! {
        <Popover icon=Icon::Download label="Export" text="Export">
            <div class="menu">{Format::ALL.map(item)}</div>
        </Popover>
    }
    .into_any()
}

/// From a board of its own, since the displayed one changes while the file is written.
fn export(boards: Boards, format: Format, media_type: &'static str) {
    let (name, engine) = (boards.sheet.path.get(), Setup::get().engine());
    let Some(mut board) =
        boards.read(|shown| Board::new(Rc::clone(&shown.results.suite), shown.run.clone()))
    else {
        return;
    };
    spawn_local(async move {
        let pacer = Pacer::new(engine.host());
        while board.grade_next() {
            pacer.pace().await;
        }
        let text = format
            .write(
                &[(name.trim_start_matches("Configs/"), &board.results)],
                &pacer,
            )
            .await;
        download_masked(
            &format!("results.{}", format.extension()),
            media_type,
            &text,
        );
    });
}
