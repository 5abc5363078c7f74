use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::fields::{Field, FieldGroup, FieldKind, FieldValue, Reader, Structure, fields, key};
use super::{EstimationLevel, FileKind, Typed};
use crate::engine::Result;
use crate::engine::config::fields::FieldRole;

fields! {
    /// A file in `Configs/Endpoints`: one model on one server.
    pub struct Endpoint {
        /// The server's base URL.
        #[label = "Address"]
        pub url: String = key("endpoint").required(),
        /// The API type, which picks the wire format.
        #[label = "Kind of server"]
        pub api_type: String = key("apiTypeConfigFileName").names(FileKind::ApiType).required(),
        /// The model to ask for.
        #[label = "Model name"]
        pub model: String = key("modelNameToSendToAPI").common(),
        /// Leave the model out of chat and embedding requests.
        #[label = "Leave out the model name"]
        pub omit_model: bool = key("dontIncludeModel"),
        /// The key, which goes to this endpoint's address only.
        #[label = "Key"]
        pub api_key: String = key("apiKey"),
        /// The model's context, in tokens.
        #[label = "Context size"]
        pub context_size: Option<usize> = key("maxContextTokenSize").common() => FieldRole::AtLeast(1.0),
        /// The prompt template for a completion back end. Default: the user's.
        #[label = "Prompt template"]
        pub prompt_template: String = key("promptTemplate").names(FileKind::PromptTemplate),
        /// Let nodes end a completion prompt with the opening of the assistant's turn.
        #[label = "Open the assistant's turn"]
        pub add_generation_prompt: bool = key("addGenerationPrompt"),
        /// Put `textToAddToStartOfSystem` before the system prompt.
        #[label = "Add text before the system prompt"]
        pub add_system_text: bool = key("addTextToStartOfSystem"),
        /// That text.
        #[label = "Text before the system prompt"]
        pub system_text: String = key("textToAddToStartOfSystem"),
        /// Put `textToAddToStartOfPrompt` before the prompt or the last user message.
        #[label = "Add text before the prompt"]
        pub add_prompt_text: bool = key("addTextToStartOfPrompt"),
        /// That text.
        #[label = "Text before the prompt"]
        pub prompt_text: String = key("textToAddToStartOfPrompt"),
        /// Put `textToAddToStartOfCompletion` at the very end, for the model to go on from.
        #[label = "Start the reply for the model"]
        pub add_completion_text: bool = key("addTextToStartOfCompletion"),
        /// That text.
        #[label = "Start of the reply"]
        pub completion_text: String = key("textToAddToStartOfCompletion"),
        /// On a chat back end, that text goes into an assistant message.
        #[label = "Send that start as the assistant"]
        pub completion_text_as_assistant: bool = key("ensureTextAddedToAssistantWhenChatCompletion"),
        /// Drop old messages that do not fit the context, unless the node says otherwise.
        #[label = "Fit the context"]
        pub clamp: Option<bool> = key("clampPromptToContextWindow"),
        /// How much more than the cautious token estimate the clamp lets through.
        #[label = "Token estimate"]
        pub estimation_level: EstimationLevel = key("wilmerContextEstimationLevel"),
        /// Whether the server takes tool calls and their results as messages.
        #[label = "Server takes tool messages"]
        pub supports_tool_turns: bool = key("backendSupportsToolTurns").or("true"),
        /// Whether the model goes on from a last assistant message. If not, "Continue" asks in words.
        #[label = "Model can continue a reply"]
        pub supports_prefill: bool = key("backendSupportsPrefill").or("true"),
        /// Samplers under their common names, for nodes whose `preset` names this endpoint.
        #[label = "Samplers"]
        pub preset_samplers: Typed<Map<String, Value>> = key("presetSamplers") => FieldRole::Samplers,
        /// A preset that is merged over the node's, as it is written.
        #[label = "Extra preset"]
        pub appended_preset: String = key("appendPresetName") => FieldRole::Names(FileKind::Preset),
        /// Ask for whole replies, not for streams.
        #[label = "Do not stream"]
        pub disable_streaming: bool = key("disableStreaming"),
        /// How many calls its server gets at once. Default: 4, or 1 for KoboldCpp.
        #[label = "Calls at once"]
        pub max_concurrent_requests: Option<usize> = key("maxConcurrentRequests") => FieldRole::AtLeast(1.0),
        /// How long its server may stay silent before a call fails. 0 waits for ever.
        #[label = "Longest silence"]
        pub silence_seconds: usize = key("silenceTimeoutSeconds").or("600"),
        /// The endpoint that takes over when a call fails.
        #[label = "Backup model"]
        pub backup: String = key("backupEndpointName").names(FileKind::Endpoint),
        /// The preset for that backup. Default: the one used so far.
        #[label = "Backup preset"]
        pub backup_preset: String = key("backupPresetName") => FieldRole::Names(FileKind::Preset),
        /// Let this endpoint serve as a backup although it is outside the local network.
        #[label = "Allow as a remote backup"]
        pub allow_remote_backup: bool = key("allowRemoteBackup"),
        /// Remove the first block between `startThinkTag` and `endThinkTag` from replies.
        #[label = "Remove thinking"]
        pub remove_thinking: bool = key("removeThinking"),
        /// What opens that block, in any letter case.
        #[label = "Start of thinking"]
        pub opening_think_tag: String = key("startThinkTag"),
        /// What closes that block, in any letter case.
        #[label = "End of thinking"]
        pub closing_think_tag: String = key("endThinkTag"),
        /// The reply begins inside the block, because the prompt opened it.
        #[label = "Replies begin with thinking"]
        pub only_closing_think_tag: bool = key("expectOnlyClosingThinkTag"),
        /// How many characters may stand before the opening tag.
        #[label = "Characters before thinking"]
        pub opening_tag_grace: usize = key("openingTagGracePeriod").or("100"),
        /// Remove one of `responseStartTextToRemoveEndpointWide` from the start of replies.
        #[label = "Remove an opening from replies"]
        pub remove_prefix: bool = key("removeCustomTextFromResponseStartEndpointWide"),
        /// Those texts. The first that matches is removed.
        #[label = "Openings to remove"]
        pub prefixes: Vec<String> = key("responseStartTextToRemoveEndpointWide"),
        /// Drop white space from the end of replies, as well as from the start.
        #[label = "Trim replies"]
        pub trim_replies: bool = key("trimBeginningAndEndLineBreaks"),
    }
}

fields! {
    /// More fields of an endpoint's file. [`Endpoint`] is released, and cannot gain members.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub(crate) struct EndpointExtras {
        /// Parameters to leave out of every request, under the server's names. Dots nest.
        #[label = "Parameters to leave out"]
        pub omitted_parameters: Vec<String> = key("omitParameters"),
        /// The environment variable from which the command line takes this endpoint's key.
        #[label = "Environment variable for the key"]
        pub key_variable: String = key("apiKeyVariable"),
        /// The context that the server uses by default. Only a larger `maxContextTokenSize` is sent.
        #[label = "Server's own context size"]
        pub server_context: Option<usize> = key("serverContextSize"),
    }
}

fields! {
    /// A file in `Configs/ApiTypes`: what one kind of server calls things.
    pub struct ApiType {
        /// The wire format.
        #[label = "Wire format"]
        pub protocol: String = key("type").required(),
        /// The folder under `Configs/Presets` that holds its presets.
        #[label = "Preset folder"]
        pub preset_type: String = key("presetType").common(),
        /// What people call it.
        #[label = "Name"]
        pub title: String = key("nameForDisplayOnly"),
        /// The key of the reply's token limit. Empty: the limit is not sent.
        #[label = "Parameter for the reply limit"]
        pub max_tokens_key: String = key("maxNewTokensPropertyName").common(),
        /// The key of the context size. Empty: the size is not sent.
        #[label = "Parameter for the context size"]
        pub context_size_key: String = key("truncateLengthPropertyName"),
        /// The key that asks for a stream. Default: `stream`.
        #[label = "Parameter for streaming"]
        pub stream_key: String = key("streamPropertyName"),
        /// Whether an OpenAI-compatible server takes `stream_options`, to count a stream's tokens.
        #[label = "Counts streamed tokens"]
        pub supports_stream_usage: bool = key("supportsStreamUsage").or("true"),
        /// The server's name for each sampler of `presetSamplers` that it takes.
        #[label = "Sampler names"]
        pub sampler_names: IndexMap<String, String> = key("samplerFieldMap"),
        /// Whether the server takes `chat_template_kwargs`.
        #[label = "Takes template arguments"]
        pub supports_template_arguments: bool = key("supportsChatTemplateKwargs"),
        /// Where `thinkingMode` goes: `field`, `mode` (`bool` or `effort`) and `location`.
        #[label = "Thinking switch"]
        pub thinking: ThinkingSwitch = key("thinking"),
        /// Where a JSON Schema goes: `field`, `style` (such as `raw` or `openaiJsonSchema`) and `strict`.
        #[label = "Structured replies"]
        pub structured_output: SchemaSlot = key("structuredOutput"),
    }
}

fields! {
    /// More fields of an API type's file. [`ApiType`] is released, and cannot gain members.
    pub(crate) struct ApiTypeExtras {
        /// Fit requests to what this provider's models accept, such as `openai` or `vllm`.
        #[label = "Provider"]
        pub provider: String = key("provider"),
    }
}

fields! {
    /// How a server is told whether to think.
    #[derive(Default)]
    pub struct ThinkingSwitch {
        /// The key that is set.
        #[label = "Parameter"]
        pub field: String = key("field").common(),
        /// `bool` or `effort`. With any other, nothing is set.
        #[label = "Kind of value"]
        pub mode: String = key("mode").common(),
        /// `chat_template_kwargs` puts the key inside that object.
        #[label = "Place"]
        pub location: String = key("location").common(),
    }
}

fields! {
    /// How a server is given a JSON Schema.
    #[derive(Default)]
    pub struct SchemaSlot {
        /// The key of the request. Dots nest.
        #[label = "Parameter"]
        pub field: String = key("field").common(),
        /// What is put around the schema. With one that the wire format lacks, no schema is sent.
        #[label = "Wrapping"]
        pub style: String = key("style").common(),
        /// OpenAI's flag of that name.
        #[label = "Strict"]
        pub strict: bool = key("strict").or("true").common(),
    }
}

impl FieldValue for ThinkingSwitch {
    const KIND: FieldKind = FieldKind::Json;
    const STRUCTURE: Structure = Structure::Object(FieldGroup::of::<Self>(), &[]);

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        reader.nested(value, field)
    }
}

impl FieldValue for SchemaSlot {
    const KIND: FieldKind = FieldKind::Json;
    const STRUCTURE: Structure = Structure::Object(FieldGroup::of::<Self>(), &[]);

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        reader.nested(value, field)
    }
}
