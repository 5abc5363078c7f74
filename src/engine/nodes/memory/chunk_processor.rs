//! The node that passes each message of a conversation through a workflow, once.

use std::collections::HashSet;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;

use crate::engine::config::FileKind;
use crate::engine::config::fields::{Field, FieldKind, FieldValue, Reader, fields, key};
use crate::engine::memory::Anchor;
use crate::engine::memory::chunks::{self, Chunk};
use crate::engine::nodes::files::EMPTY_FILE;
use crate::engine::nodes::{Behaviour, Declaration, Shared};
use crate::engine::run::{Child, NodeRun};
use crate::engine::state::{Discussion, normalise};
use crate::engine::template::Template;
use crate::engine::{Error, Result};

fields! {
    pub struct ChunkProcessor {
        /// The name of this node's place in the conversation: letters, digits, `.`, `-` and `_`.
        id: CursorId = key("id").required(),
        /// The workflow to run. The chunk is its conversation, and its text is `agent1Input`.
        workflow: String = key("workflowName").names(FileKind::Workflow).required(),
        /// Nodes with the same directory and `id` share their place. No file is written there.
        directory: Template = key("cursorDirectory").required(),
        /// The messages in a chunk. A remainder waits.
        size: AtLeast<1> = key("chunkSize").or("10").common(),
        /// How many of the newest messages are left for later.
        held_back: AtLeast<0> = key("lookbackMessages").or("4").common(),
        /// Values for the workflow, where they are `agent2Input`, `agent3Input` and so on.
        inputs: Vec<Template> = key("scoped_variables"),
        /// The workspace file whose text is the output. Without it the output is a status line.
        return_file: Template = key("returnFile"),
    }
}

impl Behaviour for ChunkProcessor {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::WORKSPACE);
        declaration.writes(Shared::CURSORS);
        declaration.runs("", &self.workflow);
    }

    fn run<'a>(&'a self, node: &'a NodeRun) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let runs = match node.discussion() {
                Some(discussion) => self.process(node, discussion).await?,
                None => 0,
            };
            if self.return_file.source().is_empty() {
                return Ok(format!("Chunks processed for {}: {runs}.", self.id.0));
            }
            Ok(
                match node.workspace().find(&node.fill(&self.return_file)?) {
                    Some(text) if text.is_empty() => EMPTY_FILE.to_owned(),
                    text => text.unwrap_or_default(),
                },
            )
        }
        .boxed_local()
    }
}

impl ChunkProcessor {
    /// Returns how often the workflow ran.
    async fn process(&self, node: &NodeRun, discussion: &Discussion) -> Result<usize> {
        let cursor = format!("{}/{}", normalise(&node.fill(&self.directory)?), self.id.0);
        node.claim_memory(discussion).await;
        let passed = discussion.cursors.get().get(&cursor).cloned();
        let passed: HashSet<_> = passed.into_iter().flatten().collect();
        let conversation = node.conversation();
        let messages = Vec::from_iter(conversation.messages());
        let new = chunks::after_known(&messages, self.held_back.0, &|a| passed.contains(&a));
        if new.len() < self.size.0 {
            return Ok(0);
        }

        let workflow = node.profile().workflow("", &self.workflow)?;
        let inputs = node.fill_all(&self.inputs)?;
        for run in new.chunks_exact(self.size.0) {
            let text = chunks::join(&Chunk::each(&conversation, run));
            let child = Child {
                inputs: [&[text.into()], &*inputs].concat(),
                messages: Some(run.iter().copied().cloned().collect()),
                ..Child::default()
            };
            node.run_workflow(workflow.clone(), child).await?;
            let last = run.last().copied().map(Anchor::of);
            let cursors = &discussion.cursors;
            cursors.update(|all| all.entry(cursor.clone()).or_default().extend(last));
            node.save_memory().await;
        }
        Ok(new.len() / self.size.0)
    }
}

#[derive(Default)]
struct CursorId(String);

impl FieldValue for CursorId {
    const KIND: FieldKind = FieldKind::Text;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let id = String::parse(value, field, reader)?;
        if id.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c)) {
            return Ok(Self(id));
        }
        Err(Error::config(
            "use only letters, digits, \".\", \"-\" and \"_\".",
        ))
    }
}

#[derive(Default)]
struct AtLeast<const LEAST: i64>(usize);

impl<const LEAST: i64> FieldValue for AtLeast<LEAST> {
    const KIND: FieldKind = FieldKind::Integer;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let is_fraction = value.as_f64().is_some_and(|number| number.fract() != 0.0);
        if is_fraction || i64::parse(value, field, reader)? < LEAST {
            let cause = format!("this must be a whole number of {LEAST} or more.");
            return Err(Error::config(cause));
        }
        usize::parse(value, field, reader).map(Self)
    }
}
