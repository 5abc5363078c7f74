//! How a node reaches beyond its own output. In a dry run none of it lasts.

use super::NodeRun;
use crate::engine::conversation::Message;
use crate::engine::memory::Embedding;
use crate::engine::state::Workspace;
use crate::engine::{Host, Result, limits};

impl NodeRun {
    pub fn host(&self) -> &dyn Host {
        &*self.run().engine.host
    }

    /// Whether nothing may be sent.
    pub fn is_dry(&self) -> bool {
        self.run().replay.dry
    }

    pub fn workspace(&self) -> &Workspace {
        &self.run().engine.state.workspace
    }

    pub fn save_file(&self, path: &str, text: String) -> Result<()> {
        limits::check_size("the file", text.len(), limits::TEXT_BYTES)?;
        let path = self.workspace().write(path, text.as_str().into());
        if !self.is_dry() {
            self.host().file_saved(&path, &text);
        }
        Ok(())
    }

    /// One vector for each of `texts`, from the endpoint `name`. A dry run gets none.
    pub async fn embed(&self, name: &str, texts: &[&str]) -> Result<Vec<Embedding>> {
        let texts = if self.is_dry() { &[] } else { texts };
        let vectors = self.run().engine.client.embed(self.profile(), name, texts);
        Ok(Box::pin(vectors)
            .await?
            .into_iter()
            .map(Embedding::new)
            .collect())
    }

    /// Holds the lock until this node's workflow ends. False if it is held already.
    pub fn take_lock(&self, name: &str) -> bool {
        let guard = self.run().engine.state.locks.take(name, self.host().now());
        guard
            .map(|guard| self.frame.locks.borrow_mut().push(guard))
            .is_some()
    }

    /// For the rest of the turn: in this workflow, its callers and their later children.
    pub fn replace_conversation(&self, messages: Vec<Message>) {
        self.frame.setting.messages.replace(messages.into());
    }
}
