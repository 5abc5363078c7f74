//! The file pass: new messages become memories, and old memories are condensed.

use std::collections::HashSet;
use std::rc::Rc;

use super::direct::{Model, Prompts};
use super::settings::{PassSettings, Writer};
use super::{NO_EARLIER, NO_SUMMARY, PASS_SEPARATOR, join_or, run_named, summary_or};
use crate::engine::Result;
use crate::engine::memory::chunks::{self, Chunk, newest};
use crate::engine::nodes::{Declaration, Shared, VariableSettings};
use crate::engine::run::NodeRun;
use crate::engine::state::Discussion;

/// How many earlier memories a model is shown for context.
const CONTEXT: usize = 3;

pub fn declare(settings: &PassSettings, declaration: &mut Declaration) {
    declaration.writes(Shared::FILE_MEMORIES);
    declaration.needs(&settings.needs);
    settings.writer.declare(Some(&settings.path), declaration);
    if let Some(model) = settings.condenser() {
        model.declare(declaration);
    }
}

pub async fn run(node: &NodeRun, discussion: &Discussion, settings: &PassSettings) -> Result<()> {
    let was_open = *discussion.opened.get();
    let chunks = due_chunks(node, discussion, settings, was_open);
    let Some(last_anchor) = chunks.last().map(|chunk| chunk.anchor) else {
        return Ok(());
    };
    let texts: Vec<_> = chunks.iter().map(|chunk| chunk.text.as_str()).collect();
    let (writer, file) = (&settings.writer, Some(&*settings.path));
    let written = writer.write(node, discussion, file, &settings.variables, &texts);
    let written = written.await?;

    let condenser = settings.condenser();
    discussion.file_memories.update(|memories| {
        for (text, chunk) in written.into_iter().zip(&chunks) {
            memories.push(text, chunk.anchor);
        }
        if condenser.is_some() && !was_open {
            memories.mark = Some(last_anchor);
        }
    });
    node.save_memory().await;
    if let Some(model) = condenser {
        condense(node, discussion, settings, model).await?;
        node.save_memory().await;
    }
    Ok(())
}

fn due_chunks(
    node: &NodeRun,
    discussion: &Discussion,
    PassSettings { general, .. }: &PassSettings,
    was_open: bool,
) -> Vec<Chunk> {
    let anchors: HashSet<_> = discussion.open_file_memories().anchors().collect();
    let conversation = node.conversation();
    let messages = chunks::without_system(&conversation);
    let new = chunks::after_known(&messages, general.held_back, &|a| anchors.contains(&a));
    let count = if was_open { general.count } else { usize::MAX };
    chunks::due(&conversation, new, general.level.scale(general.size), count)
}

async fn condense(
    node: &NodeRun,
    discussion: &Discussion,
    settings: &PassSettings,
    model: Model<'_>,
) -> Result<()> {
    let (own, memories) = (&settings.condensing, discussion.file_memories.get());
    let Some(due) = memories.due_for_condensing(own.count, own.buffer) else {
        return Ok(());
    };
    let texts = memories.texts();
    let joined = texts[due.clone()].join(PASS_SEPARATOR);
    let before = join_or(
        newest(&texts[..due.start], CONTEXT),
        PASS_SEPARATOR,
        NO_EARLIER,
    );
    let brackets = [
        ("[MemoriesToCondense]", &*joined),
        ("[TextChunk]", &joined),
        ("[Memories_Before_Memories_to_Condense]", &before),
    ];
    let prompts = Prompts {
        templates: [&own.system_prompt, &own.prompt],
        variables: &settings.variables,
        clamp: settings.writer.clamp,
        brackets: [&brackets[1..], &brackets],
    };
    let text = model.ask(node, prompts).await?;
    if !text.trim().is_empty() {
        discussion
            .file_memories
            .update(|all| all.condense(due, text));
    }
    Ok(())
}

impl Writer {
    /// `file` is the path of the settings, if these fields are not the node's own.
    pub fn declare(&self, file: Option<&str>, declaration: &mut Declaration) {
        declaration.reads(Shared::FILE_MEMORIES | Shared::SUMMARY);
        if self.workflow.is_empty() {
            self.model(file).declare(declaration);
        } else {
            declaration.runs("", &self.workflow);
        }
    }

    /// A text for each chunk in turn. Each call sees the earlier ones as memories.
    pub async fn write(
        &self,
        node: &NodeRun,
        discussion: &Discussion,
        file: Option<&str>,
        variables: &Rc<VariableSettings>,
        chunks: &[&str],
    ) -> Result<Vec<String>> {
        let stored = discussion.open_file_memories();
        let summary = summary_or(Some(discussion), NO_SUMMARY);
        let mut written: Vec<String> = Vec::new();
        for chunk in chunks {
            let mut earlier = stored.texts();
            earlier.extend(written.iter().map(String::as_str));
            let last = join_or(newest(&earlier, CONTEXT), PASS_SEPARATOR, NO_EARLIER);
            let all = join_or(&earlier, PASS_SEPARATOR, NO_EARLIER);
            let brackets = [
                ("[TextChunk]", *chunk),
                ("[Memory_file]", last.trim()),
                ("[Full_Memory_file]", all.trim()),
                ("[Chat_Summary]", summary.trim()),
            ];
            written.push(if self.workflow.is_empty() {
                let prompts = Prompts {
                    templates: [&self.system_prompt, &self.prompt],
                    variables,
                    clamp: self.clamp,
                    brackets: [&brackets; 2],
                };
                self.model(file).ask(node, prompts).await?
            } else {
                run_named(node, &self.workflow, &brackets.map(|(_, value)| value)).await?
            });
        }
        Ok(written)
    }
}
