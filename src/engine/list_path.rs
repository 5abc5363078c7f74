//! The path of a list of nodes: a workflow's own, or one that a node of it holds.

/// A file's path. For a nested list, `#` and a JSON pointer from the file's own list follow it, as
/// in `Router.json#/0/branches/1/nodes`.
#[derive(Clone, Copy)]
pub(crate) struct ListPath<'a> {
    pub file: &'a str,
    /// Empty for the file's own list.
    pub pointer: &'a str,
}

impl<'a> ListPath<'a> {
    pub fn of(path: &'a str) -> Self {
        let is_nested = |(file, pointer): &(&str, &str)| {
            file.ends_with(".json") && pointer.starts_with('/') && !pointer.contains('.')
        };
        let nested = path.rsplit_once('#').filter(is_nested);
        let (file, pointer) = nested.unwrap_or((path, ""));
        Self { file, pointer }
    }

    pub fn text(self) -> String {
        match self.pointer {
            "" => self.file.to_owned(),
            pointer => format!("{}#{pointer}", self.file),
        }
    }
}
