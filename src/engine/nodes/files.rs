//! Nodes that read and write the workspace.

use super::pieces::{Count, End};
use super::{Declaration, Immediate, Shared, note_on_missing};
use crate::engine::config::fields::{FieldKind, fields, key};
use crate::engine::run::NodeRun;
use crate::engine::template::Template;
use crate::engine::{Result, limits};

pub(super) const EMPTY_FILE: &str = "The file is empty.";

fields! {
    pub struct GetCustomFile {
        /// The workspace file to read.
        path: Template = key("filepath").kind(FieldKind::ReadPath).common(),
        /// Keep only this many pieces from the start.
        head: Option<Count> = key("headCount"),
        /// Keep only this many pieces from the end.
        tail: Option<Count> = key("tailCount"),
        /// What separates those pieces. Default: a line break.
        separator: String = key("chunkDelimiter"),
        /// Afterwards, replace this text with `customReturnDelimiter`.
        delimiter: String = key("delimiter"),
        /// What replaces it.
        new_delimiter: String = key("customReturnDelimiter"),
    }
}

impl Immediate for GetCustomFile {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::WORKSPACE);
    }

    fn output(&self, node: &NodeRun) -> Result<String> {
        let kept = match (self.head, self.tail) {
            _ if self.path.source().is_empty() => return Ok(note_on_missing("filepath")),
            (Some(_), Some(_)) => return Ok("Give headCount or tailCount, not both.".to_owned()),
            (Some(Count(None)), _) => return Ok(Count::note("headCount")),
            (_, Some(Count(None))) => return Ok(Count::note("tailCount")),
            (Some(Count(Some(count))), None) => Some((End::Head, count)),
            (None, Some(Count(Some(count)))) => Some((End::Tail, count)),
            (None, None) => None,
        };
        let path = node.fill(&self.path)?;
        let text = match node.workspace().find(&path) {
            Some(text) if text.is_empty() => return Ok(EMPTY_FILE.to_owned()),
            Some(text) => text,
            None => {
                node.warn(format!(
                    "The workspace has no file {path}. Upload or write it."
                ));
                return Ok("There is no such file.".to_owned());
            }
        };
        let separator = if self.separator.is_empty() {
            "\n"
        } else {
            &self.separator
        };
        let text = kept.map_or(&*text, |(end, count)| end.keep(&text, separator, count));
        if self.delimiter.is_empty() || self.new_delimiter.is_empty() {
            return Ok(text.to_owned());
        }
        limits::replace(text, &self.delimiter, &self.new_delimiter)
    }
}

const MODES: &[&str] = &["overwrite", "append", "replace", "remove", "trim"];

fields! {
    pub struct SaveCustomFile {
        /// The workspace file to write.
        path: Template = key("filepath").common(),
        /// The new text: of the file, of its end, or in place of `find`.
        content: Option<Template> = key("content").common(),
        /// `remove` drops the lines that hold `find`, and `trim` drops blank lines.
        mode: String = key("mode").kind(FieldKind::Choice(MODES)).or(r#""overwrite""#).common(),
        /// The text that `replace` and `remove` look for.
        find: Template = key("find"),
    }
}

impl Immediate for SaveCustomFile {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.writes(Shared::WORKSPACE);
    }

    fn output(&self, node: &NodeRun) -> Result<String> {
        let (path, find) = (node.fill(&self.path)?, node.fill(&self.find)?);
        let content = self
            .content
            .as_ref()
            .map(|content| node.fill(content))
            .transpose()?;
        let old = node.workspace().read(&path);
        let edited = |(text, changes): (String, usize), what: &str| {
            (
                (changes > 0).then_some(text),
                format!("{what} in {path}: {changes}."),
            )
        };
        let (new, note) = match (self.mode.as_str(), content, old) {
            _ if path.is_empty() => (None, note_on_missing("filepath")),
            (mode, ..) if !MODES.contains(&mode) => (
                None,
                format!("The field mode must be one of {}.", MODES.join(", ")),
            ),
            ("overwrite" | "append" | "replace", None, _) => (None, note_on_missing("content")),
            ("replace" | "remove", ..) if find.is_empty() => (None, note_on_missing("find")),
            ("overwrite", content, _) => (content, format!("Saved {path}.")),
            ("append", Some(content), old) => (
                Some(old.unwrap_or_default() + &content),
                format!("Appended to {path}."),
            ),
            (.., None) => (
                None,
                format!("There is no file {path}, so 0 changes were made."),
            ),
            ("replace", Some(content), Some(old)) => {
                let new = limits::replace(&old, &find, &content)?;
                edited((new, old.matches(&find).count()), "Replacements made")
            }
            ("remove", _, Some(old)) => edited(
                drop_lines(&old, |line| line.contains(&find)),
                "Lines removed",
            ),
            (.., Some(old)) => edited(
                drop_lines(&old, |line| line.trim().is_empty()),
                "Blank lines removed",
            ),
        };
        if let Some(text) = new {
            node.save_file(&path, text)?;
        }
        Ok(note)
    }
}

/// The text without those lines, and their number.
fn drop_lines(text: &str, unwanted: impl Fn(&str) -> bool) -> (String, usize) {
    let (dropped, kept): (Vec<_>, Vec<_>) =
        text.split_inclusive('\n').partition(|line| unwanted(line));
    (kept.concat(), dropped.len())
}
