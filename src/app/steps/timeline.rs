//! A trace as the rows of a waterfall.

use super::Trace;
use crate::app::wording::counted;
use crate::engine::event::NodePath;
use crate::engine::log::{Step, StepState, Tokens};

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub path: NodePath,
    pub title: String,
    /// The workflow or the branch that it chose, if it chose one.
    pub route: Option<String>,
    pub state: StepState,
    pub warned: bool,
    /// Where its bar starts and how long it is, in thousandths of the run.
    pub bar: (u64, u64),
    pub time: String,
    pub tokens: Option<String>,
}

impl Trace {
    /// The first `count` steps.
    pub fn rows(&self, count: usize) -> Vec<Row> {
        let (first, latest) = self.log.span().unwrap_or_default();
        let share = |ms: u64| ms.saturating_mul(1000) / latest.abs_diff(first).max(1);
        let row = |step: &Step| Row {
            path: step.path.clone(),
            title: step.node.title.clone(),
            route: step.destination(),
            state: step.state.clone(),
            warned: step.error().is_none() && !step.warnings.is_empty(),
            bar: (share(step.began.abs_diff(first)), share(self.time_of(step))),
            time: duration(self.time_of(step)),
            tokens: step.tokens().map(Tokens::total),
        };
        self.steps().iter().take(count).map(row).collect()
    }

    /// In milliseconds, so far.
    pub fn time_of(&self, step: &Step) -> u64 {
        self.log.time_of(step)
    }

    /// Such as `4 nodes · 2.1 s · 3 calls · 900 tokens`. Only what this run sent is counted.
    pub fn summary(&self) -> String {
        let (first, latest) = self.log.span().unwrap_or_default();
        let calls = counted(self.log.call_count(), "call");
        let (nodes, time) = (counted(self.steps().len(), "node"), latest.abs_diff(first));
        let summary = format!("{nodes} · {} · {calls}", duration(time));
        match self.log.tokens() {
            Some(tokens) => format!("{summary} · {} tokens", tokens.total()),
            None => summary,
        }
    }
}

pub fn duration(ms: u64) -> String {
    match ms {
        ..1000 => format!("{ms} ms"),
        1000..60_000 => format!("{}.{} s", ms / 1000, ms % 1000 / 100),
        _ => format!("{}:{:02} min", ms / 60_000, ms % 60_000 / 1000),
    }
}
