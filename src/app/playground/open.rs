//! Drafts made from a workflow's file, and from pasted JSON.

use std::collections::BTreeMap;
use std::mem::swap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::{Origin, PlaygroundDraft, PromptField, VariableKind, Variant};
use crate::app::editor::{NODES, Part, nodes, workflow_at};
use crate::app::setup::json_file::Object;
use crate::engine::config::{Files, Profile, parse_json};
use crate::engine::conversation::{Message, Role};
use crate::engine::list_path::ListPath;
use crate::engine::nodes::context::STAND_IN_START;
use crate::engine::nodes::{ListId, Node, keys};
use crate::engine::run::Turn;
use crate::engine::template::Variable;
use crate::engine::variables::{ROUND, category_variables, is_of_loop};
use crate::engine::{Engine, Error, Result};

/// A node of a workflow, to be opened in the playground.
#[derive(Clone, Debug)]
pub struct Opening {
    /// Default: the page's own user.
    pub user: Option<String>,
    /// The path of the workflow, or of a list nested in it.
    pub file: String,
    /// Counted from 1.
    pub number: usize,
    /// Without them, the playground keeps its conversation and uses stand-ins for the rest.
    pub values: Option<RealValues>,
}

/// A step of a run, to be opened in the playground.
pub(crate) struct NodeAsRun {
    pub opening: Opening,
    /// The node's list as a workflow, which takes the place of the opening's file.
    pub workflow: String,
    /// Whether that file still has the node, so that it can be saved back.
    pub is_in_file: bool,
}

impl NodeAsRun {
    pub fn open(mut self, engine: &Engine) -> Result<PlaygroundDraft> {
        let (file, number) = (self.opening.file.clone(), self.opening.number);
        self.opening.file = ListPath::of(&file).file.to_owned();
        let mut files = engine.files().clone();
        files.insert(&self.opening.file, self.workflow);
        let as_run = engine.detached().with_files(files);
        let mut draft = PlaygroundDraft::default().open(&as_run, self.opening)?;
        draft.origin = None;
        if self.is_in_file {
            let (nodes, variables) = read_workflow(engine.files(), &file)?;
            draft.origin = Some(Origin {
                node: Part::Node(number).read(&nodes.into()),
                file,
                number,
                variables,
            });
        }
        Ok(draft)
    }
}

/// The node's inputs in a recorded run.
#[derive(Clone, Debug, Default)]
pub struct RealValues {
    /// As in the turn.
    pub messages: Vec<Message>,
    /// By the node's number in its workflow.
    pub outputs: BTreeMap<usize, Arc<str>>,
    pub inputs: Vec<Arc<str>>,
    pub now: Option<DateTime<Utc>>,
    pub discussion_id: Option<String>,
    pub unlabelled: bool,
    pub silent: bool,
}

impl PlaygroundDraft {
    /// This draft's conversation and clock around another node.
    pub(super) fn with_node(&self, node: Object, variables: Object) -> Self {
        let mut draft = Self {
            variants: vec![Variant::of(&node)],
            node,
            variables,
            messages: self.messages.clone(),
            unlabelled: self.unlabelled,
            clock: self.clock,
            discussion_id: self.discussion_id.clone(),
            ..Self::default()
        };
        draft.responds = draft.parsed_node().asks_to_respond();
        draft
    }

    pub fn open(&self, engine: &Engine, opening: Opening) -> Result<Self> {
        let Opening {
            user,
            file,
            number,
            values,
        } = opening;
        let profile = engine.profile(user.as_deref())?;
        let workflow = profile.workflow_at(&file)?;
        let (nodes, variables) = read_workflow(engine.files(), &file)?;
        let Some(Value::Object(node)) = number.checked_sub(1).and_then(|index| nodes.get(index))
        else {
            let cause =
                format!("there is no node {number} here any more. Open one from the workflow.");
            return Err(Error::config(cause).in_file(&file));
        };

        let mut draft = self.with_node(node.clone(), variables.clone());
        draft.user = user;
        draft.responds = workflow.responder + 1 == number;
        for Node { label, .. } in workflow.nodes.iter().take(number - 1) {
            draft.set_variable(
                &format!("agent{}Output", label.number),
                format!("{STAND_IN_START}{label}]"),
            );
        }
        if let Some(values) = values {
            draft.take(values);
        }
        let is_in_loop = ListId::of_path(&file).1.is_loop();
        // Any other unknown name is a fault of the workflow, and is to show as one.
        for name in draft.unknown_variables(engine) {
            if let Some(value) = category_value(&profile, &file, &name) {
                draft.set_variable(&name, value);
            } else if is_in_loop && is_of_loop(&name) {
                let in_first_round = if name == ROUND { json!(1) } else { json!("") };
                draft.set_variable(&name, in_first_round);
            } else if let VariableKind::Input(_) = VariableKind::of(&name) {
                draft.add_variable(&name);
            }
        }
        draft.origin = Some(Origin {
            file,
            number,
            node: node.clone(),
            variables,
        });
        Ok(draft)
    }

    /// Copies the conversation of a chat's turn, and returns a turn that undoes this.
    pub fn swap_conversation(&mut self, mut turn: Turn) -> Turn {
        swap(&mut self.messages, &mut turn.messages);
        swap(&mut self.unlabelled, &mut turn.unlabelled);
        swap(
            &mut self.discussion_id,
            turn.discussion_id.get_or_insert_default(),
        );
        turn
    }

    /// Adds an empty message from whoever's turn it is.
    pub fn add_message(&mut self, now: DateTime<Utc>) {
        let role = match self.messages.last().map(|last| &last.role) {
            Some(Role::User) => Role::Assistant,
            _ => Role::User,
        };
        let sent_at = Some(self.time(now).timestamp());
        self.messages.push(Message {
            sent_at,
            ..Message::new(role, "")
        });
    }

    fn take(&mut self, values: RealValues) {
        for (number, output) in values.outputs {
            if let Some(earlier) = self.variables.get_mut(&format!("agent{number}Output")) {
                *earlier = Value::from(&*output);
            }
        }
        for (number, input) in (1..).zip(values.inputs) {
            self.set_variable(&format!("agent{number}Input"), input.to_string());
        }
        self.messages = values.messages;
        self.clock = values.now.map(|now| now.timestamp());
        self.discussion_id = values.discussion_id.unwrap_or_default();
        self.unlabelled = values.unlabelled;
        self.silent = values.silent;
    }

    /// Reads a pasted node, or the first node of a workflow that has a prompt.
    pub fn paste(&self, engine: &Engine, text: &str) -> Result<Self> {
        let (node, variables) = pasted_node(text)?;
        let mut draft = self.with_node(node, variables);
        draft.add_unknown_variables(engine);
        Ok(draft)
    }
}

/// What routing gives this variable, if `file` is the user's categorizer.
fn category_value(profile: &Profile, file: &str, name: &str) -> Option<Value> {
    let categorizer = profile.workflow_path("", &profile.user.categorization_workflow);
    let routes = profile.routes().ok().filter(|_| file == categorizer)?;
    match category_variables(&routes)
        .into_iter()
        .find(|(known, _)| *known == name)?
    {
        (_, Variable::Text(text)) => Some(Value::from(&*text)),
        (_, Variable::Json(json)) => Some(Value::clone(&json)),
        _ => None,
    }
}

/// Whether a text that was meant as a prompt is the JSON of a node.
pub fn looks_like_node(text: &str) -> bool {
    pasted_node(text).is_ok_and(|(node, _)| has_prompt(&node) && node.contains_key(keys::ENDPOINT))
}

fn pasted_node(text: &str) -> Result<(Object, Object)> {
    // A node that is cut out of a list often brings its comma along.
    let json = parse_json(text.trim_end().trim_end_matches(','))?;
    let (nodes, variables) = match json {
        Value::Object(node) if !node.contains_key(NODES) => {
            (vec![Value::Object(node)], Object::new())
        }
        workflow => split_workflow(workflow),
    };
    let objects = || nodes.iter().filter_map(Value::as_object);
    let typed = || {
        objects().find(|node| node.contains_key(keys::TYPE) || node.contains_key(keys::ENDPOINT))
    };
    let node = objects().find(|node| has_prompt(node)).or_else(typed);
    let node = node.ok_or_else(|| {
        Error::config("this JSON holds no node. Paste an object with a \"prompt\", a \"systemPrompt\" or a \"type\".")
    })?;
    Ok((node.clone(), variables))
}

fn has_prompt(node: &Object) -> bool {
    PromptField::ALL
        .iter()
        .any(|field| node.contains_key(field.key()))
}

/// Its nodes and its custom variables.
pub(crate) fn read_workflow(files: &Files, path: &str) -> Result<(Vec<Value>, Object)> {
    let gone = || Error::config("this file is gone. Save the node as a new workflow.");
    let json = workflow_at(files, path).unwrap_or_else(|| Err(gone().in_file(path)));
    json.map(split_workflow)
}

fn split_workflow(json: Value) -> (Vec<Value>, Object) {
    let mut variables = Part::Root.read(&json);
    variables.shift_remove(NODES);
    (nodes(&json).to_vec(), variables)
}
