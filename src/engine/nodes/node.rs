//! One node of a workflow, parsed.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::nested::NestedList;
use super::node_type::unknown_type;
use super::{Abilities, Behaviour, NodeType, Slot, Workflow, keys};
use crate::engine::config::fields::{FieldRole, Mention, Reader, Referent, fields, key};
use crate::engine::config::{Early, Needs};
use crate::engine::template::Syntax;
use crate::engine::{Error, NodeLabel, Result};

/// Keys that WilmerAI's nodes may have, and that mean nothing here.
const IGNORED_KEYS: [&str; 5] = [
    "displayOnlyComment",
    "verify",
    "caBundle",
    "maxContextTokenSize",
    "injectLivenessToolCall",
];

fields! {
    /// The fields of every node.
    pub struct Common {
        /// The node's name in the steps and in errors.
        #[label = "Title"]
        pub title: String = key("title").common(),
        /// A second label, used if there is no title.
        #[label = "Second title"]
        pub agent_name: String = key("agentName"),
        /// This node's output is the reply. Without any such node, the last one responds.
        #[label = "Reply with this step"]
        pub return_to_user: bool = key("returnToUser").common(),
        /// Replaces `returnToUser` when it is present.
        #[label = "Reply with this step, overriding"]
        pub is_responder: Option<bool> = key("is_responder"),
        /// This node's templates are Jinja2.
        #[label = "Use Jinja2"]
        pub jinja2: bool = key("jinja2").common(),
        /// Put the time before each message that this node sees.
        #[label = "Show when messages were sent"]
        pub timestamps: bool = key("addDiscussionIdTimestampsForLLM"),
        /// Write that time as "Sent 5 minutes ago".
        #[label = "Say how long ago"]
        pub relative_timestamps: bool = key("useRelativeTimestamps"),
        /// If the conversation ends in a speaker's name, start the reply with that name.
        #[label = "Group chat"]
        pub group_chat: bool = key("useGroupChatTimestampLogic"),
    }
}

fields! {
    /// The fields that shape the history variables.
    pub struct VariableSettings {
        /// How many messages the `n_messages` variables hold.
        #[label = "History by count: messages"]
        pub message_count: Early<usize> = key("nMessagesToIncludeInVariable").or("5"),
        /// How many tokens the `estimated_token_limit` variables hold.
        #[label = "History by size: tokens"]
        pub token_limit: Early<usize> = key("estimatedTokensToIncludeInVariable").or("2048"),
        /// The fewest messages in the `min_n_max_tokens` variables.
        #[label = "History by both: fewest messages"]
        pub min_messages: Early<usize> = key("minMessagesInVariable").or("5"),
        /// Up to how many tokens those variables take further messages.
        #[label = "History by both: most tokens"]
        pub max_tokens: Early<usize> = key("maxEstimatedTokensInVariable").or("2048"),
        /// Put `User: ` or `Assistant: ` before each message in the `chat_user_prompt` variables.
        #[label = "Name the speakers in history"]
        pub role_labels: bool = key(keys::ROLE_LABELS),
        /// Write tool calls and their results into the history variables.
        #[label = "Include tool calls in history"]
        pub tools_as_text: bool = key("includeToolCallsInConversation"),
    }
}

/// A node's fields and behaviour, and what is wrong with them.
pub struct Node {
    /// Its number and title.
    pub label: NodeLabel,
    /// None if the type is unknown.
    pub node_type: Option<&'static NodeType>,
    /// The fields that every node has.
    pub common: Common,
    /// The fields that shape its history variables.
    pub variable_settings: Rc<VariableSettings>,
    /// What the text of its fields names.
    pub needs: Needs,
    /// The files and templates that its fields refer to.
    pub mentions: Vec<Mention>,
    /// All the keys in its JSON, unknown ones too.
    pub keys: Vec<String>,
    /// With any of these, a run that reaches the node fails.
    pub errors: Vec<Error>,
    /// The workflow that it is in parses these.
    pub(super) lists: Vec<NestedList>,
    /// The way to its list in words, if another node holds it.
    pub(super) holders: Rc<str>,
    json: Value,
    behaviour: Option<Box<dyn Behaviour>>,
}

impl Node {
    /// Reads a node of a built-in type. `number` counts from 1.
    pub fn parse(number: usize, json: &Value) -> Self {
        Self::parse_with(number, json, &[])
    }

    pub(crate) fn parse_with(
        number: usize,
        json: &Value,
        registered: &[&'static NodeType],
    ) -> Self {
        let node_type = NodeType::of(json, registered);
        let abilities = node_type
            .as_ref()
            .map_or(Abilities::empty(), |it| it.abilities);
        let json = Slot::hollow(json, &Slot::all_with(abilities, json));
        let empty = Map::new();
        let object = json.as_object().unwrap_or(&empty);
        let mut reader = Reader::new(object, Syntax::Plain);
        let common: Common = reader.read();
        if common.jinja2 {
            reader.syntax = Syntax::Jinja;
        }
        let node_type = node_type.map_err(|error| reader.errors.push(error)).ok();
        let read =
            node_type.and_then(|it| it.reader().map_err(|error| reader.errors.push(error)).ok());
        let title = [&common.title, &common.agent_name]
            .into_iter()
            .find(|t| !t.is_empty());
        Self {
            label: NodeLabel {
                number,
                title: title.cloned().unwrap_or_default(),
            },
            node_type,
            behaviour: read.map(|read| read(&mut reader)),
            variable_settings: Rc::new(reader.read()),
            needs: needs_of(object, abilities),
            keys: object.keys().cloned().collect(),
            mentions: reader.mentions,
            errors: reader.errors,
            lists: Vec::new(),
            holders: Rc::default(),
            json,
            common,
        }
    }

    /// Whether its fields make it its workflow's responder.
    pub fn asks_to_respond(&self) -> bool {
        self.common
            .is_responder
            .unwrap_or(self.common.return_to_user)
    }

    /// The name of its type, or `Unknown`.
    pub fn type_name(&self) -> &'static str {
        self.node_type.map_or("Unknown", |node_type| node_type.name)
    }

    /// Its `title`, else its `agentName`, else its type.
    pub fn title(&self) -> &str {
        match self.label.title.as_str() {
            "" => self.type_name(),
            title => title,
        }
    }

    /// Whether its JSON has this key.
    pub fn has_key(&self, key: &str) -> bool {
        self.keys.iter().any(|known| known == key)
    }

    pub(crate) fn abilities(&self) -> Abilities {
        self.node_type.map_or(Abilities::empty(), |it| it.abilities)
    }

    /// The places for lists that it has, filled or not.
    pub(crate) fn slots(&self) -> Vec<Slot> {
        Slot::all_with(self.abilities(), &self.json)
    }

    /// The lists that it holds, without empty ones.
    pub(crate) fn lists(&self) -> impl Iterator<Item = (Slot, &Rc<Workflow>)> {
        self.lists.iter().map(|list| (list.slot, &list.workflow))
    }

    pub(crate) fn list(&self, slot: Slot) -> Option<&Rc<Workflow>> {
        let found = self.lists().find(|(known, _)| *known == slot);
        found.map(|(_, workflow)| workflow)
    }

    /// Names this node of `workflow` as the place of `error`, or as a caller.
    pub(crate) fn place(&self, error: Error, workflow: &Workflow) -> Error {
        error.in_nested_node(&workflow.path, &self.holders, &self.label)
    }

    /// The node as its file has it, with null in place of each node that it holds.
    pub(crate) fn json(&self) -> &Value {
        &self.json
    }

    /// Whether it has a prompt that a calling node can override.
    pub(crate) fn has_prompts(&self) -> bool {
        self.has_key(keys::SYSTEM_PROMPT) || self.has_key(keys::PROMPT)
    }

    pub(crate) fn role(&self, key: &str) -> Option<FieldRole> {
        self.node_type?.role(key)
    }

    /// The keys of its type's fields that name a file or a folder, set or not.
    pub(crate) fn referents(&self) -> impl Iterator<Item = (&'static str, Referent)> {
        let fields = self.node_type.into_iter().flat_map(NodeType::own_fields);
        fields.filter_map(|field| Some((field.key, field.referent(self.role(field.key))?)))
    }

    /// The keys that its type does not read. One that starts with `_` is a comment.
    pub(crate) fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        let is_unknown = |key: &&str| {
            let is_unread = |it: &NodeType| it.fields().all(|field| field.key != *key);
            !(*key == keys::TYPE || key.starts_with('_') || IGNORED_KEYS.contains(key))
                && self.node_type.is_some_and(is_unread)
        };
        self.keys.iter().map(String::as_str).filter(is_unknown)
    }

    pub(crate) fn behaviour(&self) -> Result<&dyn Behaviour> {
        match (self.errors.first(), &self.behaviour) {
            (None, Some(behaviour)) => Ok(&**behaviour),
            (error, _) => Err(error.cloned().unwrap_or_else(|| unknown_type("", None))),
        }
    }
}

fn needs_of(object: &Map<String, Value>, abilities: Abilities) -> Needs {
    let mut needs = Needs::of_values(object.values());
    if abilities.contains(Abilities::REPEATS) {
        let outer = object.iter().filter(|(key, _)| *key != keys::UNTIL);
        needs.outputs = Needs::of_values(outer.map(|(_, value)| value)).outputs;
    }
    needs
}
