//! The keys that mean the same in every node that has them, for code that reads or writes a node's JSON.
//!
//! Any other key is private to its node type, which describes it with a `FieldRole` if need be.

pub(crate) const TYPE: &str = "type";
pub(crate) const TITLE: &str = "title";
pub(crate) const AGENT_NAME: &str = "agentName";
pub(crate) const RETURN_TO_USER: &str = "returnToUser";
pub(crate) const IS_RESPONDER: &str = "is_responder";
pub(crate) const JINJA2: &str = "jinja2";
pub(crate) const ROLE_LABELS: &str = "addUserAssistantTags";
pub(crate) const ENDPOINT: &str = "endpointName";
pub(crate) const PRESET: &str = "preset";
pub(crate) const SYSTEM_PROMPT: &str = "systemPrompt";
pub(crate) const PROMPT: &str = "prompt";
pub(crate) const CONTENT: &str = "content";
pub(crate) const WORKFLOW: &str = "workflowName";
pub(crate) const TOOLS: &str = "useTools";
pub(crate) const MODULE_PATH: &str = "module_path";
/// The key beside a workflow's nodes that says what it is for. To a run it is a custom variable like any other.
pub(crate) const DESCRIPTION: &str = "description";
/// The keys that hold nodes, in the types that have such a key.
pub(crate) const LISTS: [&str; 3] = [NODES, BRANCHES, OTHERWISE];
pub(crate) const NODES: &str = "nodes";
pub(crate) const BRANCHES: &str = "branches";
pub(crate) const LABEL: &str = "label";
pub(crate) const WHEN: &str = "when";
pub(crate) const OTHERWISE: &str = "otherwise";
/// Its template sees the outputs of the node's own list, and not those of the list that the node is in.
pub(crate) const UNTIL: &str = "until";
pub(crate) const IS: &str = "is";
pub(crate) const MAX_ROUNDS: &str = "maxRounds";
