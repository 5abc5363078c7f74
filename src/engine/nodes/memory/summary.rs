//! The nodes that write the rolling summary.

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::{NO_SUMMARY, SUMMARY_SEPARATOR, summary_or, text_or};
use crate::engine::config::Early;
use crate::engine::config::fields::{Extended, fields, key};
use crate::engine::memory::{FileMemory, Memory, Summary};
use crate::engine::nodes::standard::{Question, Standard};
use crate::engine::nodes::{Abilities, Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::template::Template;
use crate::engine::{Error, Result};

const SO_FAR: &str = "[CHAT_SUMMARY]";
const LATEST: &str = "[LATEST_MEMORIES]";
const OWN_WORDS: &str = "The user has corrected the summary. This holds over any other note:";

pub const SUMMARIZER: NodeType = NodeType::new::<Summarizer>(
    "chatSummarySummarizer",
    "Has a model work new file memories into the rolling summary.",
)
.called("Work memories into the summary", Purpose::Memory);

pub type Summarizer = Extended<Standard, Batching>;

fields! {
    pub struct Batching {
        /// The most memories that one call gets as `[LATEST_MEMORIES]`, beside `[CHAT_SUMMARY]`.
        #[label = "Most memories in a call"]
        most: Early<usize> = key("loopIfMemoriesExceed").or("3").common(),
        /// Fewer new memories than this wait for a later turn.
        #[label = "Fewest new memories"]
        fewest: Early<usize> = key("minMemoriesPerSummary").or("3").common(),
    }
}

impl Behaviour for Summarizer {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::FILE_MEMORIES);
        declaration.writes(Shared::SUMMARY);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            if let Some(memory) = node.memory() {
                node.claim_memory(memory).await;
                let (notes, summary) = (memory.open_file_memories(), memory.valid_summary());
                let is_redone = node.is_rebuilding() || memory.summary_is_outdated();
                // Notes that are read again may hold what the user has since corrected.
                let own_words = is_redone.then(|| memory.own_words_in_summary());
                let own_words = own_words.unwrap_or_default();
                for batch in self.batches(node, notes.unsummarised(summary.as_ref()), is_redone) {
                    self.take_in(node, memory, batch, &own_words).await?;
                }
            }
            Ok(summary_or(node, NO_SUMMARY))
        }
        .boxed_local()
    }
}

impl Summarizer {
    /// When the summary is redone, a short last batch is used too.
    fn batches<'a>(
        &self,
        node: &dyn NodeContext,
        new: &'a [FileMemory],
        is_redone: bool,
    ) -> Vec<&'a [FileMemory]> {
        if !self.base.mentions(node, SO_FAR) && !self.base.mentions(node, LATEST) {
            return Vec::from_iter(Some(new).filter(|new| !new.is_empty()));
        }
        let mut batches: Vec<_> = new.chunks(node.resolve(&self.own.most).max(1)).collect();
        batches.pop_if(|last| last.len() < node.resolve(&self.own.fewest) && !is_redone);
        batches
    }

    async fn take_in(
        &self,
        node: &dyn NodeContext,
        memory: Memory<'_>,
        batch: &[FileMemory],
        own_words: &[String],
    ) -> Result<()> {
        let so_far = text_or(memory.valid_summary(), NO_SUMMARY);
        let mut latest = FileMemory::texts(batch).join(SUMMARY_SEPARATOR);
        if !own_words.is_empty() {
            let own_words = own_words.join("\n");
            latest = format!("{latest}{SUMMARY_SEPARATOR}{OWN_WORDS}\n{own_words}");
        }
        let question = Question {
            conversation: node.conversation(),
            // The reply is the summary at the end, so no single call is streamed to the user.
            responds: node.is_responder() && !node.replies(),
            image: None,
            brackets: &[(SO_FAR, &so_far), (LATEST, &latest)],
        };
        let text = self.base.ask(node, question).await?;
        let anchor = batch.last().map(|note| note.anchor);
        memory.set_summary(Summary { text, anchor }, None);
        node.save_memory().await;
        Ok(())
    }
}

pub const WRITE_SUMMARY: NodeType = NodeType::new::<WriteSummary>(
    "WriteCurrentSummaryToFileAndReturnIt",
    "Stores a text as the rolling summary, and gives it.",
)
.called("Store the summary", Purpose::Memory)
.with(Abilities::ALWAYS_RUNS);

fields! {
    pub struct WriteSummary {
        /// The new summary. It counts as covering all the file memories so far.
        #[label = "Summary"]
        input: Template = key("input").required(),
    }
}

impl Behaviour for WriteSummary {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::FILE_MEMORIES);
        declaration.writes(Shared::SUMMARY);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let Some(memory) = node.memory() else {
                return node.fill(&self.input);
            };
            node.claim_memory(memory).await;
            let memories = memory.open_file_memories();
            let last = memories.all().last().ok_or_else(|| {
                Error::config(
                    "WriteCurrentSummaryToFileAndReturnIt needs a file memory, and this discussion \
                     has none yet. Run it only once a QualityMemory node has made one.",
                )
            })?;
            let text = node.fill(&self.input)?;
            let summary = Summary {
                text: text.clone(),
                anchor: Some(last.anchor),
            };
            memory.set_summary(summary, memory.branch.whole_turn());
            Ok(text)
        }
        .boxed_local()
    }
}
