//! A call to a model, ready to be sent.

use serde_json::Value;

use super::clean::Cleaner;
use super::destination::Destination;
use super::object::{Object, put, remove};
use super::providers::{Continuation, Forcing, add_instruction};
use super::wire::Contents;
use super::{
    Backend, NodeCleaning, OMIT_PARAMETERS, Prompt, Tools, continuation, parameters, structured,
};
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
    /// Lower the case of the tool names in the reply.
    pub lowercase_tool_names: bool,
    /// Empty for none.
    pub schema_file: &'a str,
    /// The node's part in cleaning the reply.
    pub cleaning: NodeCleaning<'a>,
}

/// A request to a model, ready to be sent.
pub struct Request {
    /// The whole address.
    pub url: String,
    /// The JSON, in the endpoint's wire format.
    pub body: String,
    /// The model's name.
    pub model: String,
    /// As it is finally sent.
    pub prompt: Prompt,
    /// What the user should know of how it was built.
    pub warnings: Vec<String>,
    pub(super) backend: Backend,
    pub(super) cleaner: Cleaner,
    /// The names that the reply may call, if tools are forced.
    pub(super) forced_tools: Option<Vec<String>>,
    pub(super) lowercase_tool_names: bool,
}

impl Request {
    /// Builds the request for `prompt`, and sends nothing.
    pub fn build(
        profile: &Profile,
        backend: &Backend,
        prompt: Prompt,
        options: &Options,
    ) -> Result<Self> {
        Self::build_cacheable(profile, backend, prompt, options, None, None)
    }

    /// `stable` is how many of the messages the next turn will repeat. A server that caches only
    /// what is marked gets a mark after them. `own_schema` counts if the options name none.
    pub(crate) fn build_cacheable(
        profile: &Profile,
        backend: &Backend,
        mut prompt: Prompt,
        options: &Options,
        stable: Option<usize>,
        own_schema: Option<Value>,
    ) -> Result<Self> {
        let endpoint = &backend.endpoint;
        let mut warnings = Vec::new();
        let Options {
            preset, max_tokens, ..
        } = *options;
        let mut parameters =
            parameters::build(profile, backend, preset, max_tokens, &mut warnings)?;
        // Here for Ollama, which nests them, and below for what the wire format adds.
        omit(&mut parameters, backend, &mut warnings);

        let tools = options.tools.filter(|tools| !tools.definitions.is_empty());
        let forcing = tools.and_then(|tools| structured::forcing(backend, tools));
        let forced_by = |way| tools.filter(|_| forcing == Some(way));
        let (spelled, asked) = (forced_by(Forcing::Schema), forced_by(Forcing::Instruction));
        let schema =
            structured::schema(profile, backend, options.schema_file, spelled)?.or(own_schema);
        let (schema, described) = structured::enforced_or_described(backend, schema, &mut warnings);
        if let Prompt::Chat { messages } = &mut prompt {
            let instructions = [
                described.as_ref().map(structured::schema_instruction),
                asked.map(structured::call_instruction),
            ];
            tidy(messages, schema.is_some());
            for instruction in instructions.iter().flatten() {
                add_instruction(messages, instruction);
            }
            continuation::instruct(messages, backend, options.cleaning.continues);
            backend.accepted.fit_messages(messages);
        }
        warnings.extend(overflow_warning(backend, &prompt));

        let unforced = asked.map(|tools| Tools {
            definitions: tools.definitions.clone(),
            choice: None,
        });
        let mut body = backend.format.codec.body(Contents {
            backend,
            prompt: &prompt,
            parameters,
            tools: unforced.as_ref().or(tools.filter(|_| spelled.is_none())),
            stable,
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
        if backend.accepted.continuation() == Continuation::FinalMessage
            && (options.cleaning.continues || backend.accepted.fits_requests())
            && prefill(&prompt).is_some()
        {
            put(&mut body, "continue_final_message", Value::from(true));
            put(&mut body, "add_generation_prompt", Value::from(false));
        }
        omit(&mut body, backend, &mut warnings);

        Ok(Self {
            url: super::route_url(&endpoint.url, backend.format.facts.route(streams)),
            body: Value::Object(body).to_string(),
            model: endpoint.model.clone(),
            prompt,
            warnings,
            backend: backend.clone(),
            cleaner: Cleaner::new(&profile.user, endpoint, &options.cleaning),
            forced_tools: spelled
                .or(asked)
                .map(|tools| tools.functions().map(|tool| tool.name.to_owned()).collect()),
            lowercase_tool_names: options.lowercase_tool_names,
        })
    }

    /// The headers, with a placeholder where the key would be.
    pub fn public_headers(&self) -> Vec<(String, String)> {
        self.destination().public_headers()
    }

    pub(super) fn destination(&self) -> Destination<'_> {
        let facts = self.backend.format.facts;
        Destination {
            name: &self.backend.name,
            endpoint: &self.backend.endpoint,
            url: &self.url,
            auth: &facts.auth,
        }
    }

    pub(super) fn prefill(&self) -> Option<&str> {
        prefill(&self.prompt)
    }

    pub(super) fn ends_in_two_assistant_messages(&self) -> bool {
        let last_two = self.prompt.messages().last_chunk::<2>();
        last_two.is_some_and(|two| two.iter().all(|message| message.role == Role::Assistant))
    }
}

/// The start of the reply that the prompt ends in.
fn prefill(prompt: &Prompt) -> Option<&str> {
    let last = prompt.messages().last()?;
    (last.role == Role::Assistant && last.tool_calls.is_empty()).then_some(&last.content)
}

fn omit(object: &mut Object, backend: &Backend, warnings: &mut Vec<String>) {
    for path in &backend.extras.omitted_parameters {
        if remove(object, path).is_some() {
            warnings.push(format!(
                "Left out, because endpoint \"{}\" lists it in {OMIT_PARAMETERS}: {path}.",
                backend.name
            ));
        }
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
    let cuts = backend.format.facts.cuts_long_prompts;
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
