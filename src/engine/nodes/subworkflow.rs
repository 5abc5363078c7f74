//! Nodes that run another workflow.

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::{Behaviour, Declaration};
use crate::engine::Result;
use crate::engine::config::fields::{fields, key};
use crate::engine::config::{FileKind, Needs};
use crate::engine::run::{Child, NodeRun};
use crate::engine::template::Template;

fields! {
    pub struct CustomWorkflow {
        /// The workflow to run.
        name: String = key("workflowName").names(FileKind::Workflow).required(),
        /// Its folder under `Configs/Workflows`. Default: the user's.
        folder: String = key("workflowUserFolderOverride"),
        /// Values for the child, where they are `agent1Input`, `agent2Input` and so on.
        inputs: Vec<Template> = key("scoped_variables").common(),
        /// Replaces the system prompt of the child's first node that has prompts.
        system_prompt: Option<Template> = key("firstNodeSystemPromptOverride"),
        /// Replaces the prompt of that node.
        prompt: Option<Template> = key("firstNodePromptOverride"),
        /// A shorter name for `firstNodeSystemPromptOverride`.
        short_system_prompt: Option<Template> = key("systemPromptOverride"),
        /// A shorter name for `firstNodePromptOverride`.
        short_prompt: Option<Template> = key("promptOverride"),
    }
}

/// Templates of a calling node that replace those of its child's first node with prompts.
#[derive(Clone, Default)]
pub struct PromptOverrides {
    pub system_prompt: Option<Template>,
    pub prompt: Option<Template>,
}

impl PromptOverrides {
    pub fn needs(&self) -> Needs {
        let mut needs = Needs::default();
        let templates = self.system_prompt.iter().chain(&self.prompt);
        templates.for_each(|template| needs.search(template.source()));
        needs
    }
}

/// The long name's template if that is present, else the short name's. An empty one changes nothing.
fn chosen(long: &Option<Template>, short: &Option<Template>) -> Option<Template> {
    let template = long.as_ref().or(short.as_ref());
    template.filter(|t| !t.source().is_empty()).cloned()
}

impl Behaviour for CustomWorkflow {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.runs(&self.folder, &self.name);
    }

    fn run<'a>(&'a self, node: &'a NodeRun) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let workflow = node.profile().workflow(&self.folder, &self.name)?;
            let child = Child {
                inputs: node.fill_all(&self.inputs)?,
                overrides: PromptOverrides {
                    system_prompt: chosen(&self.system_prompt, &self.short_system_prompt),
                    prompt: chosen(&self.prompt, &self.short_prompt),
                },
                may_reply: true,
            };
            node.run_workflow(workflow, child).await
        }
        .boxed_local()
    }
}
