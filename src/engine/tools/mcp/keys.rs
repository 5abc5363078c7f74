//! The credentials that were sent to a server, which it may quote in an error or a result.

use super::McpServer;
use crate::engine::config::is_credential_name;
use crate::engine::llm::without_keys_of;

/// A shorter word of a header may well be an ordinary one, such as `Bearer`.
const SHORTEST_KEY: usize = 8;

#[derive(Default)]
pub(super) struct Keys {
    url: String,
    words: Vec<String>,
}

impl Keys {
    pub fn sent_to(server: &McpServer, token: Option<&str>) -> Self {
        let headers = server.headers.iter();
        let credentials = headers.filter(|(name, _)| is_credential_name(name));
        let words = credentials.flat_map(|(_, it)| it.split(' ')).chain(token);
        let words = words.filter(|word| word.len() >= SHORTEST_KEY);
        Self {
            url: server.url.clone(),
            words: words.map(str::to_owned).collect(),
        }
    }

    pub fn hidden_in(&self, text: &str) -> String {
        let text = without_keys_of(&self.url, text);
        (self.words.iter()).fold(text, |text, key| text.replace(key, "[key]"))
    }
}
