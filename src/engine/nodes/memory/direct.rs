//! Direct calls, which send a system prompt and a prompt and no history.

use std::rc::Rc;

use crate::engine::config::Early;
use crate::engine::llm::{Backend, Options};
use crate::engine::nodes::context::{
    Call, Clamp, FilledPrompt, HistoryView, PromptField, Recipient,
};
use crate::engine::nodes::standard::direct_prompt;
use crate::engine::nodes::{Declaration, EndpointUse, NodeContext, VariableSettings};
use crate::engine::template::{Bracket, Filled, Template};
use crate::engine::{Error, Result};

/// Gives one of the two prompts, for a back end.
type BuildPrompt<'a> = &'a dyn Fn(PromptField, &Backend) -> Result<Filled>;

/// Where a direct call goes.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    /// The path of the settings that name it. None if the node's own fields do.
    pub file: Option<&'a str>,
    /// Each with the key of its field.
    pub endpoint: (&'static str, &'a Early<String>),
    pub preset: (&'static str, &'a Early<String>),
    pub max_tokens: &'a Early<i64>,
}

/// Prompts that are templates of a node in the caller's place.
pub struct Prompts<'a> {
    pub templates: [&'a Template; 2],
    pub variables: &'a Rc<VariableSettings>,
    pub clamp: Option<bool>,
    /// For the system prompt, and for the prompt.
    pub brackets: [&'a [Bracket<'a>]; 2],
}

impl Model<'_> {
    pub fn declare(self, declaration: &mut Declaration) {
        declaration
            .uses
            .endpoints
            .extend(self.file.map(|file| EndpointUse {
                file: file.to_owned(),
                endpoint: (self.endpoint.0, self.endpoint.1.as_written().to_owned()),
                preset: Some((self.preset.0, self.preset.1.as_written().to_owned())),
            }));
    }

    /// Gives the cleaned reply.
    pub async fn ask(self, node: &dyn NodeContext, prompts: Prompts<'_>) -> Result<String> {
        let build = |field: PromptField, backend: &Backend| {
            let (endpoint, user) = (&backend.endpoint, &node.profile().user);
            let recipient = Recipient {
                endpoint: Some(endpoint.clone()),
                takes_messages: backend.takes_messages(),
                clamp: Clamp::of(prompts.clamp, endpoint, user, node.resolve(self.max_tokens)),
                plain_history: true,
            };
            let history = HistoryView {
                conversation: node.conversation(),
                settings: prompts.variables.clone(),
                recipient,
            };
            let template = prompts.templates[field as usize];
            let filled = match self.file {
                Some(file) => node
                    .fill_prompt(template, None, history)
                    .map_err(|error| error.in_file(file)),
                None => node.fill_prompt(template, Some(field), history),
            };
            filled?.with_brackets(prompts.brackets[field as usize])
        };
        self.call(node, &build).await
    }

    /// The same, for prompts that are no templates. Only the prompt takes placeholders.
    pub async fn ask_plainly(
        self,
        node: &dyn NodeContext,
        texts: [&str; 2],
        brackets: &[Bracket<'_>],
    ) -> Result<String> {
        let build = |field: PromptField, _: &Backend| {
            let written = Filled {
                text: texts[field as usize].to_owned(),
                spans: Vec::new(),
            };
            written.with_brackets([&[], brackets][field as usize])
        };
        self.call(node, &build).await
    }

    async fn call(self, node: &dyn NodeContext, build: BuildPrompt<'_>) -> Result<String> {
        // Names in a settings file take no variables.
        let [endpoint, preset] = [self.endpoint.1, self.preset.1].map(|name| match self.file {
            Some(_) => name.as_written().to_owned(),
            None => node.resolve(name),
        });
        EndpointUse::resolve(node.profile(), &endpoint).map_err(|error| self.placed(error))?;
        let call = Call {
            endpoint: &endpoint,
            options: Options {
                preset: &preset,
                max_tokens: node.resolve(self.max_tokens),
                ..Options::default()
            },
            is_reply: false,
            draft: &|backend, _| {
                let system_prompt = build(PromptField::System, backend)?;
                let prompt = build(PromptField::Prompt, backend)?;
                Ok(FilledPrompt {
                    stable_messages: None,
                    schema: None,
                    sent: direct_prompt(backend, &system_prompt.text, &prompt.text),
                    system_prompt,
                    prompt,
                })
            },
        };
        Ok(node.call(call).await?.text)
    }

    fn placed(self, error: Error) -> Error {
        let error = error.in_field(self.endpoint.0);
        self.file.into_iter().fold(error, Error::in_file)
    }
}
