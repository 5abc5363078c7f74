//! Updates the values that name a moved file: fields, and the variables and inputs behind them.

use std::rc::Rc;

use serde_json::Value;

use super::moved;
use crate::app::editor::{Edit, Part};
use crate::app::setup::servers::POINTED_AT;
use crate::engine::analysis::{Lookup, input_referents};
use crate::engine::config::fields::{Field, FieldRole, Fields, Referent};
use crate::engine::config::{Category, FileKind, Profile, parse_json};
use crate::engine::nodes::{ListId, Node, Workflow};
use crate::engine::shape::Shape;
use crate::engine::state::normalise;
use crate::engine::tools::ToolKind;

/// A file that moves, or a folder with its final `/`, as one user's files see it.
pub(super) struct Follower<'a> {
    pub profile: &'a Profile,
    pub from: &'a str,
    pub to: &'a str,
}

impl Follower<'_> {
    /// The edits after which the file at `path` names the new place wherever it named the old.
    pub fn edits(&self, path: &str) -> Vec<(ListId, Edit)> {
        let text = self.profile.config.text(path).unwrap_or_default();
        let (json, mut edits) = (parse_json(text).unwrap_or_default(), Vec::new());
        let shape = Shape::of(path, &json);
        let workflow = (shape == Shape::Workflow).then(|| self.profile.workflow_at(path));
        let workflow = workflow.and_then(Result::ok);
        let lists = workflow
            .as_ref()
            .map(Workflow::with_nested)
            .unwrap_or_default();
        for Described {
            list,
            part,
            referents,
            node,
        } in parts(shape, &json, &lists)
        {
            let object = match node {
                Some(node) => Part::Root.read(node.json()),
                None => part.read(&json),
            };
            let mut lookup = Lookup::of(self.profile, &object, workflow.as_ref());
            lookup.preset_family = lookup.preset_family.or_else(|| self.preset_family());
            let mut follow = |referent: Referent, value: &mut Value| {
                let variable = value.as_str().and_then(placeholder).unwrap_or_default();
                let held = json.get(variable).and_then(Value::as_str);
                let name = held.or(value.as_str()).unwrap_or_default();
                match self.new_name(referent, name, &lookup) {
                    Some(new) if held.is_some() => {
                        let edit = Edit::Set(Part::Root, variable.into(), Some(new.into()));
                        edits.push((ListId::default(), edit));
                    }
                    Some(new) => *value = new.into(),
                    None => {}
                }
            };
            let mut changed = object.clone();
            for (key, referent) in referents {
                match changed.get_mut(key) {
                    Some(Value::Object(all)) => {
                        all.values_mut().for_each(|it| follow(referent, it))
                    }
                    Some(Value::Array(tools)) => {
                        let named = tools
                            .iter_mut()
                            .filter_map(|it| it.get_mut(ToolKind::Workflow.key()));
                        named.for_each(|it| follow(referent, it));
                    }
                    Some(value) => follow(referent, value),
                    None => {}
                }
            }
            if let Some(node) = node
                && let Some((key, first)) = node.node_type.and_then(|it| it.inputs_field())
                && let Some(Value::Array(inputs)) = changed.get_mut(key)
            {
                for (number, input) in (first..).zip(inputs) {
                    for referent in input_referents(self.profile, node, number) {
                        follow(referent, input);
                    }
                }
            }
            changed.retain(|key, value| object.get(key) != Some(value));
            let set = |(key, value)| (list.clone(), Edit::Set(part.clone(), key, Some(value)));
            edits.extend(changed.into_iter().map(set));
        }
        edits
    }

    /// What must be written in place of `name`. None if that names something else.
    fn new_name(&self, referent: Referent, name: &str, lookup: &Lookup) -> Option<String> {
        match referent {
            Referent::WorkspaceFile => {
                (normalise(name) == normalise(self.from)).then(|| self.to.to_owned())
            }
            Referent::WorkflowFolder => {
                let root = FileKind::Workflow.root();
                let folder = moved(&format!("{root}{name}/"), self.from, self.to)?;
                Some(folder.strip_prefix(root)?.strip_suffix('/')?.to_owned())
            }
            Referent::File(kind) => {
                let path = lookup.find(kind, name)?;
                let folder = path.strip_suffix(&format!("{name}.json"))?;
                let new_path = moved(&path, self.from, self.to)?;
                let new = new_path.strip_prefix(folder)?.strip_suffix(".json")?;
                // If the whole folder moves, the field that names the folder changes instead.
                (!folder.starts_with(self.from)).then(|| new.to_owned())
            }
        }
    }

    /// That of the moved file, if it is a preset. A node whose endpoint is not known may use it.
    fn preset_family(&self) -> Option<String> {
        let within = self.from.strip_prefix(FileKind::Preset.root())?;
        within.split('/').next().map(str::to_owned)
    }
}

/// The name in a text that is nothing but `{name}`.
fn placeholder(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.strip_suffix('}')
}

/// An object within a file, and those of its keys that name something.
struct Described<'a> {
    list: ListId,
    part: Part,
    referents: Vec<(&'static str, Referent)>,
    node: Option<&'a Node>,
}

impl<'a> Described<'a> {
    fn node(list: &Workflow, node: &'a Node) -> Self {
        Self {
            list: ListId::of_path(&list.path).1,
            part: Part::Node(node.label.number),
            referents: node.referents().collect(),
            node: Some(node),
        }
    }

    fn object(
        part: Part,
        fields: impl IntoIterator<Item = &'static Field>,
        role: impl Fn(&str) -> Option<FieldRole>,
    ) -> Self {
        let referent = |field: &Field| Some((field.key, field.referent(role(field.key))?));
        Self {
            list: ListId::default(),
            part,
            referents: fields.into_iter().filter_map(referent).collect(),
            node: None,
        }
    }
}

fn parts<'a>(shape: Shape, json: &Value, lists: &'a [Rc<Workflow>]) -> Vec<Described<'a>> {
    match shape {
        Shape::Workflow => {
            let nodes =
                |list: &'a Rc<Workflow>| list.nodes.iter().map(|it| Described::node(list, it));
            lists.iter().flat_map(nodes).collect()
        }
        Shape::Routes => {
            let category =
                |(name, _)| Described::object(Part::Member(name), Category::FIELDS, Category::role);
            Part::Root.read(json).into_iter().map(category).collect()
        }
        shape => {
            let mut root = Described::object(Part::Root, shape.fields(), |key| shape.role(key));
            if shape == Shape::Endpoint {
                // The page's own key, which the engine does not read.
                root.referents
                    .push((POINTED_AT, Referent::File(FileKind::Endpoint)));
            }
            vec![root]
        }
    }
}
