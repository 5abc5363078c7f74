//! Renaming a key that is its author's: a variable, or a field of a preset.

use serde_json::Value;

use crate::app::editor::NODES;
use crate::app::form::rename_key;
use crate::app::secrets::{MARKS, marks_with};
use crate::app::setup::json_text;
use crate::engine::config::parse_json;

pub struct KeyRenaming<'a> {
    /// The key of the object that it lies in. `None` at the top of the file.
    pub within: Option<&'a str>,
    pub from: &'a str,
    pub to: &'a str,
    /// A variable that is a secret must stay one.
    pub is_secret: bool,
}

impl KeyRenaming<'_> {
    /// The file's new text, or why the name cannot be used.
    pub fn apply(&self, text: &str) -> Result<String, String> {
        let Self { from, to, .. } = *self;
        if to.is_empty() {
            return Err("Type a name.".to_owned());
        }
        let mut json = parse_json(text).map_err(|error| error.to_string())?;
        let object = match self.within {
            Some(key) => json.get_mut(key),
            None => Some(&mut json),
        };
        let object = object
            .and_then(Value::as_object_mut)
            .filter(|it| it.contains_key(from));
        let object = object.ok_or_else(|| format!("The file no longer has {from}."))?;
        if [NODES, MARKS].contains(&to) || !rename_key(object, from, to) {
            return Err(format!("The name {to} is taken. Choose another."));
        }
        if let Some(Value::Object(marks)) = object.get_mut(MARKS) {
            marks.shift_remove(to);
            rename_key(marks, from, to);
        }
        if self.is_secret {
            object.insert(MARKS.to_owned(), marks_with(object, to, true));
        }
        Ok(json_text::rewrite(text, &json))
    }
}
