//! From a node's templates to a prompt, for one back end.

use std::sync::Arc;

use serde_json::Value;

use super::window::Window;
use super::{Question, Round, Standard};
use crate::engine::conversation::{Conversation, Message, Role, estimate};
use crate::engine::llm::{Backend, Options, Prompt, Tools, forced_tool_instructions};
use crate::engine::nodes::NodeContext;
use crate::engine::nodes::context::{Clamp, FilledPrompt, HistoryView, PromptField, Recipient};
use crate::engine::template::{Filled, python};
use crate::engine::{Error, Result};

pub(super) struct Drafter<'a> {
    pub fields: &'a Standard,
    pub node: &'a dyn NodeContext,
    pub backend: &'a Backend,
    pub question: &'a Question<'a>,
    pub conversation: &'a Conversation,
    pub round: Round<'a>,
    pub max_tokens: i64,
    tools: Option<&'a Tools>,
    clamp: Option<Clamp>,
}

/// What follows the system prompt.
pub(super) enum Body<'a> {
    /// The prompt, and the tool exchange that goes after it.
    Authored(&'a str, Vec<Message>),
    History(Window<'a>),
}

impl<'a> Drafter<'a> {
    pub fn new(
        fields: &'a Standard,
        node: &'a dyn NodeContext,
        backend: &'a Backend,
        options: &Options<'a>,
        question: &'a Question<'a>,
        round: Round<'a>,
    ) -> Self {
        let user = &node.profile().user;
        Self {
            fields,
            node,
            backend,
            question,
            conversation: &question.conversation,
            round,
            max_tokens: options.max_tokens,
            tools: options.tools.filter(|_| backend.takes_messages()),
            clamp: Clamp::of(fields.clamp, &backend.endpoint, user, options.max_tokens),
        }
    }

    pub fn draft(&self) -> Result<FilledPrompt> {
        let (before_exchange, exchange) = self.tool_exchange().unzip();
        let mut visible = before_exchange.as_ref().unwrap_or(self.conversation);
        let prompt = self.fill(PromptField::Prompt, visible)?;
        let has_prompt = !prompt.text.trim().is_empty();
        let sends_history = !has_prompt || self.fields.append_prompt;
        if sends_history {
            visible = self.conversation;
        }

        let mut system_prompt = self.fill(PromptField::System, visible)?;
        if let Some(instructions) = self.forced_tool_instructions() {
            if !system_prompt.text.is_empty() {
                system_prompt.text.push_str("\n\n");
            }
            system_prompt.text.push_str(&instructions);
        }
        let body = if sends_history {
            Body::History(self.window(&system_prompt, prompt.text.trim()))
        } else {
            Body::Authored(&prompt.text, exchange.unwrap_or_default())
        };
        let sent = if self.backend.takes_messages() {
            if self.round.offers_own_tools && !self.backend.endpoint.supports_tool_turns {
                return Err(Error::config(format!(
                    "the endpoint \"{}\" has backendSupportsToolTurns off, so it cannot take a tool's result. Turn that on, or use no tools.",
                    self.backend.name
                )));
            }
            self.chat_prompt(&system_prompt.text, body)?
        } else {
            if self.round.offers_own_tools || !self.round.exchange.is_empty() {
                self.node.warn(format!(
                    "The endpoint \"{}\" takes one text and no tools, so it got none. Give it a chat API type.",
                    self.backend.name
                ));
            }
            self.completion_prompt(&system_prompt.text, body)?
        };
        let stable_messages = self.stable_messages(&sent, has_prompt);
        Ok(FilledPrompt {
            stable_messages: stable_messages.filter(|_| self.fields.trim_in_steps),
            schema: None,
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
        let history = HistoryView {
            conversation: conversation.clone(),
            settings: self.node.node().variable_settings.clone(),
            recipient,
        };
        let filled = self.node.fill_prompt(template, Some(field), history)?;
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

    fn window_size(&self) -> usize {
        self.node.resolve(&self.fields.window)
    }

    fn window<'w>(&'w self, system_prompt: &Filled, appended: &'w str) -> Window<'w> {
        let cap = Some(self.node.resolve(&self.fields.window_cap)).filter(|cap| *cap > 0);
        let room = self.clamp.and_then(|clamp| clamp.room);
        let mut window = Window {
            conversation: self.conversation,
            size: self.window_size(),
            cap: cap.map(|cap| self.clamp.map_or(cap, |clamp| clamp.level.scale(cap))),
            room: room.map(|room| {
                let room = room.saturating_sub(estimate(&system_prompt.text) + self.tool_tokens());
                room - self.exchange_share(room)
            }),
            appended,
            in_steps: self.fields.trim_in_steps,
        };
        if window.in_steps {
            window.trim_in_steps(self.unsummarised(system_prompt));
        }
        window
    }

    /// How many messages came after the summary, if the system prompt holds it.
    fn unsummarised(&self, system_prompt: &Filled) -> Option<usize> {
        let mut names = system_prompt.spans.iter().map(|span| &span.name);
        let has_summary = names.any(|name| name.contains("current_chat_summary"));
        let memory = self.node.memory().filter(|_| has_summary)?;
        memory.messages_after_summary(self.conversation.messages())
    }

    pub fn tool_tokens(&self) -> usize {
        let sent_tools = self
            .tools
            .filter(|_| self.forced_tool_instructions().is_none());
        sent_tools.map_or(0, |tools| {
            estimate(&python::spaced_json(&Value::from(
                tools.definitions.as_slice(),
            )))
        })
    }

    /// How many of the first messages the next turn will send again as they are.
    fn stable_messages(&self, sent: &Prompt, has_prompt: bool) -> Option<usize> {
        let Prompt::Chat { messages } = sent else {
            return None;
        };
        let endpoint = &self.backend.endpoint;
        let adds_text = endpoint.add_prompt_text || endpoint.add_completion_text;
        if has_prompt || adds_text {
            return messages.iter().rposition(|it| it.role == Role::User);
        }
        let before_cue = messages.iter().rposition(|it| it.role != Role::Assistant);
        before_cue.map(|last| last + 1)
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
