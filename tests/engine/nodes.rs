//! Odd fields and odd answers that no recorded case has.

use serde_json::{Value, json};
use tabloom::engine::llm::Finish;
use tabloom::engine::log::RunLog;

use crate::support::Case;

const USER: &str = "Configs/Users/demo.json";

/// A workflow of one node, whose server answers with `body`.
fn served(node: &Value, body: Value) -> Case {
    let servers = json!({
        "useOfflineWikiApi": true, "offlineWikiApiHost": "wiki.test",
        "useOfflineResearcherApi": true, "offlineResearcherApiHost": "researcher.test",
    });
    Case::workflow(json!([node]))
        .patch(USER, servers)
        .replies([json!({"body": body})])
}

#[test]
fn a_word_of_the_wrong_type_is_no_error() {
    let nodes = [
        (
            json!({"type": "DelimitedChunker", "content": "a", "delimiter": ",", "count": 1, "mode": ["head"]}),
            "mode \"['head']\"",
        ),
        (
            json!({"type": "SaveCustomFile", "filepath": "a", "content": "a", "mode": {}}),
            "mode must be",
        ),
        (
            json!({"type": "SaveCustomFile", "filepath": "notes/..", "content": "a"}),
            "filepath is missing",
        ),
        (
            json!({"type": "VectorMemorySearch", "searchMode": []}),
            "No relevant memories",
        ),
    ];
    for (node, words) in nodes {
        let outcome = Case::workflow(json!([node])).ask("Go.");
        assert!(outcome.reply().contains(words), "{outcome:?}");
    }
}

#[test]
fn web_fetch_names_a_field_that_it_would_have_to_guess_at() {
    for (field, value) in [
        ("body", json!({"ripe": true})),
        ("blockPrivateAddresses", json!("enabled")),
        ("allowRedirects", json!("never")),
    ] {
        let node = json!({"type": "WebFetch", "url": "http://shop.test/", "onError": "return", field: value});
        let outcome = served(&node, json!("Sent.")).ask("Go.");
        assert!(outcome.error().contains(field), "{outcome:?}");
    }
}

#[test]
fn a_header_that_is_null_is_printed() {
    let node = json!({"type": "WebFetch", "url": "http://shop.test/", "headers": {"X-Size": null}});
    let case = served(&node, json!("Sent."));
    case.ask("Go.").reply();
    let header = ("x-size".to_owned(), "None".to_owned());
    assert!(case.host.calls()[0].headers.contains(&header));
}

#[test]
fn json_is_respaced_at_every_depth_up_to_the_limit() {
    let node = json!({"type": "WebFetch", "url": "http://shop.test/", "outputFormat": "json"});
    let nested = |depth| ["[".repeat(depth), "]".repeat(depth)].concat();
    let odd = " {\"a\" :1 ,\"b\":[ ],\n\"\\u0061\":[{ },\"],:\",-2.50,1E2,\t12345678901234567890123, null] } ";
    let spaced = r#"{"a": [{}, "],:", -2.5, 100.0, 12345678901234567890123, null], "b": []}"#;
    for (body, output) in [(odd, spaced), (&nested(128), &nested(128)), (" 7 ", "7")] {
        assert_eq!(served(&node, body.into()).ask("Go.").reply(), output);
    }
    for body in [&nested(129), "[1,]", "[1 2]", "{1: 2}", "[] []"] {
        let outcome = served(&node, body.into()).ask("Go.");
        assert!(outcome.error().contains("not JSON"), "{outcome:?}");
    }
}

#[test]
fn an_answer_stands_beside_values_of_other_types() {
    let researcher = json!({"type": "OfflineResearcherApiQuickSearch", "promptToSearch": "otter", "includeSources": true});
    let wiki = json!({"type": "OfflineWikiApiPartialArticle", "promptToSearch": "otter"});
    let answers = [
        (
            &researcher,
            json!({"answer": "Swims.", "sources": "none", "status": 200}),
            "Swims.",
        ),
        (
            &wiki,
            json!([{"title": null, "text": "Swims."}]),
            "Title: \nSwims.",
        ),
    ];
    for (node, body, output) in answers {
        assert_eq!(served(node, body).ask("Go.").reply(), output);
    }
    let failures = [
        (
            &researcher,
            json!({"status": "error", "reason": {"code": "busy"}}),
            "busy",
        ),
        (&wiki, json!(["Otter", "Swims."]), "not with articles"),
    ];
    for (node, body, words) in failures {
        let outcome = served(node, body).ask("Go.");
        assert!(outcome.error().contains(words), "{outcome:?}");
    }
}

#[test]
fn a_bad_category_is_named_with_its_file() {
    let routed = json!({"customWorkflowOverride": false, "routingConfig": "Desk", "categorizationWorkflow": "Main"});
    for category in [json!({"description": "Maps."}), json!({"workflow": []})] {
        let outcome = Case::workflow(json!([{"type": "StaticResponse", "content": "travel"}]))
            .file("Configs/Routing/Desk.json", json!({"TRAVEL": category}))
            .patch(USER, routed.clone())
            .ask("Go.");
        let error = outcome.error();
        assert!(
            error.contains("Routing/Desk.json, field workflow"),
            "{error}"
        );
        assert!(error.contains("TRAVEL"), "{error}");
    }
}

#[test]
fn a_loop_whose_last_draft_is_cut_off_says_so_and_can_be_continued() {
    let mut draft = Case::node("Draft {round}.");
    draft["returnToUser"] = true.into();
    let nodes = json!([draft, Case::node("Review.")]);
    let case = Case::workflow(json!([{"type": "Repeat", "maxRounds": 2, "nodes": nodes}]));
    case.host.answer_with(|call| match call.prompt() {
        "Draft 2." => json!({"text": "It be", "finish": "length"}).into(),
        _ => "gan.".into(),
    });
    let reply = |turn| {
        case.host
            .block_on(RunLog::of(case.engine().start(turn)))
            .reply()
            .cloned()
            .unwrap()
    };
    let cut = reply(crate::turn("Go."));
    assert_eq!((&*cut.text, cut.finish), ("It be", Finish::Length));

    let before = case.host.calls().len();
    let mut turn = crate::turn("Go.");
    turn.continue_from = Some(cut.text);
    assert_eq!(reply(turn).text, "gan.");
    let calls = case.host.calls().split_off(before);
    assert!(calls[0].body.to_string().contains("It be"));
    assert_eq!(calls.len(), 2, "one round");
}

#[test]
fn a_prompt_override_reaches_into_a_workflow_that_is_one_loop() {
    let child = json!([{"type": "Repeat", "maxRounds": 1, "nodes": [Case::node("Draft.")]}]);
    let call = json!({"type": "CustomWorkflow", "workflowName": "Child", "promptOverride": "Rhyme {round}."});
    let case = Case::workflow(json!([call])).file("Configs/Workflows/demo/Child.json", child);
    case.host.answer_with(|_| "Done.".into());
    case.ask("Go.").reply();
    assert_eq!(case.host.prompts(), ["Rhyme 1."]);
}
