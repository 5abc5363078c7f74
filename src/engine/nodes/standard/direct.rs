//! The prompt of a direct call: two texts, with no history and no prompt template.

use super::chat::add_endpoint_texts;
use super::draft::added_text;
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
    let added = |on, text| added_text(on, text).unwrap_or_default();
    let joined = [
        added(endpoint.add_system_text, &endpoint.system_text),
        system_prompt,
        added(endpoint.add_prompt_text, &endpoint.prompt_text),
        prompt,
    ];
    let completion = added(endpoint.add_completion_text, &endpoint.completion_text);
    Prompt::Completion {
        text: [joined.concat().trim(), completion].concat(),
        images: Vec::new(),
    }
}
