//! The engine's behaviour that recorded cases cannot show: overlap, events, replay, state and limits.

mod analysis;
mod curl;
mod documents;
mod escaping;
mod estimate;
mod events;
mod limits;
mod log;
mod node_keys;
mod nodes;
mod overrides;
mod parsers;
mod register;
mod requests;
mod schedule;
mod services;
mod state;
#[path = "../support/mod.rs"]
mod support;
mod tools;

use futures::StreamExt;
use proptest::test_runner::{Config, RngSeed};
use tabloom::engine::Engine;
use tabloom::engine::conversation::{Message, Role};
use tabloom::engine::event::{RunEvent, RunEventKind};
use tabloom::engine::run::Turn;

use support::Case;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn turn(text: &str) -> Turn {
    Turn {
        messages: vec![Message::new(Role::User, text)],
        ..Turn::default()
    }
}

fn run(case: &Case, engine: &Engine, turn: Turn) -> Vec<RunEvent> {
    case.host.block_on(engine.start(turn).collect())
}

/// The reply, or the words of the failure.
fn outcome(events: &[RunEvent]) -> Result<String, String> {
    let mut ends = events.iter().filter_map(|event| match &event.kind {
        RunEventKind::Replied { answer, .. } => Some(Ok(answer.text.clone())),
        RunEventKind::Failed { error, .. } => Some(Err(error.to_string())),
        _ => None,
    });
    let end = ends.next().expect("a reply or a failure");
    assert_eq!(ends.next(), None, "a run ends once");
    end
}
