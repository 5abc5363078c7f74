//! The Standard node: fill in a prompt, send it, give the reply.

mod chat;
mod completion;
mod direct;
mod draft;
mod exchange;
mod tool_loop;
mod window;

use std::sync::Arc;

use super::{Abilities, NodeType, Purpose};
use crate::engine::Result;
use crate::engine::config::fields::{FieldRole, fields, key};
use crate::engine::config::{Early, FileKind};
use crate::engine::conversation::{Conversation, Message};
use crate::engine::llm::{NodeCleaning, Options, Reply, Tools};
use crate::engine::nodes::NodeContext;
use crate::engine::nodes::context::{Call, PromptField};
use crate::engine::template::{Bracket, Template};
pub(super) use direct::direct_prompt;
use draft::Drafter;
use tool_loop::StandardWithTools;

pub const STANDARD: NodeType = NodeType::new::<StandardWithTools>(
    "Standard",
    "Fills in a prompt, sends it to a model, and gives the cleaned reply.",
)
.called("Ask a model", Purpose::Models)
.with(Abilities::SINGLE_CALL);

fields! {
    pub struct Standard {
        /// The endpoint to call: one model on one server.
        #[label = "Model"]
        endpoint: Early<String> = key("endpointName").names(FileKind::Endpoint).required(),
        /// The preset with the samplers, or an endpoint that has `presetSamplers`.
        #[label = "Sampler preset"]
        preset: Early<String> = key("preset").names(FileKind::Preset).common(),
        /// The system prompt. The caller's own is sent only through `chat_system_prompt`.
        #[label = "System prompt"]
        system_prompt: Template = key("systemPrompt").common(),
        /// The prompt. If it is blank, the latest messages are sent instead.
        #[label = "Prompt"]
        prompt: Template = key("prompt").common() => FieldRole::HistoryIfBlank,
        /// The longest reply, in tokens.
        #[label = "Longest reply"]
        max_tokens: Early<i64> = key("maxResponseSizeInTokens").or("400").common() => FieldRole::ReplyLimit,
        /// How many messages are sent when the prompt is blank.
        #[label = "Messages to send"]
        window: Early<usize> = key("lastMessagesToSendInsteadOfPrompt").or("5"),
        /// The most tokens of those messages. 0: no cap.
        #[label = "Most tokens of messages"]
        window_cap: Early<usize> = key("lastMessagesToSendInsteadOfPromptMaxTokenSize").or("0"),
        /// Drop old messages half a window at a time, so that the server can reuse its prompt cache.
        #[label = "Drop history in batches"]
        trim_in_steps: bool = key("trimHistoryInSteps"),
        /// Send the latest messages even with a prompt, and put the prompt after the last user message.
        #[label = "Send messages with the prompt"]
        append_prompt: bool = key("appendPromptToHistory"),
        /// Drop old messages that do not fit the endpoint's context.
        #[label = "Fit the context"]
        clamp: Option<bool> = key("clampPromptToContextWindow"),
        /// Chat back ends: join assistant messages that follow each other.
        #[label = "Join assistant messages"]
        merge_assistants: bool = key("mergeConsecutiveAssistantMessages"),
        /// What joins them.
        #[label = "Text that joins them"]
        merge_delimiter: String = key("mergeConsecutiveAssistantMessagesDelimiter").or(r#""\n""#),
        /// Chat back ends: put a user message between assistant messages that follow each other.
        #[label = "Separate assistant messages"]
        part_assistants: bool = key("insertUserTurnBetweenAssistantMessages"),
        /// The text of that user message.
        #[label = "Message that separates them"]
        parting_text: String = key("insertedUserTurnText").or(r#""Continue.""#),
        /// Completion back ends: wrap the prompt as a user's turn.
        #[label = "Wrap as the user's turn"]
        as_user_turn: bool = key("addUserTurnTemplate"),
        /// Completion back ends: open an assistant's turn before the prompt.
        #[label = "Wrap as the assistant's turn"]
        as_assistant_turn: bool = key("addOpenEndedAssistantTurnTemplate"),
        /// Completion back ends: end in the generation prompt, if the endpoint allows it.
        #[label = "Always cue the reply"]
        force_generation_prompt: bool = key("forceGenerationPromptIfEndpointAllows"),
        /// Completion back ends: never end in the generation prompt.
        #[label = "Never cue the reply"]
        block_generation_prompt: bool = key("blockGenerationPrompt"),
        /// Remove one of `responseStartTextToRemove` from the start of the reply.
        #[label = "Remove an opening from the reply"]
        remove_prefix: bool = key("removeCustomTextFromResponseStart"),
        /// The texts to remove; the first that matches counts.
        #[label = "Openings to remove"]
        prefixes: Vec<String> = key("responseStartTextToRemove"),
        /// Send the conversation's images.
        #[label = "Send images"]
        accept_images: bool = key("acceptImages"),
        /// Send only this many images, the newest. 0: all.
        #[label = "Most images"]
        max_images: Early<usize> = key("maxImagesToSend").or("0"),
        /// Pass the caller's tools on to the model.
        #[label = "Allow tools"]
        allow_tools: bool = key("allowTools"),
        /// Send a closing tool call and its results as messages after the prompt.
        #[label = "Send the last tool exchange"]
        append_tool_exchange: bool = key("appendNativeToolExchange"),
        /// Lower the case of the tool names in the reply.
        #[label = "Tool names in lower case"]
        lowercase_tool_names: bool = key("lowercaseToolCallFunctionNames"),
        /// The JSON Schema that the reply must follow.
        #[label = "Schema of the reply"]
        schema: String = key("structuredOutputFile").names(FileKind::Schema),
    }
}

/// One call by a node that has the fields of a Standard node.
pub struct Question<'a> {
    pub conversation: Conversation,
    /// Whether the answer is the output of the workflow's responder.
    pub responds: bool,
    /// An image of the conversation that is sent whatever the node's fields say.
    pub image: Option<Arc<str>>,
    /// For both prompts.
    pub brackets: &'a [Bracket<'a>],
}

impl Question<'_> {
    /// The start of the reply, if the model is to go on from one.
    fn continues_from<'a>(&self, node: &'a dyn NodeContext) -> Option<&'a str> {
        node.continues_from().filter(|_| self.responds)
    }

    /// The cue that goes before the answer.
    fn speaker(&self, node: &dyn NodeContext) -> Option<&str> {
        let labelled = node.node().common.group_chat && self.responds;
        self.conversation.cue().filter(|_| labelled)
    }
}

/// What tools add to one request of a [`Question`].
#[derive(Clone, Copy, Default)]
struct Round<'a> {
    tools: Option<&'a Tools>,
    /// The calls of the earlier rounds, and their results.
    exchange: &'a [Message],
    /// Whether some of the tools are the node's, and not the caller's.
    offers_own_tools: bool,
    /// Its text is not the answer, so it has no schema and the user does not see it.
    is_draft: bool,
}

impl Standard {
    fn sends_history(&self) -> bool {
        self.append_prompt || self.prompt.source().trim().is_empty()
    }

    fn callers_tools<'a>(&self, node: &'a dyn NodeContext) -> Option<&'a Tools> {
        node.tools().filter(|_| self.allow_tools)
    }

    /// Whether one of the prompts that it would fill in holds `text`.
    pub(super) fn mentions(&self, node: &dyn NodeContext, text: &str) -> bool {
        let prompts = [
            (PromptField::System, &self.system_prompt),
            (PromptField::Prompt, &self.prompt),
        ];
        prompts.into_iter().any(|(field, own)| {
            let template = node.prompt_override(field).unwrap_or(own);
            template.source().contains(text)
        })
    }

    /// Gives the cleaned answer.
    pub(crate) async fn ask(
        &self,
        node: &dyn NodeContext,
        question: Question<'_>,
    ) -> Result<String> {
        let round = Round {
            tools: self.callers_tools(node),
            ..Round::default()
        };
        Ok(self.send(node, &question, round).await?.text)
    }

    async fn send(
        &self,
        node: &dyn NodeContext,
        question: &Question<'_>,
        round: Round<'_>,
    ) -> Result<Reply> {
        let preset = node.resolve(&self.preset);
        let options = Options {
            preset: &preset,
            max_tokens: node.resolve(&self.max_tokens),
            tools: round.tools,
            lowercase_tool_names: self.lowercase_tool_names,
            schema_file: if round.is_draft { "" } else { &self.schema },
            cleaning: NodeCleaning {
                prefixes: if self.remove_prefix {
                    self.prefixes.as_slice()
                } else {
                    &[]
                },
                strip_stamp: node.node().common.timestamps,
                speaker: question.speaker(node),
                continues: question.continues_from(node).is_some(),
            },
        };
        let call = Call {
            endpoint: &node.resolve(&self.endpoint),
            options,
            is_reply: question.responds && node.replies() && !round.is_draft,
            draft: &|backend, options| {
                Drafter::new(self, node, backend, options, question, round).draft()
            },
        };
        node.call(call).await
    }
}
