//! The variables that a draft has, lacks, and could use.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{PlaygroundDraft, Preview, Trial, Variant};
use crate::app::editor::NODES;
use crate::engine::Engine;
use crate::engine::config::fields::Mentioned;
use crate::engine::nodes::context::STAND_IN_START;
use crate::engine::nodes::{ListId, STANDARD, keys};
use crate::engine::template::{Span, Syntax, Template, python};
use crate::engine::variables::{CATEGORY_VARIABLES, agent_number, built_in, is_of_loop};

/// `agent<N>Output` needs N nodes in the scratch workflow, so N is capped.
const HIGHEST_NUMBER: usize = 1000;
const VALUE_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VariableKind {
    Output(usize),
    Input(usize),
    /// Routing supplies it.
    Category,
    /// The loop around the node supplies it.
    Loop,
    Custom,
}

impl VariableKind {
    pub fn of(name: &str) -> Self {
        let number = |ending| agent_number(name, ending).filter(|number| *number <= HIGHEST_NUMBER);
        match (number("Output"), number("Input")) {
            (Some(number), _) => Self::Output(number),
            (_, Some(number)) => Self::Input(number),
            _ if CATEGORY_VARIABLES.contains(&name) => Self::Category,
            _ => Self::Custom,
        }
    }

    fn about(self) -> String {
        match self {
            Self::Output(number) => format!("The output of node {number}."),
            Self::Input(_) => "An input from the calling node.".to_owned(),
            Self::Category => "From the routing file.".to_owned(),
            Self::Loop => "From the loop around this node.".to_owned(),
            Self::Custom => "A custom variable.".to_owned(),
        }
    }
}

impl PlaygroundDraft {
    /// An output that no earlier node could give is a custom variable of that name.
    pub(crate) fn kind_of(&self, name: &str) -> VariableKind {
        match (VariableKind::of(name), &self.origin) {
            (VariableKind::Output(number), Some(origin)) if number >= origin.number => {
                VariableKind::Custom
            }
            (_, Some(origin)) if is_of_loop(name) && ListId::of_path(&origin.file).1.is_loop() => {
                VariableKind::Loop
            }
            (kind, _) => kind,
        }
    }

    pub fn set_variable(&mut self, name: &str, value: impl Into<Value>) {
        self.variables.insert(name.to_owned(), value.into());
    }

    /// Adds the variable whose name the user typed, with or without braces.
    pub fn add_typed_variable(&mut self, typed: &str) -> Result<(), &'static str> {
        let name = typed.trim_matches(['{', '}', ' ']);
        if name.is_empty()
            || !name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c))
        {
            return Err("A variable's name has letters, digits and underscores, and no spaces.");
        }
        if name == NODES {
            return Err("A workflow keeps its nodes under this name. Choose another.");
        }
        self.add_variable(name);
        Ok(())
    }

    /// Adds the variable with a placeholder as its value.
    pub fn add_variable(&mut self, name: &str) {
        self.variables
            .entry(name)
            .or_insert_with(|| stand_in(name).into());
    }

    /// Whether the variable's value is still a placeholder.
    pub(super) fn has_stand_in(&self, name: &str) -> bool {
        let value = self.variables.get(name).and_then(Value::as_str);
        value.is_some_and(|it| it == stand_in(name) || it.starts_with(STAND_IN_START))
    }

    pub(super) fn add_unknown_variables(&mut self, engine: &Engine) {
        for name in self.unknown_variables(engine) {
            self.add_variable(&name);
        }
    }

    /// The names that the current variant uses, that have no value, and that could be given one.
    pub(super) fn unknown_variables(&self, engine: &Engine) -> Vec<String> {
        let known = self.names(engine);
        let is_later_output = |name: &str| {
            ![VariableKind::of(name), VariableKind::Loop].contains(&self.kind_of(name))
        };
        let mut unknown = self.used_variables();
        unknown
            .retain(|name| known.iter().all(|(known, _)| known != name) && !is_later_output(name));
        unknown
    }

    /// The names that the current variant uses, each once.
    pub(super) fn used_variables(&self) -> Vec<String> {
        let mut names = Vec::new();
        let mentions = self.parsed_node().mentions.into_iter();
        // A loop's own nodes fill that in.
        for mention in mentions.filter(|it| it.field != keys::UNTIL) {
            let used = match mention.of {
                Mentioned::Template(template)
                | Mentioned::ReadPath(template)
                | Mentioned::Number(template) => template.variables(),
                Mentioned::File(_, name) => Template::plain(&name).variables(),
            };
            for Span { name, .. } in used {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        names
    }

    /// Each name with its help.
    fn names(&self, engine: &Engine) -> Vec<(String, String)> {
        let own = self.variables.keys();
        let mut names: Vec<_> = own
            .map(|name| (name.clone(), self.kind_of(name).about()))
            .collect();
        if let Ok(profile) = engine.profile(self.user.as_deref()) {
            let user_wide = profile
                .user
                .variables
                .names()
                .filter(|name| !self.variables.contains_key(*name));
            names.extend(
                user_wide.map(|name| (name.to_owned(), "A variable of the user's.".to_owned())),
            );
        }
        names.extend(built_in());
        names
    }

    /// All that the values of variables depend on. Typing in a template leaves it the same.
    pub fn without_templates(&self) -> Self {
        let mut draft = Self {
            variants: vec![Variant::default()],
            shown: 0,
            comparison: Default::default(),
            edited: false,
            ..self.clone()
        };
        draft.set_syntax(Syntax::Plain);
        draft
    }
}

fn stand_in(name: &str) -> String {
    format!("[{name}]")
}

/// A value as a template prints it.
pub(crate) fn printed(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| python::print(value), str::to_owned)
}

#[derive(Clone, Debug, PartialEq)]
pub struct KnownVariable {
    pub name: String,
    pub help: String,
    /// Its start, on one line.
    pub value: String,
}

/// Every variable that the node can use. The values come from a preview of a prompt that uses all.
pub async fn known_variables(
    engine: &Engine,
    draft: &PlaygroundDraft,
    now: DateTime<Utc>,
) -> Vec<KnownVariable> {
    let names = draft.names(engine);
    let mut probe = draft.without_templates();
    probe
        .node
        .insert(keys::TYPE.to_owned(), STANDARD.name.into());
    probe.variants = vec![Variant {
        system_prompt: String::new(),
        prompt: names
            .iter()
            .map(|(name, _)| format!("{{{name}}} "))
            .collect(),
    }];
    let filled = match Trial::new(engine, &probe, &probe.pick(), now) {
        Ok(trial) => match trial.preview().await {
            Ok(Preview::Request(request)) => request.prompt.clone(),
            _ => Default::default(),
        },
        Err(_) => Default::default(),
    };
    let known = names.into_iter().map(|(name, help)| {
        let span = filled.spans.iter().find(|span| span.name == name);
        let value = span.and_then(|span| filled.text.get(span.range.clone()));
        let start: String = value
            .unwrap_or_default()
            .chars()
            .take(VALUE_CHARS)
            .collect();
        let value = start.split_whitespace().collect::<Vec<_>>().join(" ");
        KnownVariable { name, help, value }
    });
    known.collect()
}
