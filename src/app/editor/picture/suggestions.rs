//! The variables that a step's templates can use, by their meaning.

use serde_json::Value;

use super::Picture;
use super::sources::{Given, Source, inputs};
use crate::app::setup::json_file::Object;
use crate::app::suggestions::Suggestion;
use crate::engine::nodes::{ListId, NodeId};
use crate::engine::text::clipped;

/// How much of a custom variable's value is shown beside its name.
const SHOWN_CHARS: usize = 40;

impl Picture {
    /// For the step at `place`, the nearest first. `variables` are the custom ones.
    pub fn suggestions(
        &self,
        place: &NodeId,
        workflow: &Value,
        variables: &Object,
    ) -> Vec<Suggestion> {
        let list = &place.list;
        let holder = list.holder().and_then(|(holder, _)| holder.get(workflow));
        let passed = (1..=holder.map_or(0, |it| inputs(it).len())).map(Given::Input);
        let own = self.given_at(place).into_iter().chain(passed);
        let own = own.map(|given| (given.name(), Source::of(workflow, list, given)));
        let mut named: Vec<_> = own.collect();

        let mut inner = list.clone();
        while let Some((holder, _)) = inner.holder() {
            for given in self.given_at(&holder) {
                let source = Source {
                    list: holder.list.clone(),
                    given,
                };
                if named.iter().all(|(_, known)| *known != source) {
                    named.push((source.unwired_name(list), source));
                }
            }
            inner = holder.list;
        }

        let of_step = |(name, source): (String, Source)| Suggestion {
            label: self.label(&source),
            ..Suggestion::new(name, String::new(), help(&source, list).to_owned())
        };
        let custom = |(name, value): (&String, &Value)| {
            let text = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            Suggestion::new(name.clone(), clipped(&text, SHOWN_CHARS), String::new())
        };
        let own = named
            .into_iter()
            .map(of_step)
            .chain(variables.iter().map(custom));
        own.chain(Suggestion::built_in()).collect()
    }

    /// What the step's own list gives it.
    fn given_at(&self, place: &NodeId) -> Vec<Given> {
        let mut given: Vec<_> = (1..place.number).rev().map(Given::Output).collect();
        if place.list.is_loop() {
            given.extend((1..=self.cards(&place.list).len()).map(Given::Previous));
            given.push(Given::Round);
        }
        given
    }
}

fn help(source: &Source, used_in: &ListId) -> &'static str {
    match source.given {
        Given::Previous(_) => {
            "That step's output in the round before. It is empty in the first round."
        }
        Given::Round => "It counts from 1.",
        Given::Input(_) => "What the step around this one passes in.",
        Given::Output(_) if source.list == *used_in => "What that step gave.",
        Given::Output(_) => "What that step gave. It is passed in as an input.",
    }
}
