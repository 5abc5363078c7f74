//! The node that searches the vector memories.

use chrono::DateTime;
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;

use super::NO_MATCH;
use crate::engine::Result;
use crate::engine::config::fields::{FieldKind, FieldRole, fields, key};
use crate::engine::config::{Early, FileKind, Printed, Typed};
use crate::engine::memory::VectorMemory;
use crate::engine::memory::search::{Meaning, Search, split_keywords};
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::template::Template;

pub const VECTOR_MEMORY_SEARCH: NodeType = NodeType::new::<VectorMemorySearch>(
    "VectorMemorySearch",
    "Gives the vector memories that best match some keywords, or their meaning.",
)
.called("Search memories", Purpose::Memory);

fields! {
    pub struct VectorMemorySearch {
        /// The keywords, with `;` between them. Each is a phrase.
        #[label = "Keywords"]
        input: Template = key("input").common(),
        /// The most memories to give.
        #[label = "Most memories"]
        limit: Early<usize> = key("limit").or("5").common(),
        /// `semantic` ranks by meaning, and `hybrid` by both. They need `embeddingEndpointName`.
        #[label = "Kind of search"]
        mode: Printed = key("searchMode")
            .kind(FieldKind::Choice(&["keyword", "semantic", "hybrid"]))
            .or(r#""keyword""#)
            .common(),
        /// The endpoint that gives the query's vector. Its model must be that of the memories' vectors.
        #[label = "Embedding model"]
        embedding_endpoint: String = key("embeddingEndpointName").names(FileKind::Endpoint) => FieldRole::Embeddings,
        /// The text to search for by meaning. Default: the keywords.
        #[label = "Meaning to search for"]
        query: Template = key("semanticQuery"),
        /// Five weights: of the title, the summary, the entities, the key phrases and the text.
        #[label = "Ranking weights"]
        weights: Typed<Value> = key("bm25Weights") => FieldRole::Numbers,
        /// Rank newer memories higher among those that match the keywords.
        #[label = "Prefer newer memories"]
        recency: bool = key("useRecencyScoring"),
        /// Put the day on which it was stored before each memory.
        #[label = "Show dates"]
        dates: bool = key("includeDates"),
        /// Search again for the entities in the results, and keep room for what that finds.
        #[label = "Follow names in the results"]
        expand_entities: bool = key("useEntityExpansion"),
    }
}

impl Behaviour for VectorMemorySearch {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::VECTOR_MEMORIES);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let Some(memory) = node.memory() else {
                return Ok(NO_MATCH.to_owned());
            };
            let input = node.fill(&self.input)?;
            let search = Search {
                meaning: self.meaning(node, &input).await?,
                memories: &memory.vector_memories(),
                keywords: split_keywords(&input),
                limit: node.resolve(&self.limit),
                weights: self.weights().unwrap_or([1.0; 5]),
                recency_from: self.recency.then(|| node.host().now().timestamp()),
                expand_entities: self.expand_entities,
            };
            let found = search.results().into_iter().map(|m| self.written(m));
            Ok(match Vec::from_iter(found).as_slice() {
                [] => NO_MATCH.to_owned(),
                texts => texts.join("\n\n---\n\n"),
            })
        }
        .boxed_local()
    }
}

impl VectorMemorySearch {
    /// None if the search is to go by keywords alone.
    async fn meaning(&self, node: &dyn NodeContext, input: &str) -> Result<Option<Meaning>> {
        let (mode, endpoint) = (self.mode.0.trim().to_lowercase(), &self.embedding_endpoint);
        if !matches!(&*mode, "semantic" | "hybrid") || endpoint.is_empty() {
            return Ok(None);
        }
        let (own, keywords) = (node.fill(&self.query)?, input.replace(';', " "));
        let Some(query) = [own.trim(), keywords.trim()]
            .into_iter()
            .find(|q| !q.is_empty())
        else {
            return Ok(None);
        };
        let mut embeddings = node
            .embed(endpoint, &[query])
            .await
            .unwrap_or_else(|error| {
                node.warn(format!("The search goes by keywords alone: {error}"));
                Vec::new()
            });
        Ok(embeddings.pop().and_then(|embedding| {
            Some(Meaning {
                model: node.profile().endpoint(endpoint).ok()?.model.clone(),
                embedding,
                hybrid: mode == "hybrid",
            })
        }))
    }

    fn weights(&self) -> Option<[f64; 5]> {
        let numbers = self.weights.0.as_array()?.iter().map(Value::as_f64);
        numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn written(&self, memory: &VectorMemory) -> String {
        match DateTime::from_timestamp(memory.stored_at, 0).filter(|_| self.dates) {
            Some(time) => format!("[{}] {}", time.format("%Y-%m-%d"), memory.fact.text),
            None => memory.fact.text.clone(),
        }
    }
}
