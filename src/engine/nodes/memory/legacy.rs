//! WilmerAI's older search nodes, which need no vector memories.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;

use super::CHUNK_BREAK;
use super::settings::Writer;
use crate::engine::Result;
use crate::engine::config::fields::{Extended, FieldKind, fields, key};
use crate::engine::config::{Choice, Early, Typed};
use crate::engine::memory::Memory;
use crate::engine::memory::chunks::{excerpts, newest, unlabel, without_newest};
use crate::engine::memory::keywords::Keywords;
use crate::engine::nodes::{Behaviour, Declaration, Immediate, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::template::Template;

const MEMORIES: &str = "RecentMemories";
const MOST_RESULTS: usize = 10;
/// The labels in this many of the last messages are taken for speakers' names.
const SPEAKER_MESSAGES: usize = 10;
/// A prompt tends to hold this many of the newest memories anyway.
const SHOWN_MEMORIES: usize = 3;

pub const KEYWORD_SEARCH: NodeType = NodeType::new::<KeywordSearch>(
    "ConversationalKeywordSearchPerformerTool",
    "Gives the parts of the conversation, or the file memories, that hold some words.",
)
.called("Find words in the conversation", Purpose::Memory);

pub const MEMORY_KEYWORD_SEARCH: NodeType = NodeType::new::<KeywordSearch>(
    "MemoryKeywordSearchPerformerTool",
    "Another name for ConversationalKeywordSearchPerformerTool.",
)
.called("Find words in memories", Purpose::Memory);

fields! {
    pub struct KeywordSearch {
        /// The words to look for. Speakers' names do not count.
        #[label = "Keywords"]
        keywords: Template = key("keywords").required(),
        /// What is searched: the conversation, or the file memories.
        #[label = "Search in"]
        target: Choice = key("searchTarget")
            .kind(FieldKind::Choice(&["CurrentConversation", MEMORIES]))
            .or(r#""CurrentConversation""#)
            .common(),
        /// Search only this many of the newest messages. 0: all but the newest.
        #[label = "Messages to search"]
        lookback: Early<usize> = key("lookbackStartTurn").or("0"),
    }
}

impl Immediate for KeywordSearch {
    fn declare(&self, declaration: &mut Declaration) {
        if self.target.0 == MEMORIES {
            declaration.reads(Shared::FILE_MEMORIES);
        }
    }

    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let conversation = node.conversation();
        let recent = conversation.chat_view().last(SPEAKER_MESSAGES).in_order();
        let keywords = Keywords::new(&node.fill(&self.keywords)?, &recent);
        if self.target.0 == MEMORIES {
            let memories = node.memory().map(Memory::open_file_memories);
            let memories = memories.unwrap_or_default();
            let texts = memories.texts();
            let searched = match without_newest(&texts, SHOWN_MEMORIES) {
                [] => &texts,
                older => older,
            };
            let mut found = searched
                .iter()
                .copied()
                .filter(|text| keywords.are_in(text));
            return Ok(results(&mut found, "\n\n"));
        }
        let messages = conversation.messages();
        let searched = match node.resolve(&self.lookback) {
            count if messages.len() <= count => &[],
            0 => without_newest(messages, 1),
            count => newest(messages, count),
        };
        let chunks = excerpts(&conversation, searched);
        Ok(results(&mut keywords.rank(&chunks), CHUNK_BREAK))
    }
}

fn results(found: &mut dyn Iterator<Item = &str>, separator: &str) -> String {
    Vec::from_iter(found.take(MOST_RESULTS).map(unlabel)).join(separator)
}

pub const SLOW_RAG: NodeType = NodeType::new::<SlowRag>(
    "SlowButQualityRAG",
    "Asks a model about each piece of a text, and joins the replies.",
)
.called("Ask about each piece of a text", Purpose::Models);

pub type SlowRag = Extended<Writer, Pieces>;

fields! {
    pub struct Pieces {
        /// The text to ask about. Each piece between `--ChunkBreak--` marks is a `[TextChunk]`.
        #[label = "Text"]
        target: Template = key("ragTarget").required(),
        /// Any value. It changes nothing.
        #[label = "Kind, unused"]
        _kind: Typed<Value> = key("ragType").required(),
    }
}

impl Behaviour for SlowRag {
    fn declare(&self, declaration: &mut Declaration) {
        self.base.declare(None, declaration);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let Some(memory) = node.memory() else {
                return Ok(String::new());
            };
            let target = node.fill(&self.own.target)?;
            let pieces: Vec<_> = target.split(CHUNK_BREAK).collect();
            let variables = &node.node().variable_settings;
            let replies = self.base.write(node, memory, None, variables, &pieces);
            Ok(replies.await?.concat())
        }
        .boxed_local()
    }
}
