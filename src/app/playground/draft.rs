//! The playground's state, as it is edited and stored.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Comparison, ModelChoice};
use crate::app::editor::value;
use crate::app::form::FormField;
use crate::app::setup::json_file::{self, Object};
use crate::app::storage::record::Record;
use crate::engine::Result;
use crate::engine::config::fields::{Field, FieldKind};
use crate::engine::conversation::Message;
use crate::engine::list_path::ListPath;
use crate::engine::nodes::{Abilities, Node, keys};
use crate::engine::template::{Syntax, convert};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PlaygroundDraft {
    /// The node as in a workflow's file. A variant's prompts take the place of its own.
    pub node: Object,
    pub variants: Vec<Variant>,
    /// The index of the variant that is being edited.
    pub shown: usize,
    /// Custom variables, earlier outputs and inputs, each under the name that templates use.
    pub variables: Object,
    pub messages: Vec<Message>,
    /// The messages name their speakers, so they get no `User: ` and `Assistant: ` labels.
    pub unlabelled: bool,
    /// In seconds since 1970. Default: the present.
    pub clock: Option<i64>,
    pub discussion_id: String,
    /// The user whose endpoints and settings apply. Default: the page's own.
    pub user: Option<String>,
    /// Whether the node is its workflow's responder, and whether that workflow is silent.
    pub responds: bool,
    pub silent: bool,
    /// In place of the model of the node's endpoint.
    pub model: Option<ModelChoice>,
    /// Send one string in this prompt template, whatever the endpoint would send.
    pub prompt_template: Option<String>,
    pub comparison: Comparison,
    pub origin: Option<Origin>,
    /// Whether the user has changed it since it was opened.
    pub edited: bool,
}

impl Record for PlaygroundDraft {
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Variant {
    pub system_prompt: String,
    pub prompt: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromptField {
    System,
    Prompt,
}

/// Where the node came from, and what was there when it was last read or written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The path of the node's list.
    pub file: String,
    /// Counted from 1.
    pub number: usize,
    pub node: Object,
    pub variables: Object,
}

impl Origin {
    /// The path of its workflow's file.
    pub(crate) fn path(&self) -> &str {
        ListPath::of(&self.file).file
    }
}

impl PromptField {
    pub const ALL: [Self; 2] = [Self::System, Self::Prompt];

    pub fn key(self) -> &'static str {
        match self {
            Self::System => keys::SYSTEM_PROMPT,
            Self::Prompt => keys::PROMPT,
        }
    }
}

impl Variant {
    pub(super) fn of(node: &Object) -> Self {
        let [system_prompt, prompt] =
            PromptField::ALL.map(|field| json_file::text(node, field.key()).to_owned());
        Self {
            system_prompt,
            prompt,
        }
    }

    fn text(&self, field: PromptField) -> &str {
        match field {
            PromptField::System => &self.system_prompt,
            PromptField::Prompt => &self.prompt,
        }
    }

    fn text_mut(&mut self, field: PromptField) -> &mut String {
        match field {
            PromptField::System => &mut self.system_prompt,
            PromptField::Prompt => &mut self.prompt,
        }
    }
}

/// `A` to `Z`, then numbers.
pub fn variant_name(index: usize) -> String {
    let letter = ('A'..='Z').nth(index);
    letter.map_or_else(|| (index + 1).to_string(), String::from)
}

impl PlaygroundDraft {
    pub fn text(&self, field: PromptField) -> &str {
        let shown = self.variants.get(self.shown);
        shown.map_or("", |variant| variant.text(field))
    }

    pub fn set_text(&mut self, field: PromptField, text: String) {
        if let Some(variant) = self.variants.get_mut(self.shown) {
            *variant.text_mut(field) = text;
        }
    }

    /// Sets a field of the node, or without a value removes it.
    pub fn set_field(&mut self, key: &str, value: Option<Value>) {
        let asked = self.parsed_node().asks_to_respond();
        value::set(&mut self.node, key, value);
        if self.parsed_node().asks_to_respond() != asked {
            self.responds = !asked;
        }
    }

    /// Adds a copy of the current variant, and shows that.
    pub fn add_variant(&mut self) {
        let copy = self.variants.get(self.shown).cloned().unwrap_or_default();
        self.shown = self.variants.len();
        self.variants.push(copy);
    }

    /// Removes the current variant, unless it is the only one.
    pub fn remove_variant(&mut self) {
        if self.variants.len() > self.shown.max(1) {
            self.variants.remove(self.shown);
            self.shown = self.shown.saturating_sub(1);
        }
    }

    /// The node with that variant's prompts. It gains no key for an empty one.
    pub fn node_with(&self, variant: usize) -> Object {
        let mut node = self.node.clone();
        for field in PromptField::ALL {
            let text = self.variants.get(variant).map_or("", |it| it.text(field));
            if text != json_file::text(&node, field.key()) {
                node.insert(field.key().to_owned(), text.into());
            }
        }
        node
    }

    pub(super) fn parsed_node(&self) -> Node {
        Node::parse(1, &Value::Object(self.node_with(self.shown)))
    }

    /// The fields that the node's type has.
    pub fn fields(&self) -> Vec<&'static Field> {
        let node_type = self.parsed_node().node_type;
        node_type.into_iter().flat_map(|it| it.fields()).collect()
    }

    /// The same, with their labels.
    pub fn form_fields(&self) -> Vec<FormField> {
        self.parsed_node()
            .node_type
            .map(FormField::of_node)
            .unwrap_or_default()
    }

    pub fn has_field(&self, key: &str) -> bool {
        self.fields().iter().any(|field| field.key == key)
    }

    /// Whether the node itself asks a model. One with branches does only if it names one.
    pub(crate) fn has_model(&self) -> bool {
        let has_branches = self.parsed_node().abilities().contains(Abilities::BRANCHES);
        let is_unnamed = json_file::text(&self.node, keys::ENDPOINT).is_empty();
        self.has_field(keys::ENDPOINT) && !(has_branches && is_unnamed)
    }

    pub fn title(&self) -> String {
        let node = self.parsed_node();
        match node.label.title.as_str() {
            "" => format!("{} node", node.type_name()),
            _ => node.label.title,
        }
    }

    pub fn time(&self, now: DateTime<Utc>) -> DateTime<Utc> {
        let fixed = self
            .clock
            .and_then(|seconds| DateTime::from_timestamp(seconds, 0));
        fixed.unwrap_or(now)
    }

    pub fn syntax(&self) -> Syntax {
        value::syntax_of(&self.node)
    }

    /// Leaves the templates as they are.
    pub fn set_syntax(&mut self, syntax: Syntax) {
        self.node
            .insert(keys::JINJA2.to_owned(), (syntax == Syntax::Jinja).into());
    }

    /// The draft with its templates, which are written in `from`, rewritten in the node's syntax.
    pub fn converted_from(&self, from: Syntax) -> Result<Self> {
        let to = self.syntax();
        self.rewritten(&|text| convert(text, from, to))
    }

    /// The draft with each of its templates replaced by what `rewrite` gives for it.
    pub(super) fn rewritten(&self, rewrite: &dyn Fn(&str) -> Result<String>) -> Result<Self> {
        let mut draft = self.clone();
        let rewrite = |text: &mut String, key| {
            *text = rewrite(text).map_err(|error| error.in_field(key))?;
            Result::Ok(())
        };
        for variant in &mut draft.variants {
            for field in PromptField::ALL {
                rewrite(variant.text_mut(field), field.key())?;
            }
        }
        let is_prompt = |key| PromptField::ALL.iter().any(|field| field.key() == key);
        for field in self.fields() {
            if let (FieldKind::Template, Some(Value::String(text))) =
                (field.kind, draft.node.get_mut(field.key))
                && !is_prompt(field.key)
            {
                rewrite(text, field.key)?;
            }
        }
        Ok(draft)
    }
}
