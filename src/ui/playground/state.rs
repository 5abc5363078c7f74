//! The draft and its results. They belong to the page, so a run goes on behind other screens.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use chrono::{DateTime, Utc};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::runs::Runs;
use crate::browser::clock;
use crate::browser::storage::{self, Subscription, Table};
use crate::chat::playground::{Draft, Grid, Opening, link};
use crate::chat::record::Record;
use crate::engine::Engine;
use crate::ui::route::Route;
use crate::ui::setup::Setup;
use crate::ui::widgets::toast_with_undo;

const CURRENT: &str = "playground/draft";
const PREVIOUS: &str = "playground/previous";
const CLOCK_TICK: Duration = Duration::from_secs(30);

thread_local! {
    static OPENING: RefCell<Option<Opening>> = const { RefCell::new(None) };
    /// Whether the stored drafts are to be read at the next visit to the screen.
    static IS_STALE: Cell<bool> = const { Cell::new(true) };
    static OTHER_WRITERS: Subscription = storage::on_change(|change| {
        if change.table == Some(Table::Misc) {
            IS_STALE.set(true);
        }
    });
}

/// Goes to the playground, with this node in it.
pub fn open(opening: Opening) {
    OPENING.set(Some(opening));
    Route::Playground(None).go();
}

#[derive(Clone, Copy)]
pub struct Playground {
    draft: RwSignal<Draft>,
    /// The last edited draft that another has replaced.
    previous: RwSignal<Option<Draft>>,
    /// 0 until the stored one has been read.
    pub(super) drafts_shown: RwSignal<usize>,
    /// The present, for the preview and the run alike.
    pub(super) now: RwSignal<DateTime<Utc>>,
    /// Why something could not be opened or saved.
    pub(super) failure: RwSignal<Option<String>>,
    pub(super) comparing: RwSignal<bool>,
    pub(super) single: Runs,
    pub(super) comparison: Runs,
}

impl Playground {
    pub fn provide() {
        provide_context(Self {
            draft: RwSignal::default(),
            previous: RwSignal::default(),
            drafts_shown: RwSignal::default(),
            now: RwSignal::default(),
            failure: RwSignal::default(),
            comparing: RwSignal::default(),
            single: Runs::default(),
            comparison: Runs::default(),
        });
    }

    pub(super) fn expect() -> Self {
        expect_context()
    }

    /// Keeps the clock going and opens what the page is sent to, while the screen is drawn.
    pub(super) fn attend(self) {
        self.tick();
        let ticking = set_interval_with_handle(move || self.tick(), CLOCK_TICK);
        on_cleanup(move || ticking.into_iter().for_each(|ticking| ticking.clear()));
        Effect::new(move || {
            if let Route::Playground(link) = Route::current() {
                spawn_local(async move {
                    self.load().await;
                    untrack(|| self.arrive(link));
                });
            }
        });
    }

    /// Reactive.
    pub(super) fn read<T>(self, read: impl FnOnce(&Draft) -> T) -> T {
        read(&self.draft.read())
    }

    /// Reacts only when the part changes.
    pub(super) fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        part: fn(&Draft) -> T,
    ) -> Memo<T> {
        Memo::new(move |_| self.read(part))
    }

    pub(super) fn snapshot(self) -> Draft {
        self.draft.get_untracked()
    }

    pub(super) fn edit<T>(self, change: impl FnOnce(&mut Draft) -> T) -> T {
        let result = change(&mut self.draft.write());
        self.draft.write_untracked().edited = true;
        store(CURRENT, &self.draft.read_untracked());
        result
    }

    /// The error is a sentence for the user.
    pub(super) fn paste(self, json: &str) -> Result<(), String> {
        let pasted = self.snapshot().paste(&engine(), json);
        self.replace_with_undo(
            pasted.map_err(|error| error.to_string())?,
            "Opened the pasted node.",
        );
        Ok(())
    }

    pub(super) fn start_over(self) {
        self.replace_with_undo(Draft::sample(clock::now()), "Opened the sample.");
    }

    /// Reactive.
    pub(super) fn has_previous(self) -> bool {
        self.previous.read().is_some()
    }

    pub(super) fn back_to_previous(self) {
        if let Some(previous) = self.previous.get_untracked() {
            self.replace(previous);
        }
    }

    /// Those on show. Reactive.
    pub(super) fn runs(self) -> Runs {
        if self.comparing.get() {
            self.comparison
        } else {
            self.single
        }
    }

    pub(super) fn run(self) {
        let draft = self.snapshot();
        let (runs, grid) = match self.comparing.get_untracked() {
            true => (self.comparison, Grid::comparing(&draft)),
            false => (self.single, Grid::single(&draft)),
        };
        runs.start(grid, engine(), draft, self.now.get_untracked());
    }

    fn tick(self) {
        self.now.set(clock::now());
    }

    async fn load(self) {
        OTHER_WRITERS.with(|_| {});
        if !IS_STALE.replace(false) {
            return;
        }
        let records = Setup::get().records;
        let stored = records.list(Table::Misc).await;
        let read = |wanted| {
            let (key, text) = stored.iter().find(|(key, _)| key == wanted)?;
            records.decode(Table::Misc, key, text)
        };
        self.previous.set(read(PREVIOUS));
        match (read(CURRENT), self.drafts_shown.get_untracked()) {
            (stored, 0) => self.show(stored.unwrap_or_else(|| Draft::sample(clock::now()))),
            // Another tab or a restored backup has replaced it.
            (Some(stored), _) if stored != self.snapshot() => self.replace(stored),
            _ => {}
        }
    }

    fn arrive(self, link: Option<String>) {
        let around = self.snapshot();
        if let Some(opening) = OPENING.take() {
            match around.open(&engine(), opening) {
                Ok(draft) => self.replace(draft),
                Err(error) => self.failure.set(Some(error.to_string())),
            }
        } else if let Some(link) = link {
            match link::decode(&link, &around, &engine()) {
                Ok(draft) => self.replace_with_undo(draft, "Opened the shared template."),
                Err(why) => self
                    .failure
                    .set(Some(format!("This link cannot be opened: {why}."))),
            }
            // A reload is to find the draft as it has been edited since.
            Route::Playground(None).replace();
        }
    }

    fn replace_with_undo(self, draft: Draft, message: &str) {
        let loses_edits = self.draft.read_untracked().edited;
        self.replace(draft);
        if loses_edits {
            toast_with_undo(message, move || self.back_to_previous());
        }
    }

    fn replace(self, draft: Draft) {
        let before = self.snapshot();
        if before.edited {
            store(PREVIOUS, &before);
            self.previous.set(Some(before));
        }
        store(CURRENT, &draft);
        self.show(draft);
    }

    fn show(self, draft: Draft) {
        self.single.clear();
        self.comparison.clear();
        self.comparing.set(false);
        self.failure.set(None);
        self.tick();
        self.draft.set(draft);
        *self.drafts_shown.write() += 1;
    }
}

fn engine() -> Engine {
    untrack(|| Setup::get().engine())
}

fn store(key: &str, draft: &Draft) {
    let write = (key.to_owned(), Some(draft.encode()));
    Setup::get().records.write(Table::Misc, vec![write]);
}
