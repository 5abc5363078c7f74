//! The nodes that write the rolling summary.

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::{NO_SUMMARY, SUMMARY_SEPARATOR, summary_or};
use crate::engine::config::Early;
use crate::engine::config::fields::{Extended, fields, key};
use crate::engine::memory::{FileMemory, Summary};
use crate::engine::nodes::standard::{Question, Standard};
use crate::engine::nodes::{Behaviour, Declaration, Shared};
use crate::engine::run::NodeRun;
use crate::engine::state::Discussion;
use crate::engine::template::Template;
use crate::engine::{Error, Result};

const SO_FAR: &str = "[CHAT_SUMMARY]";
const LATEST: &str = "[LATEST_MEMORIES]";

pub type Summarizer = Extended<Standard, Batching>;

fields! {
    pub struct Batching {
        /// The most memories that one call gets as `[LATEST_MEMORIES]`, beside `[CHAT_SUMMARY]`.
        most: Early<usize> = key("loopIfMemoriesExceed").or("3").common(),
        /// Fewer new memories than this wait for a later turn.
        fewest: Early<usize> = key("minMemoriesPerSummary").or("3").common(),
    }
}

impl Behaviour for Summarizer {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::FILE_MEMORIES);
        declaration.writes(Shared::SUMMARY);
    }

    fn run<'a>(&'a self, node: &'a NodeRun) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            if let Some(discussion) = node.discussion() {
                node.claim_memory(discussion).await;
                let (memories, summary) =
                    (discussion.open_file_memories(), discussion.summary.get());
                for batch in self.batches(node, memories.unsummarised(Option::as_ref(&summary))) {
                    self.take_in(node, discussion, batch).await?;
                }
            }
            Ok(summary_or(node.discussion(), NO_SUMMARY))
        }
        .boxed_local()
    }
}

impl Summarizer {
    fn batches<'a>(&self, node: &NodeRun, new: &'a [FileMemory]) -> Vec<&'a [FileMemory]> {
        if !self.base.mentions(node, SO_FAR) && !self.base.mentions(node, LATEST) {
            return Vec::from_iter(Some(new).filter(|new| !new.is_empty()));
        }
        let mut batches: Vec<_> = new.chunks(node.resolve(&self.own.most).max(1)).collect();
        batches.pop_if(|last| last.len() < node.resolve(&self.own.fewest) && !node.is_rebuilding());
        batches
    }

    async fn take_in(
        &self,
        node: &NodeRun,
        discussion: &Discussion,
        batch: &[FileMemory],
    ) -> Result<()> {
        let so_far = summary_or(Some(discussion), NO_SUMMARY);
        let latest = FileMemory::texts(batch).join(SUMMARY_SEPARATOR);
        let question = Question {
            conversation: node.conversation(),
            // The reply is the summary at the end, so no single call is streamed to the user.
            responds: node.is_responder() && !node.replies(),
            image: None,
            brackets: &[(SO_FAR, &so_far), (LATEST, &latest)],
        };
        let text = self.base.ask(node, question).await?;
        let anchor = batch.last().map(|memory| memory.anchor);
        discussion.summary.set(Some(Summary { text, anchor }));
        node.save_memory().await;
        Ok(())
    }
}

fields! {
    pub struct WriteSummary {
        /// The new summary. It counts as covering all the file memories so far.
        input: Template = key("input").required(),
    }
}

impl Behaviour for WriteSummary {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::FILE_MEMORIES);
        declaration.writes(Shared::SUMMARY);
    }

    fn run<'a>(&'a self, node: &'a NodeRun) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let Some(discussion) = node.discussion() else {
                return node.fill(&self.input);
            };
            node.claim_memory(discussion).await;
            let memories = discussion.open_file_memories();
            let last = memories.all().last().ok_or_else(|| {
                Error::config(
                    "WriteCurrentSummaryToFileAndReturnIt needs a file memory, and this discussion \
                     has none yet. Run it only once a QualityMemory node has made one.",
                )
            })?;
            let text = node.fill(&self.input)?;
            discussion.summary.set(Some(Summary {
                text: text.clone(),
                anchor: Some(last.anchor),
            }));
            Ok(text)
        }
        .boxed_local()
    }
}
