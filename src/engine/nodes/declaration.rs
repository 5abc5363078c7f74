//! What a node says about itself before it runs. The analysis and the scheduler know nothing else of it.

use std::collections::BTreeSet;

use super::references::{Callee, ModelUse, WorkflowCall};
use super::{Access, Node, Uses};
use crate::engine::config::fields::Mentioned;
use crate::engine::config::{Needs, Profile};
use crate::engine::state::Shared;
use crate::engine::template::Template;
use crate::engine::{Error, Result};

/// What a node reads, writes, runs and contacts.
///
/// The endpoints, presets, schemas and workspace files that its fields name are added for it. A
/// node type adds the rest in `declare`.
pub struct Declaration<'a> {
    /// The configuration of the user who would run the node.
    pub profile: &'a Profile,
    /// The shared state that it reads and writes.
    pub access: Access,
    /// The numbers of the nodes of its own workflow whose outputs it may use.
    pub outputs: BTreeSet<usize>,
    /// What it reaches through the user's settings.
    pub uses: Uses,
    pub(crate) calls: Vec<WorkflowCall>,
    /// Plain templates for the addresses of servers other than models.
    pub(crate) addresses: Vec<Template>,
    /// Templates for the paths of workspace files.
    pub(crate) read_paths: Vec<Template>,
    pub(crate) searches: Vec<Search>,
    /// Templates for their names.
    pub(crate) mcp_servers: Vec<Template>,
    /// Templates for their paths, as written.
    pub(crate) python_modules: Vec<Template>,
    /// A module's, or a model's.
    pub(crate) runs_python: bool,
    /// Whether it fills in templates from outside its fields, which may name any variable.
    pub(crate) has_other_templates: bool,
    /// Whether it takes messages of the conversation without a variable that names them.
    pub(crate) reads_messages: bool,
    /// Mistakes in its fields that fail only some runs, or none.
    pub(crate) errors: Vec<Error>,
    pub(crate) warnings: Vec<Error>,
    own_models: Vec<ModelUse>,
}

/// A search in a folder of documents.
pub(crate) struct Search {
    pub folder: Template,
    /// Whether it goes by meaning, if it has an endpoint for that.
    pub embeds: bool,
    /// Default: the one in the folder's settings.
    pub own_endpoint: Option<String>,
}

impl<'a> Declaration<'a> {
    /// Of the node alone, without the workflows that it runs.
    pub(crate) fn of_node(node: &Node, profile: &'a Profile) -> Self {
        let mut declaration = Self {
            profile,
            access: Access {
                // Every node may read the conversation, and none may pass a lock.
                reads: Shared::CONVERSATION | Shared::LOCKS,
                writes: Shared::empty(),
            },
            outputs: BTreeSet::new(),
            uses: Uses::default(),
            calls: Vec::new(),
            addresses: Vec::new(),
            read_paths: Vec::new(),
            searches: Vec::new(),
            mcp_servers: Vec::new(),
            python_modules: Vec::new(),
            runs_python: false,
            has_other_templates: false,
            reads_messages: false,
            errors: Vec::new(),
            warnings: Vec::new(),
            own_models: Vec::new(),
        };
        declaration.includes(node);
        declaration
    }

    /// The node reads this state, so it waits for earlier nodes that write it.
    pub fn reads(&mut self, shared: Shared) {
        self.access.reads |= shared;
    }

    /// The node writes this state, so it waits for earlier nodes that read or write it.
    pub fn writes(&mut self, shared: Shared) {
        self.access.writes |= shared;
    }

    /// The node fills in templates that are not among its fields, and that name these variables.
    pub fn needs(&mut self, needs: &Needs) {
        self.has_other_templates = true;
        self.add_needs(needs);
    }

    /// The node may run this workflow. An empty `folder` is the user's.
    pub fn runs(&mut self, folder: &str, name: &str) {
        let (folder, name) = (folder.to_owned(), name.to_owned());
        self.calls
            .push(WorkflowCall::new(Callee::Named { folder, name }));
    }

    /// The node may send a request to this address, which may hold `{name}` placeholders.
    pub fn contacts(&mut self, address: &str) {
        self.addresses.push(Template::plain(address));
    }

    /// The node needs the settings file `name`, from the user's workflow folder.
    pub fn settings<T>(&mut self, name: &str, loaded: Result<T>) -> Option<T> {
        if !name.is_empty() {
            self.uses.files.push(self.profile.workflow_path("", name));
        }
        loaded.map_err(|error| self.uses.errors.push(error)).ok()
    }

    /// Running the node may run `node`, so all that `node` declares holds for it too.
    pub(crate) fn includes(&mut self, node: &Node) {
        self.add_needs(&node.needs);
        self.own_models.extend(ModelUse::named_by(node));
        for mention in &node.mentions {
            if let Mentioned::ReadPath(path) = &mention.of {
                self.read_paths.push(path.clone());
            }
        }
        let earlier_calls = self.calls.len();
        if let Ok(behaviour) = node.behaviour() {
            behaviour.declare(self);
        }
        let nested = node.lists().map(|(_, list)| Callee::Nested(list.clone()));
        self.calls.extend(nested.map(WorkflowCall::new));
        WorkflowCall::attribute(&mut self.calls[earlier_calls..], node);
    }

    /// Those that settings name, and then those that the node's own fields name.
    pub(crate) fn models(&self) -> impl Iterator<Item = ModelUse> {
        let in_settings = self.uses.endpoints.iter().map(ModelUse::from);
        in_settings.chain(self.own_models.iter().cloned())
    }

    fn add_needs(&mut self, needs: &Needs) {
        self.outputs.extend(&needs.outputs);
        if needs.summary {
            self.reads(Shared::SUMMARY);
        }
    }
}
