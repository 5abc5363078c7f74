//! What a playground draft takes from a sheet.

use crate::app::playground::{KeptDraft, PlaygroundDraft, VariableKind, read_workflow};
use crate::engine::config::Files;
use crate::engine::nodes::{Node, NodeId};
use crate::engine::suite::{ColumnRole, Inputs, Sheet};

impl KeptDraft {
    /// After an import: the columns become variables that the templates can name, with the first row's values.
    pub(crate) fn adopt(&mut self, sheet: &Sheet) {
        let variables = sheet.columns.iter().enumerate();
        let variables = variables.filter(|(_, name)| ColumnRole::of(name).is_variable());
        let gives_outputs = variables
            .clone()
            .any(|(_, name)| matches!(VariableKind::of(name), VariableKind::Output(_)));
        self.suite.whole_workflow = self.draft.origin.is_some() && !gives_outputs;
        // Otherwise a save would write the first row's message into the workflow.
        let message = sheet.message_column().map(|column| &sheet.columns[column]);
        let is_new = |name: &&String| !self.draft.variables.contains_key(*name);
        self.mapped.extend(message.filter(is_new).cloned());
        self.edit(|draft| {
            for (column, name) in variables {
                if !draft.variables.contains_key(name) {
                    draft.set_variable(name, sheet.cell(0, column));
                }
            }
        });
    }
}

impl PlaygroundDraft {
    /// Gives the preview the inputs of one row.
    pub(crate) fn take_row(&mut self, inputs: &Inputs) {
        inputs.replace_conversation(&mut self.messages);
        for (name, value) in inputs.variables.iter() {
            if ColumnRole::of(name) == ColumnRole::Variable || self.variables.contains_key(name) {
                self.set_variable(name, &**value);
            }
        }
    }
}

/// What a check calls each node of a workflow: its title if that is its own, else its number. A nested
/// node has no number of its own, and needs such a title.
pub(crate) fn step_names(files: &Files, workflow: &str) -> Vec<String> {
    let nodes = read_workflow(files, workflow).unwrap_or_default().0.into();
    let titled = |(id, node): (NodeId, _)| (Node::parse(id.number, node).label.title, id);
    let titles: Vec<_> = NodeId::all_in(&nodes).into_iter().map(titled).collect();
    let name = |(title, id): &(String, NodeId)| {
        let is_own = !title.is_empty() && titles.iter().filter(|it| it.0 == *title).count() == 1;
        let number = || id.list.holder().is_none().then(|| id.number.to_string());
        is_own.then(|| title.clone()).or_else(number)
    };
    titles.iter().filter_map(name).collect()
}
