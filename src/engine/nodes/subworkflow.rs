//! Nodes that run another workflow.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indexmap::IndexMap;
use serde_json::Value;

use super::context::Child;
use super::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::config::fields::{
    Extended, Field, FieldGroup, FieldKind, FieldRole, FieldValue, Reader, Structure, fields, key,
};
use crate::engine::config::{FileKind, Needs, Variables};
use crate::engine::event::{Route, RunEventKind};
use crate::engine::template::Template;
use crate::engine::{Error, Result};

fields! {
    /// Templates of a calling node that replace those of its child's first node with prompts.
    #[derive(Clone, Default)]
    pub struct PromptOverrides {
        /// Replaces the system prompt of the child's first node that has prompts.
        #[label = "Its first system prompt"]
        system_prompt: Option<Template> = key("firstNodeSystemPromptOverride") => FieldRole::ChildTemplates,
        /// Replaces the prompt of that node.
        #[label = "Its first prompt"]
        prompt: Option<Template> = key("firstNodePromptOverride") => FieldRole::ChildTemplates,
        /// Replaces the first system prompt. It is short for `firstNodeSystemPromptOverride`.
        #[label = "Its system prompt"]
        short_system_prompt: Option<Template> = key("systemPromptOverride") => FieldRole::ChildTemplates,
        /// Replaces the first prompt. It is short for `firstNodePromptOverride`.
        #[label = "Its prompt"]
        short_prompt: Option<Template> = key("promptOverride") => FieldRole::ChildTemplates,
    }
}

impl PromptOverrides {
    /// The replacement for the system prompt, if there is one.
    pub fn system_prompt(&self) -> Option<&Template> {
        chosen(&self.system_prompt, &self.short_system_prompt)
    }

    /// The replacement for the prompt, if there is one.
    pub fn prompt(&self) -> Option<&Template> {
        chosen(&self.prompt, &self.short_prompt)
    }

    /// What they name, also through the `variables` of the calling workflow.
    pub fn needs(&self, variables: &Variables) -> Needs {
        let mut needs = Needs::default();
        for template in self.system_prompt().into_iter().chain(self.prompt()) {
            needs.search(template.source());
            needs.add(&variables.needs);
        }
        needs
    }
}

/// The long name's template if that is present, else the short name's. An empty one changes nothing.
fn chosen<'a>(long: &'a Option<Template>, short: &'a Option<Template>) -> Option<&'a Template> {
    long.as_ref()
        .or(short.as_ref())
        .filter(|template| !template.source().is_empty())
}

impl FieldValue for PromptOverrides {
    const KIND: FieldKind = FieldKind::Json;
    const STRUCTURE: Structure = Structure::Object(
        FieldGroup::of::<Self>(),
        &["systemPromptOverride", "promptOverride"],
    );

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        reader.nested(value, field)
    }
}

pub const CUSTOM_WORKFLOW: NodeType = NodeType::new::<CustomWorkflow>(
    "CustomWorkflow",
    "Runs another workflow, and gives the output of its responder.",
)
.called("Run another workflow", Purpose::Flow);

pub type CustomWorkflow = Extended<Named, PromptOverrides>;

fields! {
    pub struct Named {
        /// The workflow to run.
        #[label = "Workflow"]
        name: String = key("workflowName").names(FileKind::Workflow).required(),
        /// Its folder under `Configs/Workflows`. Default: the user's.
        #[label = "Workflow folder"]
        folder: String = key("workflowUserFolderOverride") => FieldRole::WorkflowFolder,
        /// Values for the child, where they are `agent1Input`, `agent2Input` and so on.
        #[label = "Inputs"]
        inputs: Vec<Template> = key("scoped_variables").common() => FieldRole::Inputs { first: 1 },
    }
}

impl Behaviour for CustomWorkflow {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.runs(&self.base.folder, &self.base.name);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        let Named {
            name,
            folder,
            inputs,
        } = &self.base;
        run_child(node, folder, name, inputs, self.own.clone()).boxed_local()
    }
}

async fn run_child(
    node: &dyn NodeContext,
    folder: &str,
    name: &str,
    inputs: &[Template],
    overrides: PromptOverrides,
) -> Result<String> {
    let workflow = node.profile().workflow(folder, name)?;
    let child = Child {
        inputs: node.fill_all(inputs)?,
        overrides,
        may_reply: true,
        ..Child::default()
    };
    node.run_child(workflow, child).await
}

pub const CONDITIONAL_CUSTOM_WORKFLOW: NodeType = NodeType::new::<ConditionalCustomWorkflow>(
    "ConditionalCustomWorkflow",
    "Chooses a workflow by a key, and runs it.",
)
.called("Pick a workflow to run", Purpose::Flow);

fields! {
    pub struct ConditionalCustomWorkflow {
        /// The text that picks the workflow. It is trimmed, and its case is ignored.
        #[label = "Text that decides"]
        key: Template = key("conditionalKey").common(),
        /// The workflow for each key. `Default` is for any other.
        #[label = "Workflows"]
        workflows: IndexMap<String, String> = key("conditionalWorkflows").common() => FieldRole::Names(FileKind::Workflow),
        /// The output for any other key, in place of running `Default`.
        #[label = "Text if nothing matches"]
        default_content: Option<Template> = key("UseDefaultContentInsteadOfWorkflow"),
        /// For each key, the prompts that replace its workflow's first ones, as in CustomWorkflow.
        #[label = "Replaced prompts"]
        overrides: IndexMap<String, PromptOverrides> = key("routeOverrides") => FieldRole::ChildTemplates,
        /// The folder of those workflows under `Configs/Workflows`. Default: the user's.
        #[label = "Workflow folder"]
        folder: String = key("workflowUserFolderOverride") => FieldRole::WorkflowFolder,
        /// Values for the child, where they are `agent1Input`, `agent2Input` and so on.
        #[label = "Inputs"]
        inputs: Vec<Template> = key("scoped_variables").common() => FieldRole::Inputs { first: 1 },
    }
}

impl Behaviour for ConditionalCustomWorkflow {
    fn declare(&self, declaration: &mut Declaration) {
        for name in self.workflows.values().filter(|name| !name.is_empty()) {
            declaration.runs(&self.folder, name);
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let key = node.fill(&self.key)?.trim().to_owned();
            let branch = |key| entry(&self.workflows, key).filter(|(_, name)| !name.is_empty());
            let matched = branch(&key);
            let chosen =
                matched.or_else(|| branch("Default").filter(|_| self.default_content.is_none()));
            node.emit(RunEventKind::Routed(Route {
                key: key.clone(),
                matched: matched.map(|(key, _)| key.clone()),
                workflow: chosen.map(|(_, name)| name.clone()),
            }));
            match (chosen, &self.default_content) {
                (Some((_, name)), _) => {
                    let overrides = entry(&self.overrides, &key).map(|(_, found)| found.clone());
                    run_child(
                        node,
                        &self.folder,
                        name,
                        &self.inputs,
                        overrides.unwrap_or_default(),
                    )
                    .await
                }
                (None, Some(content)) => node.fill(content),
                (None, None) => Err(Error::config(format!(
                    "this ConditionalCustomWorkflow has no workflow for the key \"{key}\". \
                     Add that key, or one named Default."
                ))
                .in_field("conditionalWorkflows")),
            }
        }
        .boxed_local()
    }
}

fn entry<'a, T>(map: &'a IndexMap<String, T>, key: &str) -> Option<(&'a String, &'a T)> {
    let key = key.to_lowercase();
    map.iter().find(|(known, _)| known.to_lowercase() == key)
}
