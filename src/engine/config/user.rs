use super::FileKind;
use super::fields::{FieldRole, fields, key};
use super::variables::Variables;

fields! {
    /// A file in `Configs/Users`: where the other files are, and how requests are prepared.
    pub struct User {
        /// Run `customWorkflow` for every request, in place of routing it.
        #[label = "Always use one workflow"]
        pub custom_workflow_override: bool = key("customWorkflowOverride").common(),
        /// The workflow that answers when `customWorkflowOverride` is on.
        #[label = "That workflow"]
        pub custom_workflow: String = key("customWorkflow").names(FileKind::Workflow).common(),
        /// The file in `Configs/Routing` that lists the categories and their workflows.
        #[label = "Routes"]
        pub routing_config: String = key("routingConfig").names(FileKind::Routing),
        /// The workflow that names the category of a request.
        #[label = "Workflow that sorts requests"]
        pub categorization_workflow: String = key("categorizationWorkflow").names(FileKind::Workflow),
        /// How often that workflow runs before the default route is taken.
        #[label = "Attempts at sorting"]
        pub max_categorization_attempts: usize = key("maxCategorizationAttempts").or("1"),
        /// List the shared workflows as models.
        #[label = "Offer shared workflows"]
        pub allow_shared_workflows: bool = key("allowSharedWorkflows"),
        /// Variables for every workflow of this user.
        #[label = "Variables"]
        pub variables: Variables = key("userWideWorkflowVariables").common(),
        /// The folder of this user's workflows. Default: the user's name.
        #[label = "Workflow folder"]
        pub workflow_folder: String = key("workflowConfigsSubDirectoryOverride"),
        /// The folder of the shared workflows. Default: `_shared`.
        #[label = "Shared workflow folder"]
        pub shared_folder: String = key("sharedWorkflowsSubDirectoryOverride"),
        /// The folder of this user's endpoints. Default: none.
        #[label = "Endpoint folder"]
        pub endpoint_folder: String = key("endpointConfigsSubDirectory"),
        /// The folder of this user's presets. Default: the user's name.
        #[label = "Preset folder"]
        pub preset_folder: String = key("presetConfigsSubDirectoryOverride"),
        /// The folder of this user's JSON Schemas. Default: the user's name.
        #[label = "Schema folder"]
        pub schema_folder: String = key("structuredOutputConfigsSubDirectory"),
        /// The prompt template of endpoints that name none.
        #[label = "Default prompt template"]
        pub prompt_template: String = key("chatPromptTemplateName").names(FileKind::PromptTemplate),
        /// Put `User: ` and `Assistant: ` before the messages of a chat request.
        #[label = "Name the speakers"]
        pub label_messages: bool = key("chatCompleteAddUserAssistant"),
        /// With those labels, end the conversation in `Assistant:`, and remove it from replies.
        #[label = "Cue the assistant"]
        pub add_assistant_cue: bool = key("chatCompletionAddMissingAssistantGenerator"),
        /// Join the messages in history variables with `conversationSeparationDelimiter`.
        #[label = "Use a separator between messages"]
        pub separate_conversation: bool = key("separateConversationInVariables"),
        /// What then stands between two messages.
        #[label = "Separator between messages"]
        pub conversation_delimiter: String = key("conversationSeparationDelimiter").or(r#""\n""#),
        /// Drop old messages that do not fit the context, unless a node or endpoint says otherwise.
        #[label = "Fit the context"]
        pub clamp: Option<bool> = key("clampPromptToContextWindow"),
        /// Let the offline wiki nodes call their server.
        #[label = "Use the offline wiki"]
        pub use_wiki: bool = key("useOfflineWikiApi"),
        /// That server's host.
        #[label = "Wiki host"]
        pub wiki_host: String = key("offlineWikiApiHost").or(r#""127.0.0.1""#),
        /// That server's port.
        #[label = "Wiki port"]
        pub wiki_port: String = key("offlineWikiApiPort").or("5728"),
        /// Let the offline researcher nodes call their server.
        #[label = "Use the offline researcher"]
        pub use_researcher: bool = key("useOfflineResearcherApi"),
        /// That server's host.
        #[label = "Researcher host"]
        pub researcher_host: String = key("offlineResearcherApiHost").or(r#""127.0.0.1""#),
        /// That server's port.
        #[label = "Researcher port"]
        pub researcher_port: String = key("offlineResearcherApiPort").or("8890"),
        /// The file in this user's workflow folder with the settings of all memory passes.
        #[label = "Memory settings"]
        pub memory_settings: String = key("discussionIdMemoryFileWorkflowSettings").names(FileKind::Workflow) => FieldRole::Settings,
        /// The file in that folder with the settings of ContextCompactor.
        #[label = "Compactor settings"]
        pub compactor_settings: String = key("contextCompactorSettingsFile").names(FileKind::Workflow) => FieldRole::Settings,
        /// The workflow that FullChatSummary runs to bring the summary up to date.
        #[label = "Summary workflow"]
        pub summary_workflow: String = key("chatSummaryToolWorkflow").names(FileKind::Workflow),
        /// The workflow whose output RecentMemory gives.
        #[label = "Recent memory workflow"]
        pub recent_memory_workflow: String = key("recentMemoryToolWorkflow").names(FileKind::Workflow),
        /// The workflow whose output ConversationMemory gives.
        #[label = "Conversation memory workflow"]
        pub conversation_memory_workflow: String = key("conversationMemoryToolWorkflow").names(FileKind::Workflow),
        /// Run nodes strictly one by one, even those that do not depend on each other.
        #[label = "Run steps one by one"]
        pub sequential_nodes: bool = key("sequentialNodes"),
    }
}

impl User {
    /// Whether conversations end in `Assistant:`, which is then removed from the start of replies.
    pub fn cues_assistant(&self) -> bool {
        self.label_messages && self.add_assistant_cue
    }

    /// What joins the messages in history variables.
    pub fn history_delimiter(&self) -> &str {
        if self.separate_conversation {
            &self.conversation_delimiter
        } else {
            "\n"
        }
    }
}
