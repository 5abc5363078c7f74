//! The nodes that start a pass, or run one of the user's memory workflows.

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::settings::PassSettings;
use super::{NO_MANUAL, NO_MEMORIES, NO_SUMMARY, file_pass, summary_or, vector_pass};
use crate::engine::Result;
use crate::engine::config::Profile;
use crate::engine::config::fields::{fields, key};
use crate::engine::memory::Memory;
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;

/// A pass over a shorter conversation does nothing, and needs no settings.
const FEWEST_MESSAGES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    File,
    /// A vector pass in vector mode, else a file pass.
    ByMode,
}

impl Pass {
    fn declare(self, declaration: &mut Declaration) {
        let name = &declaration.profile.user.memory_settings;
        match declaration.settings(name, PassSettings::of(declaration.profile)) {
            Some(settings) if self.is_vector(&settings) => {
                vector_pass::declare(&settings, declaration)
            }
            Some(settings) => file_pass::declare(&settings, declaration),
            None => {}
        }
    }

    async fn run(self, node: &dyn NodeContext, memory: Memory<'_>) -> Result<()> {
        if node.conversation().messages().len() < FEWEST_MESSAGES {
            return Ok(());
        }
        node.claim_memory(memory).await;
        let settings = PassSettings::of(node.profile())?;
        if self.is_vector(&settings) {
            vector_pass::run(node, memory, &settings).await
        } else {
            file_pass::run(node, memory, &settings).await
        }
    }

    fn is_vector(self, settings: &PassSettings) -> bool {
        self == Self::ByMode && settings.vector.on
    }
}

/// A workflow that one of the user's settings names.
#[derive(Clone, Copy)]
enum Tool {
    Recent,
    Conversation,
    Summary,
}

impl Tool {
    fn name(self, profile: &Profile) -> Result<&str> {
        let user = &profile.user;
        let (key, name) = match self {
            Self::Recent => ("recentMemoryToolWorkflow", &user.recent_memory_workflow),
            Self::Conversation => (
                "conversationMemoryToolWorkflow",
                &user.conversation_memory_workflow,
            ),
            Self::Summary => ("chatSummaryToolWorkflow", &user.summary_workflow),
        };
        profile.setting(key, name)
    }

    fn declare(self, declaration: &mut Declaration) {
        match self.name(declaration.profile) {
            Ok(name) => declaration.runs("", name),
            Err(error) => declaration.uses.errors.push(error),
        }
    }

    async fn run(self, node: &dyn NodeContext) -> Result<String> {
        node.run_workflow(self.name(node.profile())?, &[]).await
    }
}

pub const QUALITY_MEMORY: NodeType = NodeType::new::<QualityMemory>(
    "QualityMemory",
    "Turns new messages into file memories, or into vector memories in vector mode.",
)
.called("Make memories", Purpose::Memory);

fields! {
    pub struct QualityMemory {}
}

impl Behaviour for QualityMemory {
    fn declare(&self, declaration: &mut Declaration) {
        Pass::ByMode.declare(declaration);
        if Tool::Recent.name(declaration.profile).is_ok() {
            Tool::Recent.declare(declaration);
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            match node.memory() {
                Some(memory) => Pass::ByMode.run(node, memory).await?,
                None if Tool::Recent.name(node.profile()).is_ok() => {
                    return Tool::Recent.run(node).await;
                }
                None => {}
            }
            Ok(String::new())
        }
        .boxed_local()
    }
}

pub const RECENT_MEMORY: NodeType = NodeType::new::<RecentMemory>(
    "RecentMemory",
    "Makes file memories, then runs the user's workflow for recent memories.",
)
.called("Update and recall recent memories", Purpose::Memory);

fields! {
    pub struct RecentMemory {}
}

impl Behaviour for RecentMemory {
    fn declare(&self, declaration: &mut Declaration) {
        Pass::File.declare(declaration);
        Tool::Recent.declare(declaration);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            if let Some(memory) = node.memory() {
                Pass::File.run(node, memory).await?;
            }
            Tool::Recent.run(node).await
        }
        .boxed_local()
    }
}

pub const CONVERSATION_MEMORY: NodeType = NodeType::new::<ConversationMemory>(
    "ConversationMemory",
    "Runs the user's workflow for conversation memory.",
)
.called("Recall the conversation", Purpose::Memory);

fields! {
    pub struct ConversationMemory {}
}

impl Behaviour for ConversationMemory {
    fn declare(&self, declaration: &mut Declaration) {
        Tool::Conversation.declare(declaration);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            match node.memory() {
                Some(_) => Tool::Conversation.run(node).await,
                None => Ok(NO_MEMORIES.to_owned()),
            }
        }
        .boxed_local()
    }
}

pub const FULL_CHAT_SUMMARY: NodeType = NodeType::new::<FullChatSummary>(
    "FullChatSummary",
    "Makes file memories, brings the summary up to date, and gives it.",
)
.called("Update and read the summary", Purpose::Memory);

fields! {
    pub struct FullChatSummary {
        /// Only read the summary, and never bring it up to date.
        #[label = "Only read"]
        manual: bool = key("isManualConfig").common(),
    }
}

impl Behaviour for FullChatSummary {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads(Shared::SUMMARY);
        if !self.manual {
            declaration.reads(Shared::FILE_MEMORIES);
            Pass::File.declare(declaration);
            Tool::Summary.declare(declaration);
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let Some(memory) = node.memory() else {
                return Ok(String::new());
            };
            if self.manual {
                return Ok(summary_or(node, NO_MANUAL));
            }
            Pass::File.run(node, memory).await?;
            if is_behind(memory) || node.is_rebuilding() {
                return Tool::Summary.run(node).await;
            }
            Ok(summary_or(node, NO_SUMMARY))
        }
        .boxed_local()
    }
}

fn is_behind(memory: Memory) -> bool {
    let (notes, summary) = (memory.open_file_memories(), memory.summary());
    notes.all().is_empty()
        || memory.summary_is_outdated()
        || summary.as_ref().is_some_and(|it| notes.is_adrift(it))
        || notes.unsummarised(summary.as_ref()).len() >= 2
}
