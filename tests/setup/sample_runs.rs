//! What the samples do with a model's answers, good and bad.

use std::rc::Rc;

use futures::StreamExt;
use serde_json::json;
use tabloom::app::setup::{HOME_USER, choices};
#[allow(deprecated)]
use tabloom::chat::setup::stand_in;
use tabloom::engine::Engine;
use tabloom::engine::conversation::{Message, Role};
use tabloom::engine::event::RunEventKind;
use tabloom::engine::host::HttpRequest;
use tabloom::engine::run::{Target, Turn};

use crate::connected;
use crate::support::{Call, ScriptedHost};

/// A chat with one sample.
struct Talk {
    host: Rc<ScriptedHost>,
    engine: Engine,
    turn: Turn,
}

impl Talk {
    fn with(sample: &str) -> Self {
        let host = ScriptedHost::new();
        let mut files = connected("LlamaCppServer", 8192);
        files.insert("Documents/notes/a.md", "A question has an answer.");
        let engine = Engine::new(files, host.clone());
        let (folder, name) = (String::new(), sample.to_owned());
        let turn = Turn {
            target: Target::Workflow { folder, name },
            discussion_id: Some("talk".into()),
            ..Turn::default()
        };
        let engine = engine.with_user(HOME_USER);
        Self { host, engine, turn }
    }

    /// Returns the reply. No node may fail or warn, except that the stand-in approves of nothing.
    fn say(&mut self, text: &str) -> String {
        self.turn.messages.push(Message::new(Role::User, text));
        let run = self.engine.start(self.turn.clone());
        let mut reply = String::new();
        for event in self.host.block_on(run.collect::<Vec<_>>()) {
            match event.kind {
                RunEventKind::Replied { answer, .. } => reply = answer.text,
                RunEventKind::Failed { error, .. } | RunEventKind::NodeFailed { error, .. } => {
                    panic!("{error}")
                }
                RunEventKind::Warning { message, .. } => {
                    assert!(message.contains("Stand-in, not a model"), "{message}");
                }
                _ => {}
            }
        }
        let said = Message::new(Role::Assistant, reply.as_str());
        self.turn.messages.push(said);
        reply
    }

    fn last_request(&self) -> String {
        self.host.calls().pop().unwrap().body.to_string()
    }
}

/// Through the released adapter, which shares its text with the page's stand-in.
fn stand_in_answer(call: &Call) -> String {
    let request = HttpRequest {
        body: Some(call.body.to_string()),
        ..HttpRequest::get("")
    };
    let mut chunks = stand_in::respond(&request).body;
    let body = futures::FutureExt::now_or_never(chunks.next());
    let answer: serde_json::Value =
        serde_json::from_slice(&body.flatten().unwrap().unwrap()).unwrap();
    answer["choices"][0]["message"]["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn every_sample_keeps_answering_on_the_stand_in() {
    for choice in choices(&connected("LlamaCppServer", 8192)) {
        let mut talk = Talk::with(&choice.label);
        talk.host.answer_with(|call| stand_in_answer(call).into());
        for number in 1..=12 {
            let question = format!("Question {number}?");
            let (reply, label) = (talk.say(&question), &choice.label);
            assert!(reply.contains("Stand-in, not a model"), "{label}: {reply}");
            assert!(reply.contains(&question), "{label}: {reply}");
        }
    }
}

#[test]
fn the_router_takes_the_one_route_that_is_named_and_else_the_general_one() {
    let cases = [
        ("code", Some("programmer")),
        ("**Maths.**", Some("mathematician")),
        (
            "<think>Is it code?</think>It is maths",
            Some("mathematician"),
        ),
        ("[THINK]Is it maths?[/THINK]code", Some("programmer")),
        ("Not maths.<channel|>code", Some("programmer")),
        ("general", None),
        ("code or maths", None),
        ("", None),
    ];
    for (answer, expert) in cases {
        let mut talk = Talk::with("Router");
        talk.host.answer_in_order([answer, "Done."]);
        assert_eq!(talk.say("Help."), "Done.");
        let is_asked = |expert: &&str| talk.last_request().contains(*expert);
        let asked = ["programmer", "mathematician"].into_iter().find(is_asked);
        assert_eq!(asked, expert, "{answer}");
    }
}

#[test]
fn a_draft_is_written_again_only_if_the_reviewer_sends_it_back() {
    let cases = [
        ("APPROVED", "First."),
        (" **Approved.**", "First."),
        ("<thought>Is it good?</thought>APPROVED", "First."),
        ("Not approved: too short.", "Second."),
    ];
    for (review, reply) in cases {
        let mut talk = Talk::with("Draft and review");
        talk.host
            .answer_in_order(["First.", review, "Second.", "APPROVED"]);
        assert_eq!(talk.say("Help."), reply);
        let calls = talk.host.calls();
        let revised = calls
            .iter()
            .any(|it| it.body.to_string().contains("too short"));
        assert_eq!(revised, reply == "Second.");
    }
}

#[test]
fn an_event_is_asked_for_by_its_schema_and_laid_out() {
    let mut talk = Talk::with("Extract an event");
    let event = json!({ "what": "Dîner", "when": "Friday", "where": "", "who": "Ada" });
    talk.host.answer_in_order([event.to_string()]);
    let expected = "**Dîner**\n\n- When: Friday\n- Where: not given\n- Who: Ada";
    assert_eq!(talk.say("Dîner with Ada on Friday"), expected);
    assert!(
        talk.last_request()
            .contains(r#""required":["what","when","where","who"]"#)
    );
}

#[test]
fn a_long_chat_takes_notes_and_sums_up_every_fourth_turn() {
    let mut talk = Talk::with("Long chat");
    talk.host
        .answer_with(|call| call.body.to_string().len().to_string().into());
    let calls = (1..=13).map(|number| {
        let before = talk.host.calls().len();
        talk.say(&"Go on. ".repeat(number));
        talk.host.calls().len() - before
    });
    assert_eq!(
        calls.collect::<Vec<_>>(),
        [1, 1, 1, 1, 3, 1, 1, 1, 3, 1, 1, 1, 3]
    );
}

#[test]
fn a_fact_is_recalled_by_search_whether_or_not_the_model_writes_json() {
    let fact =
        json!({ "title": "Pet", "summary": "The cat is Miso.", "entities": [], "key_phrases": [] });
    for memory in [fact.to_string(), "Sorry, I cannot.".to_owned()] {
        let mut talk = Talk::with("Recall by search");
        let mut replies = 0..;
        talk.host
            .answer_with(move |call| match call.body.get("response_format") {
                Some(_) if call.prompt().contains("Miso") => memory.clone().into(),
                _ => format!("Reply {}.", replies.next().unwrap()).into(),
            });
        talk.say("My cat is Miso.");
        (1..=20).for_each(|number| drop(talk.say(&format!("Filler {number}"))));
        talk.say("Unrelated");
        talk.say("What do I call that cat?");
        let holds_it = |call: &Call| call.body.to_string().contains("Miso");
        let replies = talk.host.calls().into_iter().rev();
        let replies = replies.filter(|call| call.body.get("response_format").is_none());
        assert_eq!(
            replies
                .take(2)
                .map(|call| holds_it(&call))
                .collect::<Vec<_>>(),
            [true, false]
        );
    }
}
