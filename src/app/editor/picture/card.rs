//! One step of the picture.

use serde_json::Value;

use super::Picture;
use super::sources::{Given, Source};
use crate::app::wording::counted;
use crate::engine::analysis::outputs_used;
use crate::engine::config::Profile;
use crate::engine::config::fields::Mentioned;
use crate::engine::nodes::{
    Abilities, Declaration, Node, NodeId, NodeType, Purpose, Slot, Workflow, keys,
};
use crate::engine::template::{Template, Variable, python};
use crate::engine::variables::{self, holds_messages};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Card {
    /// Its kind, if it has no title.
    pub title: String,
    /// The name of its type, and that in people's words.
    pub type_name: &'static str,
    pub kind: &'static str,
    pub purpose: Option<Purpose>,
    /// Whether its output is that of its list.
    pub responds: bool,
    pub follows_responder: bool,
    pub lanes: Vec<Lane>,
    pub links: Links,
}

/// A list that a step holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lane {
    pub slot: Slot,
    /// Both are empty unless it is a branch.
    pub label: String,
    pub when: String,
}

/// What a step takes from elsewhere.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Links {
    /// The steps whose outputs it uses.
    pub fed_by: Vec<NodeId>,
    /// Those and the chat, in words.
    pub uses: Vec<String>,
    /// It asks a model, and nothing in its prompts changes from one message to the next.
    pub is_blind: bool,
    /// When its loop ends, in words.
    pub ending: String,
}

impl Card {
    pub(super) fn of(node: &Node, list: &Workflow) -> Self {
        let kind = node.node_type.map_or("Unknown kind", NodeType::label);
        let title = Some(node.label.title.as_str()).filter(|title| !title.is_empty());
        let lane = |slot| {
            let text = |key| match slot {
                Slot::Branch(index) => printed(&node.json()[keys::BRANCHES][index][key]),
                Slot::Otherwise | Slot::Round => String::new(),
            };
            let (label, when) = (text(keys::LABEL), text(keys::WHEN));
            Lane { slot, label, when }
        };
        Self {
            title: title.unwrap_or(kind).to_owned(),
            type_name: node.type_name(),
            kind,
            purpose: node.node_type.and_then(NodeType::purpose),
            responds: node.label.number == list.responder + 1,
            follows_responder: node.label.number > list.responder + 1,
            lanes: node.slots().into_iter().map(lane).collect(),
            links: Links::default(),
        }
    }

    pub fn is_loop(&self) -> bool {
        self.lanes.iter().any(|lane| lane.slot == Slot::Round)
    }

    pub fn has_branches(&self) -> bool {
        self.lanes.iter().any(|lane| lane.slot == Slot::Otherwise)
    }
}

impl Lane {
    pub fn name(&self) -> String {
        match (self.slot, self.label.trim()) {
            (Slot::Branch(index), "") => format!("Branch {}", index + 1),
            (Slot::Branch(_), label) => label.to_owned(),
            (Slot::Otherwise, _) => "Otherwise".to_owned(),
            (Slot::Round, _) => "Each round".to_owned(),
        }
    }
}

impl Links {
    pub(super) fn of(
        picture: &Picture,
        id: &NodeId,
        node: &Node,
        list: &Workflow,
        profile: &Profile,
        json: &Value,
    ) -> Self {
        let is_loop = node.abilities().contains(Abilities::REPEATS);
        let (until, own): (Vec<_>, Vec<_>) =
            templates(node).partition(|(key, _)| is_loop && *key == keys::UNTIL);
        let names = own.iter().flat_map(|(_, template)| template.variables());
        let mut names: Vec<_> = names.map(|used| used.name).collect();
        let within = |name: &String| match list.variables.get(name) {
            Some(Variable::Authored(template)) => template.variables(),
            _ => Vec::new(),
        };
        names.extend(Vec::from_iter(
            names.iter().flat_map(within).map(|used| used.name),
        ));
        let outputs = outputs_used(node, &[&list.variables, &profile.user.variables]);
        let outputs = outputs
            .range(..id.number)
            .map(|number| Given::Output(*number));
        let others = names.iter().filter_map(|name| Given::of(name));
        let others = others.filter(|given| !matches!(given, Given::Output(_)));

        let sees_chat = names.iter().any(|name| holds_messages(name))
            || Declaration::of_node(node, profile).reads_messages;
        let mut links = Self::default();
        links.uses.extend(sees_chat.then(|| "the chat".to_owned()));
        for given in outputs.chain(others) {
            links.add(picture, id, Source::of(json, &id.list, given));
        }
        let tools = node.json()[keys::TOOLS].as_array().map_or(0, Vec::len);
        links
            .uses
            .extend((tools > 0).then(|| counted(tools, "tool")));
        let is_constant = names.iter().all(|name| name == variables::SYSTEM_PROMPT);
        links.is_blind =
            node.abilities().contains(Abilities::SINGLE_CALL) && is_constant && !sees_chat;
        if is_loop {
            let until = until.first().map(|(_, template)| *template);
            links.ending = ending(picture, id, node, until, json);
        }
        links
    }

    fn add(&mut self, picture: &Picture, user: &NodeId, source: Source) {
        let words = match source.given {
            Given::Output(number) | Given::Previous(number) => {
                let step = source.list.node(number);
                if step == *user || self.fed_by.contains(&step) {
                    return;
                }
                let title = picture.title(&step).to_owned();
                self.fed_by.push(step);
                title
            }
            Given::Input(number) => format!("input {number}"),
            Given::Round => return,
        };
        if !self.uses.contains(&words) {
            self.uses.push(words);
        }
    }
}

/// Each with the key of its field.
fn templates(node: &Node) -> impl Iterator<Item = (&'static str, &Template)> {
    node.mentions
        .iter()
        .filter_map(|mention| match &mention.of {
            Mentioned::Template(template) => Some((mention.field, template)),
            _ => None,
        })
}

fn ending(
    picture: &Picture,
    id: &NodeId,
    node: &Node,
    until: Option<&Template>,
    json: &Value,
) -> String {
    let mut fields = node.node_type.into_iter().flat_map(NodeType::own_fields);
    let default = fields
        .find(|it| it.key == keys::MAX_ROUNDS)
        .and_then(|it| it.default);
    let rounds = Some(printed(&node.json()[keys::MAX_ROUNDS])).filter(|it| !it.is_empty());
    let rounds = match rounds.as_deref().or(default).unwrap_or_default() {
        "1" => "1 round".to_owned(),
        count => format!("{count} rounds"),
    };
    let Some(until) = until.filter(|it| !it.source().trim().is_empty()) else {
        return format!("Runs {rounds}");
    };
    let checked = match &until.variables()[..] {
        [only] => Given::of(&only.name).map(|it| Source::of(json, &id.inner(Slot::Round), it)),
        _ => None,
    };
    let checked = match checked {
        Some(Source {
            list,
            given: Given::Output(number),
        }) => picture.title(&list.node(number)),
        _ => "its text",
    };
    let words = printed(&node.json()[keys::IS]);
    format!("Until {checked} starts with “{words}”, at most {rounds}")
}

fn printed(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        value => python::print(value),
    }
}
