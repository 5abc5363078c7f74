//! What a save would write, to be shown first. The values of variables are there to try things
//! out, so each is saved only as its [`Binding`] says.

use serde_json::Value;

use super::{Origin, PlaygroundDraft, VariableKind, save, template_problems};
use crate::app::setup::json_file::Object;
use crate::engine::config::Files;
use crate::engine::nodes::keys;
use crate::engine::template::Template;
use crate::engine::{Engine, Problem, Result, Severity};

/// The variable that holds the user's message.
const MESSAGE: &str = "chat_user_prompt_last_one";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Destination {
    Origin(Origin),
    /// A new workflow of this name.
    New(String),
}

/// What becomes of a variable in the saved workflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Unsaved,
    Value,
    /// The templates name the user's message in its place.
    Message,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Input {
    pub name: String,
    pub binding: Binding,
    pub choices: Vec<Binding>,
}

/// A field or a variable that the save changes. An absent one is empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    pub key: String,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Proposal {
    pub differences: Vec<Difference>,
    pub problems: Vec<Problem>,
    /// The draft's origin once it is saved.
    pub origin: Origin,
    /// Holds only the changed workflow file.
    pub files: Files,
}

impl Proposal {
    pub fn new(
        engine: &Engine,
        draft: &PlaygroundDraft,
        to: &Destination,
        inputs: &[Input],
    ) -> Result<Self> {
        let (draft, mut files) = (draft.bound(inputs)?, engine.files().clone());
        let (before, origin) = match to {
            Destination::Origin(old) => (Some(old), save::back(&mut files, &draft, old)?),
            Destination::New(name) => (None, save::as_new(&mut files, &draft, name)?),
        };
        let mut differences = compare(before.map(|it| &it.node), &origin.node);
        differences.extend(compare(before.map(|it| &it.variables), &origin.variables));
        let changed = files.get(origin.path()).map(|text| (origin.path(), text));
        let changed = Files::from_iter(changed);
        let saved = engine.detached().with_files(files);
        let user = draft.user.as_deref();
        Ok(Self {
            differences,
            problems: template_problems(&saved, user, &origin.file, origin.number),
            origin,
            files: changed,
        })
    }

    /// Whether every message through the workflow would fail.
    pub fn is_broken(&self) -> bool {
        let mut problems = self.problems.iter();
        problems.any(|it| it.severity == Severity::Error)
    }
}

impl PlaygroundDraft {
    /// The variables that a save has to decide on, each with the likely decision. `origin` is none
    /// for a new workflow, and `mapped` are those that the last save mapped to the message.
    pub(crate) fn inputs_to_save(&self, origin: Option<&Origin>, mapped: &[String]) -> Vec<Input> {
        let (used, needed) = (self.used_variables(), self.needed_variables());
        let is_given = |name: &str| {
            let kind = VariableKind::of(name);
            matches!(kind, VariableKind::Output(_) | VariableKind::Input(_))
        };
        let is_open = |name: &str| is_given(name) || self.has_stand_in(name);
        let input = |(name, value): (&String, &Value)| {
            let saved = origin.and_then(|origin| origin.variables.get(name));
            let can_write = origin.is_none() || self.kind_of(name) == VariableKind::Custom;
            let is_mapped = mapped.contains(name) && used.contains(name);
            let differs = saved.map_or(needed.contains(name), |saved| saved != value);
            let choices = [
                Some(Binding::Unsaved),
                (can_write && !self.has_stand_in(name)).then_some(Binding::Value),
                used.contains(name).then_some(Binding::Message),
            ];
            let binding = match saved {
                _ if is_mapped => Binding::Message,
                None if !is_open(name) => Binding::Value,
                _ => Binding::Unsaved,
            };
            (is_mapped || (can_write && differs)).then(|| Input {
                name: name.clone(),
                binding,
                choices: choices.into_iter().flatten().collect(),
            })
        };
        let mut inputs: Vec<_> = self.variables.iter().filter_map(input).collect();

        // A workflow of one node gets nothing but the chat, so a lone open input must mean that.
        let open = inputs.iter_mut().filter(|input| is_open(&input.name));
        if let ([input], None) = (open.collect::<Vec<_>>().as_mut_slice(), origin)
            && input.choices.contains(&Binding::Message)
        {
            input.binding = Binding::Message;
        }
        inputs
    }

    /// Those that the node uses, and those that their values use.
    fn needed_variables(&self) -> Vec<String> {
        let (mut needed, mut waiting) = (Vec::new(), self.used_variables());
        while let Some(name) = waiting.pop() {
            if !needed.contains(&name) {
                let value = self.variables.get(&name).and_then(Value::as_str);
                let inner = Template::plain(value.unwrap_or_default()).variables();
                waiting.extend(inner.into_iter().map(|span| span.name));
                needed.push(name);
            }
        }
        needed
    }

    /// The draft with only what is to be saved.
    fn bound(&self, inputs: &[Input]) -> Result<Self> {
        let is_bound = |name: &str, binding| {
            let mut inputs = inputs.iter();
            inputs.any(|input| input.name == name && input.binding == binding)
        };
        let mut draft = self.rewritten(&|source| {
            // A fault in it is among the proposal's problems.
            let uses = Template::parse(source, self.syntax()).map(|it| it.variables());
            let mut text = source.to_owned();
            for span in uses.unwrap_or_default().into_iter().rev() {
                if is_bound(&span.name, Binding::Message) && text.get(span.range.clone()).is_some()
                {
                    text.replace_range(span.range, MESSAGE);
                }
            }
            Ok(text)
        })?;
        // The variable had no `User: ` before it, so the message that replaces it must not.
        let names_history = |name: &String| name.contains("_user_prompt_");
        if inputs.iter().any(|input| input.binding == Binding::Message)
            && !self.used_variables().iter().any(names_history)
        {
            draft.node.shift_remove(keys::ROLE_LABELS);
        }
        let variables = &mut draft.variables;
        variables.retain(|name, _| is_bound(name, Binding::Value));
        Ok(draft)
    }
}

fn compare(before: Option<&Object>, after: &Object) -> Vec<Difference> {
    let old = |key: &str| before.and_then(|before| before.get(key));
    let removed = before.into_iter().flat_map(Object::keys);
    let removed = removed.filter(|key| !after.contains_key(*key));
    let keys = after.keys().chain(removed);
    let difference = |key: &String| Difference {
        key: key.clone(),
        before: old(key).map(shown).unwrap_or_default(),
        after: after.get(key).map(shown).unwrap_or_default(),
    };
    let changed = keys.filter(|key| old(key) != after.get(*key));
    changed.map(difference).collect()
}

fn shown(value: &Value) -> String {
    let text = value.as_str().map(str::to_owned);
    text.unwrap_or_else(|| value.to_string())
}
