//! Variations of a setup that are tried without editing its files.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::engine::config::{FileKind, Overlay, Patch};
use crate::engine::event::NodePath;
use crate::engine::list_path::ListPath;

/// Changes to nodes, variables, endpoints and presets, for `Engine::with_overrides`.
///
/// Files are named by their paths, and fields by the keys that files use. An overridden field is
/// parsed, checked and reported as if it were in the file. Overrides apply in the order given.
///
/// ```
/// use tabloom::engine::Overrides;
///
/// let review = "Configs/Workflows/demo/Review.json";
/// let overrides = Overrides::default()
///     .node(review, 2, [("prompt", "Shorten this: {agent1Output}")])
///     .variable(review, "tone", "dry")
///     .endpoint("Configs/Endpoints/Chat.json", [("modelNameToSendToAPI", "large")]);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Overrides {
    pub(crate) overlay: Overlay,
    pub(crate) answers: BTreeMap<NodePath, Arc<str>>,
}

impl Overrides {
    /// Sets fields of the node `number`, counted from 1, wherever its workflow runs. Null removes one.
    ///
    /// For a node inside another, `workflow` is the [`file`](crate::engine::event::NodeInfo::file) that its events give.
    pub fn node(
        self,
        workflow: &str,
        number: usize,
        fields: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>,
    ) -> Self {
        let ListPath { file, pointer } = ListPath::of(workflow);
        let (list, fields) = (pointer.to_owned(), object(fields));
        self.patch(
            file,
            Patch::Node {
                list,
                number,
                fields,
            },
        )
    }

    /// Replaces all the nodes of a workflow, which need not have a file.
    pub fn nodes(self, workflow: &str, nodes: Vec<Map<String, Value>>) -> Self {
        self.patch(workflow, Patch::Nodes(nodes))
    }

    /// Sets a custom variable of a workflow. As in a file, a text may hold placeholders.
    pub fn variable(self, workflow: &str, name: &str, value: impl Into<Value>) -> Self {
        let (name, value) = (name.to_owned(), value.into());
        self.patch(workflow, Patch::Variable { name, value })
    }

    /// Sets fields of an endpoint, which need not have a file. Null removes one. With an address at
    /// another origin, the file's key is not sent.
    pub fn endpoint(
        self,
        path: &str,
        fields: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>,
    ) -> Self {
        self.patch(path, Patch::Endpoint(object(fields)))
    }

    /// Replaces all the parameters of a preset, which need not have a file.
    pub fn preset(
        self,
        path: &str,
        parameters: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>,
    ) -> Self {
        self.patch(path, Patch::Preset(object(parameters)))
    }

    /// Uses `fields` in place of any missing file of that kind. `Engine::stand_ins_used` lists those.
    pub fn stand_in(mut self, kind: FileKind, fields: Map<String, Value>) -> Self {
        self.overlay.set_stand_in(kind, fields);
        self
    }

    /// Answers every model call of the node at `path` with `text`. Its requests are built, not sent.
    pub fn answer(mut self, path: NodePath, text: impl Into<Arc<str>>) -> Self {
        self.answers.insert(path, text.into());
        self
    }

    fn patch(mut self, path: &str, patch: Patch) -> Self {
        self.overlay.patch(path, patch);
        self
    }
}

fn object(
    fields: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>,
) -> Map<String, Value> {
    let fields = fields.into_iter();
    fields.map(|(key, it)| (key.into(), it.into())).collect()
}
