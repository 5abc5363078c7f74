//! The page's setup: connecting servers, the samples, importing, the report and the export.

mod background;
mod connect;
mod consent;
mod export;
mod following;
mod import;
mod models;
mod prompt_cache;
mod recipes;
mod report;
mod sample_runs;
mod samples;
mod site;
#[path = "../support/mod.rs"]
mod support;

use futures::StreamExt;
use serde_json::Value;
use tabloom::app::setup::{Choice, Edits, HOME_USER, Model, Server, choices, servers};
use tabloom::engine::Engine;
use tabloom::engine::config::{Files, parse_json};
use tabloom::engine::conversation::Message;
use tabloom::engine::event::RunEventKind;
use tabloom::engine::run::Turn;

use support::{Call, ScriptedHost};

fn server(name: &str, port: u16, api_type: &str, context: usize) -> Server {
    Server {
        name: name.into(),
        address: format!("http://127.0.0.1:{port}"),
        api_type: api_type.into(),
        model: format!("{name}-model"),
        context: Some(context),
        models: vec![Model::named(&format!("{name}-model"))],
        ..Server::default()
    }
}

/// A new setup with one server.
fn connected(api_type: &str, context: usize) -> Files {
    let mut edits = Edits::default();
    edits.edit(|files| servers::connect(files, server("Local", 9001, api_type, context)));
    edits.files()
}

fn with(mut files: Files, added: &[(&str, Value)]) -> Files {
    for (path, json) in added {
        files.insert(*path, json.to_string());
    }
    files
}

fn json_at(files: &Files, path: &str) -> Value {
    parse_json(files.get(path).unwrap_or_else(|| panic!("no {path}"))).unwrap()
}

fn labels(files: &Files, user: &str) -> Vec<String> {
    let of_user = choices(files).into_iter().filter(|it| it.user() == user);
    of_user.map(|choice| choice.label).collect()
}

/// Runs the workflow that the picker calls `label` up to its reply, and returns the requests.
fn run(files: &Files, label: &str, messages: Vec<Message>) -> Vec<Call> {
    let is_it = |choice: &Choice| choice.label == label;
    let workflow = choices(files).into_iter().find(is_it).unwrap().workflow;
    let host = ScriptedHost::new();
    let engine = Engine::new(files.clone(), host.clone()).with_user(HOME_USER);
    let turn = Turn {
        user: workflow.user,
        target: workflow.target,
        messages,
        ..Turn::default()
    };
    for event in host.block_on(engine.start(turn).collect::<Vec<_>>()) {
        if let RunEventKind::Failed { error, .. } = event.kind {
            panic!("{label}: {error}");
        }
    }
    host.calls()
}

fn hello() -> Vec<Message> {
    vec![Message::new(
        tabloom::engine::conversation::Role::User,
        "Hello.",
    )]
}
