//! What `tabloom test` prints.

use std::cell::Cell;

use super::process::Process;
use crate::app::steps::duration;
use crate::app::wording::counted;
use crate::engine::suite::export::Named;
use crate::engine::suite::{Confusion, Results, Scoreboard, Verdict};
use crate::engine::text::clipped;

/// How many rows, labels or confusions are listed. `--out` has them all.
const LISTED: usize = 10;
const QUOTED_CHARS: usize = 160;

/// A line on the terminal that counts the results.
pub(super) struct Progress<'a> {
    name: &'a str,
    total: usize,
    done: Cell<usize>,
    /// None if standard error is no terminal.
    terminal: Option<&'a Process>,
}

impl<'a> Progress<'a> {
    pub fn new(name: &'a str, total: usize, process: &'a Process) -> Self {
        let terminal = Some(process).filter(|it| it.is_terminal(2));
        let progress = Self {
            name,
            total,
            done: Cell::new(0),
            terminal,
        };
        progress.show();
        progress
    }

    pub fn advance(&self) {
        self.done.set(self.done.get() + 1);
        self.show();
    }

    pub fn end(&self) {
        self.terminal.inspect(|it| it.print_error("\r\x1b[K"));
    }

    fn show(&self) {
        self.terminal.inspect(|it| {
            it.print_error(&format!(
                "\r{}: {} of {}",
                self.name,
                self.done.get(),
                self.total
            ))
        });
    }
}

pub(super) fn scoreboard((name, results): Named) -> String {
    let Scoreboard {
        scores, conclusion, ..
    } = Scoreboard::of(results);
    let mut lines = vec![
        [
            "",
            "passed",
            "share",
            "95% interval",
            "errors",
            "median time",
            "median tokens",
        ]
        .map(String::from),
    ];
    lines.extend(results.columns.iter().zip(&scores).map(|(column, score)| {
        [
            column.name.clone(),
            format!("{}/{}", score.passed, score.results),
            score.percent(),
            score.percent_range(),
            score.errors.to_string(),
            duration(score.median_millis),
            score.tokens(),
        ]
    }));
    let mut parts = vec![
        format!("{name}: {}", counted(results.rows(), "row")),
        misses(results),
        table(&lines),
        conclusion,
    ];
    for (index, column) in results.columns.iter().enumerate() {
        let flaky: Vec<_> = (0..results.rows())
            .filter(|row| results.is_flaky(*row, index))
            .collect();
        parts.extend(
            (!flaky.is_empty())
                .then(|| format!("Flaky with {}: {}.", column.name, row_numbers(&flaky))),
        );
        parts.extend(
            Confusion::all(results, index)
                .iter()
                .map(|it| labels(&column.name, it)),
        );
    }
    parts.push(warnings(results));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n\n"
}

/// Such as `rows 2, 5`. They are given from 0.
pub(super) fn row_numbers(rows: &[usize]) -> String {
    let numbers = rows
        .iter()
        .take(3 * LISTED)
        .map(|row| (row + 1).to_string());
    let more = rows
        .len()
        .checked_sub(3 * LISTED)
        .filter(|more| *more > 0)
        .map(|more| format!(" and {more} more"));
    let noun = if rows.len() == 1 { "row" } else { "rows" };
    format!(
        "{noun} {}{}",
        Vec::from_iter(numbers).join(", "),
        more.unwrap_or_default()
    )
}

/// The first errors, and the first failures.
fn misses(results: &Results) -> String {
    let mut lines = Vec::new();
    for verdict in [Verdict::Error, Verdict::Fail] {
        let mut cells = results
            .iter()
            .filter(|(_, cell)| cell.grade.verdict == verdict);
        for (slot, cell) in cells.by_ref().take(LISTED) {
            let (case, column) = (
                &results.suite.cases[slot.row],
                &results.columns[slot.column],
            );
            let column = if results.columns.len() > 1 {
                format!(", {}", column.name)
            } else {
                String::new()
            };
            lines.push(format!(
                "{} row {}{column}: {}",
                verdict.name().to_uppercase(),
                slot.row + 1,
                quoted(case.name())
            ));
            lines.extend(
                cell.grade
                    .error
                    .is_none()
                    .then(|| format!("  reply: {}", quoted(&cell.outcome.output))),
            );
            lines.extend(
                cell.grade
                    .reasons(case)
                    .iter()
                    .map(|it| textwrap::indent(&clipped(it, 4 * QUOTED_CHARS), "  ")),
            );
        }
        lines.extend(
            Some(cells.count())
                .filter(|more| *more > 0)
                .map(|more| format!("… and {more} more.")),
        );
    }
    lines.join("\n")
}

fn labels(column: &str, confusion: &Confusion) -> String {
    if confusion.mistakes.is_empty() {
        return String::new();
    }
    let mut lines = vec![[
        format!("labels with {column}"),
        "precision".into(),
        "recall".into(),
        "results".into(),
    ]];
    let scores = confusion.labels.iter().take(LISTED);
    lines.extend(scores.map(|it| it.cells()));
    let more = confusion
        .labels
        .len()
        .checked_sub(LISTED)
        .filter(|more| *more > 0);
    let more = more
        .map(|more| format!("\n… and {more} more, whose recall is no lower."))
        .unwrap_or_default();
    let mistakes = confusion.mistakes.iter().take(LISTED / 2);
    let mistakes = mistakes.map(|it| {
        let [expected, named, count] = it.cells();
        format!("\n  {expected} → {named} ({count})")
    });
    format!(
        "{}{more}\nThe commonest confusions:{}",
        table(&lines),
        String::from_iter(mistakes)
    )
}

/// What the runs said, such as that history was left out.
fn warnings(results: &Results) -> String {
    let mut rows = indexmap::IndexMap::<&str, Vec<usize>>::new();
    for (slot, cell) in results
        .iter()
        .filter(|(_, cell)| cell.grade.error.is_none())
    {
        let cut_off = cell
            .outcome
            .is_cut_off
            .then_some("The token limit cut the reply off.");
        for warning in cell
            .outcome
            .warnings
            .iter()
            .map(String::as_str)
            .chain(cut_off)
        {
            let rows = rows.entry(warning).or_default();
            rows.extend((rows.last() != Some(&slot.row)).then_some(slot.row));
        }
    }
    let lines = rows
        .iter()
        .take(LISTED)
        .map(|(warning, rows)| format!("warning: {}: {warning}", row_numbers(rows)));
    Vec::from_iter(lines).join("\n")
}

fn quoted(text: &str) -> String {
    clipped(
        &Vec::from_iter(text.split_whitespace().take(QUOTED_CHARS)).join(" "),
        QUOTED_CHARS,
    )
}

/// The first column is aligned left, and the others right.
fn table<const N: usize>(lines: &[[String; N]]) -> String {
    let width = |at: usize| {
        lines
            .iter()
            .map(|line| line[at].chars().count())
            .max()
            .unwrap_or_default()
    };
    let cell = |(at, cell): (usize, &String)| match (at, width(at)) {
        (0, width) => format!("{cell:<width$}"),
        (_, width) => format!("  {cell:>width$}"),
    };
    Vec::from_iter(
        lines
            .iter()
            .map(|line| String::from_iter(line.iter().enumerate().map(cell))),
    )
    .join("\n")
}
