//! The Repeat node: run some nodes in rounds, until a text says that the result will do.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::{NodeCount, Slot};
use crate::engine::config::Early;
use crate::engine::config::fields::{FieldRole, fields, key};
use crate::engine::nodes::context::{Child, Round};
use crate::engine::nodes::{
    Abilities, Behaviour, Declaration, NodeContext, NodeType, Purpose, keys,
};
use crate::engine::reasoning::Splitter;
use crate::engine::template::Template;
use crate::engine::text::clipped;
use crate::engine::{Error, Result, labels};

/// How many characters of the last `until` a warning quotes.
const QUOTED: usize = 80;

pub const REPEAT: NodeType = NodeType::new::<Repeat>(
    "Repeat",
    "Runs its steps in rounds until the result is good, and gives the last round's output.",
)
.called("Repeat until good", Purpose::Flow)
.with(Abilities::REPEATS.union(Abilities::NOT_IN_WILMER));

fields! {
    struct Repeat {
        /// The nodes of one round. They also see `round`, and `previous1Output` and so on from the round before.
        #[label = "Steps"]
        nodes: NodeCount = key(keys::NODES) => FieldRole::Nodes,
        /// Filled in after each round, with that round's outputs. Without it, all rounds run.
        #[label = "Stop when this text"]
        until: Template = key(keys::UNTIL).common(),
        /// The loop ends when `until` starts with these words. Case and punctuation are ignored.
        #[label = "Starts with"]
        is: String = key(keys::IS).common(),
        /// The loop ends after this many rounds at the latest.
        #[label = "Most rounds"]
        max_rounds: Early<usize> = key(keys::MAX_ROUNDS).or("3").common() => FieldRole::AtLeast(1.0),
        /// Values for its nodes, where they are `agent1Input`, `agent2Input` and so on.
        #[label = "Inputs"]
        inputs: Vec<Template> = key("scoped_variables") => FieldRole::Inputs { first: 1 },
    }
}

impl Behaviour for Repeat {
    fn declare(&self, declaration: &mut Declaration) {
        let empty = (self.nodes.0 == 0).then(empty_loop);
        declaration.errors.extend(empty);
        declaration.errors.extend(self.condition().err());
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let workflow = node.node().list(Slot::Round).ok_or_else(empty_loop)?;
            let (until, inputs) = (self.condition()?, node.fill_all(&self.inputs)?);
            let rounds = node.resolve(&self.max_rounds).max(1);
            let mut outputs = vec![Arc::<str>::default(); workflow.nodes.len()];
            // Neither the rest of a reply nor a memory is worth a review.
            if node.continues_from().is_some() || node.only_rebuilds() {
                let child = Child {
                    inputs,
                    previous: Some(outputs),
                    may_reply: true,
                    ..Child::default()
                };
                return node.run_child(workflow.clone(), child).await;
            }
            for number in 1..=rounds {
                let round = Round {
                    inputs: inputs.clone(),
                    previous: outputs,
                    until,
                };
                let verdict;
                (outputs, verdict) = node.run_round(workflow.clone(), round).await?;
                let Some(verdict) = verdict.as_deref().map(Splitter::of) else {
                    continue;
                };
                if labels::starts_with(verdict.answer(), &self.is) {
                    break;
                }
                if number == rounds {
                    node.warn(self.out_of_rounds(rounds, verdict.answer()));
                }
            }
            Ok(outputs[workflow.responder].to_string())
        }
        .boxed_local()
    }
}

impl Repeat {
    /// None if all rounds run.
    fn condition(&self) -> Result<Option<&Template>> {
        if self.until.source().trim().is_empty() {
            return Ok(None);
        }
        if !labels::has_words(&self.is) {
            let cause = "the loop has a text to check, but no words to look for. Type some, such as approved.";
            return Err(Error::config(cause).in_field(keys::IS));
        }
        Ok(Some(&self.until))
    }

    fn out_of_rounds(&self, rounds: usize, verdict: &str) -> String {
        let (is, verdict) = (&self.is, clipped(verdict.trim(), QUOTED));
        format!(
            "The loop ended at its limit (maxRounds is {rounds}), though \"{verdict}\" does not start with \"{is}\". The last round's output is used."
        )
    }
}

fn empty_loop() -> Error {
    Error::config("this loop is empty. Add a step to it.").in_field(keys::NODES)
}
