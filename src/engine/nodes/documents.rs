//! The node that searches a folder of documents.

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::declaration::Search;
use super::{Abilities, Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::config::fields::{FieldKind, FieldRole, fields, key};
use crate::engine::config::{Early, FileKind};
use crate::engine::conversation::Role;
use crate::engine::documents::{Collection, Mode, Passage, Query};
use crate::engine::event::{Found, RunEventKind};
use crate::engine::pacer::Pacer;
use crate::engine::search::Ranking;
use crate::engine::state::Shared;
use crate::engine::template::Template;
use crate::engine::{Error, Result};

const NO_MATCH: &str = "No passage of the documents matches.";

pub const DOCUMENT_SEARCH: NodeType = NodeType::new::<DocumentSearch>(
    "DocumentSearch",
    "Gives the passages of a folder of documents that best match a question.",
)
.called("Search documents", Purpose::Documents)
.with(Abilities::NOT_IN_WILMER);

fields! {
    pub struct DocumentSearch {
        /// The workspace folder that holds the documents.
        #[label = "Documents folder"]
        folder: Template = key("folder").required(),
        /// What to search for. Default: the user's last message.
        #[label = "Search for"]
        query: Template = key("query").common(),
        /// The most passages to give.
        #[label = "Most passages"]
        count: Early<usize> = key("count").or("5").common() => FieldRole::AtLeast(1.0),
        /// The most text to give, in tokens. Default: no limit.
        #[label = "Most tokens"]
        tokens: Early<usize> = key("maxTokens"),
        /// `semantic` ranks by meaning, and `hybrid` by both. Default: `hybrid` if there is an embedding endpoint.
        #[label = "Kind of search"]
        mode: String = key("searchMode").kind(FieldKind::Choice(&["keyword", "semantic", "hybrid"])),
        /// The endpoint that gives vectors. Default: the one in the collection's settings.
        #[label = "Embedding model"]
        embedding_endpoint: String = key("embeddingEndpointName").names(FileKind::Endpoint) => FieldRole::Embeddings,
        /// `text` numbers the passages for a model to cite. `json` gives a list of objects.
        #[label = "Output format"]
        format: String = key("outputFormat").kind(FieldKind::Choice(&["text", "json"])).or(r#""text""#),
        /// The number of the first passage. Give a second search a higher one, so that citations tell the two apart.
        #[label = "First citation number"]
        first_number: usize = key("firstNumber").or("1") => FieldRole::AtLeast(1.0),
    }
}

impl Behaviour for DocumentSearch {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::WORKSPACE);
        declaration.searches.push(Search {
            folder: self.folder.clone(),
            embeds: self.mode().is_ok_and(|mode| mode != Mode::Keyword),
            own_endpoint: self.own_endpoint(),
        });
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let (folder, mode, is_json) = (node.fill(&self.folder)?, self.mode()?, self.is_json()?);
            let request = SearchRequest {
                folder: &folder,
                text: &self.query(node)?,
                count: node.resolve(&self.count),
                mode,
                own_endpoint: self.own_endpoint(),
                needs_meaning: !self.mode.trim().is_empty(),
            };
            let mut passages = request.passages(node).await?;
            if let tokens @ 1.. = node.resolve(&self.tokens) {
                Passage::fit(&mut passages, tokens);
            }
            let found = Found {
                first_number: self.first_number,
                passages,
            };
            let output = match is_json {
                true => serde_json::to_string(&found.passages).expect("its keys are strings"),
                false => numbered(&found),
            };
            node.emit(RunEventKind::Found(found));
            Ok(output)
        }
        .boxed_local()
    }
}

impl DocumentSearch {
    fn mode(&self) -> Result<Mode> {
        match &*self.mode.trim().to_lowercase() {
            "" | "hybrid" => Ok(Mode::Hybrid),
            "semantic" => Ok(Mode::Semantic),
            "keyword" => Ok(Mode::Keyword),
            _ => Err(Error::config("write keyword, semantic or hybrid.").in_field("searchMode")),
        }
    }

    fn is_json(&self) -> Result<bool> {
        match &*self.format.trim().to_lowercase() {
            "" | "text" => Ok(false),
            "json" => Ok(true),
            _ => Err(Error::config("write text or json.").in_field("outputFormat")),
        }
    }

    fn own_endpoint(&self) -> Option<String> {
        Some(self.embedding_endpoint.clone()).filter(|name| !name.is_empty())
    }

    fn query(&self, node: &dyn NodeContext) -> Result<String> {
        let own = node.fill(&self.query)?;
        if !own.trim().is_empty() {
            return Ok(own);
        }
        let conversation = node.conversation();
        let last = conversation
            .messages()
            .iter()
            .rfind(|it| it.role == Role::User);
        Ok(last.map(|it| it.content.to_string()).unwrap_or_default())
    }
}

/// The search of a model's tool. Its passages are numbered after those of the node's earlier searches.
pub(super) async fn search_for_model(
    node: &dyn NodeContext,
    folder: &str,
    text: &str,
    earlier_searches: usize,
) -> Result<String> {
    const PASSAGES: usize = 5;
    let request = SearchRequest {
        folder,
        text,
        count: PASSAGES,
        mode: Mode::Hybrid,
        own_endpoint: None,
        needs_meaning: false,
    };
    let found = Found {
        first_number: 1 + earlier_searches * PASSAGES,
        passages: request.passages(node).await?,
    };
    let output = numbered(&found);
    node.emit(RunEventKind::Found(found));
    Ok(output)
}

struct SearchRequest<'a> {
    folder: &'a str,
    text: &'a str,
    count: usize,
    mode: Mode,
    /// Default: the one in the collection's settings.
    own_endpoint: Option<String>,
    /// Whether it is worth a warning if there is no endpoint for embeddings.
    needs_meaning: bool,
}

impl SearchRequest<'_> {
    async fn passages(&self, node: &dyn NodeContext) -> Result<Vec<Passage>> {
        let Self {
            folder,
            text,
            count,
            mode,
            ..
        } = *self;
        let pacer = Pacer::new(node.host());
        let collection = node
            .library()
            .open(node.workspace(), folder.trim(), &pacer, &|_, _| {})
            .await?;
        let is_empty = collection.passage_count() == 0;
        if is_empty {
            node.warn(format!(
                "The workspace has no documents in the folder {folder}. Add some."
            ));
        }
        let by_meaning = match mode == Mode::Keyword || text.trim().is_empty() || is_empty {
            true => None,
            false => self
                .by_meaning(node, &collection)
                .await
                .unwrap_or_else(|error| {
                    node.warn(format!("The search goes by keywords alone: {error}"));
                    None
                }),
        };
        Ok(collection.search(Query {
            text,
            count,
            by_meaning,
            mode,
        }))
    }

    async fn by_meaning(
        &self,
        node: &dyn NodeContext,
        collection: &Collection,
    ) -> Result<Option<Ranking>> {
        let of_collection = collection.settings()?.embedding_endpoint;
        let Some(endpoint) = &self.own_endpoint.clone().or(of_collection) else {
            return match self.needs_meaning {
                false => Ok(None),
                true => Err(Error::config(
                    "it has no endpoint for embeddings. Name one in embeddingEndpointName.",
                )),
            };
        };
        let model = node.profile().endpoint(endpoint)?.model.clone();
        let embed = |texts: Vec<String>| {
            async move {
                node.embed(endpoint, &Vec::from_iter(texts.iter().map(String::as_str)))
                    .await
            }
            .boxed_local()
        };
        collection
            .by_meaning(self.text, self.count, &model, &embed)
            .await
    }
}

fn numbered(found: &Found) -> String {
    let entry = |(number, passage): (usize, &Passage)| {
        format!("[{number}] {}\n{}", passage.label(), passage.text)
    };
    match found.passages.as_slice() {
        [] => NO_MATCH.to_owned(),
        _ => Vec::from_iter(found.numbered().map(entry)).join("\n\n"),
    }
}
