use serde_json::{Value, json};
use tabloom::app::setup::servers;
use tabloom::app::workflows::report::{self, Needs, Presence, Report, Verdict};
use tabloom::engine::config::Files;
use tabloom::engine::{Engine, Severity};

use crate::support::ScriptedHost;
use crate::{connected, hello, json_at, run, server, with};

const BIG: &str = "Configs/Endpoints/tabloom/Big.json";

fn report(files: &Files) -> Report {
    Report::of(&Engine::new(files.clone(), ScriptedHost::new()))
}

fn verdict(files: &Files, label: &str) -> Verdict {
    let workflows = report(files).workflows;
    workflows
        .into_iter()
        .find(|(choice, _)| choice.label == label)
        .unwrap()
        .1
}

fn with_main(context: usize, workflow: Value) -> Files {
    with(
        connected("LlamaCppServer", context),
        &[("Configs/Workflows/tabloom/Main.json", workflow)],
    )
}

/// Its endpoints, preset and reply limit are known only through a variable and a call.
fn imported() -> Files {
    let main = json!({ "model": "Small", "nodes": [
        { "endpointName": "Big", "preset": "Big", "prompt": "A" },
        { "type": "CustomWorkflow", "workflowName": "Child", "workflowUserFolderOverride": "_common", "scoped_variables": ["{model}", "Warm", 8000] },
    ]});
    let child = json!([{ "endpointName": "{agent1Input}", "preset": "{agent2Input}", "maxResponseSizeInTokens": "{agent3Input}" }]);
    let big = json!({
        "endpoint": "http://llm.test:5001", "apiTypeConfigFileName": "KoboldCpp", "apiKey": "sk-file",
        "dontIncludeModel": true, "presetSamplers": { "temperature": 0.3 }, "note": "mine",
    });
    with(
        with_main(8192, main),
        &[("Configs/Workflows/_common/Child.json", child), (BIG, big)],
    )
}

#[test]
fn it_names_the_endpoints_and_hosts_through_calls() {
    let needs = Needs::of(&imported());
    let endpoints = needs
        .endpoints
        .values()
        .map(|it| (&*it.name, it.address.as_deref(), it.connected));
    assert_eq!(
        Vec::from_iter(endpoints),
        [
            ("Big", Some("http://llm.test:5001"), false),
            ("Small", None, false)
        ]
    );
    assert_eq!(
        Vec::from_iter(&needs.hosts),
        ["http://127.0.0.1:9001", "http://llm.test:5001"]
    );
    assert_eq!(verdict(&imported(), "Main"), Verdict::NeedsModel);
}

#[test]
fn my_model_takes_over_the_address_and_keeps_the_rest_but_the_key() {
    let mut files = imported();
    report::use_my_model_for_all(&mut files);
    assert_eq!(verdict(&files, "Main"), Verdict::Ready);
    let expected = json!({
        "endpoint": "http://127.0.0.1:9001", "apiTypeConfigFileName": "LlamaCppServer", "modelNameToSendToAPI": "Local-model",
        "dontIncludeModel": false, "maxContextTokenSize": 8192, "pointedAt": "My model",
        "presetSamplers": { "temperature": 0.3 }, "note": "mine",
        "fromServer": { "apiTypeConfigFileName": "LlamaCppServer", "dontIncludeModel": false, "maxContextTokenSize": 8192 },
    });
    assert_eq!(json_at(&files, BIG), expected);
    assert_eq!(run(&files, "Main", hello())[0].body["temperature"], 0.3);
}

#[test]
fn endpoints_follow_my_model_unless_they_are_tied_to_a_server() {
    let mut files = imported();
    report::use_my_model_for_all(&mut files);
    report::map_endpoint(&mut files, BIG, "Local");
    servers::connect(&mut files, server("Other", 9002, "OllamaApiChat", 8192));
    let urls = run(&files, "Main", hello())
        .into_iter()
        .map(|call| call.url);
    assert_eq!(
        Vec::from_iter(urls),
        [
            "http://127.0.0.1:9001/v1/chat/completions",
            "http://127.0.0.1:9002/api/chat"
        ]
    );
}

#[test]
fn a_reply_limit_that_crowds_out_the_history_is_flagged() {
    let mut files = imported();
    report::use_my_model_for_all(&mut files);
    let problems = report(&files).problems;
    let words = "Workflows/_common/Child.json, node 1, field maxResponseSizeInTokens: a reply of up to 8000 tokens";
    assert!(
        problems.len() == 1 && problems[0].error.to_string().starts_with(words),
        "{problems:?}"
    );
    servers::connect(&mut files, server("Roomy", 9002, "LlamaCppServer", 32_768));
    assert_eq!(report(&files).problems, []);
}

#[test]
fn a_node_that_no_page_can_run_is_named_once() {
    let files = with_main(
        8192,
        json!([{ "type": "PythonModule", "title": "Sum", "module_path": "sum.py" }]),
    );
    let problems = report(&files).problems;
    assert_eq!((problems.len(), problems[0].severity), (1, Severity::Error));
    assert!(
        problems[0]
            .error
            .to_string()
            .contains("node 1 \"Sum\", field module_path: this PythonModule finds no file sum.py")
    );
    assert_eq!(
        (verdict(&files, "Main"), verdict(&files, "Plain")),
        (Verdict::Broken, Verdict::Ready)
    );
}

#[test]
fn broken_and_embedding_endpoints_are_left_alone() {
    let embeddings =
        json!({ "endpoint": "http://llm.test", "apiTypeConfigFileName": "OpenAI-Embeddings" });
    let mut files = with(
        with_main(8192, json!([{ "endpointName": "Big" }])),
        &[("Configs/Endpoints/tabloom/Embed.json", embeddings)],
    );
    files.insert(BIG, "{ \"endpoint\": ");
    let before = files.clone();
    report::use_my_model_for_all(&mut files);
    assert_eq!(files, before);
    assert_eq!(verdict(&files, "Main"), Verdict::Broken);
}

#[test]
fn a_workflow_that_calls_itself_with_new_inputs_is_walked_to_an_end() {
    let call = |input| json!({ "type": "CustomWorkflow", "workflowName": "Loop", "scoped_variables": [input] });
    let again = json!([call("{agent1Input}a"), call("{agent1Input}b"), { "endpointName": "Big" }]);
    let files = with(
        with_main(8192, json!([call("")])),
        &[("Configs/Workflows/tabloom/Loop.json", again)],
    );
    assert_eq!(verdict(&files, "Main"), Verdict::NeedsModel);
}

#[test]
fn a_file_supplied_at_the_reported_path_is_the_one_that_is_read() {
    for written in [r"D:\temp\Ada.txt", "./a/../ada.txt", "/Configs/ada.txt"] {
        let nodes = json!([
            { "type": "GetCustomFile", "filepath": written },
            { "endpointName": "My model", "prompt": "{agent1Output}" },
        ]);
        let mut files = with_main(8192, nodes);
        let (path, presence) = report(&files).needs.reads.pop_first().unwrap();
        assert_eq!(presence, Presence::Missing, "{written}");
        files.insert(&path, "Kind.");
        assert_eq!(report(&files).needs.reads[&path], Presence::Present);
        assert!(
            run(&files, "Main", hello())[0]
                .body
                .to_string()
                .contains("Kind."),
            "{written}"
        );
    }
}

#[test]
fn nothing_is_ready_that_fails_on_a_file_that_no_field_names_or_that_is_damaged() {
    let (user, flow) = (
        "Configs/Users/ada.json",
        json!([{ "type": "StaticResponse" }]),
    );
    let shared = [
        (user, json!({ "allowSharedWorkflows": true })),
        (
            "Configs/Workflows/_shared/general/Renamed.json",
            flow.clone(),
        ),
    ];
    let routed = [
        (
            user,
            json!({ "routingConfig": "r", "categorizationWorkflow": "Sort" }),
        ),
        ("Configs/Routing/r.json", json!({})),
        ("Configs/Workflows/ada/Sort.json", flow),
    ];
    let preset = [(
        "Configs/Presets/LlamaCppServer/tabloom/My model.json",
        json!([]),
    )];
    for (files, label) in [
        (&shared[..], "general"),
        (&routed, "ada"),
        (&preset, "Plain"),
    ] {
        let files = with(connected("LlamaCppServer", 8192), files);
        assert_eq!(verdict(&files, label), Verdict::Broken, "{label}");
    }
}
