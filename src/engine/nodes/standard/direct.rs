//! The prompt of a direct call: two texts, with no history and no prompt template.

use super::chat::add_endpoint_texts;
use super::completion::with_endpoint_texts;
use crate::engine::conversation::{Message, Role};
use crate::engine::llm::{Backend, Prompt};

pub fn direct_prompt(backend: &Backend, system_prompt: &str, prompt: &str) -> Prompt {
    let endpoint = &backend.endpoint;
    if backend.takes_messages() {
        let mut messages = vec![
            Message::new(Role::System, system_prompt),
            Message::new(Role::User, prompt),
        ];
        messages.retain(|message| !message.content.is_empty());
        add_endpoint_texts(&mut messages, endpoint);
        return Prompt::Chat { messages };
    }
    Prompt::Completion {
        text: with_endpoint_texts(endpoint, system_prompt, prompt, None),
        images: Vec::new(),
    }
}
