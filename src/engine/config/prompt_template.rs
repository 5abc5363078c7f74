use super::fields::{fields, key};
use crate::engine::conversation::{Message, Role};
use crate::engine::{Result, limits};

fields! {
    /// A file in `Configs/PromptTemplates`: what surrounds each turn when a prompt is one string.
    #[derive(Default)]
    pub struct PromptTemplate {
        /// Before the system prompt.
        #[label = "Before the system prompt"]
        system_prefix: String = key("promptTemplateSystemPrefix").common(),
        /// After the system prompt.
        #[label = "After the system prompt"]
        system_suffix: String = key("promptTemplateSystemSuffix").common(),
        /// Before a user's turn.
        #[label = "Before the user's turn"]
        user_prefix: String = key("promptTemplateUserPrefix").common(),
        /// After a user's turn.
        #[label = "After the user's turn"]
        user_suffix: String = key("promptTemplateUserSuffix").common(),
        /// Before the assistant's turn.
        #[label = "Before the assistant's turn"]
        assistant_prefix: String = key("promptTemplateAssistantPrefix").common(),
        /// After the assistant's turn.
        #[label = "After the assistant's turn"]
        assistant_suffix: String = key("promptTemplateAssistantSuffix").common(),
        /// Before a system note within the history.
        #[label = "Before a system note"]
        note_prefix: String = key("promptTemplateSystemmesPrefix"),
        /// After a system note within the history.
        #[label = "After a system note"]
        note_suffix: String = key("promptTemplateSystemmesSuffix"),
        /// After the assistant's prefix, when the model is to speak.
        #[label = "Before the model speaks"]
        end_token: String = key("promptTemplateEndToken"),
    }
}

impl PromptTemplate {
    /// The prefix and the suffix of a role.
    pub fn affixes(&self, role: &Role) -> (&str, &str) {
        match role.as_str().to_lowercase().as_str() {
            "system" => (&self.system_prefix, &self.system_suffix),
            "user" => (&self.user_prefix, &self.user_suffix),
            "assistant" => (&self.assistant_prefix, &self.assistant_suffix),
            "systemmes" => (&self.note_prefix, &self.note_suffix),
            _ => ("", ""),
        }
    }

    /// `text` between the prefix and the suffix of `role`.
    pub fn wrap(&self, role: &Role, text: &str) -> String {
        let (prefix, suffix) = self.affixes(role);
        [prefix, text, suffix].concat()
    }

    /// The messages as one string. A last turn of the assistant's is left open.
    pub fn format(&self, messages: &[Message]) -> Result<String> {
        let mut parts = Vec::new();
        for (index, message) in messages.iter().enumerate() {
            let (prefix, suffix) = self.affixes(&message.role);
            let open = index + 1 == messages.len() && message.role == Role::Assistant;
            parts.extend([prefix, &message.content, if open { "" } else { suffix }]);
        }
        limits::join(&parts, "")
    }

    /// What makes the model speak next.
    pub fn generation_prompt(&self) -> String {
        [self.assistant_prefix.as_str(), &self.end_token].concat()
    }
}
