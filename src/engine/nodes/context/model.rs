//! What a node needs to build a prompt and call a model.

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use serde_json::Value;

use crate::engine::Result;
use crate::engine::config::{Endpoint, EstimationLevel, User};
use crate::engine::conversation::Conversation;
use crate::engine::llm::{Backend, Options, Prompt, Reply, Tools};
use crate::engine::nodes::VariableSettings;
use crate::engine::template::{Filled, Template};

pub(crate) trait ModelContext {
    /// Builds the request and sends it, with retries and failover.
    fn call<'a>(&'a self, call: Call<'a>) -> LocalBoxFuture<'a, Result<Reply>>;

    /// Fills in a template that goes to a model. If it is one of the node's own prompt fields, the
    /// calling node's override for that `field` takes its place.
    fn fill_prompt(
        &self,
        template: &Template,
        field: Option<PromptField>,
        history: HistoryView,
    ) -> Result<Filled>;

    /// The calling node's template for this prompt.
    fn prompt_override(&self, field: PromptField) -> Option<&Template>;

    /// The tools that the caller offers.
    fn tools(&self) -> Option<&Tools>;

    /// The start of the reply, if this node is to continue one.
    fn continues_from(&self) -> Option<&str>;

    /// Whether the history for a chat back end must alternate between user and assistant.
    fn alternates_turns(&self) -> bool;
}

pub struct Call<'a> {
    pub endpoint: &'a str,
    pub options: Options<'a>,
    /// Whether the text goes to the user as it comes.
    pub is_reply: bool,
    /// Called again for each backup, which may need another kind of prompt.
    pub draft: &'a dyn Fn(&Backend, &Options) -> Result<FilledPrompt>,
}

/// A prompt, and the filled-in templates that it was made from.
pub struct FilledPrompt {
    pub system_prompt: Filled,
    pub prompt: Filled,
    pub sent: Prompt,
    /// How many of its first messages the next turn repeats, if the server is to cache them.
    pub stable_messages: Option<usize>,
    /// A JSON Schema for the reply that the node has made itself.
    pub schema: Option<Value>,
}

impl FilledPrompt {
    pub fn text_bytes(&self) -> usize {
        match &self.sent {
            Prompt::Chat { messages } => messages.iter().map(|it| it.content.len()).sum(),
            Prompt::Completion { text, .. } => text.len(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum PromptField {
    System,
    Prompt,
}

impl PromptField {
    pub fn key(self) -> &'static str {
        match self {
            Self::System => "systemPrompt",
            Self::Prompt => "prompt",
        }
    }
}

/// What the history variables of a template are made from.
pub struct HistoryView {
    pub conversation: Conversation,
    pub settings: Rc<VariableSettings>,
    pub recipient: Recipient,
}

/// The back end that a text is for. A node without one counts as having a chat back end.
pub struct Recipient {
    pub endpoint: Option<Rc<Endpoint>>,
    pub takes_messages: bool,
    pub clamp: Option<Clamp>,
    /// Leave system messages out of the history, even for a chat back end.
    pub plain_history: bool,
}

impl Default for Recipient {
    fn default() -> Self {
        Self {
            endpoint: None,
            takes_messages: true,
            clamp: None,
            plain_history: false,
        }
    }
}

/// The context clamp, when it is on.
#[derive(Clone, Copy)]
pub struct Clamp {
    pub level: EstimationLevel,
    /// The estimated tokens that the context leaves for the prompt, if its size is known.
    pub room: Option<usize>,
}

impl Clamp {
    /// Kept free for what estimates miss.
    pub const MARGIN: usize = 512;

    /// None if it is off. The node's switch wins over the endpoint's, and that over the user's.
    pub fn of(
        own: Option<bool>,
        endpoint: &Endpoint,
        user: &User,
        max_reply_tokens: i64,
    ) -> Option<Self> {
        let reserved = usize::try_from(max_reply_tokens.max(0)).unwrap_or(usize::MAX);
        let level = endpoint.estimation_level;
        let room = endpoint.context_size.map(|context| {
            level
                .scale(context.saturating_sub(reserved))
                .saturating_sub(Self::MARGIN)
        });
        let is_on = own.or(endpoint.clamp).or(user.clamp)?;
        is_on.then_some(Self { level, room })
    }
}
