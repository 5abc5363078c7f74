//! The engine's one error type. It says where, what, and what to try.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::file_kind::FileKind;
use super::list_path::ListPath;

/// A result whose error is the engine's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and where. It prints as one message for the user, with the remedy if there is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// `Pick` merges the kinds' union into one object type, which a TypeScript interface can extend.
#[cfg_attr(
    test,
    derive(ts_rs::TS),
    ts(rename = "RunError", type = "Pick<ErrorDetails, keyof ErrorDetails>")
)]
pub struct Error(Box<ErrorDetails>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct ErrorDetails {
    #[serde(flatten)]
    kind: ErrorKind,
    cause: String,
    place: Place,
    /// The nodes through which `place` was reached, innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    callers: Vec<Place>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(skip))]
    nesting: Option<Nesting>,
}

/// Where the node of an error is, if another node holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Nesting {
    /// Of its list.
    pointer: String,
    /// The way to its list, in words.
    holders: String,
}

/// The class of an [`Error`], for code that reacts to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum ErrorKind {
    /// The caller's request is malformed.
    Request,
    /// A file or one of its fields cannot be used.
    Config,
    /// No file of this kind has this name. Creating `path` would supply it.
    Missing {
        /// The kind of file.
        #[cfg_attr(test, ts(skip))]
        what: FileKind,
        /// The name that was asked for.
        #[cfg_attr(test, ts(skip))]
        name: String,
        /// The first place where it was looked for.
        #[cfg_attr(test, ts(skip))]
        path: String,
    },
    /// A template cannot be parsed or filled in.
    Template,
    /// A server could not be reached, or fell silent.
    Connection {
        /// The address, without keys.
        #[cfg_attr(test, ts(skip))]
        url: String,
    },
    /// A server refused, or gave an answer that cannot be read.
    Server {
        /// The HTTP status, if the error came with one.
        #[cfg_attr(test, ts(skip))]
        status: Option<u16>,
    },
    /// One of the [`limits`](super::limits) was passed.
    Limit,
    /// A workflow lock is held.
    Locked,
    /// Stored state cannot be read or written.
    Storage,
}

/// Where in the configuration something is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Place {
    /// The file's path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The node, in a workflow's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<NodeLabel>,
    /// The field's key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// Within the field's text if there is a field, else within the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

/// A node as errors name it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NodeLabel {
    /// Counted from 1.
    pub number: usize,
    /// Empty if the node has none.
    pub title: String,
}

/// A place in a text. Both numbers count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column, in characters.
    pub column: usize,
}

impl Position {
    /// The position of the byte `offset` in `text`, with columns in characters.
    pub fn of(text: &str, offset: usize) -> Self {
        let before = text.get(..offset).unwrap_or(text);
        let line = before.rsplit('\n').next().unwrap_or_default();
        Self {
            line: before.matches('\n').count() + 1,
            column: line.chars().count() + 1,
        }
    }
}

impl Error {
    /// `cause` is a sentence that starts in lower case, followed by the remedy if there is one.
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(ErrorDetails {
            kind,
            cause: cause.into(),
            place: Place::default(),
            callers: Vec::new(),
            nesting: None,
        }))
    }

    /// An error of the kind [`ErrorKind::Config`].
    pub fn config(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, cause)
    }

    /// Its class.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// What went wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// Where it lies.
    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// The same error in other words.
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.cause = reword(&self.0.cause);
        self
    }

    /// Sets the line and the column.
    pub fn at(mut self, position: Position) -> Self {
        self.0.place.position = Some(position);
        self
    }

    /// Names the field, unless the error already lies in some field or file.
    pub fn in_field(mut self, field: &str) -> Self {
        let place = &mut self.0.place;
        if place.file.is_none() && place.field.is_none() {
            place.field = Some(field.to_owned());
        }
        self
    }

    /// For an error in one `item` of a field's list, such as `branch 2`. Its own field becomes a part of its words.
    pub(crate) fn in_item(self, item: &str) -> Self {
        let key = self.place().field.as_ref().map(|key| format!("{key} of "));
        Self::config(format!(
            "in {}{item}: {}",
            key.unwrap_or_default(),
            self.cause()
        ))
    }

    /// Names the file, unless the error already lies in one.
    pub fn in_file(mut self, file: &str) -> Self {
        let file = ListPath::of(file).file;
        self.0.place.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Names the node: as the place, or as a caller if the error already lies in some file.
    pub fn in_node(self, file: &str, node: &NodeLabel) -> Self {
        self.in_nested_node(file, "", node)
    }

    /// The same for a node of the list at `path`. `holders` is the way to that list, in words.
    pub(crate) fn in_nested_node(mut self, path: &str, holders: &str, node: &NodeLabel) -> Self {
        let ListPath { file, pointer } = ListPath::of(path);
        let own_lists = format!("{file}#{pointer}/{}/", node.number.saturating_sub(1));
        let named = Place {
            file: Some(file.to_owned()),
            node: Some(node.clone()),
            ..Place::default()
        };
        match self.list() {
            // Its place names this node already, among the holders.
            Some(list) if list.starts_with(&own_lists) => {}
            Some(_) => self.0.callers.push(named),
            None => {
                (self.0.place.file, self.0.place.node) = (named.file, named.node);
                self.0.nesting = (!pointer.is_empty()).then(|| Nesting {
                    pointer: pointer.to_owned(),
                    holders: holders.to_owned(),
                });
            }
        }
        self
    }

    /// The [`ListPath`] of its node's list, else the path of its file.
    pub(crate) fn list(&self) -> Option<String> {
        let file = self.0.place.file.as_deref()?;
        let pointer = self.0.nesting.as_ref().map_or("", |it| &it.pointer);
        Some(ListPath { file, pointer }.text())
    }

    /// `place` is its own, or a part of that. A nested node is named with its holders.
    pub(crate) fn words_for(&self, place: &Place) -> String {
        place.words(self.0.nesting.as_ref().map(|it| it.holders.clone()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ErrorDetails {
            cause,
            place,
            callers,
            ..
        } = &*self.0;
        if *place != Place::default() {
            write!(f, "{}: ", self.words_for(place))?;
        }
        f.write_str(cause)?;
        // A workflow that calls itself would be listed once for each level.
        let mut callers: Vec<_> = callers.iter().collect();
        callers.dedup();
        callers
            .iter()
            .try_for_each(|caller| write!(f, "\nReached from {caller}."))
    }
}

impl Place {
    fn words(&self, holders: Option<String>) -> String {
        let file = self.file.as_deref();
        let parts = [
            file.map(|file| file.strip_prefix("Configs/").unwrap_or(file).to_owned()),
            holders,
            self.node.as_ref().map(NodeLabel::to_string),
            self.field.as_ref().map(|field| format!("field {field}")),
            self.position
                .map(|at| format!("line {}, column {}", at.line, at.column)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words(None))
    }
}

impl fmt::Display for NodeLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.title.as_str() {
            "" => write!(f, "node {}", self.number),
            title => write!(f, "node {} \"{title}\"", self.number),
        }
    }
}

impl std::error::Error for Error {}
