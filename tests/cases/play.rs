//! Plays one case from the outside: files in, requests and replies out.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tabloom::engine::Engine;

use crate::compare::differences;
use crate::server::Server;
use crate::support::{Case, Outcome, ScriptedHost, post};

#[derive(Deserialize)]
pub struct Recording {
    pub name: String,
    pub about: String,
    user: Option<String>,
    workflow: Option<Value>,
    #[serde(default)]
    files: Map<String, Value>,
    #[serde(default)]
    patch: Map<String, Value>,
    turns: Vec<Turn>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Turn {
    now: Option<String>,
    path: Option<String>,
    request: Map<String, Value>,
    #[serde(default)]
    replies: Vec<Value>,
    expect: Expected,
}

#[derive(Deserialize)]
struct Expected {
    calls: Option<Vec<Value>>,
    #[serde(flatten)]
    result: Value,
}

impl Recording {
    /// How the first turn that goes wrong differs from the recording, with whole replies and then with streamed ones.
    pub fn problems(&self) -> Vec<String> {
        for stream in [false, true] {
            let case = self.case();
            let engine = case.engine();
            for (number, turn) in (1..).zip(&self.turns) {
                let problems = turn.play(&engine, &case.host, stream);
                if !problems.is_empty() {
                    let mode = if stream { ", streamed" } else { "" };
                    return problems
                        .iter()
                        .map(|line| format!("turn {number}{mode}: {line}"))
                        .collect();
                }
            }
        }
        Vec::new()
    }

    fn case(&self) -> Case {
        let mut case = self
            .workflow
            .clone()
            .map_or_else(Case::default, Case::workflow);
        let quirks: Map<_, _> = serde_json::from_str(include_str!("recorded-with.json")).unwrap();
        for (path, patch) in quirks {
            case = case.patch(&path, patch);
        }
        for (path, content) in &self.files {
            case = case.file(path, content.clone());
        }
        for (path, patch) in &self.patch {
            case = case.patch(path, patch.clone());
        }
        match &self.user {
            Some(user) => case.user(user),
            None => case,
        }
    }
}

impl Turn {
    fn play(&self, engine: &Engine, host: &ScriptedHost, stream: bool) -> Vec<String> {
        if let Some(now) = &self.now {
            host.set_now(now);
        }
        let server = Rc::new(RefCell::new(Server::new(
            self.expect.calls.clone(),
            self.replies.clone(),
        )));
        let script = server.clone();
        host.answer_with(move |call| script.borrow_mut().answer(call));

        let mut request = self.request.clone();
        request.entry("model").or_insert(json!("demo"));
        request.entry("stream").or_insert(json!(stream));
        let path = self.path.as_deref().unwrap_or("/v1/chat/completions");
        let result = match host.block_on(post(engine, path, &Value::Object(request))) {
            Outcome::Error(error) => json!({ "error": error }),
            Outcome::Reply { text, tool_calls } if tool_calls.is_empty() => {
                json!({ "reply": text })
            }
            Outcome::Reply { text, tool_calls } => {
                json!({ "reply": text, "toolCalls": tool_calls })
            }
        };

        let mut problems = server.borrow().problems();
        problems.extend(differences(
            Some(&self.expect.result),
            Some(&result),
            "result",
        ));
        problems
    }
}
