use std::rc::Rc;

use serde_json::{Map, Value};

use super::nested::NestedList;
use super::{ListId, Node, NodeType, Slot, keys};
use crate::engine::config::fields::expected;
use crate::engine::config::{Config, ConfigFile, FileKind, Profile, Variables};
use crate::engine::template::{Scope, Variable};
use crate::engine::{Error, Result};

/// A file in `Configs/Workflows`. It has at least one node.
///
/// A node with errors does not keep the workflow from starting: the run fails when it gets there.
pub struct Workflow {
    /// The path of its file, or of a nested list as [`NodeInfo::file`](crate::engine::event::NodeInfo::file) gives it.
    pub path: String,
    /// In the order of the file.
    pub nodes: Vec<Node>,
    /// Its custom variables.
    pub variables: Variables,
    /// The index of the node whose output is that of the workflow.
    pub responder: usize,
}

impl ConfigFile for Workflow {
    fn parse(path: &str, json: Value, _errors: &mut Vec<Error>) -> Result<Self> {
        Self::parse_with(path, json, &[])
    }

    fn parse_in(
        config: &Config,
        path: &str,
        json: Value,
        _errors: &mut Vec<Error>,
    ) -> Result<Self> {
        Self::parse_with(path, json, &config.registered())
    }
}

impl Workflow {
    fn parse_with(path: &str, json: Value, registered: &[&'static NodeType]) -> Result<Self> {
        let (nodes, variables) = match json {
            Value::Object(mut object) => (object.shift_remove(keys::NODES), object),
            list => (Some(list), Map::new()),
        };
        let nodes = match nodes {
            Some(Value::Array(nodes)) => nodes,
            Some(other) => return Err(expected("a list of nodes", &other)),
            None => Vec::new(),
        };
        let file = FileParser {
            path,
            variables: Variables::new(&variables),
            registered,
        };
        file.list(&ListId::default(), "", &nodes).ok_or_else(|| {
            Error::config("this workflow has no nodes. Add a step in the picture, or list one under \"nodes\".")
        })
    }
}

/// What all the lists of one file share.
struct FileParser<'a> {
    path: &'a str,
    variables: Variables,
    registered: &'a [&'static NodeType],
}

impl FileParser<'_> {
    /// None if there are no nodes. `holders` is the way to the list, in words.
    fn list(&self, id: &ListId, holders: &str, nodes: &[Value]) -> Option<Workflow> {
        let (last, holders) = (nodes.len().checked_sub(1)?, Rc::<str>::from(holders));
        let parse = |(number, json): (usize, &Value)| {
            let mut node = Node::parse_with(number, json, self.registered);
            for slot in node.slots() {
                let outer = (!holders.is_empty()).then(|| holders.to_string());
                let way = [outer, Some(node.label.to_string()), slot.name(json)];
                let way = Vec::from_iter(way.into_iter().flatten()).join(", ");
                let list = self.list(&id.node(number).inner(slot), &way, slot.nodes(json));
                let list = list
                    .map(Rc::new)
                    .map(|workflow| NestedList { slot, workflow });
                node.lists.extend(list);
            }
            node.holders = holders.clone();
            node
        };
        let nodes: Vec<_> = (1..).zip(nodes).map(parse).collect();
        Some(Workflow {
            path: id.path_in(self.path),
            responder: nodes.iter().position(Node::asks_to_respond).unwrap_or(last),
            variables: self.variables.clone(),
            nodes,
        })
    }
}

impl Workflow {
    /// Itself, and then the lists that its nodes hold, at any depth.
    pub(crate) fn with_nested(self: &Rc<Self>) -> Vec<Rc<Self>> {
        let lists = self.nodes.iter().flat_map(Node::lists);
        let nested = lists.flat_map(|(_, list)| list.with_nested());
        [self.clone()].into_iter().chain(nested).collect()
    }
}

/// The custom variables as early fields see them, with no nesting.
impl Scope for Workflow {
    fn get(&self, name: &str) -> Option<Variable> {
        Some(match self.variables.get(name)? {
            Variable::Authored(template) => Variable::Text(template.source().into()),
            other => other.clone(),
        })
    }
}

impl Profile {
    /// The paths of the workflows in `folder` and below, sound or not, without the settings files among them.
    pub(crate) fn workflows_in(&self, folder: &str) -> Vec<String> {
        let is_workflow = |path: &&str| {
            let json = self.config.json(path);
            !json.is_ok_and(|json| json.is_object() && json.get("nodes").is_none())
        };
        let prefix = format!("{}{folder}/", FileKind::Workflow.root());
        let paths = self.config.files().paths_under(&prefix);
        let paths = paths.filter(|path| path.ends_with(".json"));
        paths.filter(is_workflow).map(str::to_owned).collect()
    }

    /// `path` is that of a file, or of a list in one.
    pub(crate) fn workflow_at(&self, path: &str) -> Result<Rc<Workflow>> {
        let (file, list) = ListId::of_path(path);
        let whole = self
            .config
            .load(FileKind::Workflow, file, &[file.to_owned()])?;
        let inner = |outer: Rc<Workflow>, (number, slot): &(usize, Slot)| {
            outer.nodes.get(number - 1)?.list(*slot).cloned()
        };
        list.0
            .iter()
            .try_fold(whole, inner)
            .ok_or_else(|| Error::config("this branch or loop is no longer there.").in_file(file))
    }

    /// An empty `folder` is the user's.
    pub fn workflow(&self, folder: &str, name: &str) -> Result<Rc<Workflow>> {
        let paths = [self.workflow_path(folder, name)];
        self.config.load(FileKind::Workflow, name, &paths)
    }
}
