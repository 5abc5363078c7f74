//! A changed template, which is tried in a run before it is saved.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::app::editor::{Edit, Part, nodes, workflow_at};
use crate::engine::config::Files;
use crate::engine::config::fields::FieldKind;
use crate::engine::list_path::ListPath;
use crate::engine::log::Step;
use crate::engine::nodes::{ListId, Node};
use crate::engine::template::{Syntax, Template};
use crate::engine::{Error, Overrides, Result};

/// One template of one node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    /// The path of the node's list.
    pub file: String,
    pub number: usize,
    pub title: String,
    pub key: String,
    /// What the file had when it was tried.
    pub before: String,
    pub after: String,
}

/// A template as the user is offered it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateField {
    pub fix: Fix,
    pub syntax: Syntax,
}

impl TemplateField {
    pub fn error(&self) -> Option<Error> {
        Template::parse(&self.fix.after, self.syntax).err()
    }
}

impl Fix {
    /// Writes it into its file, and leaves the rest of that as it is.
    pub fn apply(&self, files: &mut Files) -> Result<()> {
        find_node(files, &self.file, self.number, &self.title)?;
        let value = Some(self.after.as_str().into());
        let edit = Edit::Set(Part::Node(self.number), self.key.clone(), value);
        let (file, list) = ListId::of_path(&self.file);
        let text = edit.apply_in(&list, files.get(file).unwrap_or_default());
        files.insert(file, text.map_err(|error| error.in_file(file))?);
        Ok(())
    }

    /// The path of its file.
    pub(super) fn path(&self) -> &str {
        ListPath::of(&self.file).file
    }

    /// Adds it to `overrides`, to try it without saving it.
    pub(super) fn add_to(&self, overrides: Overrides, files: &Files) -> Result<Overrides> {
        find_node(files, &self.file, self.number, &self.title)?;
        Ok(overrides.node(&self.file, self.number, [(&*self.key, &*self.after)]))
    }

    /// The template that is in the file now, if its node still is.
    pub fn in_file(&self, files: &Files) -> Option<String> {
        let (json, _) = find_node(files, &self.file, self.number, &self.title).ok()?;
        Some(source(&json, &self.key).unwrap_or_default().to_owned())
    }

    pub(super) fn has_place_of(&self, other: &Self) -> bool {
        (&self.file, self.number, &self.key) == (&other.file, other.number, &other.key)
    }

    pub(super) fn reaches(&self, step: &Step) -> bool {
        self.file == step.node.file && Some(self.number) == step.path.number()
    }
}

impl Step {
    /// The templates of its node as `files` have them: those that are set, and the usual ones.
    pub(super) fn templates(&self, files: &Files) -> Result<Vec<TemplateField>> {
        let (file, title) = (&self.node.file, &self.node.title);
        let number = self.path.number().unwrap_or_default();
        let (json, node) = find_node(files, file, number, title)?;
        let syntax = if node.common.jinja2 {
            Syntax::Jinja
        } else {
            Syntax::Plain
        };
        let fields = node.node_type.into_iter().flat_map(|it| it.own_fields());
        let fields =
            fields.filter(|it| matches!(it.kind, FieldKind::Template | FieldKind::ReadPath));
        let templates = fields.filter_map(|field| {
            let text = source(&json, field.key).or(field.common.then_some(""))?;
            let fix = Fix {
                file: file.clone(),
                number,
                title: title.clone(),
                key: field.key.to_owned(),
                before: text.to_owned(),
                after: text.to_owned(),
            };
            Some(TemplateField { fix, syntax })
        });
        Ok(templates.collect())
    }
}

fn source<'a>(node: &'a Value, key: &str) -> Option<&'a str> {
    node.get(key)?.as_str()
}

/// The file may have been edited since the run, so the node must still have its title.
fn find_node(files: &Files, file: &str, number: usize, title: &str) -> Result<(Value, Node)> {
    let workflow = workflow_at(files, file).transpose()?.unwrap_or_default();
    let json = number
        .checked_sub(1)
        .and_then(|index| nodes(&workflow).get(index));
    json.map(|json| (json.clone(), Node::parse(number, json)))
        .filter(|(_, node)| node.title() == title)
        .ok_or_else(|| moved(file, number, title))
}

pub(super) fn moved(file: &str, number: usize, title: &str) -> Error {
    let cause = format!(
        "node {number} is no longer \"{title}\". Regenerate the reply, and change the new one."
    );
    Error::config(cause).in_file(file)
}
