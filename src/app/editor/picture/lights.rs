//! What each step of the picture did in a run.

use std::collections::HashMap;

use crate::app::wording::counted;
use crate::engine::event::NodePath;
use crate::engine::log::{RunLog, Step, StepState};
use crate::engine::nodes::{Abilities, ListId, NodeId};
use crate::engine::text::clipped;

/// More than a card has room for.
const SHOWN_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Light {
    pub path: NodePath,
    pub state: StepState,
    pub warned: bool,
    /// The start of its output or of its error, or what it did with its lists.
    pub text: String,
}

/// For each step of the file at `path` that has started, its latest run.
pub(crate) fn lights(log: &RunLog, path: &str) -> HashMap<NodeId, Light> {
    let light = |step: &Step| {
        let (file, list) = ListId::of_path(&step.node.file);
        let id = list.node(step.path.number().filter(|_| file == path)?);
        let light = Light {
            path: step.path.clone(),
            state: step.state.clone(),
            warned: !step.warnings.is_empty(),
            text: text(step, log),
        };
        Some((id, light))
    };
    log.steps().iter().filter_map(light).collect()
}

fn text(step: &Step, log: &RunLog) -> String {
    if Abilities::of(&step.node.node_type).contains(Abilities::REPEATS) {
        let rounds = (1..).take_while(|round| log.step(&step.path.child(*round, 1)).is_some());
        match (rounds.count(), &step.state) {
            (0, _) => {}
            (count, StepState::Running) => return format!("Round {count}"),
            (count, _) => return counted(count, "round"),
        }
    }
    if let Some(destination) = step.destination() {
        return format!("→ {destination}");
    }
    let streamed = step.calls.last().map_or("", |call| &call.answer.text);
    let text = match step.error() {
        Some(error) => error.cause(),
        None if step.has_output() => &step.output,
        None => streamed,
    };
    clipped(text.trim(), SHOWN_CHARS)
}
