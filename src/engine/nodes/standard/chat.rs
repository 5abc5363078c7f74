//! The messages for a chat back end.

use super::draft::{Body, Drafter, added_text};
use crate::engine::config::Endpoint;
use crate::engine::conversation::{Message, Role, Selection};
use crate::engine::llm::Prompt;

const CONTINUE: &str = "Your last message was cut off. Go on from exactly where it stops, \
                        with no preamble and without repeating any of it.";

impl Drafter<'_> {
    pub(super) fn chat_prompt(&self, system_prompt: &str, body: Body) -> Prompt {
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
            Body::History => self.add_history(&mut messages, system_prompt),
        }
        add_endpoint_texts(&mut messages, &self.backend.endpoint);
        if let Some(start) = self.question.continues_from(self.node) {
            add_reply_so_far(&mut messages, start, &self.backend.endpoint);
        }
        Prompt::Chat { messages }
    }

    fn add_history(&self, messages: &mut Vec<Message>, system_prompt: &str) {
        for message in self.window() {
            self.push_in_turn(messages, message);
        }
        let head = messages
            .iter()
            .take_while(|m| m.role == Role::System)
            .count();
        let rest = Selection::of(messages.split_off(head));
        messages.extend(self.clamped(rest, system_prompt).in_order());

        if messages.iter().all(|message| message.role != Role::User) {
            let newest = self.conversation.whole().with_role(Role::User).last(1);
            let head = messages
                .iter()
                .take_while(|m| m.role == Role::System)
                .count();
            messages.splice(head..head, newest.in_order());
        }
        keep_newest_images(messages, self.image_allowance());
        if messages.iter().all(|message| message.images.is_empty())
            && let Some(last) = messages.iter_mut().rfind(|m| m.role == Role::User)
        {
            last.images.extend(self.question.image.clone());
        }
    }

    /// Adds a message, merged with or parted from an assistant message before it if the node asks.
    fn push_in_turn(&self, messages: &mut Vec<Message>, mut message: Message) {
        let fields = self.fields;
        let both_assistant =
            |last: &&mut Message| last.role == Role::Assistant && message.role == Role::Assistant;
        match messages.last_mut().filter(both_assistant) {
            Some(last) if fields.merge_assistants => {
                last.append(&[&fields.merge_delimiter, &*message.content].concat());
                last.tool_calls.append(&mut message.tool_calls);
            }
            Some(_) if fields.part_assistants => {
                messages.extend([Message::new(Role::User, &*fields.parting_text), message]);
            }
            _ => messages.push(message),
        }
    }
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
fn add_reply_so_far(messages: &mut Vec<Message>, start: &str, endpoint: &Endpoint) {
    match messages
        .last_mut()
        .filter(|last| last.role == Role::Assistant)
    {
        Some(cue) if start.starts_with(&*cue.content) => cue.content = start.into(),
        Some(cue) if cue.content.ends_with(':') => cue.append(&format!(" {start}")),
        Some(prefill) => prefill.append(start),
        None => messages.push(Message::new(Role::Assistant, start)),
    }
    if !endpoint.supports_prefill {
        messages.push(Message::new(Role::User, CONTINUE));
    }
}
