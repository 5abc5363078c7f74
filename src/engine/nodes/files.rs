//! Nodes that read and write the workspace.

use super::pieces::{Count, End};
use super::{Declaration, Immediate, NodeContext, NodeType, Purpose, note_on_missing};
use crate::engine::config::Printed;
use crate::engine::config::fields::{FieldKind, FieldRole, fields, key};
use crate::engine::state::{Shared, normalise};
use crate::engine::template::Template;
use crate::engine::{Result, limits};

pub(super) const EMPTY_FILE: &str = "The file is empty.";

pub const GET_CUSTOM_FILE: NodeType =
    NodeType::new::<GetCustomFile>("GetCustomFile", "Gives the text of a workspace file.")
        .called("Read a file", Purpose::Documents);

fields! {
    pub struct GetCustomFile {
        /// The workspace file to read.
        #[label = "File"]
        path: Template = key("filepath").kind(FieldKind::ReadPath).common(),
        /// Keep only this many pieces from the start.
        #[label = "Pieces from the start"]
        head: Option<Count> = key("headCount") => FieldRole::AtLeast(1.0),
        /// Keep only this many pieces from the end.
        #[label = "Pieces from the end"]
        tail: Option<Count> = key("tailCount") => FieldRole::AtLeast(1.0),
        /// What separates those pieces. Default: a line break.
        #[label = "Separator of pieces"]
        separator: String = key("chunkDelimiter"),
        /// Afterwards, replace this text with `customReturnDelimiter`.
        #[label = "Text to replace"]
        delimiter: String = key("delimiter"),
        /// What replaces it.
        #[label = "Replacement"]
        new_delimiter: String = key("customReturnDelimiter"),
    }
}

impl Immediate for GetCustomFile {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::WORKSPACE);
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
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

pub const SAVE_CUSTOM_FILE: NodeType =
    NodeType::new::<SaveCustomFile>("SaveCustomFile", "Writes or edits a workspace file.")
        .called("Write a file", Purpose::Documents);

fields! {
    pub struct SaveCustomFile {
        /// The workspace file to write.
        #[label = "File"]
        path: Template = key("filepath").common() => FieldRole::WritePath,
        /// The new text: of the file, of its end, or in place of `find`.
        #[label = "Text"]
        content: Option<Template> = key("content").common(),
        /// `remove` drops the lines that hold `find`, and `trim` drops blank lines.
        #[label = "How to write"]
        mode: Printed = key("mode").kind(FieldKind::Choice(MODES)).or(r#""overwrite""#).common(),
        /// The text that `replace` and `remove` look for.
        #[label = "Text to find"]
        find: Template = key("find"),
    }
}

impl Immediate for SaveCustomFile {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.writes(Shared::WORKSPACE);
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let (path, find) = (node.fill(&self.path)?, node.fill(&self.find)?);
        let content = self.content.as_ref().map(|content| node.fill(content));
        let edit = match (self.mode.0.as_str(), content.transpose()?) {
            _ if normalise(&path).is_empty() => return Ok(note_on_missing("filepath")),
            ("overwrite" | "append" | "replace", None) => return Ok(note_on_missing("content")),
            ("replace" | "remove", _) if find.is_empty() => return Ok(note_on_missing("find")),
            ("overwrite", Some(content)) => {
                node.save_file(&path, content)?;
                return Ok(format!("Saved {path}."));
            }
            ("append", Some(content)) => {
                node.append_to_file(&path, &content)?;
                return Ok(format!("Appended to {path}."));
            }
            ("replace", Some(content)) => Edit::Replace { find, content },
            ("remove", _) => Edit::Remove { find },
            ("trim", _) => Edit::Trim,
            _ => {
                return Ok(format!(
                    "The field mode must be one of {}.",
                    MODES.join(", ")
                ));
            }
        };
        edit.apply(node, &path)
    }
}

/// The modes that never create a file.
enum Edit {
    Replace { find: String, content: String },
    Remove { find: String },
    Trim,
}

impl Edit {
    /// Returns the note on what was done.
    fn apply(&self, node: &dyn NodeContext, path: &str) -> Result<String> {
        let Some(old) = node.workspace().read(path) else {
            return Ok(format!("There is no file {path}, so 0 changes were made."));
        };
        let (what, (new, changes)) = match self {
            Self::Replace { find, content } => {
                let new = limits::replace(&old, find, content)?;
                ("Replacements made", (new, old.matches(find).count()))
            }
            Self::Remove { find } => ("Lines removed", drop_lines(&old, &|l| l.contains(find))),
            Self::Trim => (
                "Blank lines removed",
                drop_lines(&old, &|l| l.trim().is_empty()),
            ),
        };
        if changes > 0 {
            node.save_file(path, new)?;
        }
        Ok(format!("{what} in {path}: {changes}."))
    }
}

/// The text without those lines, and their number.
fn drop_lines(text: &str, unwanted: &dyn Fn(&str) -> bool) -> (String, usize) {
    let (dropped, kept): (Vec<_>, Vec<_>) =
        text.split_inclusive('\n').partition(|line| unwanted(line));
    (kept.concat(), dropped.len())
}
