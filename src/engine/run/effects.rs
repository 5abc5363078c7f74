//! A node's side effects: files, locks, embeddings, scripts. In a dry run none of them lasts.

use std::time::Duration;

use futures::future::LocalBoxFuture;

use super::NodeRun;
use crate::engine::conversation::Message;
use crate::engine::documents::Library;
use crate::engine::event::{FileChange, Fingerprint, RunEventKind, SavedFile};
use crate::engine::llm::{Priority, Reply};
use crate::engine::memory::Embedding;
use crate::engine::nodes::context::{EffectContext, NodeContext, STAND_IN_START, WorkflowContext};
use crate::engine::services::Script;
use crate::engine::state::Workspace;
use crate::engine::{Error, Result, limits};

const SCRIPT_TIME: Duration = Duration::from_secs(30);

impl EffectContext for NodeRun {
    fn workspace(&self) -> &Workspace {
        &self.run().runtime.state.workspace
    }

    fn library(&self) -> &Library {
        &self.run().runtime.library
    }

    fn save_file(&self, path: &str, text: String) -> Result<()> {
        let change = FileChange::Replaced {
            before: self.workspace().read(path),
            after: text.clone(),
        };
        self.write_file(path, &text, change)
    }

    fn append_to_file(&self, path: &str, text: &str) -> Result<()> {
        let before = self.workspace().read(path);
        let change = FileChange::Appended {
            offset: before.as_ref().map(String::len),
            text: text.to_owned(),
        };
        self.write_file(path, &(before.unwrap_or_default() + text), change)
    }

    fn embed<'a>(
        &'a self,
        name: &'a str,
        texts: &'a [&'a str],
    ) -> LocalBoxFuture<'a, Result<Vec<Embedding>>> {
        Box::pin(async move {
            let (runtime, profile) = (&self.run().runtime, self.profile());
            let endpoint = profile.endpoint(name)?;
            // It is the stand-in for a missing endpoint, and can only write text.
            if !profile.config.exists(&profile.endpoint_path(name)) {
                return Ok(Vec::new());
            }
            let texts = if self.is_dry() { &[] } else { texts };
            let is_awaited = self.run().priority() == Priority::Foreground && !texts.is_empty();
            let _foreground = is_awaited.then(|| runtime.priorities.foreground(&endpoint.url));
            let (client, on_retry) = (&runtime.client, self.retry_announcer());
            let vectors = client
                .embed_reporting_retries(profile, name, texts, &on_retry)
                .await?;
            Ok(vectors.into_iter().map(Embedding::new).collect())
        })
    }

    fn take_lock(&self, name: &str) -> bool {
        let guard = self.run().runtime.state.locks.take(name, self.host().now());
        guard
            .map(|guard| self.frame.locks.borrow_mut().push(guard))
            .is_some()
    }

    fn replace_conversation(&self, messages: Vec<Message>) {
        self.frame.invocation.messages.replace(messages.into());
    }

    fn recorded(&self, fingerprint: &dyn Fn() -> Fingerprint) -> Option<&Reply> {
        let mut calls = self.run().replay.calls.iter();
        let call = calls.find(|call| call.path == self.path && call.fingerprint == fingerprint());
        call.map(|call| &call.answer)
    }

    fn stand_in(&self) -> String {
        format!("{STAND_IN_START}{}]", self.node().label)
    }
}

impl NodeRun {
    pub(super) async fn script_output(&self, path: &str, arguments: &[&str]) -> Result<String> {
        let failed = |why: &str| Error::config(format!("the script \"{path}\" {why}"));
        let runner = self.run().runtime.script_runner.as_ref().ok_or_else(|| {
            failed("cannot run, since this host has no script runner. Remove the node, or give the engine one.")
        })?;
        let source = self.workspace().read(path);
        let source = &source.ok_or_else(|| failed("is not in the workspace. Add it there."))?;
        if self.is_dry() {
            return Ok(self.stand_in());
        }
        let script = Script {
            path,
            source,
            arguments,
            timeout: SCRIPT_TIME,
            is_from_model: false,
            sandbox: &self.run().runtime.chat_tools.sandbox,
        };
        let output = runner.run(script).await;
        let output = output.map_err(|why| failed(&format!("failed: {why}")))?;
        limits::check_size("the script's result", output.len(), limits::TEXT_BYTES)?;
        Ok(output)
    }

    fn write_file(&self, path: &str, text: &str, change: FileChange) -> Result<()> {
        limits::check_size("the file", text.len(), limits::TEXT_BYTES)?;
        let file = self.workspace().write(path, text.into());
        if !self.is_dry() && self.run().runtime.test_variables.is_none() {
            self.host().file_saved(&file, text);
            self.emit(RunEventKind::FileSaved(SavedFile {
                file,
                change,
                after_reply: self.run().has_replied(),
            }));
        }
        Ok(())
    }
}
