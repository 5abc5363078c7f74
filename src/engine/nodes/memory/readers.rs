//! The nodes that only read what is stored.

use super::{
    CHUNK_BREAK, NO_DOCUMENT, NO_MEMORIES, NO_SUMMARY, NO_TURNS, NONE_MADE, SUMMARY_SEPARATOR,
    join_or, summary_or,
};
use crate::engine::config::Early;
use crate::engine::config::fields::{Extended, FieldRole, fields, key};
use crate::engine::memory::chunks::{newest, recent_turns};
use crate::engine::memory::{FileMemory, Memory};
use crate::engine::nodes::{Declaration, Immediate, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::{Error, Result};

pub const ALL_MEMORIES: NodeType =
    NodeType::new::<AllMemories>("GetCurrentMemoryFromFile", "Gives all file memories.")
        .called("Read all memories", Purpose::Memory);

fields! {
    pub struct AllMemories {
        /// What joins the memories. Default: `--ChunkBreak--`.
        #[label = "Separator"]
        delimiter: Option<String> = key("customDelimiter").common(),
    }
}

impl Immediate for AllMemories {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::FILE_MEMORIES);
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let memories = node.memory().map(Memory::open_file_memories);
        let delimiter = self.delimiter.as_deref().unwrap_or(CHUNK_BREAK);
        Ok(join_or(
            &memories.unwrap_or_default().texts(),
            delimiter,
            NO_MEMORIES,
        ))
    }
}

pub const UNSUMMARISED: NodeType = NodeType::new::<Unsummarised>(
    "ChatSummaryMemoryGatheringTool",
    "Gives the file memories that the summary does not cover yet.",
)
.called("Read memories not yet summarised", Purpose::Memory);

fields! {
    pub struct Unsummarised {
        /// With no discussion id, how many of the last messages stand in for memories. It is required then.
        #[label = "Messages in place of memories"]
        turns: Option<Early<usize>> = key("maxTurnsToPull").common(),
    }
}

impl Immediate for Unsummarised {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::FILE_MEMORIES | Shared::SUMMARY);
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let Some(memory) = node.memory() else {
            return self.recent_turns(node, 0, SUMMARY_SEPARATOR);
        };
        let (memories, summary) = (memory.open_file_memories(), memory.summary());
        let new = memories.unsummarised(summary.as_ref());
        Ok(FileMemory::texts(new).join(SUMMARY_SEPARATOR))
    }
}

impl Unsummarised {
    fn recent_turns(
        &self,
        node: &dyn NodeContext,
        skipped: usize,
        delimiter: &str,
    ) -> Result<String> {
        let count = self.turns.as_ref().ok_or_else(|| {
            let cause = "this field is required when there is no discussion id. Give it a value.";
            Error::config(cause).in_field("maxTurnsToPull")
        })?;
        let turns = recent_turns(&node.conversation(), skipped, node.resolve(count));
        Ok(turns.map_or(NO_TURNS.to_owned(), |turns| turns.join(delimiter)))
    }
}

pub const LAST_MEMORIES: NodeType = NodeType::new::<LastMemories>(
    "RecentMemorySummarizerTool",
    "Gives the newest file memories.",
)
.called("Read the newest memories", Purpose::Memory);

pub type LastMemories = Extended<Unsummarised, Newest>;

fields! {
    pub struct Newest {
        /// How many of the newest memories to give. 0: three; -1: all.
        #[label = "Memories to give"]
        count: Early<i64> = key("maxSummaryChunksFromFile").or("0").common() => FieldRole::AtLeast(-1.0),
        /// What joins them. Default: `--ChunkBreak--`.
        #[label = "Separator"]
        delimiter: Option<String> = key("customDelimiter").common(),
        /// With no discussion id, skip this many of the newest messages.
        #[label = "Newest messages to skip"]
        skipped: Early<usize> = key("lookbackStart").or("0"),
    }
}

impl Immediate for LastMemories {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::FILE_MEMORIES);
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let delimiter = self.own.delimiter.as_deref().unwrap_or(CHUNK_BREAK);
        let Some(memory) = node.memory() else {
            return self
                .base
                .recent_turns(node, node.resolve(&self.own.skipped), delimiter);
        };
        let count = match node.resolve(&self.own.count) {
            0 => 3,
            count => usize::try_from(count).unwrap_or(usize::MAX),
        };
        let memories = memory.open_file_memories();
        Ok(join_or(
            newest(&memories.texts(), count),
            delimiter,
            NONE_MADE,
        ))
    }
}

pub const CURRENT_SUMMARY: NodeType =
    NodeType::new::<CurrentSummary>("GetCurrentSummaryFromFile", "Gives the rolling summary.")
        .called("Read the summary", Purpose::Memory);

fields! {
    pub struct CurrentSummary {}
}

impl Immediate for CurrentSummary {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::SUMMARY);
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        Ok(summary_or(node, NO_SUMMARY))
    }
}

pub const STATE_DOCUMENT: NodeType =
    NodeType::new::<StateDocument>("GetCurrentStateDocument", "Gives the state document.")
        .called("Read the state document", Purpose::Memory);

fields! {
    pub struct StateDocument {}
}

impl Immediate for StateDocument {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::DOCUMENT);
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let document = node.memory().map(Memory::document);
        let document = document.filter(|text| !text.is_empty());
        Ok(document.unwrap_or_else(|| NO_DOCUMENT.to_owned()))
    }
}
