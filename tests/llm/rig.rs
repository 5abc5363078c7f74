//! One endpoint to call, and a server whose every network read is given.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use chrono::{DateTime, FixedOffset, Utc};
use futures::future::LocalBoxFuture;
use futures::{StreamExt, stream};
use proptest::sample::Index;
use proptest::test_runner::{Config as Runs, RngSeed};
use serde_json::{Value, json};
use tabloom::engine::Result;
use tabloom::engine::config::{Config, Files, Profile};
use tabloom::engine::conversation::{Message, Role};
use tabloom::engine::host::{Host, HostError, HttpRequest, HttpResponse};
use tabloom::engine::llm::{Backend, Client, Options, Piece, Prompt, Reply, Request};

use crate::support::ScriptedHost;

pub fn seeded(cases: u32) -> Runs {
    Runs {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Runs::with_cases(cases)
    }
}

/// A profile whose endpoint `Model` has these settings, on a built-in API type.
pub fn profile(api_type: &str, settings: Value) -> Profile {
    let mut endpoint =
        json!({"endpoint": "http://127.0.0.1:5001", "apiTypeConfigFileName": api_type});
    for (key, value) in settings.as_object().unwrap() {
        endpoint[key] = value.clone();
    }
    let files = Files::from_iter([
        ("Configs/Users/demo.json", "{}".to_owned()),
        ("Configs/Endpoints/Model.json", endpoint.to_string()),
    ]);
    Profile::new(&Config::new(files), Some("demo")).unwrap()
}

pub fn build(profile: &Profile, messages: &[(Role, &str)], options: &Options) -> Request {
    let backend = Backend::resolve(profile, "Model").unwrap();
    let prompt = if backend.takes_messages() {
        let messages = messages
            .iter()
            .map(|(role, text)| Message::new(role.clone(), *text));
        Prompt::Chat {
            messages: messages.collect(),
        }
    } else {
        let text = messages.iter().map(|(_, text)| *text).collect();
        Prompt::Completion {
            text,
            images: Vec::new(),
        }
    };
    Request::build(profile, &backend, prompt, options).unwrap()
}

pub fn hello(api_type: &str, settings: Value) -> Request {
    build(
        &profile(api_type, settings),
        &[(Role::User, "Hello")],
        &Options::default(),
    )
}

/// An event of OpenAI's chat format.
pub fn chunk(text: &str) -> String {
    format!(
        "data: {}\n\n",
        json!({"choices": [{"delta": {"content": text}}]})
    )
}

pub const DONE: &str = "data: [DONE]\n\n";

/// `items` in parts that end at `cuts`.
pub fn cut<T: Clone>(items: &[T], cuts: &[Index]) -> Vec<Vec<T>> {
    let mut bounds: Vec<_> = cuts.iter().map(|cut| cut.index(items.len() + 1)).collect();
    bounds.extend([0, items.len()]);
    bounds.sort_unstable();
    bounds
        .windows(2)
        .map(|ends| items[ends[0]..ends[1]].to_vec())
        .collect()
}

pub enum Step {
    Read(Vec<u8>),
    Pause(Duration),
    Break,
}

pub fn read(bytes: impl Into<Vec<u8>>) -> Step {
    Step::Read(bytes.into())
}

pub struct Outcome {
    pub result: Result<Reply>,
    /// The pieces of text, as the caller got them.
    pub pieces: Vec<String>,
    pub elapsed: Duration,
    pub timers: usize,
}

/// Answers `request` once, with status 200 and a body that arrives in these steps.
pub fn play(
    request: &Request,
    content_type: &str,
    steps: impl IntoIterator<Item = Step>,
) -> Outcome {
    let server = Rc::new(Server {
        clock: ScriptedHost::new(),
        content_type: content_type.to_owned(),
        steps: RefCell::new(Some(steps.into_iter().collect())),
        timers: Cell::new(0),
    });
    let mut pieces = Vec::new();
    let mut on_piece = |piece| {
        if let Piece::Text(text) = piece {
            pieces.push(text);
        }
    };
    let client = Client::new(server.clone());
    let result = server
        .clock
        .block_on(client.call(request, true, &mut on_piece));
    Outcome {
        result,
        pieces,
        elapsed: server.clock.elapsed(),
        timers: server.timers.get(),
    }
}

pub fn stream(request: &Request, steps: impl IntoIterator<Item = Step>) -> Outcome {
    play(request, "text/event-stream", steps)
}

struct Server {
    clock: Rc<ScriptedHost>,
    content_type: String,
    steps: RefCell<Option<Vec<Step>>>,
    timers: Cell<usize>,
}

impl Host for Server {
    fn send(&self, _: HttpRequest) -> LocalBoxFuture<'_, Result<HttpResponse, HostError>> {
        let steps = self
            .steps
            .take()
            .expect("a call that got a 200 is not repeated");
        let clock = self.clock.clone();
        let body = stream::iter(steps).filter_map(move |step| {
            let clock = clock.clone();
            async move {
                match step {
                    Step::Read(bytes) => return Some(Ok(bytes)),
                    Step::Break => return Some(Err(HostError("reset by peer".into()))),
                    Step::Pause(time) => clock.sleep(time).await,
                }
                None
            }
        });
        Box::pin(async {
            Ok(HttpResponse {
                status: 200,
                headers: vec![("content-type".into(), self.content_type.clone())],
                body: body.boxed_local(),
            })
        })
    }

    fn now(&self) -> DateTime<Utc> {
        self.clock.now()
    }

    fn utc_offset(&self, at: DateTime<Utc>) -> FixedOffset {
        self.clock.utc_offset(at)
    }

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()> {
        self.timers.set(self.timers.get() + 1);
        self.clock.sleep(time)
    }
}
