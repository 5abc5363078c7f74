//! The messages for a chat back end.

use super::draft::{Body, Drafter, added_text};
use super::window::Window;
use crate::engine::config::Endpoint;
use crate::engine::conversation::{Message, Role, Selection, turns};
use crate::engine::llm::Prompt;
use crate::engine::{Result, limits};

/// The user's turn before a history that has been trimmed to begin with a reply.
const LEFT_OUT: &str = "[Earlier messages were left out.]";
/// The user's turn before a chat that begins with a reply.
const OPENING: &str = "[The conversation begins.]";

impl Drafter<'_> {
    pub(super) fn chat_prompt(&self, system_prompt: &str, body: Body) -> Result<Prompt> {
        let mut messages = Vec::new();
        if !system_prompt.is_empty() {
            messages.push(Message::new(Role::System, system_prompt));
        }
        match body {
            Body::Authored(prompt, mut exchange) => {
                messages.push(Message {
                    images: self.recent_images(),
                    ..Message::new(Role::User, prompt)
                });
                keep_newest_images(&mut exchange, 0);
                messages.append(&mut exchange);
            }
            Body::History(window) => self.add_history(&mut messages, &window)?,
        }
        add_endpoint_texts(&mut messages, &self.backend.endpoint);
        self.add_exchange(&mut messages);
        if let Some(start) = self.question.continues_from(self.node) {
            add_reply_so_far(&mut messages, start);
        }
        Ok(Prompt::Chat { messages })
    }

    fn add_history(&self, messages: &mut Vec<Message>, window: &Window) -> Result<()> {
        let rest = self.add_head(messages, window)?;
        messages.extend(window.clamped(rest).in_order());

        if messages.iter().all(|message| message.role != Role::User) {
            let newest = self.conversation.whole().with_role(Role::User).last(1);
            let head = leading_system(messages);
            messages.splice(head..head, newest.in_order());
        }
        if window.is_trimmed_in_steps() {
            turns::open_with_user(messages, LEFT_OUT);
        }
        window.append_prompt(messages);
        keep_newest_images(messages, self.image_allowance());
        if messages.iter().all(|message| message.images.is_empty())
            && let Some(last) = messages.iter_mut().rfind(|m| m.role == Role::User)
        {
            last.images.extend(self.question.image.clone());
        }
        if self.node.alternates_turns() {
            // After the clamp, so that an unanswered message which was too long can be left out.
            turns::join_neighbours(messages, |role| {
                matches!(role, Role::User | Role::Assistant)
            });
            if turns::assistant_opens(self.conversation.messages()) {
                turns::open_with_user(messages, OPENING);
            }
        }
        if messages.iter().any(|it| !it.tool_calls.is_empty()) {
            let with_calls = self.backend.endpoint.supports_tool_turns;
            *messages = messages
                .drain(..)
                .flat_map(|it| it.unfolded(with_calls))
                .collect();
        }
        Ok(())
    }

    /// Adds the system messages that the window starts with, and gives the rest of it.
    fn add_head(&self, messages: &mut Vec<Message>, window: &Window) -> Result<Selection<'_>> {
        let (fields, conversation) = (self.fields, self.conversation);
        if !fields.merge_assistants && !fields.part_assistants && window.cap.is_none() {
            // Then only what the clamp lets through is ever copied.
            let latest = conversation.latest(window.size);
            let (head, rest) = latest.split_at(leading_system(latest));
            messages.extend(conversation.select(head).in_order());
            return Ok(conversation.select(rest));
        }
        let both_assistant =
            |a: &Message, b: &Message| a.role == Role::Assistant && b.role == Role::Assistant;
        for run in window.messages().in_order().chunk_by(both_assistant) {
            self.add_run(messages, run)?;
        }
        Ok(Selection::of(messages.split_off(leading_system(messages))))
    }

    /// Adds one message, or a run of the assistant's: merged or parted, if the node asks.
    fn add_run(&self, messages: &mut Vec<Message>, run: &[Message]) -> Result<()> {
        let fields = self.fields;
        match run {
            [first, _, ..] if fields.merge_assistants => {
                let texts: Vec<&str> = run.iter().map(|m| &*m.content).collect();
                messages.push(Message {
                    content: limits::join(&texts, &fields.merge_delimiter)?.into(),
                    tool_calls: run.iter().flat_map(|m| m.tool_calls.clone()).collect(),
                    ..first.clone()
                });
            }
            [first, rest @ ..] if fields.part_assistants => {
                let parting = Message::new(Role::User, &*fields.parting_text);
                messages.push(first.clone());
                messages.extend(rest.iter().flat_map(|next| [&parting, next]).cloned());
            }
            _ => messages.extend_from_slice(run),
        }
        Ok(())
    }
}

/// How many system messages stand at the head.
fn leading_system(messages: &[Message]) -> usize {
    messages
        .iter()
        .take_while(|m| m.role == Role::System)
        .count()
}

/// Only user messages keep images.
fn keep_newest_images(messages: &mut [Message], mut allowance: usize) {
    for message in messages.iter_mut().rev() {
        let kept = match message.role {
            Role::User => message.images.len().min(allowance),
            _ => 0,
        };
        message.images.drain(..message.images.len() - kept);
        allowance -= kept;
    }
}

pub(super) fn add_endpoint_texts(messages: &mut Vec<Message>, endpoint: &Endpoint) {
    if let Some(text) = added_text(endpoint.add_system_text, &endpoint.system_text) {
        match messages.iter_mut().find(|m| m.role == Role::System) {
            Some(first) => first.prepend(text),
            None => messages.insert(0, Message::new(Role::System, text)),
        }
    }
    if let Some(text) = added_text(endpoint.add_prompt_text, &endpoint.prompt_text) {
        match messages.iter_mut().rfind(|m| m.role == Role::User) {
            Some(last) => last.prepend(text),
            None => messages.push(Message::new(Role::User, text)),
        }
    }
    if let Some(text) = added_text(endpoint.add_completion_text, &endpoint.completion_text) {
        match messages.last_mut() {
            Some(last)
                if last.role == Role::Assistant || !endpoint.completion_text_as_assistant =>
            {
                last.append(text);
            }
            _ => messages.push(Message::new(Role::Assistant, text)),
        }
    }
}

/// Ends the messages in the part of the reply that is written already.
fn add_reply_so_far(messages: &mut Vec<Message>, start: &str) {
    match messages
        .last_mut()
        .filter(|last| last.role == Role::Assistant)
    {
        Some(cue) if start.starts_with(&*cue.content) => cue.content = start.into(),
        Some(cue) if cue.content.ends_with(':') => cue.append(&format!(" {start}")),
        Some(prefill) => prefill.append(start),
        None => messages.push(Message::new(Role::Assistant, start)),
    }
}
