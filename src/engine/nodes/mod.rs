//! The types of node. To add one, write its module and add it to [`NODE_TYPES`].

mod access;
mod files;
mod images;
mod lock;
mod logic;
mod memory;
mod node;
mod pieces;
mod standard;
mod subworkflow;
mod text;
mod uses;
mod web;

use futures::FutureExt;
use futures::future::{self, LocalBoxFuture};

pub use access::{Access, Declaration, Shared};
pub use memory::{CompactorSettings, PassSettings};
pub use node::{Common, Node, VariableSettings};
pub use subworkflow::PromptOverrides;
pub use uses::{EndpointUse, Uses};

use super::Result;
use super::config::fields::{Field, Fields, Reader, help_text};
use super::run::NodeRun;

pub const NODE_TYPES: &[NodeType] = &[
    NodeType::new::<standard::Standard>(
        "Standard",
        "Fills in a prompt, sends it to a model, and gives the cleaned reply.",
    ),
    NodeType::new::<subworkflow::CustomWorkflow>(
        "CustomWorkflow",
        "Runs another workflow, and gives the output of its responder.",
    ),
    NodeType::new::<subworkflow::ConditionalCustomWorkflow>(
        "ConditionalCustomWorkflow",
        "Chooses a workflow by a key, and runs it.",
    ),
    NodeType::new::<lock::WorkflowLock>(
        "WorkflowLock",
        "Stops the workflow here if another run holds the same lock.",
    ),
    NodeType::new::<images::ImageProcessor>(
        "ImageProcessor",
        "Has a model describe each image of the conversation.",
    ),
    NodeType::new::<text::StaticResponse>(
        "StaticResponse",
        "Gives a filled-in text, with no model.",
    ),
    NodeType::new::<text::StringConcatenator>("StringConcatenator", "Joins several texts."),
    NodeType::new::<text::JsonExtractor>(
        "JsonExtractor",
        "Gives one value of a JSON object; nothing if it is not there.",
    ),
    NodeType::new::<text::TagTextExtractor>(
        "TagTextExtractor",
        "Gives the text between an opening and a closing tag.",
    ),
    NodeType::new::<text::DelimitedChunker>(
        "DelimitedChunker",
        "Keeps the first or the last pieces of a text.",
    ),
    NodeType::new::<logic::Conditional>("Conditional", "Gives TRUE or FALSE."),
    NodeType::new::<logic::ArithmeticProcessor>(
        "ArithmeticProcessor",
        "Adds, subtracts, multiplies or divides two numbers.",
    ),
    NodeType::new::<files::GetCustomFile>("GetCustomFile", "Gives the text of a workspace file."),
    NodeType::new::<files::SaveCustomFile>("SaveCustomFile", "Writes or edits a workspace file."),
    NodeType::new::<memory::QualityMemory>(
        "QualityMemory",
        "Turns new messages into file memories, or into vector memories in vector mode.",
    ),
    NodeType::new::<memory::Summarizer>(
        "chatSummarySummarizer",
        "Has a model work new file memories into the rolling summary.",
    ),
    NodeType::new::<memory::FullChatSummary>(
        "FullChatSummary",
        "Makes file memories, brings the summary up to date, and gives it.",
    ),
    NodeType::new::<memory::CurrentSummary>(
        "GetCurrentSummaryFromFile",
        "Gives the rolling summary.",
    ),
    NodeType::new::<memory::WriteSummary>(
        "WriteCurrentSummaryToFileAndReturnIt",
        "Stores a text as the rolling summary, and gives it.",
    ),
    NodeType::new::<memory::Unsummarised>(
        "ChatSummaryMemoryGatheringTool",
        "Gives the file memories that the summary does not cover yet.",
    ),
    NodeType::new::<memory::AllMemories>("GetCurrentMemoryFromFile", "Gives all file memories."),
    NodeType::new::<memory::LastMemories>(
        "RecentMemorySummarizerTool",
        "Gives the newest file memories.",
    ),
    NodeType::new::<memory::RecentMemory>(
        "RecentMemory",
        "Makes file memories, then runs the user's workflow for recent memories.",
    ),
    NodeType::new::<memory::ConversationMemory>(
        "ConversationMemory",
        "Runs the user's workflow for conversation memory.",
    ),
    NodeType::new::<memory::VectorMemorySearch>(
        "VectorMemorySearch",
        "Gives the vector memories that best match some keywords, or their meaning.",
    ),
    NodeType::new::<memory::StateDocument>("GetCurrentStateDocument", "Gives the state document."),
    NodeType::new::<memory::ContextCompactor>(
        "ContextCompactor",
        "Gives two summaries of the messages before the recent ones.",
    ),
    NodeType::new::<memory::ChunkProcessor>(
        "ConversationChunkProcessor",
        "Runs a workflow once for each new run of messages.",
    ),
    NodeType::new::<memory::KeywordSearch>(
        "ConversationalKeywordSearchPerformerTool",
        "Gives the parts of the conversation, or the file memories, that hold some words.",
    ),
    NodeType::new::<memory::KeywordSearch>(
        "MemoryKeywordSearchPerformerTool",
        "Another name for ConversationalKeywordSearchPerformerTool.",
    ),
    NodeType::new::<memory::SlowRag>(
        "SlowButQualityRAG",
        "Asks a model about each piece of a text, and joins the replies.",
    ),
    NodeType::new::<web::WebFetch>(
        "WebFetch",
        "Makes an HTTP request. The server must allow the page's origin.",
    ),
    NodeType::new::<web::BestFullArticle>(
        "OfflineWikiApiBestFullArticle",
        "Gives the offline wiki's best article for a query.",
    ),
    NodeType::new::<web::FullArticle>(
        "OfflineWikiApiFullArticle",
        "Gives the offline wiki's first article for a query.",
    ),
    NodeType::new::<web::TopNFullArticles>(
        "OfflineWikiApiTopNFullArticles",
        "Gives the offline wiki's best few articles, with their titles.",
    ),
    NodeType::new::<web::PartialArticle>(
        "OfflineWikiApiPartialArticle",
        "Gives summaries from the offline wiki, with their titles.",
    ),
    NodeType::new::<web::QuickSearch>(
        "OfflineResearcherApiQuickSearch",
        "Has the offline researcher answer a question quickly.",
    ),
    NodeType::new::<web::DeepResearch>(
        "OfflineResearcherApiDeepResearch",
        "Has the offline researcher answer a question in depth.",
    ),
];

/// WilmerAI's types that Tabloom does not run, and why.
const UNAVAILABLE: [(&str, &str); 3] = [
    ("PythonModule", "a page cannot run Python"),
    (
        "CurlCommand",
        "a page cannot start programs, though WebFetch may do instead",
    ),
    ("MCPToolCall", "Tabloom has no MCP client"),
];

/// What a node of some type does.
pub(crate) trait Behaviour {
    /// Says what it reads and writes, beyond what its templates name.
    fn declare(&self, _declaration: &mut Declaration) {}

    fn run<'a>(&'a self, node: &'a NodeRun) -> LocalBoxFuture<'a, Result<String>>;
}

/// The behaviour of a node that never waits.
trait Immediate {
    fn declare(&self, _declaration: &mut Declaration) {}

    fn output(&self, node: &NodeRun) -> Result<String>;
}

impl<T: Immediate> Behaviour for T {
    fn declare(&self, declaration: &mut Declaration) {
        Immediate::declare(self, declaration);
    }

    fn run<'a>(&'a self, node: &'a NodeRun) -> LocalBoxFuture<'a, Result<String>> {
        future::ready(self.output(node)).boxed_local()
    }
}

/// Some nodes answer a bad field with a sentence in place of a result, and the workflow goes on.
fn note_on_missing(field: &str) -> String {
    format!("The field {field} is missing or empty, so this node did nothing.")
}

pub struct NodeType {
    /// The value of `type`.
    pub name: &'static str,
    pub about: &'static str,
    own_fields: [&'static [Field]; 2],
    read: fn(&mut Reader) -> Box<dyn Behaviour>,
}

impl NodeType {
    const fn new<T: Fields + Behaviour + 'static>(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about: help_text(about),
            own_fields: [T::BASE_FIELDS, T::FIELDS],
            read: |reader| Box::new(reader.read::<T>()),
        }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        NODE_TYPES.iter().find(|known| known.name == name)
    }

    /// Its fields without those that every node has.
    pub fn own_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.own_fields.into_iter().flatten()
    }

    /// All its fields, in the order of a form.
    pub fn fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        let shared = Common::FIELDS.iter().chain(VariableSettings::FIELDS);
        self.own_fields().chain(shared)
    }
}
