//! The types of node. To add one, write its module and add it to `DEFINITIONS`.

mod access;
pub(crate) mod context;
mod declaration;
mod documents;
mod files;
mod images;
pub(crate) mod keys;
mod lock;
mod logic;
mod memory;
mod nested;
mod node;
mod node_type;
mod outside;
mod pieces;
mod purpose;
mod references;
mod standard;
mod subworkflow;
mod text;
mod tools;
mod uses;
mod web;
mod workflow;

use futures::FutureExt;
use futures::future::{self, LocalBoxFuture};

pub use access::Access;
pub use context::NodeContext;
pub use declaration::Declaration;
pub(crate) use declaration::Search;
pub use memory::{CompactorSettings, PassSettings};
pub(crate) use nested::{ListId, NodeId, Slot};
pub use node::{Common, Node, VariableSettings};
pub(crate) use node_type::Abilities;
pub use node_type::NodeType;
pub(crate) use purpose::Purpose;
pub(crate) use references::{Callee, FieldText, ModelUse, WorkflowCall, inputs_of};
pub(crate) use standard::STANDARD;
pub use subworkflow::PromptOverrides;
pub use uses::{EndpointUse, Uses};
pub(crate) use web::curl;
pub use workflow::Workflow;

pub use crate::released::engine::nodes::*;

use super::Result;
use super::parts::split;
use super::template::Template;

/// The built-in node types, in the order of the reference.
pub const NODE_TYPES: &[NodeType] = &{
    let mut types = [STANDARD; DEFINITIONS.len()];
    // Standard comes first, and alone keeps its reader.
    let mut index = 1;
    while index < types.len() {
        types[index] = DEFINITIONS[index].without_reader();
        index += 1;
    }
    types
};

split!(extras, pub(super) readable_types: &'static [NodeType] = DEFINITIONS);

const DEFINITIONS: &[NodeType] = &[
    standard::STANDARD,
    nested::CHOOSE,
    nested::REPEAT,
    subworkflow::CUSTOM_WORKFLOW,
    subworkflow::CONDITIONAL_CUSTOM_WORKFLOW,
    lock::WORKFLOW_LOCK,
    images::IMAGE_PROCESSOR,
    text::STATIC_RESPONSE,
    text::STRING_CONCATENATOR,
    text::JSON_EXTRACTOR,
    text::TAG_TEXT_EXTRACTOR,
    text::DELIMITED_CHUNKER,
    logic::CONDITIONAL,
    logic::ARITHMETIC_PROCESSOR,
    files::GET_CUSTOM_FILE,
    files::SAVE_CUSTOM_FILE,
    documents::DOCUMENT_SEARCH,
    memory::QUALITY_MEMORY,
    memory::SUMMARIZER,
    memory::FULL_CHAT_SUMMARY,
    memory::CURRENT_SUMMARY,
    memory::WRITE_SUMMARY,
    memory::UNSUMMARISED,
    memory::ALL_MEMORIES,
    memory::LAST_MEMORIES,
    memory::RECENT_MEMORY,
    memory::CONVERSATION_MEMORY,
    memory::VECTOR_MEMORY_SEARCH,
    memory::STATE_DOCUMENT,
    memory::CONTEXT_COMPACTOR,
    memory::CHUNK_PROCESSOR,
    memory::KEYWORD_SEARCH,
    memory::MEMORY_KEYWORD_SEARCH,
    memory::SLOW_RAG,
    tools::MCP_TOOL_CALL,
    tools::PYTHON_MODULE,
    web::WEB_FETCH,
    web::CURL_COMMAND,
    web::BEST_FULL_ARTICLE,
    web::FULL_ARTICLE,
    web::TOP_N_FULL_ARTICLES,
    web::PARTIAL_ARTICLE,
    web::QUICK_SEARCH,
    web::DEEP_RESEARCH,
];

/// The types that most workflows are made of, which the editor offers first, each with other words
/// that people search for it by.
pub(crate) const COMMON_TYPES: [(&NodeType, &str); 6] = [
    (
        &standard::STANDARD,
        "prompt llm ai reply answer write translate summarize judge review check",
    ),
    (
        &nested::CHOOSE,
        "if else condition switch route router classify decide branch",
    ),
    (
        &nested::REPEAT,
        "loop while retry again improve revise until",
    ),
    (&documents::DOCUMENT_SEARCH, "rag retrieve knowledge pdf"),
    (
        &text::STATIC_RESPONSE,
        "fixed static constant message reply output",
    ),
    (
        &subworkflow::CUSTOM_WORKFLOW,
        "call include subworkflow reuse",
    ),
];

/// What the nodes of one type do. A type that never awaits implements [`Immediate`] instead.
pub trait Behaviour {
    /// Says what the node reads, writes, runs and contacts, beyond what its fields name.
    fn declare(&self, _declaration: &mut Declaration) {}

    /// The templates that it fills in on every run. With these, a turn that is sure to pass its
    /// limit on text is refused before any node starts.
    fn always_fills(&self) -> Vec<&Template> {
        Vec::new()
    }

    /// Gives the node's output. The engine adds the file and the node to an error.
    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>>;
}

/// The [`Behaviour`] of a node type that only computes.
pub trait Immediate {
    /// See [`Behaviour::declare`].
    fn declare(&self, _declaration: &mut Declaration) {}

    /// Gives the node's output.
    fn output(&self, node: &dyn NodeContext) -> Result<String>;
}

impl<T: Immediate> Behaviour for T {
    fn declare(&self, declaration: &mut Declaration) {
        Immediate::declare(self, declaration);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        future::ready(self.output(node)).boxed_local()
    }
}

/// Some nodes answer a bad field with a sentence in place of a result, and the workflow goes on.
fn note_on_missing(field: &str) -> String {
    format!("The field {field} is missing or empty, so this node did nothing.")
}
