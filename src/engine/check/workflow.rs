//! The checks on one workflow and its nodes.

use std::rc::Rc;

use super::Checker;
use super::ranges::out_of_range;
use super::variables::Visible;
use crate::engine::Error;
use crate::engine::analysis::Known;
use crate::engine::config::fields::{Mention, Mentioned};
use crate::engine::config::{FromText, suggest};
use crate::engine::nodes::{Node, Workflow, keys};
use crate::engine::variables::{self, CATEGORY_VARIABLES};

impl Checker<'_> {
    pub(super) fn check_workflow(&mut self, path: &str) {
        let workflow = match self.profile.workflow_at(path) {
            Ok(workflow) => workflow,
            Err(error) => return self.problems.errors([error]),
        };
        let names = self.variable_names(&workflow);
        self.check_list(&workflow, &Visible::at_top(&names, &workflow.variables));
    }

    fn check_list(&mut self, workflow: &Rc<Workflow>, visible: &Visible) {
        let known = Known::new(workflow.clone(), self.profile.user.clone(), Vec::new());
        for node in &workflow.nodes {
            let (missing, refused) = self.check_references(node, &known);
            let mut warnings = unknown_keys(node);
            warnings.extend(responder_warning(node, workflow));
            warnings.extend(refused);
            let fields = node.node_type.into_iter().flat_map(|it| it.fields());
            let role = |key: &str| node.role(key);
            warnings.extend(out_of_range(fields, &role, node.json(), Some(workflow)));
            let mentions = || node.mentions.iter();
            warnings.extend(mentions().filter_map(|it| number_warning(it, workflow)));
            warnings.extend(mentions().flat_map(|it| visible.warnings(it, node)));

            // What is wrong inside another file is listed there.
            let in_node = |error: Error| {
                let is_own = error.place().file.is_none();
                is_own.then(|| node.place(error, workflow))
            };
            let errors = node.errors.iter().cloned().chain(missing);
            self.problems.errors(errors.filter_map(in_node));
            self.problems
                .warnings(warnings.into_iter().filter_map(in_node));
            for (slot, list) in node.lists() {
                self.check_list(list, &visible.inside(node, slot));
            }
        }
    }

    fn variable_names(&self, workflow: &Workflow) -> Vec<String> {
        let (profile, user) = (&self.profile, &self.profile.user);
        let categorizes = profile.workflow_path("", &user.categorization_workflow) == workflow.path;
        let categories = CATEGORY_VARIABLES.into_iter().filter(|_| categorizes);
        let own = workflow
            .variables
            .names()
            .chain(user.variables.names())
            .chain(categories);
        let built_in = variables::built_in().into_iter().map(|(name, _)| name);
        own.map(str::to_owned).chain(built_in).collect()
    }
}

fn unknown_keys(node: &Node) -> Vec<Error> {
    let warning = |key: &str| {
        let fields = node.node_type.into_iter().flat_map(|it| it.fields());
        let remedy = did_you_mean(key, fields.map(|field| field.key));
        let cause = format!("a {} node ignores this field.{remedy}", node.type_name());
        Error::config(cause).in_field(key)
    };
    node.unknown_keys().map(warning).collect()
}

fn responder_warning(node: &Node, workflow: &Workflow) -> Option<Error> {
    let responder = &workflow.nodes[workflow.responder].label;
    let flagged = node.has_key(keys::RETURN_TO_USER) || node.has_key(keys::IS_RESPONDER);
    let cause = match (node.label == *responder, node.asks_to_respond()) {
        (false, true) => {
            format!("{responder} responds already, so this node's output is not the reply.")
        }
        (true, false) if flagged => {
            "this node responds all the same, since it is the last and no other does.".to_owned()
        }
        _ => return None,
    };
    Some(Error::config(cause).in_field(keys::RETURN_TO_USER))
}

fn number_warning(mention: &Mention, workflow: &Rc<Workflow>) -> Option<Error> {
    let Mentioned::Number(template) = &mention.of else {
        return None;
    };
    let text = template.fill(workflow.clone()).ok()?.text;
    let cause = "this gives no number, so the default is used. Type one, or a custom variable that holds one.";
    let is_wrong = !text.contains("Input}") && i64::from_text(&text).is_none();
    is_wrong.then(|| Error::config(cause).in_field(mention.field))
}

pub(super) fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    suggest(name, candidates).map_or_else(String::new, |similar| {
        format!(" Did you mean \"{similar}\"?")
    })
}
