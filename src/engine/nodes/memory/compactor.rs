//! The node that summarises what no longer fits the recent window.

use std::ops::Range;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::direct::Model;
use super::settings;
use crate::engine::Result;
use crate::engine::config::fields::{FieldRole, fields, key};
use crate::engine::config::{Early, EstimationLevel, FileKind, Profile};
use crate::engine::conversation::Message;
use crate::engine::memory::chunks::without_newest;
use crate::engine::memory::compaction::Windows;
use crate::engine::memory::{Compaction, Memory, Outline};
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;

const MESSAGES: &str = "[MESSAGES_TO_SUMMARIZE]";

pub const CONTEXT_COMPACTOR: NodeType = NodeType::new::<ContextCompactor>(
    "ContextCompactor",
    "Gives two summaries of the messages before the recent ones.",
)
.called("Summarise older messages", Purpose::Memory);

fields! {
    pub struct ContextCompactor {}
}

fields! {
    /// The file that `contextCompactorSettingsFile` names. Its prompts take no variables.
    pub struct CompactorSettings {
        /// The endpoint that writes the summaries.
        #[label = "Model"]
        endpoint: Early<String> = key("endpointName").names(FileKind::Endpoint).common(),
        /// Its preset.
        #[label = "Sampler preset"]
        preset: Early<String> = key("preset").names(FileKind::Preset).common(),
        /// The longest summary, in tokens.
        #[label = "Longest reply"]
        max_tokens: Early<i64> = key("maxResponseSizeInTokens").or("750").common() => FieldRole::ReplyLimit,
        /// How many of the newest messages are left out.
        #[label = "Newest messages to leave"]
        held_back: usize = key("lookbackStartTurn").or("5").common(),
        /// The tokens of the recent window, which is not summarised.
        #[label = "Size of the recent window"]
        recent_tokens: usize = key("recentContextTokens").or("20000").common(),
        /// The tokens of the old window, right before it.
        #[label = "Size of the old window"]
        old_tokens: usize = key("oldContextTokens").or("20000").common(),
        /// Raises both, for a model that needs fewer tokens than the estimate.
        #[label = "Token estimate"]
        level: EstimationLevel = key("wilmerContextEstimationLevel"),
        /// The system prompt for the summary of the old window.
        #[label = "System prompt for the old window"]
        old_system_prompt: String = key("oldSectionSystemPrompt")
            .or(r#""You summarise part of a conversation for someone who must carry it on.""#),
        /// Its prompt, with `[MESSAGES_TO_SUMMARIZE]` and `[RECENT_MESSAGES]`.
        #[label = "Prompt for the old window"]
        old_prompt: String = key("oldSectionPrompt").or(concat!(
            r#""Earlier messages:\n[MESSAGES_TO_SUMMARIZE]\n\nRecent messages:\n[RECENT_MESSAGES]\n\n"#,
            r#"Summarise only the earlier messages, with most detail on what bears on the recent ones.""#,
        )),
        /// The system prompt for the summary of messages that leave the old window.
        #[label = "System prompt for older messages"]
        neutral_system_prompt: String = key("neutralSummarySystemPrompt")
            .or(r#""You summarise conversations evenly and accurately.""#),
        /// Its prompt, with `[MESSAGES_TO_SUMMARIZE]`.
        #[label = "Prompt for older messages"]
        neutral_prompt: String = key("neutralSummaryPrompt").or(
            r#""[MESSAGES_TO_SUMMARIZE]\n\nSummarise these messages. Keep names, numbers and decisions.""#,
        ),
        /// The system prompt for adding that to the oldest summary.
        #[label = "System prompt for the oldest summary"]
        oldest_system_prompt: String = key("oldestUpdateSystemPrompt")
            .or(r#""You keep the running summary of a long conversation.""#),
        /// Its prompt, with `[EXISTING_SUMMARY]` and `[NEW_CONTENT]`.
        #[label = "Prompt for the oldest summary"]
        oldest_prompt: String = key("oldestUpdatePrompt").or(concat!(
            r#""The summary so far:\n[EXISTING_SUMMARY]\n\nWhat came next:\n[NEW_CONTENT]\n\n"#,
            r#"Write one summary that covers both, in the order of events. Give only the summary.""#,
        )),
    }
}

impl Behaviour for ContextCompactor {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.writes(Shared::COMPACTION);
        let profile = declaration.profile;
        let name = &profile.user.compactor_settings;
        match CompactorSettings::of(profile) {
            Ok(settings) => {
                let path = profile.workflow_path("", name);
                settings.model(&path).declare(declaration);
                declaration.uses.files.push(path);
            }
            Err(error) => declaration.uses.warnings.push(error),
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let Some(memory) = node.memory() else {
                return Ok(String::new());
            };
            let settings = CompactorSettings::of(node.profile());
            let warn = |error: &_| node.warn(format!("Nothing is compacted: {error}"));
            let Ok(settings) = settings.inspect_err(warn) else {
                return Ok(String::new());
            };
            node.claim_memory(memory).await;
            settings.compact(node, memory).await?;
            Ok(memory.compaction().output())
        }
        .boxed_local()
    }
}

impl CompactorSettings {
    fn of(profile: &Profile) -> Result<Rc<Self>> {
        let name = &profile.user.compactor_settings;
        settings::load(profile, "contextCompactorSettingsFile", name)
    }

    fn model<'a>(&'a self, path: &'a str) -> Model<'a> {
        Model {
            file: Some(path),
            endpoint: ("endpointName", &self.endpoint),
            preset: ("preset", &self.preset),
            max_tokens: &self.max_tokens,
        }
    }

    async fn compact(&self, node: &dyn NodeContext, memory: Memory<'_>) -> Result<()> {
        let conversation = node.conversation();
        let messages = match without_newest(conversation.messages(), self.held_back) {
            [] => conversation.messages(),
            rest => rest,
        };
        let outline = Outline::of(&Vec::from_iter(messages), memory.branch.chat());
        let [recent, old] = [self.recent_tokens, self.old_tokens].map(|n| self.level.scale(n));
        // On a copy, so that a run which is cut short between the calls leaves nothing.
        let mut compaction = memory.compaction();
        let Some(windows) = compaction.windows_in(messages, &outline, recent, old) else {
            return Ok(());
        };
        let last_read = memory.branch.tie(outline.anchor(windows.recent.end - 1));
        let result = self.summarise(node, windows, &mut compaction).await;
        if compaction != memory.compaction() {
            memory.set_compaction(compaction, Some(last_read));
        }
        result
    }

    async fn summarise(
        &self,
        node: &dyn NodeContext,
        windows: Windows,
        compaction: &mut Compaction,
    ) -> Result<()> {
        let conversation = node.conversation();
        let messages = conversation.messages();
        let line = |m: &Message| format!("{}: {}", m.role.as_str(), conversation.seen(m).content);
        let written = |range: Range<_>| Vec::from_iter(messages[range].iter().map(line)).join("\n");
        let profile = node.profile();
        let path = profile.workflow_path("", &profile.user.compactor_settings);
        let model = self.model(&path);

        let (old, recent) = (written(windows.old), written(windows.recent));
        let brackets = [(MESSAGES, &*old), ("[RECENT_MESSAGES]", &recent)];
        let prompts = [&*self.old_system_prompt, &self.old_prompt];
        compaction.old = unless_blank(model.ask_plainly(node, prompts, &brackets).await?, &old);
        compaction.edges = Some(windows.edges);
        if windows.left.is_empty() {
            return Ok(());
        }

        let left = written(windows.left);
        let prompts = [&*self.neutral_system_prompt, &self.neutral_prompt];
        let new = model
            .ask_plainly(node, prompts, &[(MESSAGES, &left)])
            .await?;
        let new = unless_blank(new, &left);
        let brackets = [
            ("[NEW_CONTENT]", &*new),
            ("[EXISTING_SUMMARY]", &compaction.oldest),
        ];
        let prompts = [&*self.oldest_system_prompt, &self.oldest_prompt];
        let oldest = model.ask_plainly(node, prompts, &brackets).await?;
        compaction.oldest = unless_blank(oldest, &compaction.oldest);
        Ok(())
    }
}

fn unless_blank(reply: String, otherwise: &str) -> String {
    if reply.trim().is_empty() {
        otherwise.to_owned()
    } else {
        reply
    }
}
