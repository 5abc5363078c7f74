use serde_json::json;
use tabloom::app::setup::{Change, Edits, HOME_USER, StoredFile, servers};
use tabloom::app::storage::record::Record;
use tabloom::app::workflows::report::{Report, Verdict};
use tabloom::engine::Engine;
use tabloom::engine::conversation::{Message, Role, estimate};

use crate::support::ScriptedHost;
use crate::{connected, hello, json_at, labels, run, server};

const PLAIN: &str = "Configs/Workflows/tabloom/Plain.json";
const PANEL: &str = "Configs/Workflows/tabloom/Panel of views.json";

fn long_chat(turns: usize) -> Vec<Message> {
    let mut messages = vec![Message::new(Role::System, "Answer in French.")];
    for turn in 0..turns {
        messages.push(Message::new(
            Role::User,
            format!("Question {turn} about the weather."),
        ));
        messages.push(Message::new(
            Role::Assistant,
            format!("Answer {turn} about the weather."),
        ));
    }
    messages.extend(hello());
    messages
}

#[test]
fn every_sample_is_ready_and_has_no_warning_on_small_and_large_contexts() {
    for context in [2048, 4096, 200_000] {
        let engine = Engine::new(connected("LlamaCppServer", context), ScriptedHost::new());
        let report = Report::of(&engine);
        assert_eq!(report.problems, []);
        assert!(
            report
                .workflows
                .iter()
                .all(|(_, verdict)| *verdict == Verdict::Ready)
        );
    }
}

#[test]
fn the_first_samples_reply_with_the_system_prompt() {
    let files = connected("Open-AI-API", 8192);
    let cases = [
        ("Plain", 1),
        ("Think then answer", 2),
        ("Panel of views", 4),
        ("Tutor in Jinja2", 1),
    ];
    assert_eq!(
        labels(&files, HOME_USER)[..4],
        cases.map(|(label, _)| label)
    );
    for (label, count) in cases {
        let calls = run(&files, label, long_chat(2));
        assert_eq!(calls.len(), count, "{label}");
        let system = calls[count - 1].body["messages"][0]["content"]
            .as_str()
            .unwrap();
        assert!(
            system.starts_with("Answer in French.") && !system.contains('{'),
            "{system}"
        );
    }
}

#[test]
fn the_plain_workflow_sends_all_the_history_that_fits() {
    let body = |context| {
        run(&connected("Open-AI-API", context), "Plain", long_chat(200))
            .remove(0)
            .body
    };
    let large = body(32_768);
    assert_eq!(large["messages"].as_array().unwrap().len(), 402);
    assert_eq!(large["max_tokens"], 8192);

    let small = body(2048);
    let messages = small["messages"].as_array().unwrap();
    let tokens: usize = messages
        .iter()
        .map(|it| estimate(it["content"].as_str().unwrap()))
        .sum();
    assert_eq!(
        messages[0],
        json!({ "role": "system", "content": "Answer in French." })
    );
    assert_eq!(small["max_tokens"], 512);
    assert!(
        messages.len() > 40 && tokens + 512 < 2048,
        "{} messages",
        messages.len()
    );
}

#[test]
fn only_edits_are_stored_so_other_samples_stay_current() {
    let mut edits = Edits::default();
    let mut stored = edits.edit(|files| {
        files.insert(PLAIN, r#"{"replyTokens": 7}"#);
        files.remove("Configs/Workflows/tabloom/Think then answer.json");
    });
    stored.extend(
        edits.edit(|files| servers::connect(files, server("A", 9001, "Open-AI-API", 4096))),
    );
    assert!(stored.iter().all(|change| change.path != PANEL));

    let mut reloaded = Edits::default();
    reloaded.extend(stored);
    let files = reloaded.files();
    assert_eq!(json_at(&files, PLAIN)["replyTokens"], 7);
    assert_eq!(json_at(&files, PANEL)["replyTokens"], 1024);
    assert!(!labels(&files, HOME_USER).contains(&"Think then answer".to_owned()));
}

#[test]
fn records_of_the_first_format_are_read() {
    let records = [
        ("notes.txt", r#"{"version":1,"data":{"text":"Hi"}}"#),
        (PANEL, r#"{"version":1,"data":{"text":null}}"#),
    ];
    let mut edits = Edits::default();
    edits.extend(records.map(|(path, record)| Change {
        path: path.into(),
        text: StoredFile::decode(record).unwrap().text,
    }));
    assert_eq!(
        (edits.files().get("notes.txt"), edits.files().get(PANEL)),
        (Some("Hi"), None)
    );
}

#[test]
fn a_setup_that_builds_on_the_former_parts_of_a_sample_keeps_them() {
    let path = |name: &str| format!("Configs/Workflows/tabloom/{name}.json");
    let with = |name: &str, workflow: serde_json::Value| {
        let mut edits = Edits::default();
        edits.edit(|files| files.insert(path(name), workflow.to_string()));
        edits.files()
    };
    assert_eq!(Edits::default().files().get(&path("parts/Code")), None);

    let calling = with(
        "Mine",
        json!([{ "type": "CustomWorkflow", "workflowName": "parts/Code" }]),
    );
    assert!(
        calling
            .get(&path("parts/Code"))
            .unwrap()
            .contains("programmer")
    );
    assert!(calling.get(&path("Router")).unwrap().contains("Choose"));

    let edited = with(
        "parts/Maths",
        json!([{ "type": "StaticResponse", "content": "42" }]),
    );
    assert!(edited.get(&path("Router")).unwrap().contains("parts/Maths"));
    assert!(edited.get(&path("parts/General")).is_some());
    assert_eq!(edited.get(&path("parts/Revise")), None);
}
