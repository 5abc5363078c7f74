//! A workflow as the editor's picture shows it, and the changes that the picture offers.

mod card;
mod journey;
mod kinds;
mod lights;
mod sources;
mod starters;
mod step_edit;
mod suggestions;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde_json::Value;

pub(crate) use card::{Card, Lane};
pub(crate) use journey::Journey;
pub(crate) use kinds::{common_kinds, kinds_for};
pub(crate) use lights::{Light, lights};
pub(crate) use starters::{changed_step, copied_step, new_branch, new_step};
pub(crate) use step_edit::StepEdit;

use crate::app::form::FormField;
use crate::engine::config::Profile;
use crate::engine::nodes::{ListId, NodeId, NodeType, Slot};
use sources::{Given, Source};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Picture {
    /// An empty list is absent.
    lists: HashMap<ListId, Vec<Card>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Up,
    Down,
}

impl Picture {
    /// Of the workflow at `path`, whose JSON is `json`. Empty if that is no workflow.
    pub fn of(profile: &Profile, path: &str, json: &Value) -> Self {
        let mut picture = Self::default();
        let lists = profile.workflow_at(path).map(|it| it.with_nested());
        let lists = lists.unwrap_or_default().into_iter();
        let lists: Vec<_> = lists.map(|it| (ListId::of_path(&it.path).1, it)).collect();
        for (id, list) in &lists {
            let cards = list.nodes.iter().map(|node| Card::of(node, list));
            picture.lists.insert(id.clone(), cards.collect());
        }
        // A card names others by their titles, so all must be there first.
        for (id, list) in &lists {
            for node in &list.nodes {
                let id = id.node(node.label.number);
                let links = card::Links::of(&picture, &id, node, list, profile, json);
                if let Some(cards) = picture.lists.get_mut(&id.list) {
                    cards[id.number - 1].links = links;
                }
            }
        }
        picture
    }

    pub fn cards(&self, list: &ListId) -> &[Card] {
        self.lists.get(list).map_or(&[], Vec::as_slice)
    }

    pub fn card(&self, id: &NodeId) -> Option<&Card> {
        self.cards(&id.list).get(id.number.checked_sub(1)?)
    }

    /// For each step of `list`, what tells it from the others wherever it moves: its title, and how
    /// many earlier steps have that too.
    pub fn keys(&self, list: &ListId) -> Vec<(String, usize)> {
        let mut seen = HashMap::<&str, usize>::new();
        let mut keys = Vec::new();
        for Card { title, .. } in self.cards(list) {
            let count = seen.entry(title).or_default();
            keys.push((title.clone(), *count));
            *count += 1;
        }
        keys
    }

    pub fn title(&self, id: &NodeId) -> &str {
        self.card(id).map_or("a missing step", |card| &card.title)
    }

    /// The step whose output is the reply.
    pub fn responder(&self) -> Option<NodeId> {
        let own = ListId::default();
        let index = self.cards(&own).iter().position(|card| card.responds)?;
        Some(own.node(index + 1))
    }

    /// The names of the steps and branches around `list`, outermost first.
    pub fn way_to(&self, list: &ListId) -> Vec<String> {
        let Some((holder, slot)) = list.holder() else {
            return Vec::new();
        };
        let mut way = self.way_to(&holder.list);
        way.push(self.title(&holder).to_owned());
        let lanes = self.card(&holder).into_iter().flat_map(|card| &card.lanes);
        let lane = lanes.filter(|lane| lane.slot == slot && slot != Slot::Round);
        way.extend(lane.map(Lane::name));
        way
    }

    /// A step and one of its fields, as in `Sort › billing › Answer › Prompt`.
    pub fn place_in_words(&self, id: &NodeId, key: Option<&str>) -> String {
        let mut words = self.way_to(&id.list);
        words.push(self.title(id).to_owned());
        let node_type = self
            .card(id)
            .and_then(|card| NodeType::named(card.type_name));
        let fields = node_type.map(FormField::of_node).unwrap_or_default();
        let label = |key| {
            fields
                .iter()
                .find(|it| it.field.key == key)
                .map_or(key, |it| it.label)
        };
        words.extend(key.map(label).map(str::to_owned));
        words.join(" › ")
    }

    /// The gap that a step reaches by one move, also into and out of branches and loops. A gap has
    /// the id of the step below it.
    pub fn gap_beside(&self, id: &NodeId, direction: Direction) -> Option<NodeId> {
        let mut gaps = Vec::new();
        self.add_gaps(&ListId::default(), &mut gaps);
        let (own, step) = match direction {
            Direction::Up => (id.clone(), -1),
            Direction::Down => (id.list.node(id.number + 1), 1),
        };
        let index = gaps.iter().position(|gap| *gap == own)?;
        gaps.get(index.checked_add_signed(step)?).cloned()
    }

    fn add_gaps(&self, list: &ListId, gaps: &mut Vec<NodeId>) {
        gaps.push(list.node(1));
        for (number, card) in (1..).zip(self.cards(list)) {
            for lane in &card.lanes {
                self.add_gaps(&list.node(number).inner(lane.slot), gaps);
            }
            gaps.push(list.node(number + 1));
        }
    }

    /// A variable's name by meaning.
    fn label(&self, Source { list, given }: &Source) -> String {
        match *given {
            Given::Output(number) => format!("Output of {}", self.title(&list.node(number))),
            Given::Previous(number) => {
                format!("{}, the round before", self.title(&list.node(number)))
            }
            Given::Input(number) => format!("Input {number}"),
            Given::Round => "The round's number".to_owned(),
        }
    }
}
