//! The types of node. To add one, write its module and add it to [`NODE_TYPES`].

mod access;
mod files;
mod images;
mod lock;
mod logic;
mod node;
mod pieces;
mod standard;
mod subworkflow;
mod text;
mod web;

use futures::FutureExt;
use futures::future::{self, LocalBoxFuture};

pub use access::{Access, Declaration, Shared};
pub use node::{Common, Node, VariableSettings};
pub use subworkflow::PromptOverrides;

use super::Result;
use super::config::fields::{Field, Fields, Reader};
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
            about,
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
