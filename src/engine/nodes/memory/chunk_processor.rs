//! The node that passes each message of a conversation through a workflow, once.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;

use crate::engine::config::FileKind;
use crate::engine::config::fields::{Field, FieldKind, FieldRole, FieldValue, Reader, fields, key};
use crate::engine::memory::Memory;
use crate::engine::memory::chunks::Messages;
use crate::engine::nodes::context::Child;
use crate::engine::nodes::files::EMPTY_FILE;
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::{Shared, normalise};
use crate::engine::template::Template;
use crate::engine::{Error, Result};

pub const CHUNK_PROCESSOR: NodeType = NodeType::new::<ChunkProcessor>(
    "ConversationChunkProcessor",
    "Runs a workflow once for each new run of messages.",
)
.called("Run a workflow on new messages", Purpose::Memory);

fields! {
    pub struct ChunkProcessor {
        /// The name of this node's place in the conversation: letters, digits, `.`, `-` and `_`.
        #[label = "Name of its place"]
        id: CursorId = key("id").required(),
        /// The workflow to run. The chunk is its conversation, and its text is `agent1Input`.
        #[label = "Workflow"]
        workflow: String = key("workflowName").names(FileKind::Workflow).required(),
        /// Nodes with the same directory and `id` share their place. No file is written there.
        #[label = "Group of its place"]
        directory: Template = key("cursorDirectory").required(),
        /// The messages in a chunk. A remainder waits.
        #[label = "Messages in a chunk"]
        size: AtLeast<1> = key("chunkSize").or("10").common(),
        /// How many of the newest messages are left for later.
        #[label = "Newest messages to leave"]
        held_back: AtLeast<0> = key("lookbackMessages").or("4").common(),
        /// Values for the workflow, where they are `agent2Input`, `agent3Input` and so on.
        #[label = "Inputs"]
        inputs: Vec<Template> = key("scoped_variables") => FieldRole::Inputs { first: 2 },
        /// The workspace file whose text is the output. Without it the output is a status line.
        #[label = "Output file"]
        return_file: Template = key("returnFile"),
    }
}

impl Behaviour for ChunkProcessor {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::WORKSPACE);
        declaration.writes(Shared::CURSORS);
        declaration.runs("", &self.workflow);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let runs = match node.memory() {
                Some(memory) => self.process(node, memory).await?,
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
    async fn process(&self, node: &dyn NodeContext, memory: Memory<'_>) -> Result<usize> {
        let cursor = format!("{}/{}", normalise(&node.fill(&self.directory)?), self.id.0);
        node.claim_memory(memory).await;
        let conversation = node.conversation();
        let all = Vec::from_iter(conversation.messages());
        let messages = Messages::new(&conversation, all, memory.branch, self.held_back.0);
        let new = messages.after(&memory.processor_progress(&cursor).ends, 1);
        if new.len() < self.size.0 {
            return Ok(0);
        }

        let workflow = node.profile().workflow("", &self.workflow)?;
        let inputs = node.fill_all(&self.inputs)?;
        let runs = new.len() / self.size.0;
        for start in new.step_by(self.size.0).take(runs) {
            let run = start..start + self.size.0;
            let child = Child {
                inputs: [&[messages.text(run.clone()).into()], &*inputs].concat(),
                messages: Some(messages.get(run.clone()).iter().copied().cloned().collect()),
                ..Child::default()
            };
            node.run_child(workflow.clone(), child).await?;
            // The files that the workflow wrote belong to this reply, so the cursor does too.
            let last = memory.branch.tie_to_reply(messages.anchor(run.end - 1));
            let cursors = &memory.stored.cursors;
            cursors.update(|all| all.entry(cursor.clone()).or_default().push(last));
            node.save_memory().await;
        }
        Ok(runs)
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
