//! The run that is displayed and the one that it is compared with, graded by the sheet as it is now.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use leptos::prelude::*;

use super::OpenSheet;
use crate::app::storage::Id;
use crate::app::suite::stored::RunHeader;
use crate::app::suite::{Board, Plan};
use crate::browser::clock;
use crate::engine::Result;
use crate::engine::suite::{Pacer, Suite};
use crate::ui::playground::stored_runs;
use crate::ui::setup::Setup;
use crate::ui::widgets::keep_running;

/// The plan is made once typing has paused for this long.
const TYPING_PAUSE: Duration = Duration::from_millis(150);

type BoardSignal = RwSignal<Option<Rc<RefCell<Board>>>, LocalStorage>;

#[derive(Clone, Copy)]
pub(super) struct Boards {
    pub sheet: OpenSheet,
    /// The sheet's runs, oldest first.
    pub headers: RwSignal<Vec<RunHeader>>,
    /// Default: the latest.
    pub chosen: RwSignal<Option<Id>>,
    pub baseline: RwSignal<Baseline>,
    pub shown_header: Memo<Option<RunHeader>>,
    pub other_header: Memo<Option<RunHeader>>,
    /// What a run would do now.
    pub plan: RwSignal<Option<Result<Rc<Plan>>>, LocalStorage>,
    shown: BoardSignal,
    other: BoardSignal,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Baseline {
    #[default]
    RunBefore,
    Run(Id),
    None,
}

impl Boards {
    pub fn follow(sheet: OpenSheet) -> Self {
        let headers = RwSignal::new(Vec::<RunHeader>::new());
        keep_running(Box::new(move || {
            stored_runs::track_headers();
            let path = sheet.path.get();
            async move { _ = headers.try_set(stored_runs::headers(&path).await) }.boxed_local()
        }));
        let (chosen, baseline) = (RwSignal::new(None), RwSignal::new(Baseline::default()));
        let shown_header = Memo::new(move |_| {
            let headers = headers.read();
            headers
                .iter()
                .find(|it| Some(it.id) == chosen.get())
                .or(headers.last())
                .cloned()
        });
        let other_header = Memo::new(move |_| {
            let (shown, headers) = (shown_header.get()?.id, headers.read());
            let other = match baseline.get() {
                Baseline::RunBefore => headers.iter().rfind(|it| it.id < shown),
                Baseline::Run(id) => headers.iter().find(|it| it.id == id && id != shown),
                Baseline::None => None,
            };
            other.cloned()
        });
        Self {
            shown: follow_run(sheet, shown_header),
            other: follow_run(sheet, other_header),
            plan: follow_plan(sheet),
            sheet,
            headers,
            chosen,
            baseline,
            shown_header,
            other_header,
        }
    }

    /// None while there is no run. Reactive.
    pub fn read<T>(self, read: impl FnOnce(&Board) -> T) -> Option<T> {
        Some(read(&self.shown.get()?.borrow()))
    }

    /// With the board that it is compared with. Reactive.
    pub fn compare<T>(self, read: impl FnOnce(&Board, Option<&Board>) -> T) -> Option<T> {
        let other = self.other.get();
        self.read(|shown| read(shown, other.as_ref().map(|it| it.borrow()).as_deref()))
    }

    /// What a run would do now, and on which rows. Reactive.
    pub fn next_run(self) -> Option<(Rc<Plan>, Rc<Suite>)> {
        self.plan.get()?.ok().zip(self.sheet.suite.get())
    }

    /// Whether the draft and the setup are as they were for the displayed run. Reactive.
    pub fn is_current(self) -> bool {
        let plan = self.plan.get().and_then(Result::ok);
        plan.zip(self.shown_header.get())
            .is_some_and(|(plan, run)| plan.continues(&run))
    }
}

fn follow_run(sheet: OpenSheet, header: Memo<Option<RunHeader>>) -> BoardSignal {
    // The last board stays on the screen until the next is graded.
    let (grading, graded): (BoardSignal, BoardSignal) =
        (RwSignal::new_local(None), RwSignal::new_local(None));
    Effect::new(move || {
        let board =
            |(suite, header)| Rc::new(RefCell::new(Board::new(suite, stored_runs::open(header))));
        grading.set(sheet.suite.get().zip(header.get()).map(board));
    });
    keep_running(Box::new(move || {
        stored_runs::track_results();
        let (board, engine) = (grading.get(), untrack(|| Setup::get().engine()));
        let catch_up = async move {
            if let Some(board) = &board {
                let run = board.borrow().run.clone();
                stored_runs::load(&run).await;
                let (pacer, grade_next) = (Pacer::new(engine.host()), || {
                    board.borrow_mut().grade_next()
                });
                while grade_next() {
                    pacer.pace().await;
                }
            }
            graded.try_set(board);
        };
        catch_up.boxed_local()
    }));
    graded
}

fn follow_plan(sheet: OpenSheet) -> RwSignal<Option<Result<Rc<Plan>>>, LocalStorage> {
    let plan = RwSignal::new_local(None);
    keep_running(Box::new(move || {
        let (engine, kept, sheet) = (
            Setup::get().engine(),
            sheet.playground.drafts.shown.get(),
            sheet.get(),
        );
        let make = move |()| {
            _ = plan.try_set(Some(
                Plan::new(&engine, &kept, &sheet, clock::now()).map(Rc::new),
            ))
        };
        clock::sleep(TYPING_PAUSE).map(make).boxed_local()
    }));
    plan
}
