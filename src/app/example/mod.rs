//! The example of the first screen: a run of the real engine, whose answers are written here.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::setup::{HOME_USER, Server, samples, servers};
use super::steps::Trace;
use super::suggestions::Suggestion;
use crate::engine::config::{FileKind, Files, parse_json};
use crate::engine::conversation::{Message, Role};
use crate::engine::event::NodePath;
use crate::engine::log::RunLog;
use crate::engine::nodes::keys;
use crate::engine::run::{Target, Turn};
use crate::engine::variables::agent_number;
use crate::engine::{Engine, Overrides};

const NAME: &str = "Example";
const WORKFLOW: &str = include_str!("workflow.json");

pub(crate) const QUESTION: &str = "My train leaves at 9:10. The station is 25 minutes away, I want 15 minutes to spare, \
    and I need 40 minutes to get ready. When should my alarm ring?";

/// One for each node.
const ANSWERS: [&str; 3] = [
    "9:10 less 25 minutes on the way is 8:45. Less 40 minutes to get ready is 8:05. So the alarm should ring at 8:05.",
    "No. The draft leaves out the 15 minutes to spare, so its alarm is 15 minutes late.",
    "Set your alarm for **7:50**.\n\n- 7:50: get up, with 40 minutes to get ready\n- 8:30: leave\n\
     - 8:55: reach the station, with 15 minutes to spare",
];

/// The example's own setup, so that no edit of the user's can break it.
pub(crate) fn files() -> Files {
    let mut files = samples::all();
    servers::connect(&mut files, Server::stand_in());
    files.insert(path(), WORKFLOW);
    files
}

/// The prompt template of the node `number`, as it is written.
pub(crate) fn prompt(number: usize) -> String {
    let workflow = parse_json(WORKFLOW).unwrap_or_default();
    let prompt = workflow[keys::NODES][number.wrapping_sub(1)][keys::PROMPT].as_str();
    prompt.unwrap_or_default().to_owned()
}

/// Runs it on an engine over [`files`], with another prompt for one node if one is `changed`.
pub(crate) async fn run(
    engine: &Engine,
    changed: Option<(usize, String)>,
    now: DateTime<Utc>,
) -> Trace {
    let mut overrides = Overrides::default();
    for (number, answer) in (1..).zip(ANSWERS) {
        overrides = overrides.answer(NodePath::top(number), answer);
    }
    if let Some((number, prompt)) = changed {
        overrides = overrides.node(&path(), number, [(keys::PROMPT, prompt)]);
    }
    let (folder, name) = (String::new(), NAME.to_owned());
    let turn = Turn {
        user: Some(HOME_USER.to_owned()),
        target: Target::Workflow { folder, name },
        messages: vec![Message::new(Role::User, QUESTION)],
        now: Some(now),
        ..Turn::default()
    };
    let log = RunLog::of(engine.with_overrides(overrides).start(turn)).await;
    Trace::of_log(log, None, now)
}

pub(crate) fn reply(trace: &Trace) -> Arc<str> {
    trace
        .highlight()
        .map(|it| it.output.clone())
        .unwrap_or_default()
}

/// Names each output after its step.
pub(crate) fn by_meaning(mut suggestions: Vec<Suggestion>, trace: &Trace) -> Vec<Suggestion> {
    for suggestion in &mut suggestions {
        let number = agent_number(&suggestion.name, "Output");
        if let Some(step) = number.and_then(|it| trace.step(&NodePath::top(it))) {
            suggestion.label = format!("Output of {}", step.node.title);
        }
    }
    suggestions
}

fn path() -> String {
    FileKind::Workflow.path(&[HOME_USER, NAME])
}
