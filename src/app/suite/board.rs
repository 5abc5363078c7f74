//! A run's results, laid over the sheet as it is now and graded by its checks as they are now.

use std::collections::HashMap;
use std::rc::Rc;

use super::stored::{Run, StoredResult};
use crate::engine::suite::{Results, RowKey, Slot, Suite, Verdict};

pub(crate) struct Board {
    pub run: Rc<Run>,
    pub results: Results,
    rows: HashMap<RowKey, usize>,
    /// How many of the run's results have been graded.
    seen: usize,
}

/// What a slot shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shown {
    Graded(Verdict),
    /// The result is that of the row before it was edited.
    RowChanged,
    /// A new check needs a call.
    NotJudged,
    NotRun,
}

/// How a verdict differs from that of another run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Fixed,
    Broken,
    Unchanged,
}

impl Board {
    /// It is empty until [`Self::grade_next`] has been called.
    pub fn new(suite: Rc<Suite>, run: Rc<Run>) -> Self {
        let columns = run
            .header
            .columns
            .iter()
            .map(|it| it.column.clone())
            .collect();
        Self {
            rows: suite.rows_by_key(),
            results: Results::new(suite, columns, run.header.repeats.max(1)),
            run,
            seen: 0,
        }
    }

    /// False if all of the run's results have been graded.
    pub fn grade_next(&mut self) -> bool {
        let Some(StoredResult { key, outcome, .. }) = self.run.nth(self.seen) else {
            return false;
        };
        self.seen += 1;
        let (column, repeat) = (key.column, key.repeat);
        let fits = column < self.results.columns.len() && repeat < self.results.repeats;
        if let Some(&row) = self.rows.get(&key.row).filter(|_| fits) {
            self.results.insert(
                Slot {
                    row,
                    column,
                    repeat,
                },
                outcome,
            );
        }
        true
    }

    pub fn shown(&self, slot: Slot) -> (Shown, Option<StoredResult>) {
        let stored = |row| self.run.get(row, slot.column, slot.repeat);
        let own = self
            .results
            .suite
            .cases
            .get(slot.row)
            .and_then(|case| stored(case.key));
        let before_edit = || {
            stored(
                self.run
                    .key_at(slot.row)
                    .filter(|key| !self.rows.contains_key(key))?,
            )
        };
        match (self.results.get(slot), own) {
            (Some(cell), own) => (Shown::Graded(cell.grade.verdict), own),
            (None, Some(own)) => (Shown::NotJudged, Some(own)),
            (None, None) => {
                before_edit().map_or((Shown::NotRun, None), |it| (Shown::RowChanged, Some(it)))
            }
        }
    }

    /// The first of a row's repeats that has its worst verdict.
    pub fn telling_slot(&self, row: usize, column: usize) -> Slot {
        let (worst, slot) = (self.results.verdict(row, column), |repeat| Slot {
            row,
            column,
            repeat,
        });
        let has_worst = |slot: &Slot| self.results.get(*slot).map(|it| it.grade.verdict) == worst;
        (0..self.results.repeats)
            .map(slot)
            .find(has_worst)
            .unwrap_or(slot(0))
    }

    /// What Resume runs: slots with no grade, and those that met a dead server.
    pub fn unfinished(&self) -> impl Iterator<Item = Slot> {
        let is_unfinished = |slot: &Slot| {
            self.results
                .get(*slot)
                .is_none_or(|it| it.outcome.met_outage)
        };
        self.results.slots().filter(is_unfinished)
    }

    /// Those that another call could change, which a row's broken cell is not.
    pub fn slots_with(&self, verdict: Verdict) -> impl Iterator<Item = Slot> {
        let graded = self
            .results
            .iter()
            .filter(move |(_, cell)| cell.grade.verdict == verdict);
        graded
            .map(|(slot, _)| slot)
            .filter(|slot| self.results.suite.cases[slot.row].fault.is_none())
    }

    /// The column of `other` that this one is compared with: one that sent the same for the first row, else that of its name, else the first.
    pub fn counterpart(&self, column: usize, other: &Self) -> usize {
        let first_row = |board: &Self, column| {
            let slot = Slot {
                row: 0,
                column,
                repeat: 0,
            };
            board.results.get(slot).map(|cell| cell.outcome.clone())
        };
        let (name, own) = (&self.results.columns[column].name, first_row(self, column));
        let likeness = |at: &usize| {
            let outcomes = own.clone().zip(first_row(other, *at));
            let is_same = outcomes.is_some_and(|(own, other)| own.has_requests_of(&other));
            (is_same, other.results.columns[*at].name == *name)
        };
        (0..other.results.columns.len())
            .rev()
            .max_by_key(likeness)
            .unwrap_or_default()
    }

    /// None unless both have a verdict.
    pub fn change(&self, row: usize, column: usize, other: &Self) -> Option<Change> {
        let then = other
            .results
            .verdict(row, self.counterpart(column, other))?;
        self.change_from(then, row, column)
    }

    fn change_from(&self, then: Verdict, row: usize, column: usize) -> Option<Change> {
        Some(
            match (
                then == Verdict::Pass,
                self.results.verdict(row, column)? == Verdict::Pass,
            ) {
                (false, true) => Change::Fixed,
                (true, false) => Change::Broken,
                _ => Change::Unchanged,
            },
        )
    }

    pub fn count_changes(&self, column: usize, other: &Self, change: Change) -> usize {
        let counterpart = self.counterpart(column, other);
        let of_row = |row| self.change_from(other.results.verdict(row, counterpart)?, row, column);
        (0..self.results.rows())
            .filter(|row| of_row(*row) == Some(change))
            .count()
    }
}
