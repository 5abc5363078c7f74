//! Where in a workflow's JSON a nested list or a node is.

use serde_json::Value;

use crate::engine::list_path::ListPath;
use crate::engine::nodes::{Abilities, keys};

/// Which of a node's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Slot {
    /// Counted from 0.
    Branch(usize),
    Otherwise,
    /// The nodes of a loop.
    Round,
}

impl Slot {
    /// Those of a node of a built-in type, whether or not they hold anything.
    pub fn all_in(node: &Value) -> Vec<Self> {
        let type_name = node[keys::TYPE].as_str().unwrap_or_default();
        Self::all_with(Abilities::of(type_name), node)
    }

    pub(in crate::engine::nodes) fn all_with(abilities: Abilities, node: &Value) -> Vec<Self> {
        if abilities.contains(Abilities::BRANCHES) {
            let count = node[keys::BRANCHES].as_array().map_or(0, Vec::len);
            let branches = (0..count).map(Self::Branch);
            return branches.chain([Self::Otherwise]).collect();
        }
        Vec::from_iter(
            abilities
                .contains(Abilities::REPEATS)
                .then_some(Self::Round),
        )
    }

    /// The JSON pointer of the list, from its node.
    pub fn pointer(self) -> String {
        match self {
            Self::Branch(index) => format!("/{}/{index}/{}", keys::BRANCHES, keys::NODES),
            Self::Otherwise => format!("/{}", keys::OTHERWISE),
            Self::Round => format!("/{}", keys::NODES),
        }
    }

    pub fn nodes(self, node: &Value) -> &[Value] {
        let list = node.pointer(&self.pointer()).and_then(Value::as_array);
        list.map_or(&[], Vec::as_slice)
    }

    /// What errors call it. A loop has one list, which needs no name.
    pub fn name(self, node: &Value) -> Option<String> {
        match self {
            Self::Branch(index) => {
                let label = node[keys::BRANCHES][index][keys::LABEL].as_str();
                Some(branch_name(index, label.unwrap_or_default()))
            }
            Self::Otherwise => Some(keys::OTHERWISE.to_owned()),
            Self::Round => None,
        }
    }

    /// `node` with null in place of each node in `slots`.
    pub fn hollow(node: &Value, slots: &[Self]) -> Value {
        let mut hollow = node.clone();
        for slot in slots {
            if let Some(Value::Array(nodes)) = hollow.pointer_mut(&slot.pointer()) {
                nodes.fill(Value::Null);
            }
        }
        hollow
    }
}

pub(super) fn branch_name(index: usize, label: &str) -> String {
    match label.trim() {
        "" => format!("branch {}", index + 1),
        label => format!("branch \"{label}\""),
    }
}

/// A list of nodes in a file: the number and the slot of each node on the way to it. The default
/// is the file's own list.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ListId(pub Vec<(usize, Slot)>);

/// A node in a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct NodeId {
    pub list: ListId,
    /// Counted from 1.
    pub number: usize,
}

impl ListId {
    /// The file and the list that a [`ListPath`] names.
    pub fn of_path(path: &str) -> (&str, Self) {
        let ListPath { file, pointer } = ListPath::of(path);
        (file, Self::around(pointer.split('/').skip(1)))
    }

    /// The innermost list on the way of these keys and indices, which start in the file's own list.
    pub fn around<'a>(mut steps: impl Iterator<Item = &'a str>) -> Self {
        let mut next_hop = || {
            let number = steps.next()?.parse::<usize>().ok()?.checked_add(1)?;
            let slot = match steps.next()? {
                keys::NODES => Slot::Round,
                keys::OTHERWISE => Slot::Otherwise,
                keys::BRANCHES => {
                    let index = steps.next()?.parse().ok()?;
                    (steps.next()? == keys::NODES).then_some(Slot::Branch(index))?
                }
                _ => return None,
            };
            Some((number, slot))
        };
        Self(std::iter::from_fn(&mut next_hop).collect())
    }

    /// The JSON pointer, from the file's own list.
    pub fn pointer(&self) -> String {
        let hop = |(number, slot): &(usize, Slot)| format!("/{}{}", number - 1, slot.pointer());
        self.0.iter().map(hop).collect()
    }

    /// Its [`ListPath`].
    pub fn path_in(&self, file: &str) -> String {
        let pointer = &self.pointer();
        ListPath { file, pointer }.text()
    }

    pub fn node(&self, number: usize) -> NodeId {
        let list = self.clone();
        NodeId { list, number }
    }

    /// None for the file's own list.
    pub fn holder(&self) -> Option<(NodeId, Slot)> {
        let ((number, slot), outer) = self.0.split_last()?;
        Some((Self(outer.to_vec()).node(*number), *slot))
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.0.last(), Some((_, Slot::Round)))
    }

    /// Its nodes in a workflow, which is a list of nodes or an object that has one.
    pub fn nodes<'a>(&self, workflow: &'a Value) -> &'a [Value] {
        let own = workflow.get(keys::NODES).unwrap_or(workflow);
        let list = own.pointer(&self.pointer()).and_then(Value::as_array);
        list.map_or(&[], Vec::as_slice)
    }

    pub fn nodes_mut<'a>(&self, workflow: &'a mut Value) -> &'a mut [Value] {
        let own = match workflow {
            Value::Object(object) => object.get_mut(keys::NODES),
            list => Some(list),
        };
        let list = own.and_then(|own| own.pointer_mut(&self.pointer())?.as_array_mut());
        list.map_or(&mut [], Vec::as_mut_slice)
    }
}

impl NodeId {
    /// Every node of a workflow, each followed by those that it holds.
    pub fn all_in(workflow: &Value) -> Vec<(Self, &Value)> {
        fn add<'a>(list: &ListId, nodes: &'a [Value], all: &mut Vec<(NodeId, &'a Value)>) {
            for (number, node) in (1..).zip(nodes) {
                let id = list.node(number);
                all.push((id.clone(), node));
                for slot in Slot::all_in(node) {
                    add(&id.inner(slot), slot.nodes(node), all);
                }
            }
        }
        let (own, mut all) = (ListId::default(), Vec::new());
        add(&own, own.nodes(workflow), &mut all);
        all
    }

    pub fn inner(&self, slot: Slot) -> ListId {
        ListId([&self.list.0[..], &[(self.number, slot)]].concat())
    }

    /// Whether `list` is in this node, at any depth.
    pub fn holds(&self, list: &ListId) -> bool {
        let rest = list.0.strip_prefix(&self.list.0[..]);
        matches!(rest, Some([(number, _), ..]) if *number == self.number)
    }

    pub fn get<'a>(&self, workflow: &'a Value) -> Option<&'a Value> {
        self.list.nodes(workflow).get(self.number.checked_sub(1)?)
    }

    pub fn get_mut<'a>(&self, workflow: &'a mut Value) -> Option<&'a mut Value> {
        self.list
            .nodes_mut(workflow)
            .get_mut(self.number.checked_sub(1)?)
    }
}
