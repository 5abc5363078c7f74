//! Messages in an order and a form that the provider takes. No text is dropped.

use xxhash_rust::xxh64::xxh64;

use super::Accepted;
use crate::engine::conversation::{Message, Role, turns};
use crate::engine::llm::signatures;

impl Accepted {
    pub(in crate::engine::llm) fn fit_messages(&self, messages: &mut Vec<Message>) {
        let Some(rules) = self.rules else {
            return;
        };
        for message in messages.iter_mut() {
            // Only OpenAI knows its newer name for the system role, and it takes the older too.
            if message.role.as_str() == "developer" {
                message.role = Role::System;
            }
            signatures::keep_only(rules.signer, &mut message.tool_calls);
            for call in &mut message.tool_calls {
                call.function.wrap_unless_object();
            }
            if let Some(is_valid) = rules.call_ids {
                fit_call_ids(message, is_valid);
            }
            if rules.refuses_names || rules.roles_alternate {
                move_name_into_text(message);
            }
        }
        if rules.roles_alternate {
            turns::alternate(messages);
        }
        // With no turn at all, the system prompt is the request.
        if messages.iter().all(|message| message.role == Role::System)
            && let Some(last) = messages.last_mut()
        {
            last.role = Role::User;
        }
    }
}

/// Adds a paragraph to the system prompt.
pub fn add_instruction(messages: &mut Vec<Message>, text: &str) {
    match messages.first_mut().filter(|it| it.role == Role::System) {
        Some(system) => system.append(&format!("\n\n{text}")),
        None => messages.insert(0, Message::new(Role::System, text)),
    }
}

fn move_name_into_text(message: &mut Message) {
    // A result's name is that of its tool, which the call has too.
    if let Some(name) = message.name.take().filter(|_| message.role != Role::Tool) {
        message.prepend(&format!("{name}: "));
    }
}

/// An id from another provider may not have the form that this one demands.
fn fit_call_ids(message: &mut Message, is_valid: fn(&str) -> bool) {
    let of_calls = message.tool_calls.iter_mut().map(|call| &mut call.id);
    let ids = of_calls.chain([&mut message.tool_call_id]).flatten();
    for id in ids.filter(|id| !is_valid(id)) {
        // Nine hexadecimal digits, which every provider takes.
        *id = format!("{:09x}", xxh64(id.as_bytes(), 0) >> 28);
    }
}
