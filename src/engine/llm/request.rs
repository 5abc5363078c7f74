//! A call to a model, ready to be sent.

use serde_json::Value;

use super::clean::Cleaner;
use super::destination::Destination;
use super::wire::Contents;
use super::{Backend, NodeCleaning, Prompt, Tools, parameters, structured};
use crate::engine::Result;
use crate::engine::config::Profile;
use crate::engine::conversation::{Message, Role};

/// What a node asks of a call, beside its prompt.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Empty for none.
    pub preset: &'a str,
    /// Signed, since some servers take -1 for no limit.
    pub max_tokens: i64,
    /// The caller's tools, if the node allows them.
    pub tools: Option<&'a Tools>,
    pub lowercase_tool_names: bool,
    /// Empty for none.
    pub schema_file: &'a str,
    pub cleaning: NodeCleaning<'a>,
}

pub struct Request {
    pub url: String,
    pub body: String,
    pub model: String,
    /// As it is finally sent.
    pub prompt: Prompt,
    pub warnings: Vec<String>,
    pub(super) backend: Backend,
    pub(super) cleaner: Cleaner,
    /// The names that the reply may call, if tools are forced.
    pub(super) forced_tools: Option<Vec<String>>,
    pub(super) lowercase_tool_names: bool,
}

impl Request {
    pub fn build(
        profile: &Profile,
        backend: &Backend,
        mut prompt: Prompt,
        options: &Options,
    ) -> Result<Self> {
        let endpoint = &backend.endpoint;
        let mut warnings = Vec::new();
        let Options {
            preset, max_tokens, ..
        } = *options;
        let parameters = parameters::build(profile, backend, preset, max_tokens, &mut warnings)?;

        let tools = options.tools.filter(|tools| !tools.definitions.is_empty());
        let forced = tools.filter(|tools| structured::is_forced(backend, tools));
        let schema = structured::schema(profile, backend, options.schema_file, forced)?;
        if let Prompt::Chat { messages } = &mut prompt {
            tidy(messages, schema.is_some());
        }
        warnings.extend(overflow_warning(backend, &prompt));

        let mut body = backend.format.body(Contents {
            backend,
            prompt: &prompt,
            parameters,
            tools: tools.filter(|_| forced.is_none()),
        });
        let streams = !endpoint.disable_streaming;
        let stream_key = match backend.api_type.stream_key.as_str() {
            "" => "stream",
            key => key,
        };
        body.insert(stream_key.to_owned(), streams.into());
        if let Some(schema) = schema {
            structured::attach(&mut body, backend, schema);
        }

        Ok(Self {
            url: super::route_url(&endpoint.url, backend.format.facts().route(streams)),
            body: Value::Object(body).to_string(),
            model: endpoint.model.clone(),
            prompt,
            warnings,
            backend: backend.clone(),
            cleaner: Cleaner::new(&profile.user, endpoint, &options.cleaning),
            forced_tools: forced
                .map(|tools| tools.functions().map(|tool| tool.name.to_owned()).collect()),
            lowercase_tool_names: options.lowercase_tool_names,
        })
    }

    /// The headers, with a placeholder where the key would be.
    pub fn public_headers(&self) -> Vec<(String, String)> {
        self.destination().public_headers()
    }

    pub(super) fn destination(&self) -> Destination<'_> {
        let facts = self.backend.format.facts();
        Destination {
            name: &self.backend.name,
            endpoint: &self.backend.endpoint,
            url: &self.url,
            access: &facts.access,
        }
    }

    /// The start of the reply that the prompt ends in.
    pub(super) fn prefill(&self) -> Option<&str> {
        let last = self.prompt.messages().last()?;
        (last.role == Role::Assistant && last.tool_calls.is_empty()).then_some(&last.content)
    }

    pub(super) fn ends_in_two_assistant_messages(&self) -> bool {
        let last_two = self.prompt.messages().last_chunk::<2>();
        last_two.is_some_and(|two| two.iter().all(|message| message.role == Role::Assistant))
    }
}

fn tidy(messages: &mut Vec<Message>, has_schema: bool) {
    for message in messages.iter_mut() {
        if message.role == Role::SystemMes {
            message.role = Role::System;
        }
    }
    messages.pop_if(|last| {
        last.role == Role::Assistant && last.content.is_empty() && last.tool_calls.is_empty()
    });
    // llama-server refuses a schema after a prefill.
    messages.pop_if(|last| has_schema && last.is_assistant_cue());
}

fn overflow_warning(backend: &Backend, prompt: &Prompt) -> Option<String> {
    let cuts = backend.format.facts().cuts_long_prompts;
    let context = backend.endpoint.context_size.filter(|_| cuts)?;
    let tokens = prompt.estimated_tokens();
    (tokens > context).then(|| {
        format!(
            "The prompt has about {tokens} tokens, but endpoint \"{}\" has a context of {context}, \
             and its server cuts what does not fit. Raise maxContextTokenSize, or set \
             clampPromptToContextWindow.",
            backend.name
        )
    })
}
