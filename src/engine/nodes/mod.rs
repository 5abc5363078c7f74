//! The types of node. To add one, write its module and add it to [`NODE_TYPES`].

mod access;
mod node;
mod standard;
mod subworkflow;

use futures::future::LocalBoxFuture;

pub use access::{Access, Declaration, Shared};
pub use node::{Common, Node, VariableSettings};
pub use subworkflow::PromptOverrides;

use super::Result;
use super::config::fields::{Field, Fields, Reader};
use super::run::NodeRun;

pub const NODE_TYPES: &[NodeType] = &[
    NodeType::new::<standard::Standard>(
        "Standard",
        "Fills in a prompt, sends it to a model, and gives the cleaned reply.",
    ),
    NodeType::new::<subworkflow::CustomWorkflow>(
        "CustomWorkflow",
        "Runs another workflow, and gives the output of its responder.",
    ),
];

/// What a node of some type does.
pub(crate) trait Behaviour {
    /// Says what it reads and writes, beyond what its templates name.
    fn declare(&self, _declaration: &mut Declaration) {}

    fn run<'a>(&'a self, node: &'a NodeRun) -> LocalBoxFuture<'a, Result<String>>;
}

pub struct NodeType {
    /// The value of `type`.
    pub name: &'static str,
    pub about: &'static str,
    /// Its own fields, without those that every node has.
    pub own_fields: &'static [Field],
    read: fn(&mut Reader) -> Box<dyn Behaviour>,
}

impl NodeType {
    const fn new<T: Fields + Behaviour + 'static>(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            own_fields: T::FIELDS,
            read: |reader| Box::new(reader.read::<T>()),
        }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        NODE_TYPES.iter().find(|known| known.name == name)
    }

    /// All its fields, in the order of a form.
    pub fn fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        let shared = Common::FIELDS.iter().chain(VariableSettings::FIELDS);
        self.own_fields.iter().chain(shared)
    }
}
