//! The vector pass: new messages become facts, their vectors, and the state document.

use super::run_named;
use super::settings::PassSettings;
use crate::engine::memory::chunks::{self, Chunk, newest, without_newest};
use crate::engine::memory::read_facts;
use crate::engine::nodes::{Declaration, EndpointUse, Shared};
use crate::engine::run::NodeRun;
use crate::engine::state::Discussion;
use crate::engine::{Error, Result};

const SYSTEM_PROMPT: &str =
    "You pick out the facts in a conversation that are worth remembering, and answer in JSON.";
const PROMPT: &str = r#"<conversation>
[TextChunk]
</conversation>

List the lasting facts in this part of a conversation: people, places, preferences, plans and decisions. Answer with only a JSON list that has one object for each fact, or with [] if there is none:

[{"title": "a few words", "summary": "the fact, in a sentence that stands alone", "entities": ["the names in it"], "key_phrases": ["words that someone would search for"]}]"#;
/// A document up to this many characters may shrink freely.
const SHORT_DOCUMENT: usize = 500;

pub fn declare(settings: &PassSettings, declaration: &mut Declaration) {
    declaration.writes(Shared::VECTOR_MEMORIES | Shared::DOCUMENT);
    let own = &settings.vector;
    if own.workflow.is_empty() {
        settings.extractor().declare(declaration);
    } else {
        declaration.runs("", &own.workflow);
    }
    if !own.embedding_endpoint.is_empty() {
        declaration.uses.endpoints.push(EndpointUse {
            file: settings.path.clone(),
            endpoint: ("embeddingEndpointName", own.embedding_endpoint.clone()),
            preset: None,
        });
    }
    if let Some(name) = settings.document_workflow() {
        declaration.runs("", name);
    }
}

/// A chunk's facts, vectors and document are saved together.
pub async fn run(node: &NodeRun, discussion: &Discussion, settings: &PassSettings) -> Result<()> {
    let own = &settings.vector;
    for Chunk { text, anchor } in due_chunks(node, discussion, settings) {
        let reply = if own.workflow.is_empty() {
            let (model, chunk) = (settings.extractor(), [("[TextChunk]", &*text)]);
            model
                .ask_plainly(node, [SYSTEM_PROMPT, PROMPT], &chunk)
                .await?
        } else {
            run_named(node, &own.workflow, &[&text]).await?
        };
        let facts = read_facts(&reply, own.index_topics);
        let count = facts.len();
        if count == 0 {
            continue;
        }
        discussion.vector_memories.update(|memories| {
            memories.add(facts, anchor, node.host().now().timestamp());
            memories.unmerged += settings.document_workflow().map_or(0, |_| count);
        });
        if let Err(error) = embed(node, discussion, settings, count).await {
            node.warn(format!("The new memories have no vectors yet: {error}"));
        }
        if let Err(error) = merge_into_document(node, discussion, settings).await {
            node.warn(format!("The state document stays as it was: {error}"));
        }
        node.save_memory().await;
    }
    Ok(())
}

fn due_chunks(node: &NodeRun, discussion: &Discussion, settings: &PassSettings) -> Vec<Chunk> {
    let conversation = node.conversation();
    let messages = chunks::without_system(&conversation);
    let settled = without_newest(&messages, settings.general.held_back);
    let new = discussion.vector_memories.get().new_messages(settled);
    let size = settings.general.level.scale(settings.vector.size);
    chunks::due(&conversation, new, size, settings.vector.count)
}

async fn embed(
    node: &NodeRun,
    discussion: &Discussion,
    PassSettings { vector: own, .. }: &PassSettings,
    new: usize,
) -> Result<()> {
    if own.embedding_endpoint.is_empty() {
        return Ok(());
    }
    let model = &node.profile().endpoint(&own.embedding_endpoint)?.model;
    let wanted = discussion
        .vector_memories
        .get()
        .to_embed(model, new, own.backfill);
    let texts: Vec<_> = wanted.iter().map(|(_, text)| text.as_str()).collect();
    let embeddings = node.embed(&own.embedding_endpoint, &texts).await?;
    discussion.vector_memories.update(|memories| {
        for ((id, _), embedding) in wanted.iter().zip(embeddings) {
            memories.set_embedding(*id, model, embedding);
        }
    });
    Ok(())
}

async fn merge_into_document(
    node: &NodeRun,
    discussion: &Discussion,
    settings: &PassSettings,
) -> Result<()> {
    let Some(workflow) = settings.document_workflow() else {
        return Ok(());
    };
    let facts = {
        let memories = discussion.vector_memories.get();
        let new = newest(memories.all(), memories.unmerged).iter();
        Vec::from_iter(new.map(|memory| format!("- {}", memory.fact.text))).join("\n")
    };
    let old = discussion.document.get();
    let merged = run_named(node, workflow, &[&facts, &old]).await;
    discussion.vector_memories.update(|all| all.unmerged = 0);

    let merged = merged?.trim().to_owned();
    let (before, after) = (old.chars().count(), merged.chars().count());
    let least = before as f64 * settings.vector.least_retention;
    if after == 0 || before > SHORT_DOCUMENT && (after as f64) < least {
        return Err(Error::config(format!(
            "workflow \"{workflow}\" gave {after} characters in place of {before}. Have it write \
             out the whole document, or lower stateDocumentMinRetentionRatio."
        )));
    }
    discussion.document.set(merged);
    Ok(())
}
