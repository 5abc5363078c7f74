use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use tabloom::engine::conversation::{Message, Role};
use tabloom::engine::event::RunEventKind;
use tabloom::engine::nodes::NODE_TYPES;
use tabloom::engine::run::Turn;
use xxhash_rust::xxh64::xxh64;

use crate::support::{Case, Reply};
use crate::{outcome, run, seeded, turn};

const USER: &str = "Configs/Users/demo.json";
const SECOND: Duration = Duration::from_secs(1);

/// How many seconds a workflow takes when each call takes one.
fn seconds(case: Case) -> u64 {
    case.host.answer_with(|_| Reply::from("Yes.").after(SECOND));
    case.ask("Go.").reply();
    case.host.elapsed().as_secs()
}

#[test]
fn nodes_overlap_unless_they_depend_on_each_other() {
    let node = Case::node;
    let lock = json!({"type": "WorkflowLock", "workflowLockId": "desk"});
    let get = json!({"type": "WebFetch", "url": "http://shop.test/", "onError": "return"});
    let post = json!({"type": "WebFetch", "url": "http://shop.test/", "method": "POST", "onError": "return"});
    let workflows = [
        (2, json!([node("a"), node("b"), node("c"), node("end")])),
        (
            3,
            json!([node("a"), node("{agent1Output}"), node("c"), node("end")]),
        ),
        (
            3,
            json!({"via": "{agent1Output}", "nodes": [node("a"), node("{via}"), node("end")]}),
        ),
        (3, json!([node("a"), lock, node("b"), node("end")])),
        (2, json!([get, get, node("end")])),
        (3, json!([post, get, node("end")])),
        // The outputs that a nested list names are its own, and its nodes overlap too.
        (
            3,
            json!([node("a"), {"type": "Choose", "branches": [{"label": "go", "nodes": [node("b"), node("{agent1Output}")]}]}, node("end")]),
        ),
        (
            3,
            json!([node("a"), {"type": "Repeat", "maxRounds": 2, "until": "{agent1Output}", "is": "no", "nodes": [node("b"), node("c")]}, node("end")]),
        ),
        (
            3,
            json!([node("a"), {"type": "Repeat", "maxRounds": 1, "scoped_variables": ["{agent1Output}"], "nodes": [node("b")]}, node("end")]),
        ),
        (
            3,
            json!([{"type": "Repeat", "maxRounds": 1, "nodes": [post]}, get, node("end")]),
        ),
        // One server takes four calls at a time.
        (
            3,
            json!([
                node("a"),
                node("b"),
                node("c"),
                node("d"),
                node("e"),
                node("end")
            ]),
        ),
    ];
    for (expected, workflow) in workflows {
        assert_eq!(
            seconds(Case::workflow(workflow.clone())),
            expected,
            "{workflow}"
        );
    }
}

#[test]
fn the_user_can_turn_overlap_off() {
    let workflow = json!([Case::node("a"), Case::node("b"), Case::node("end")]);
    assert_eq!(
        seconds(Case::workflow(workflow).patch(USER, json!({"sequentialNodes": true}))),
        3
    );
}

#[test]
fn the_first_failure_cancels_the_rest_and_nothing_is_written() {
    let save = json!({"type": "SaveCustomFile", "filepath": "notes.txt", "content": "written"});
    let case = Case::workflow(json!([
        Case::node("slow"),
        Case::node("bad"),
        save,
        Case::node("end")
    ]));
    case.host.answer_with(|call| match call.prompt() {
        "bad" => Reply::from(json!({"status": 400})).after(SECOND),
        _ => Reply::from("Yes.").after(60 * SECOND),
    });
    let engine = case.engine();
    assert!(
        outcome(&run(&case, &engine, turn("Go.")))
            .unwrap_err()
            .contains("node 2")
    );
    assert_eq!(
        (case.host.elapsed(), case.host.open_requests()),
        (SECOND, 0)
    );
    assert_eq!(json!(engine.export_state())["workspace"], json!({}));
}

#[test]
fn a_failure_does_not_take_away_what_earlier_nodes_write() {
    let save =
        json!({"type": "SaveCustomFile", "filepath": "notes.txt", "content": "{agent1Output}"});
    let [slow, slower, bad] = ["slow", "slower", "bad"].map(Case::node);
    let case = Case::workflow(json!([slow, save, slower, bad, slower, slow]));
    case.host.answer_with(|call| match call.prompt() {
        "bad" => Reply::from(json!({"status": 400})),
        "slow" => Reply::from("Yes.").after(SECOND),
        _ => Reply::from("Yes.").after(60 * SECOND),
    });
    let engine = case.engine();
    let error = outcome(&run(&case, &engine, turn("Go."))).unwrap_err();
    assert!(error.contains("node 4"), "{error}");
    assert_eq!(
        (case.host.elapsed(), case.host.open_requests()),
        (SECOND, 0)
    );
    assert_eq!(
        json!(engine.export_state())["workspace"],
        json!({"notes.txt": "Yes."})
    );
}

fn template() -> impl Strategy<Value = String> {
    let part = prop_oneof![
        4 => (1..8).prop_map(|n| format!("{{agent{n}Output}}")),
        2 => Just("{chat_user_prompt_last_five}".to_owned()),
        1 => Just("{agent1Input}".to_owned()),
        1 => Just("{previous1Output} {round}".to_owned()),
        1 => Just("{custom}".to_owned()),
        1 => Just("{current_chat_summary}".to_owned()),
        2 => "[a-z]{3}",
    ];
    vec(part, 1..3).prop_map(|parts| parts.join(" "))
}

/// The nodes that meet most often, so that they do so in few draws.
fn leaf() -> impl Strategy<Value = Value> {
    (0..11, template(), "[ab]").prop_map(|(kind, text, name)| match kind {
        0..=2 => Case::node(&text),
        3 => json!({"type": "StaticResponse", "content": text}),
        4 => json!({"type": "GetCustomFile", "filepath": name}),
        5 => json!({"type": "SaveCustomFile", "filepath": name, "mode": "append", "content": text}),
        6 => json!({"type": "WebFetch", "url": "http://shop.test/count"}),
        7 => json!({"type": "WebFetch", "url": "http://shop.test/count", "method": "POST", "body": text}),
        8 => json!({"type": "WorkflowLock", "workflowLockId": format!("{name}{text}")}),
        9 => Case::node("fail"),
        _ => json!({
            "type": "ImageProcessor", "endpointName": "Chat", "prompt": text,
            "addAsUserMessage": name == "a", "saveVisionResponsesToDiscussionId": true,
        }),
    })
}

/// A node of any type that this host can run. Each takes the fields that it knows.
fn any_type() -> impl Strategy<Value = Value> {
    let kinds = NODE_TYPES.iter().map(|kind| kind.name);
    let kinds = select(Vec::from_iter(kinds.filter(|it| *it != "PythonModule")));
    let modes = select(&["overwrite", "append", "replace", "remove", "trim"]);
    (kinds, template(), modes, any::<bool>()).prop_map(|(kind, text, mode, on)| {
        json!({
            "type": kind, "endpointName": "Chat", "prompt": text, "content": text, "input": format!("fact;{text}"),
            "filepath": "a", "mode": mode, "find": "a", "returnFile": "a", "workflowLockId": "desk",
            "url": "http://shop.test/count", "method": if on { "HEAD" } else { "POST" }, "promptToSearch": text,
            "addAsUserMessage": on, "isManualConfig": on, "minMemoriesPerSummary": 1,
            "keywords": text, "searchTarget": if on { "RecentMemories" } else { "CurrentConversation" },
            "ragType": "any", "ragTarget": text, "id": "log", "cursorDirectory": "cursors",
            "workflowName": "Tool", "conditionalWorkflows": {"Default": "Tool"}, "chunkSize": 2, "lookbackMessages": 0,
            "branches": [], "otherwise": [Case::node(&text)], "nodes": [Case::node(&text)],
            "args": ["http://shop.test/count"], "server": "tides", "tool": "reset", "onError": "return",
        })
    })
}

/// Passes that have work in a short conversation, in file or in vector mode.
fn with_memory(case: Case, vector_mode: bool) -> Case {
    let settings = json!({
        "endpointName": "Chat", "prompt": "[TextChunk] [Chat_Summary] {agent1Output}",
        "lookbackStartTurn": 1, "chunkEstimatedTokenSize": 1, "recentContextTokens": 2, "oldContextTokens": 2,
        "useVectorForQualityMemory": vector_mode, "vectorMemoryMaxMessagesBetweenChunks": 1,
        "vectorMemoryWorkflowName": "Facts", "useStateDocument": true, "stateDocumentWorkflowName": "Tool",
    });
    let fact =
        r#"{"title": "fact", "summary": "{agent1Output}", "entities": [], "key_phrases": []}"#;
    let facts = json!([Case::node("{agent1Input}"), {"type": "StaticResponse", "content": fact}]);
    let tool = json!([
        {"type": "chatSummarySummarizer", "endpointName": "Chat", "prompt": "[LATEST_MEMORIES]"},
        Case::node("{agent1Input} {agent1Output}"),
    ]);
    let user = json!({
        "discussionIdMemoryFileWorkflowSettings": "Settings", "contextCompactorSettingsFile": "Settings",
        "chatSummaryToolWorkflow": "Tool", "recentMemoryToolWorkflow": "Tool", "conversationMemoryToolWorkflow": "Tool",
    });
    case.file("Configs/Workflows/demo/Settings.json", settings)
        .file("Configs/Workflows/demo/Facts.json", facts)
        .file("Configs/Workflows/demo/Tool.json", tool)
        .patch(USER, user)
}

fn node() -> impl Strategy<Value = Value> {
    let calling = (any::<bool>(), template(), template()).prop_map(|(branches, input, prompt)| {
        if branches {
            json!({"type": "ConditionalCustomWorkflow", "conditionalKey": input, "conditionalWorkflows": {"Default": "Child"}})
        } else {
            json!({"type": "CustomWorkflow", "workflowName": "Child", "scoped_variables": [input], "promptOverride": prompt})
        }
    });
    // Most readers of memory have something to read only after a pass.
    let pass = Just(json!({"type": "QualityMemory"}));
    let plain = prop_oneof![4 => leaf(), 6 => any_type(), 1 => pass, 1 => calling];
    plain.prop_recursive(2, 8, 2, |inner| {
        let parts = (any::<bool>(), vec(inner.clone(), 1..4), inner, template(), template());
        parts.prop_map(|(loops, nodes, other, text, input)| match loops {
            true => json!({"type": "Repeat", "maxRounds": 2, "until": text, "is": "look", "nodes": nodes, "scoped_variables": [input]}),
            false => json!({
                "type": "Choose", "key": text, "scoped_variables": [input],
                "branches": [{"label": "look", "nodes": [other]}], "otherwise": nodes,
            }),
        })
    })
}

/// All that a turn gave and left behind. Answers depend on the request, and so do their delays.
fn result(main: &Value, child: &Value, sequential: bool, seed: u64) -> Value {
    let case = Case::workflow(main.clone())
        .file("Configs/Workflows/demo/Child.json", child.clone())
        .patch(
            USER,
            json!({
                "sequentialNodes": sequential,
                "useOfflineWikiApi": true, "offlineWikiApiHost": "shop.test",
                "useOfflineResearcherApi": true, "offlineResearcherApiHost": "shop.test",
            }),
        );
    let case = with_memory(case, seed.is_multiple_of(2));
    let posts = Rc::new(Cell::new(0));
    let counter = posts.clone();
    case.host.answer_with(move |call| {
        let hash = xxh64(call.body.to_string().as_bytes(), seed);
        let is_post = call.url.ends_with("/count") && call.method == "POST";
        counter.set(counter.get() + usize::from(is_post));
        let reply = if call.url.contains("shop") {
            let count = counter.get().to_string();
            Reply::from(json!({"body": {"text": count, "answer": count}}))
        } else if call.prompt() == "fail" {
            Reply::from(json!({"status": 400}))
        } else {
            Reply::from(format!("{hash:x}"))
        };
        reply.after(Duration::from_millis(hash % 50))
    });
    let picture = Message {
        images: vec!["https://pictures.test/a.png".into()],
        ..Message::new(Role::User, "Look.")
    };
    let engine = case.engine();
    let turn = Turn {
        messages: ["One.", "Two.", "Three."]
            .map(|text| Message::new(Role::User, text))
            .into_iter()
            .chain([picture])
            .collect(),
        discussion_id: Some("one".to_owned()),
        ..Turn::default()
    };
    let events = run(&case, &engine, turn);
    // What a failure cancels may have finished already, so only its lasting effects are compared.
    let failures = events
        .iter()
        .filter(|it| matches!(it.kind, RunEventKind::NodeFailed { .. }));
    let failed: Vec<_> = failures.map(|event| &event.path).collect();
    let sound = events
        .iter()
        .filter(|event| !failed.iter().any(|path| event.path.is_within(path)));
    let outputs = sound.filter_map(|event| match &event.kind {
        RunEventKind::NodeFinished { output, .. } => Some((event.path.to_string(), json!(output))),
        _ => None,
    });
    let reply = outcome(&events).ok();
    let outputs = reply.as_ref().map(|_| Value::from_iter(outputs));
    let state = json!(engine.export_state());
    let stores = [
        "descriptions",
        "memories",
        "summary",
        "vectors",
        "document",
        "compaction",
        "cursors",
    ];
    let stored = stores.map(|store| &state["discussions"]["one"][store]);
    json!({"reply": reply, "outputs": outputs, "files": state["workspace"], "stored": stored, "posts": posts.get()})
}

#[test]
fn overlapped_and_one_by_one_runs_agree() {
    const DRAWS: u32 = 500;
    let workflows = (
        vec(node(), 2..8),
        vec(prop_oneof![leaf(), any_type()], 1..4),
        template(),
        0..12_usize,
        any::<u64>(),
    );
    let replies = Cell::new(0);
    let mut runner = TestRunner::new(seeded(DRAWS));
    let verdict = runner.run(&workflows, |(mut nodes, child, custom, responder, seed)| {
        if let Some(node) = nodes.get_mut(responder) {
            node["returnToUser"] = true.into();
        }
        let (main, child) = (json!({"custom": custom, "nodes": nodes}), json!(child));
        let overlapped = result(&main, &child, false, seed);
        replies.set(replies.get() + u32::from(!overlapped["reply"].is_null()));
        prop_assert_eq!(overlapped, result(&main, &child, true, seed));
        Ok(())
    });
    verdict.unwrap();
    // Two runs that both fail agree on little.
    let replies = replies.get();
    assert!(
        replies > DRAWS / 2,
        "only {replies} of {DRAWS} workflows replied"
    );
}

#[test]
fn an_override_waits_for_the_outputs_that_the_callers_variables_name() {
    let calling = |name| json!({"type": "CustomWorkflow", "workflowName": name});
    let mut parent = calling("Child");
    parent["promptOverride"] = "Check {draft}".into();
    let child = json!([
        calling("Drafter"),
        Case::node("Replaced."),
        Case::node("End.")
    ]);
    let case = Case::workflow(json!({"draft": "{agent1Output}", "nodes": [parent]}))
        .file("Configs/Workflows/demo/Child.json", child)
        .file(
            "Configs/Workflows/demo/Drafter.json",
            json!([Case::node("Draft.")]),
        );
    case.host
        .answer_with(|_| Reply::from("this.").after(SECOND));
    case.ask("Go.").reply();
    assert_eq!(case.host.prompts(), ["Draft.", "Check this.", "End."]);
}
