//! What `engine::nodes` offered in release ca2f4ff.

use std::collections::HashSet;

use crate::engine::analysis::dependencies;
use crate::engine::config::Profile;
use crate::engine::nodes::{Callee, Declaration, Node, Uses, Workflow};
pub use crate::engine::state::Shared;

impl<'a> Declaration<'a> {
    /// All that `node` depends on and changes, in the workflows that it runs too.
    #[deprecated = "The engine uses this internally. `Engine::check` reports what a node lacks."]
    pub fn of(node: &Node, workflow: &Workflow, profile: &'a Profile) -> Self {
        dependencies(node, workflow, profile)
    }

    /// The folder and name of each workflow that `node` itself may run.
    #[deprecated = "The engine uses this internally. `Engine::check` reports what a node lacks."]
    pub fn children(node: &Node, profile: &'a Profile) -> Vec<(String, String)> {
        let (mut calls, mut seen) = (Self::of_node(node, profile).calls, HashSet::new());
        calls.retain(|call| seen.insert(call.callee.path(profile)));
        let named = calls.into_iter().filter_map(|call| match call.callee {
            Callee::Named { folder, name } => Some((folder, name)),
            Callee::Nested(_) => None,
        });
        named.collect()
    }

    /// What `node` itself reaches through the user's settings.
    #[deprecated = "The engine uses this internally. `Engine::check` reports what a node lacks."]
    pub fn uses(node: &Node, profile: &'a Profile) -> Uses {
        Self::of_node(node, profile).uses
    }
}
