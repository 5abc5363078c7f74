use serde_json::{Map, Value};

use super::fields::{fields, key};
use super::{EstimationLevel, FileKind, Typed};

fields! {
    /// A file in `Configs/Endpoints`: one model on one server.
    pub struct Endpoint {
        /// The server's base URL.
        pub url: String = key("endpoint").required(),
        /// The API type, which picks the wire format.
        pub api_type: String = key("apiTypeConfigFileName").names(FileKind::ApiType).required(),
        /// The model to ask for.
        pub model: String = key("modelNameToSendToAPI").common(),
        /// Leave the model out of chat and embedding requests.
        pub omit_model: bool = key("dontIncludeModel"),
        /// The key, which goes to this endpoint's address only.
        pub api_key: String = key("apiKey"),
        /// The model's context, in tokens.
        pub context_size: Option<usize> = key("maxContextTokenSize").common(),
        /// The prompt template for a completion back end. Default: the user's.
        pub prompt_template: String = key("promptTemplate").names(FileKind::PromptTemplate),
        /// Let nodes end a completion prompt with the opening of the assistant's turn.
        pub add_generation_prompt: bool = key("addGenerationPrompt"),
        /// Put `textToAddToStartOfSystem` before the system prompt.
        pub add_system_text: bool = key("addTextToStartOfSystem"),
        /// That text.
        pub system_text: String = key("textToAddToStartOfSystem"),
        /// Put `textToAddToStartOfPrompt` before the prompt or the last user message.
        pub add_prompt_text: bool = key("addTextToStartOfPrompt"),
        /// That text.
        pub prompt_text: String = key("textToAddToStartOfPrompt"),
        /// Put `textToAddToStartOfCompletion` at the very end, for the model to go on from.
        pub add_completion_text: bool = key("addTextToStartOfCompletion"),
        /// That text.
        pub completion_text: String = key("textToAddToStartOfCompletion"),
        /// On a chat back end, that text goes into an assistant message.
        pub completion_text_as_assistant: bool = key("ensureTextAddedToAssistantWhenChatCompletion"),
        /// Drop old messages that do not fit the context, unless the node says otherwise.
        pub clamp: Option<bool> = key("clampPromptToContextWindow"),
        /// How much more than the cautious token estimate the clamp lets through.
        pub estimation_level: EstimationLevel = key("wilmerContextEstimationLevel"),
        /// Whether the server takes tool calls and their results as messages.
        pub supports_tool_turns: bool = key("backendSupportsToolTurns").or("true"),
        /// Samplers under their common names, for nodes whose `preset` names this endpoint.
        pub preset_samplers: Typed<Map<String, Value>> = key("presetSamplers"),
    }
}

fields! {
    /// A file in `Configs/ApiTypes`: what one kind of server calls things.
    pub struct ApiType {
        /// The wire format.
        pub protocol: String = key("type").required(),
        /// The folder under `Configs/Presets` that holds its presets.
        pub preset_type: String = key("presetType").common(),
    }
}
