//! The results of a comparison as files.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Cell, Status, describe, variant_name};
use crate::chat::setup::json_file;

/// The keys of a result that are columns of the CSV too.
const COLUMNS: [&str; 9] = [
    "variant",
    "model",
    "status",
    "output",
    "error",
    "milliseconds",
    "promptTokens",
    "outputTokens",
    "tokensEstimated",
];

pub fn to_json(cells: &[Cell]) -> String {
    json_file::print(&cells.iter().map(result).collect())
}

/// With a byte order mark, by which spreadsheets know UTF-8.
pub fn to_csv(cells: &[Cell]) -> String {
    let inputs: BTreeSet<_> = cells.iter().flat_map(|cell| cell.pick.row.keys()).collect();
    let names = inputs.iter().map(|name| name.as_str());
    let mut csv = "\u{feff}".to_owned();
    push_line(
        &mut csv,
        names
            .chain(COLUMNS)
            .chain(["passed", "failed"])
            .map(Value::from)
            .collect(),
    );
    for cell in cells {
        let result = result(cell);
        let checks = |wanted| {
            let checks = cell.verdicts().filter(|(_, passed)| *passed == wanted);
            Value::from(
                checks
                    .map(|(check, _)| check.to_string())
                    .collect::<Vec<_>>()
                    .join("; "),
            )
        };
        let inputs = inputs.iter().map(|name| result["inputs"][name].clone());
        let own = COLUMNS.map(|key| result[key].clone());
        push_line(
            &mut csv,
            inputs.chain(own).chain([true, false].map(checks)).collect(),
        );
    }
    csv
}

fn result(cell: &Cell) -> Value {
    let Cell { pick, outcome, .. } = cell;
    let (status, error) = match &outcome.status {
        Status::Done if outcome.cut_off => ("cut off", None),
        Status::Done => ("done", None),
        Status::Failed(error) => ("failed", Some(describe(error))),
        Status::Waiting | Status::Running | Status::Stopped => ("stopped", None),
    };
    let checks = cell
        .verdicts()
        .map(|(check, passed)| json!({ "check": check.to_string(), "passed": passed }));
    let request = outcome.request.as_deref();
    json!({
        "inputs": pick.row,
        "variant": variant_name(pick.variant),
        "model": request.map(|request| &request.model),
        "sent": request.map(|request| &request.sent),
        "status": status,
        "output": outcome.text,
        "error": error,
        "milliseconds": outcome.millis,
        "promptTokens": outcome.tokens().prompt_tokens,
        "outputTokens": outcome.tokens().completion_tokens,
        "tokensEstimated": outcome.tokens_are_estimated(),
        "checks": checks.collect::<Value>(),
    })
}

fn push_line(csv: &mut String, values: Vec<Value>) {
    let field = |value: Value| match value {
        Value::Null => String::new(),
        Value::String(text) => {
            let guard = if would_be_evaluated(&text) { "'" } else { "" };
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        }
        other => other.to_string(),
    };
    csv.push_str(&values.into_iter().map(field).collect::<Vec<_>>().join(","));
    csv.push_str("\r\n");
}

/// Whether a spreadsheet would take it for a formula, a number or a date.
fn would_be_evaluated(text: &str) -> bool {
    let start = text.trim_start();
    let is_figure = start.starts_with(|c: char| c.is_ascii_digit())
        && !start.contains(|c: char| c.is_alphabetic() && !c.eq_ignore_ascii_case(&'e'));
    is_figure || start.starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r'])
}
