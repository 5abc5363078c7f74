//! The settings file of the passes.

use std::rc::Rc;

use serde_json::Value;

use super::direct::Model;
use crate::engine::config::fields::{
    Field, FieldGroup, FieldRole, Fields, Reader, expected, fields, key,
};
use crate::engine::config::{ConfigFile, Early, EstimationLevel, FileKind, Needs, Profile};
use crate::engine::nodes::VariableSettings;
use crate::engine::template::{Syntax, Template};
use crate::engine::{Error, ErrorKind, Result};

/// The file that `discussionIdMemoryFileWorkflowSettings` names.
pub struct PassSettings {
    pub(super) path: String,
    pub(super) general: General,
    pub(super) writer: Writer,
    pub(super) condensing: Condensing,
    pub(super) vector: Vector,
    pub(super) variables: Rc<VariableSettings>,
    pub(super) needs: Needs,
}

fields! {
    pub struct General {
        /// How many of the newest messages are left for a later pass, since they may yet change.
        #[label = "Newest messages to leave"]
        pub held_back: usize = key("lookbackStartTurn").or("3").common(),
        /// File memories: new messages of this many tokens start a pass. A chunk has up to 80% of it.
        #[label = "Tokens that start a memory"]
        pub size: usize = key("chunkEstimatedTokenSize").or("1000").common(),
        /// File memories: so do this many new messages.
        #[label = "Messages that start a memory"]
        pub count: usize = key("maxMessagesBetweenChunks").or("5").common(),
        /// Raises the sizes in tokens, for a model that needs fewer than the estimate.
        #[label = "Token estimate"]
        pub level: EstimationLevel = key("wilmerContextEstimationLevel"),
        /// The prompts in this file are Jinja2.
        #[label = "Use Jinja2"]
        jinja2: bool = key("jinja2"),
    }
}

fields! {
    /// How a chunk becomes a file memory.
    pub struct Writer {
        /// The endpoint that writes a memory.
        #[label = "Model"]
        endpoint: Early<String> = key("endpointName").names(FileKind::Endpoint).common(),
        /// Its preset.
        #[label = "Sampler preset"]
        preset: Early<String> = key("preset").names(FileKind::Preset).common(),
        /// The system prompt. It takes the same placeholders as the prompt.
        #[label = "System prompt"]
        pub system_prompt: Template = key("systemPrompt").common(),
        /// The prompt, with `[TextChunk]`, `[Memory_file]`, `[Full_Memory_file]` and `[Chat_Summary]`.
        #[label = "Prompt"]
        pub prompt: Template = key("prompt").common(),
        /// The longest memory, in tokens.
        #[label = "Longest reply"]
        max_tokens: Early<i64> = key("maxResponseSizeInTokens").or("400").common() => FieldRole::ReplyLimit,
        /// A workflow to run in place of the call. Its four inputs are those placeholders.
        #[label = "Workflow that writes a memory"]
        pub workflow: String = key("fileMemoryWorkflowName").names(FileKind::Workflow),
        /// Drop old messages from the history variables if they do not fit the endpoint's context.
        #[label = "Fit the context"]
        pub clamp: Option<bool> = key("clampPromptToContextWindow"),
    }
}

fields! {
    pub struct Condensing {
        /// Merge old file memories into one.
        #[label = "Merge old memories"]
        on: bool = key("condenseMemories"),
        /// How many are merged at a time. Without it, none are.
        #[label = "Memories to merge at a time"]
        pub count: usize = key("memoriesBeforeCondensation"),
        /// How many newer memories must follow them first.
        #[label = "Newer memories to wait for"]
        pub buffer: usize = key("memoryCondensationBuffer").or("0"),
        /// The endpoint that merges them. Default: `endpointName`.
        #[label = "Model for merging"]
        endpoint: Early<String> = key("condenseMemoriesEndpointName").names(FileKind::Endpoint),
        /// Its preset. Default: `preset`.
        #[label = "Preset for merging"]
        preset: Early<String> = key("condenseMemoriesPreset").names(FileKind::Preset),
        /// The longest merged memory, in tokens. Default: `maxResponseSizeInTokens`, else 500.
        #[label = "Longest merged memory"]
        max_tokens: Early<i64> = key("condenseMemoriesMaxResponseSizeInTokens").or("500") => FieldRole::ReplyLimit,
        /// The system prompt for merging.
        #[label = "System prompt for merging"]
        pub system_prompt: Template = key("condenseMemoriesSystemPrompt")
            .or(r#""You keep the notes of a long conversation short and accurate.""#),
        /// The prompt, with `[MemoriesToCondense]` and `[Memories_Before_Memories_to_Condense]`.
        #[label = "Prompt for merging"]
        pub prompt: Template = key("condenseMemoriesPrompt").or(concat!(
            r#""Earlier notes, for context only:\n[Memories_Before_Memories_to_Condense]\n\n"#,
            r#"Notes to merge:\n[MemoriesToCondense]\n\nMerge these into one shorter note, in the "#,
            r#"order of events. Keep names, numbers, decisions and open questions. Give only the note.""#,
        )),
    }
}

fields! {
    pub struct Vector {
        /// QualityMemory stores single facts to search for, in place of file memories.
        #[label = "Store facts to search"]
        pub on: bool = key("useVectorForQualityMemory").common(),
        /// Facts: new messages of this many tokens start a pass. A chunk has up to 80% of it.
        #[label = "Tokens that start a pass for facts"]
        pub size: usize = key("vectorMemoryChunkEstimatedTokenSize").or("1000"),
        /// Facts: so do this many new messages.
        #[label = "Messages that start a pass for facts"]
        pub count: usize = key("vectorMemoryMaxMessagesBetweenChunks").or("5"),
        /// The workflow that gives a chunk's facts as JSON. Without it, a built-in prompt asks for them.
        #[label = "Workflow that finds facts"]
        pub workflow: String = key("vectorMemoryWorkflowName").names(FileKind::Workflow),
        /// The endpoint for the built-in prompt. Default: `endpointName`.
        #[label = "Model for facts"]
        endpoint: Early<String> = key("vectorMemoryEndpointName").names(FileKind::Endpoint),
        /// Its preset. Default: `preset`.
        #[label = "Preset for facts"]
        preset: Early<String> = key("vectorMemoryPreset").names(FileKind::Preset),
        /// Its longest reply, in tokens.
        #[label = "Longest reply with facts"]
        max_tokens: Early<i64> = key("vectorMemoryMaxResponseSizeInTokens").or("1024") => FieldRole::ReplyLimit,
        /// Search a fact's `topics` too.
        #[label = "Search topics too"]
        pub index_topics: bool = key("vectorMemoryIndexTopics"),
        /// The endpoint that gives each fact a vector, for search by meaning.
        #[label = "Embedding model"]
        pub embedding_endpoint: String = key("embeddingEndpointName").names(FileKind::Endpoint) => FieldRole::Embeddings,
        /// How many older facts without a vector go along with each such call.
        #[label = "Older facts to embed in a call"]
        pub backfill: usize = key("embeddingBackfillBatchSize").or("20"),
        /// Keep a state document.
        #[label = "Keep a state document"]
        use_document: bool = key("useStateDocument"),
        /// The workflow that merges new facts (input 1) into the document (input 2).
        #[label = "Workflow for the state document"]
        document_workflow: String = key("stateDocumentWorkflowName").names(FileKind::Workflow),
        /// A document of over 500 characters is not replaced by one below this share of its length.
        #[label = "Least share of it to keep"]
        pub least_retention: f64 = key("stateDocumentMinRetentionRatio").or("0.5") => FieldRole::Fraction,
    }
}

impl ConfigFile for PassSettings {
    fn parse(path: &str, json: Value, errors: &mut Vec<Error>) -> Result<Self> {
        let object = json
            .as_object()
            .ok_or_else(|| expected("an object", &json))?;
        let mut reader = Reader::new(object, Syntax::Plain);
        let general: General = reader.read();
        if general.jinja2 {
            reader.syntax = Syntax::Jinja;
        }
        let (writer, mut condensing): (Writer, Condensing) = (reader.read(), reader.read());
        let is_set = |key| !json[key].is_null();
        if is_set("maxResponseSizeInTokens") && !is_set("condenseMemoriesMaxResponseSizeInTokens") {
            condensing.max_tokens = writer.max_tokens.clone();
        }
        let settings = Self {
            path: path.to_owned(),
            general,
            writer,
            condensing,
            vector: reader.read(),
            variables: Rc::new(reader.read()),
            needs: Needs::of_values([&json]),
        };
        errors.append(&mut reader.errors);
        Ok(settings)
    }
}

impl PassSettings {
    /// Keys by which such a file is recognised outside its folder.
    pub(crate) const TELLING_KEYS: &[&str] =
        &["chunkEstimatedTokenSize", "maxMessagesBetweenChunks"];

    /// In the order of a form.
    pub fn fields() -> impl Iterator<Item = &'static Field> {
        let groups = [
            Writer::FIELDS,
            General::FIELDS,
            Condensing::FIELDS,
            Vector::FIELDS,
            VariableSettings::FIELDS,
        ];
        groups.into_iter().flatten()
    }

    /// The same fields, with their labels.
    pub(crate) fn field_groups() -> Vec<FieldGroup> {
        vec![
            FieldGroup::of::<Writer>(),
            FieldGroup::of::<General>(),
            FieldGroup::of::<Condensing>(),
            FieldGroup::of::<Vector>(),
            FieldGroup::of::<VariableSettings>(),
        ]
    }

    pub(crate) fn role(key: &str) -> Option<FieldRole> {
        let groups = [Writer::role, General::role, Condensing::role, Vector::role];
        groups.into_iter().find_map(|role| role(key))
    }

    pub(super) fn of(profile: &Profile) -> Result<Rc<Self>> {
        let key = "discussionIdMemoryFileWorkflowSettings";
        load(profile, key, &profile.user.memory_settings)
    }

    /// None unless memories are condensed.
    pub(super) fn condenser(&self) -> Option<Model<'_>> {
        let own = &self.condensing;
        let endpoint = ("condenseMemoriesEndpointName", &own.endpoint);
        let preset = ("condenseMemoriesPreset", &own.preset);
        (own.on && own.count > 0).then(|| self.model(endpoint, preset, &own.max_tokens))
    }

    pub(super) fn extractor(&self) -> Model<'_> {
        let own = &self.vector;
        let endpoint = ("vectorMemoryEndpointName", &own.endpoint);
        self.model(
            endpoint,
            ("vectorMemoryPreset", &own.preset),
            &own.max_tokens,
        )
    }

    pub(super) fn document_workflow(&self) -> Option<&str> {
        let name = self.vector.document_workflow.as_str();
        (self.vector.use_document && !name.is_empty()).then_some(name)
    }

    /// What is left empty is the writer's.
    fn model<'a>(
        &'a self,
        endpoint: (&'static str, &'a Early<String>),
        preset: (&'static str, &'a Early<String>),
        max_tokens: &'a Early<i64>,
    ) -> Model<'a> {
        let usual = self.writer.model(Some(&self.path));
        let is_set = |(_, name): &(_, &Early<String>)| !name.as_written().is_empty();
        Model {
            endpoint: Some(endpoint).filter(is_set).unwrap_or(usual.endpoint),
            preset: Some(preset).filter(is_set).unwrap_or(usual.preset),
            max_tokens,
            ..usual
        }
    }
}

impl Writer {
    pub fn model<'a>(&'a self, file: Option<&'a str>) -> Model<'a> {
        Model {
            file,
            endpoint: ("endpointName", &self.endpoint),
            preset: ("preset", &self.preset),
            max_tokens: &self.max_tokens,
        }
    }
}

/// The settings in the user's workflow folder that the user's setting `key` names.
pub fn load<T: ConfigFile>(profile: &Profile, key: &str, name: &str) -> Result<Rc<T>> {
    let paths = [profile.workflow_path("", profile.setting(key, name)?)];
    let loaded = profile.config.load(FileKind::Workflow, name, &paths);
    loaded.map_err(|error| match error.kind() {
        ErrorKind::Missing { .. } => error
            .reworded(|cause| cause.replacen("no workflow", "no settings file", 1))
            .in_field(key)
            .in_file(&Profile::user_path(&profile.name)),
        _ => error,
    })
}
