//! Runs as the page stores them. Results are written in batches as they come, so a reload loses no finished row.
//!
//! | key | record |
//! | --- | --- |
//! | `suite/run/<run>` | [`RunHeader`] |
//! | `suite/results/<run>/<batch>` | [`ResultBatch`] |
//! | `suite/steps/<run>/<batch>` | [`StepBatch`], for the same results |

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::app::playground::Variant;
use crate::app::setup::json_file::Object;
use crate::app::storage::Id;
use crate::app::storage::record::Record;
use crate::engine::config::Files;
use crate::engine::event::Fingerprint;
use crate::engine::suite::{Column, Outcome, RowKey};

pub(crate) const HEADERS: &str = "suite/run/";
pub(crate) const RESULTS: &str = "suite/results/";
pub(crate) const STEPS: &str = "suite/steps/";
/// How many runs of a sheet keep their steps, which take far more room than their results.
pub(crate) const RUNS_WITH_STEPS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunHeader {
    /// It tells when the run began.
    pub id: Id,
    /// The path of the sheet.
    pub sheet: String,
    /// The time that the templates saw, in milliseconds since 1970.
    pub clock: i64,
    pub columns: Vec<RunColumn>,
    pub repeats: usize,
}

/// A column, with what made its results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunColumn {
    #[serde(flatten)]
    pub column: Column,
    pub variant: usize,
    pub templates: Variant,
    pub samplers: Object,
    pub signature: Fingerprint,
}

impl Record for RunHeader {
    const VERSION: u32 = 1;
}

impl RunHeader {
    pub fn key(&self) -> String {
        format!("{HEADERS}{}", self.id)
    }

    /// Whether it is old, and has no sheet any more by which it could be found.
    pub fn is_abandoned(&self, files: &Files, now: DateTime<Utc>) -> bool {
        let age = TimeDelta::milliseconds(now.timestamp_millis() - self.id.time());
        files.get(&self.sheet).is_none() && age > TimeDelta::weeks(1)
    }
}

/// Which result of a run something belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ResultKey {
    pub row: RowKey,
    pub column: usize,
    pub repeat: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredResult {
    pub key: ResultKey,
    /// The index that its row had.
    pub index: usize,
    pub batch: Id,
    pub outcome: Rc<Outcome>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ResultBatch(pub Vec<StoredResult>);

impl Record for ResultBatch {
    const VERSION: u32 = 1;
}

/// Each trace is a record of its own, so only the one that is opened is parsed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredSteps {
    pub key: ResultKey,
    pub trace: Option<String>,
    /// By the key of the opinion that each gave.
    pub judges: Vec<(Fingerprint, String)>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepBatch(pub Vec<StoredSteps>);

impl Record for StepBatch {
    const VERSION: u32 = 1;
}

/// The prefix of the keys of a run's batches. `kind` is [`RESULTS`] or [`STEPS`].
pub(crate) fn batches(kind: &str, run: Id) -> String {
    format!("{kind}{run}/")
}

/// A run in memory. Results are added while boards read it.
pub(crate) struct Run {
    pub header: RunHeader,
    results: RefCell<RunResults>,
}

#[derive(Default)]
struct RunResults {
    in_order: Vec<StoredResult>,
    /// The latest for each key, as an index into `in_order`.
    latest: HashMap<ResultKey, usize>,
    key_by_index: HashMap<usize, RowKey>,
    batches: HashSet<Id>,
}

impl Run {
    pub fn new(header: RunHeader) -> Self {
        Self {
            header,
            results: RefCell::default(),
        }
    }

    /// It replaces an earlier result with its key.
    pub fn add(&self, result: StoredResult) {
        let results = &mut *self.results.borrow_mut();
        results.latest.insert(result.key, results.in_order.len());
        results.key_by_index.insert(result.index, result.key.row);
        results.batches.insert(result.batch);
        results.in_order.push(result);
    }

    pub fn has_batch(&self, batch: Id) -> bool {
        self.results.borrow().batches.contains(&batch)
    }

    pub fn get(&self, row: RowKey, column: usize, repeat: usize) -> Option<StoredResult> {
        let at = *self.results.borrow().latest.get(&ResultKey {
            row,
            column,
            repeat,
        })?;
        self.nth(at)
    }

    /// In the order in which they were added.
    pub(super) fn nth(&self, at: usize) -> Option<StoredResult> {
        self.results.borrow().in_order.get(at).cloned()
    }

    /// The key of the row that had this index.
    pub(super) fn key_at(&self, index: usize) -> Option<RowKey> {
        self.results.borrow().key_by_index.get(&index).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::{ResultBatch, RunHeader, StepBatch};
    use crate::app::storage::record::is_written_back_whole;

    #[test]
    fn the_samples_of_each_format_are_read() {
        is_written_back_whole::<RunHeader>(include_str!(
            "../../../tests/formats/suite-run.v1.json"
        ));
        is_written_back_whole::<ResultBatch>(include_str!(
            "../../../tests/formats/suite-results.v1.json"
        ));
        is_written_back_whole::<StepBatch>(include_str!(
            "../../../tests/formats/suite-steps.v1.json"
        ));
    }
}
