//! A type of node, and how a node's `type` field picks one.

use serde_json::Value;

use super::standard::STANDARD;
use super::{Behaviour, Common, NODE_TYPES, Purpose, VariableSettings, keys, readable_types};
use crate::engine::config::fields::{
    Field, FieldGroup, FieldRole, Fields, Reader, expected, help_text,
};
use crate::engine::config::suggest;
use crate::engine::{Error, Result, parts};

bitflags::bitflags! {
    /// What holds for every node of a type, for the tools that show and replay runs.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Abilities: u8 {
        /// Its output is the reply to one request, which is built from its templates and can be previewed.
        const SINGLE_CALL = 1;
        /// It has an effect that its output does not hold, so a recorded output cannot replace running it.
        const ALWAYS_RUNS = 1 << 1;
        /// It turns the conversation's images into text, so later requests need not carry them.
        const DESCRIBES_IMAGES = 1 << 2;
        /// It holds branches, and runs one of them.
        const BRANCHES = 1 << 3;
        /// It holds nodes, and runs them in rounds.
        const REPEATS = 1 << 4;
        /// WilmerAI has no such type.
        const NOT_IN_WILMER = 1 << 5;
    }
}

impl Abilities {
    /// Those of the built-in type that an event or a stored step names.
    pub(crate) fn of(type_name: &str) -> Self {
        NodeType::named(type_name).map_or(Self::empty(), |it| it.abilities)
    }
}

/// A type of node: its name, its fields and its behaviour.
///
/// The built-in ones are in [`NODE_TYPES`], and [`Engine::register`](crate::engine::Engine::register) adds others.
pub struct NodeType {
    /// The value of a node's `type` field.
    pub name: &'static str,
    /// One sentence on what it does.
    pub about: &'static str,
    label: &'static str,
    purpose: Option<Purpose>,
    own_fields: FieldGroup,
    pub(crate) abilities: Abilities,
    /// None if it is among the [extras](crate::engine::parts).
    read: Option<Read>,
}

type Read = fn(&mut Reader) -> Box<dyn Behaviour>;

impl NodeType {
    /// The type whose nodes are read into a `T`, a struct declared with [`fields!`](crate::fields).
    pub const fn new<T: Fields + Behaviour + 'static>(
        name: &'static str,
        about: &'static str,
    ) -> Self {
        Self {
            name,
            about: help_text(about),
            label: name,
            purpose: None,
            own_fields: FieldGroup::of::<T>(),
            abilities: Abilities::empty(),
            read: Some(|reader| Box::new(reader.read::<T>())),
        }
    }

    /// Its description alone. The reader links in all the code of its nodes.
    pub(super) const fn without_reader(&self) -> Self {
        Self {
            read: None,
            ..*self
        }
    }

    pub(super) fn reader(&self) -> Result<Read> {
        if let Some(read) = self.read {
            return Ok(read);
        }
        let mut types = parts::parser(readable_types())?.iter();
        let read = types.find(|it| it.name == self.name).and_then(|it| it.read);
        read.ok_or_else(|| unknown_type(self.name, None))
    }

    /// The same type, with its name in people's words and its group in the editor.
    pub(super) const fn called(mut self, label: &'static str, purpose: Purpose) -> Self {
        self.label = help_text(label);
        self.purpose = Some(purpose);
        self
    }

    /// Its name in people's words, or else its `name`.
    pub(crate) fn label(&self) -> &'static str {
        if self.label.is_empty() {
            self.name
        } else {
            self.label
        }
    }

    /// Every built-in type has one.
    pub(crate) fn purpose(&self) -> Option<Purpose> {
        self.purpose
    }

    /// The same type, with these abilities.
    pub(super) const fn with(mut self, abilities: Abilities) -> Self {
        self.abilities = abilities;
        self
    }

    /// The built-in type of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        NODE_TYPES.iter().find(|known| known.name == name)
    }

    /// Its fields without those that every node has.
    pub fn own_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.own_fields.fields()
    }

    /// All its fields, in the order of a form.
    pub fn fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        let shared = Common::FIELDS.iter().chain(VariableSettings::FIELDS);
        self.own_fields().chain(shared)
    }

    /// The same fields, with their labels.
    pub(crate) fn field_groups(&self) -> [FieldGroup; 3] {
        [
            self.own_fields,
            FieldGroup::of::<Common>(),
            FieldGroup::of::<VariableSettings>(),
        ]
    }

    pub(crate) fn role(&self, key: &str) -> Option<FieldRole> {
        (self.own_fields.role)(key)
    }

    pub(crate) fn field_with(&self, role: FieldRole) -> Option<&'static Field> {
        self.own_fields().find(|it| self.role(it.key) == Some(role))
    }

    /// The key of the list that it passes to workflows, and the number of the input that comes first in it.
    pub(crate) fn inputs_field(&self) -> Option<(&'static str, usize)> {
        self.own_fields()
            .find_map(|field| match self.role(field.key)? {
                FieldRole::Inputs { first } => Some((field.key, first)),
                _ => None,
            })
    }

    /// The type of the node `json`. A `registered` type wins over a built-in one of the same name.
    ///
    /// No type means Standard, and so does an unknown one on a node with an endpoint.
    pub(super) fn of(json: &Value, registered: &[&'static Self]) -> Result<&'static Self> {
        let object = json
            .as_object()
            .ok_or_else(|| expected("a node, in { and }", json))?;
        let name = object.get(keys::TYPE).and_then(Value::as_str);
        let name = name.unwrap_or(STANDARD.name);
        let all = || registered.iter().copied().chain(NODE_TYPES);
        let named = |name| all().find(|known| known.name == name);
        if let Some(found) = named(name) {
            return Ok(found);
        }
        let standard = named(STANDARD.name).filter(|_| object.contains_key(keys::ENDPOINT));
        standard.ok_or_else(|| unknown_type(name, suggest(name, all().map(|known| known.name))))
    }
}

pub(super) fn unknown_type(name: &str, similar: Option<&str>) -> Error {
    let remedy = match similar {
        Some(similar) => format!("Did you mean \"{similar}\"?"),
        None => "Choose one from the node reference.".to_owned(),
    };
    Error::config(format!("there is no node type \"{name}\". {remedy}")).in_field(keys::TYPE)
}
