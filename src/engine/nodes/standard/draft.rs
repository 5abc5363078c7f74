//! From a node's templates to a prompt, for one back end.

use std::sync::Arc;

use serde_json::Value;

use super::{Question, Standard};
use crate::engine::Result;
use crate::engine::conversation::{
    Conversation, Message, Selection, estimate, skip_leading_system,
};
use crate::engine::llm::{Backend, Options, Tools, forced_tool_instructions};
use crate::engine::run::{Clamp, Draft, NodeRun, PromptField, Recipient};
use crate::engine::template::{Filled, python};

/// What a message costs beyond its text, for the clamp.
const MESSAGE_OVERHEAD: usize = 8;

pub(super) struct Drafter<'a> {
    pub fields: &'a Standard,
    pub node: &'a NodeRun,
    pub backend: &'a Backend,
    pub question: &'a Question<'a>,
    pub conversation: &'a Conversation,
    tools: Option<&'a Tools>,
    clamp: Option<Clamp>,
}

/// What follows the system prompt.
pub(super) enum Body<'a> {
    /// The prompt, and the tool exchange that goes after it.
    Authored(&'a str, Vec<Message>),
    History,
}

impl<'a> Drafter<'a> {
    pub fn new(
        fields: &'a Standard,
        node: &'a NodeRun,
        backend: &'a Backend,
        options: &Options<'a>,
        question: &'a Question<'a>,
    ) -> Self {
        let user = &node.profile().user;
        Self {
            fields,
            node,
            backend,
            question,
            conversation: &question.conversation,
            tools: options.tools.filter(|_| backend.takes_messages()),
            clamp: Clamp::of(fields.clamp, &backend.endpoint, user, options.max_tokens),
        }
    }

    pub fn draft(&self) -> Result<Draft> {
        let (before_exchange, exchange) = self.tool_exchange().unzip();
        let mut visible = before_exchange.as_ref().unwrap_or(self.conversation);
        let prompt = self.fill(PromptField::Prompt, visible)?;
        let body = if prompt.text.trim().is_empty() {
            visible = self.conversation;
            Body::History
        } else {
            Body::Authored(&prompt.text, exchange.unwrap_or_default())
        };

        let mut system_prompt = self.fill(PromptField::System, visible)?;
        if let Some(instructions) = self.forced_tool_instructions() {
            if !system_prompt.text.is_empty() {
                system_prompt.text.push_str("\n\n");
            }
            system_prompt.text.push_str(&instructions);
        }
        let sent = if self.backend.takes_messages() {
            self.chat_prompt(&system_prompt.text, body)?
        } else {
            self.completion_prompt(&system_prompt.text, body)?
        };
        Ok(Draft {
            system_prompt,
            prompt,
            sent,
        })
    }

    fn fill(&self, field: PromptField, conversation: &Conversation) -> Result<Filled> {
        let template = match field {
            PromptField::System => &self.fields.system_prompt,
            PromptField::Prompt => &self.fields.prompt,
        };
        let recipient = Recipient {
            endpoint: Some(self.backend.endpoint.clone()),
            takes_messages: self.backend.takes_messages(),
            clamp: self.clamp,
            plain_history: false,
        };
        let scope = self.node.scope_for(recipient, conversation.clone());
        let filled = self.node.fill_prompt(field, template, scope)?;
        filled.with_brackets(self.question.brackets)
    }

    fn tool_exchange(&self) -> Option<(Conversation, Vec<Message>)> {
        let native = self.fields.append_tool_exchange
            && self.backend.takes_messages()
            && self.backend.endpoint.supports_tool_turns;
        native.then(|| self.conversation.split_tool_exchange())?
    }

    fn forced_tool_instructions(&self) -> Option<String> {
        forced_tool_instructions(self.backend, self.tools?)
    }

    pub fn window_size(&self) -> usize {
        self.node.resolve(&self.fields.window)
    }

    /// The cap on the tokens of the window, if it has one.
    pub fn window_cap(&self) -> Option<usize> {
        let cap = Some(self.node.resolve(&self.fields.window_cap)).filter(|cap| *cap > 0)?;
        Some(self.clamp.map_or(cap, |clamp| clamp.level.scale(cap)))
    }

    /// The messages that stand in for a blank prompt.
    pub fn window(&self) -> Vec<Message> {
        let latest = self.conversation.latest(self.window_size());
        let window = self.conversation.select(latest).in_order();
        match self.window_cap() {
            Some(cap) => Selection::of(skip_leading_system(&window).to_vec())
                .fit(1, cap)
                .in_order(),
            None => window,
        }
    }

    /// Those of `history` that fit the context beside the system prompt and the tools.
    pub fn clamped<'m>(&self, history: Selection<'m>, system_prompt: &str) -> Selection<'m> {
        let Some(room) = self.clamp.and_then(|clamp| clamp.room) else {
            return history;
        };
        let sent_tools = self
            .tools
            .filter(|_| self.forced_tool_instructions().is_none());
        let tools = sent_tools.map_or(0, |tools| {
            estimate(&python::spaced_json(&Value::from(
                tools.definitions.as_slice(),
            )))
        });
        let budget = room.saturating_sub(estimate(system_prompt) + tools);
        history.fit_with_overhead(1, budget, MESSAGE_OVERHEAD)
    }

    /// How many images may be sent.
    pub fn image_allowance(&self) -> usize {
        match self.node.resolve(&self.fields.max_images) {
            _ if self.question.image.is_some() => 1,
            _ if !self.fields.accept_images => 0,
            0 => usize::MAX,
            limit => limit,
        }
    }

    /// The images that go with a prompt that is one text, oldest first.
    pub fn recent_images(&self) -> Vec<Arc<str>> {
        if let Some(image) = &self.question.image {
            return vec![image.clone()];
        }
        let recent = self
            .conversation
            .messages()
            .iter()
            .rev()
            .take(self.window_size());
        let newest_first = recent.flat_map(|message| message.images.iter().rev());
        let mut images: Vec<_> = newest_first.take(self.image_allowance()).cloned().collect();
        images.reverse();
        images
    }
}

/// One of the endpoint's added texts, if it is switched on and not empty.
pub(super) fn added_text(on: bool, text: &str) -> Option<&str> {
    (on && !text.is_empty()).then_some(text)
}
