//! Bounds on input and work. Past one of them the answer is a quick error that names it.

use super::{Error, ErrorKind, Result};

pub(crate) const MB: usize = 1024 * 1024;

/// One configuration file.
pub const CONFIG_FILE_BYTES: usize = 10 * MB;
/// The file of a test suite.
pub(crate) const SHEET_BYTES: usize = 50 * MB;
pub(crate) const SHEET_ROWS: usize = 100_000;
pub(crate) const SHEET_COLUMNS: usize = 200;
/// One file of a collection of documents.
pub(crate) const DOCUMENT_BYTES: usize = 50 * MB;
/// In the folder that one search covers.
pub(crate) const PASSAGES: usize = 100_000;
/// An imported archive, unpacked.
pub const ARCHIVE_BYTES: usize = 200 * MB;
/// A filled-in template, one reply, or one line of a stream.
pub const TEXT_BYTES: usize = 32 * MB;
/// All the templates that one turn fills in, and the messages that it sends beside them.
pub(crate) const TURN_BYTES: usize = 256 * MB;
/// From this length on, equal texts are worth finding, to keep one copy.
pub(crate) const LONG_TEXT_BYTES: usize = 64 * 1024;
/// What `serde_json` enforces.
pub const JSON_DEPTH: usize = 128;
/// minijinja's fuel: one unit is an instruction, or 64 bytes of text.
pub const JINJA_FUEL: u64 = 10_000_000;
/// Names and operators in one Jinja2 expression, and `elif` branches in one `if`.
pub const JINJA_CHAIN: usize = 300;
/// How deeply workflows may call each other.
pub const WORKFLOW_DEPTH: usize = 64;
/// How many tools one answer of a model may call.
pub(crate) const CALLS_PER_ANSWER: usize = 64;
/// What a step keeps of a tool's result. The model may get less.
pub(crate) const TOOL_RESULT_CHARACTERS: usize = 400_000;
/// How many nodes one turn may run, in all its workflows.
pub const NODES_PER_TURN: usize = 10_000;

/// Fails if `what`, which has `bytes` bytes, is larger than `limit`.
pub fn check_size(what: &str, bytes: usize, limit: usize) -> Result<()> {
    if bytes <= limit {
        return Ok(());
    }
    let message = format!("{what} is larger than the limit of {} MB.", limit / MB);
    Err(Error::new(ErrorKind::Limit, message))
}

/// The words for a JSON error that is about the depth, which `serde_json` tells by its text alone.
pub fn passed_depth(error: &serde_json::Error) -> Option<String> {
    let passed = error.to_string().starts_with("recursion limit exceeded");
    passed.then(|| format!("the JSON reaches the limit of {JSON_DEPTH} levels of nesting"))
}

/// `str::replace`, which fails before it would make a text that is over the limit.
pub fn replace(text: &str, from: &str, to: &str) -> Result<String> {
    let growth = to
        .len()
        .saturating_sub(from.len())
        .saturating_mul(text.matches(from).count());
    check_size("the text", text.len().saturating_add(growth), TEXT_BYTES)?;
    Ok(text.replace(from, to))
}

/// `join`, which fails before it would make a text that is over the limit.
pub fn join(texts: &[&str], delimiter: &str) -> Result<String> {
    let delimiters = texts
        .len()
        .saturating_sub(1)
        .saturating_mul(delimiter.len());
    let lengths = texts.iter().map(|text| text.len());
    check_size(
        "the text",
        lengths.fold(delimiters, usize::saturating_add),
        TEXT_BYTES,
    )?;
    Ok(texts.join(delimiter))
}
