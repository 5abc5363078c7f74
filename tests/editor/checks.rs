use serde_json::{Value, json};
use tabloom::app::editor::locate;
use tabloom::engine::Position;
use tabloom::engine::Severity::{self, Error, Warning};

use crate::MAIN;
use crate::support::Case;

fn node(changes: Value) -> Value {
    let mut node = Case::node("Hello");
    let fields = node.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    node
}

#[track_caller]
fn finds_only(case: &Case, path: &str, severity: Severity, words: &str) {
    let problems = case.engine().check_file(None, path);
    let found: Vec<_> = problems
        .iter()
        .map(|it| (it.severity, it.error.to_string()))
        .collect();
    assert!(
        matches!(&*found, [(only, text)] if *only == severity && text.contains(words)),
        "wanted {words}, found {found:?}"
    );
}

#[test]
fn each_mistake_in_a_workflow_is_named_with_its_place() {
    let responds = json!({ "returnToUser": true });
    let branches =
        json!({ "type": "ConditionalCustomWorkflow", "conditionalWorkflows": { "a": "Gone" } });
    let choose = |nodes: Value| json!([Case::node("a"), { "type": "Choose", "title": "Sort", "branches": [{ "label": "tea", "nodes": nodes }], "otherwise": [Case::node("b")] }]);
    let repeat = |until: &str, prompt: &str| json!([{ "type": "Repeat", "until": until, "is": "yes", "scoped_variables": ["x"], "nodes": [Case::node(prompt)] }]);
    let labelled = |labels: [&str; 2]| json!([{ "type": "Choose", "branches": labels.map(|label| json!({ "label": label, "nodes": [Case::node("a")] })), "otherwise": [Case::node("b")] }]);
    #[rustfmt::skip]
    let cases = [
        (choose(json!([node(json!({ "endpointName": "Chot" }))])), Error, "Main.json, node 2 \"Sort\", branch \"tea\", node 1, field endpointName: there is no endpoint"),
        (json!({ "notes": "{agent1Output}", "nodes": choose(json!([Case::node("{notes}")])) }), Warning, "notes names an output, which in here is that of a node of this branch"),
        (choose(json!([])), Error, "field branches: branch \"tea\" is empty, so it has no way out"),
        (choose(json!([Case::node("{agent1Output}")])), Warning, "node 1 does not come before this one"),
        (choose(json!([Case::node("{agent1Input}")])), Warning, "passes no input 1"),
        (choose(json!([Case::node("{round}")])), Warning, "Only the nodes directly in a Repeat have it"),
        (json!([{ "type": "Choose", "branches": [{ "label": "tea", "nodes": [Case::node("a")] }] }]), Warning, "field otherwise: a text that matches no label has no way out"),
        (labelled(["tea", " ?"]), Warning, "has no label"),
        (labelled(["green tea", "Green_Tea"]), Warning, "an earlier one has that label"),
        (repeat("{agent2Output}", "{round} {previous1Output} {agent1Input}"), Warning, "field until, line 1, column 2: agent2Output has no value here"),
        (repeat("{agent1Output} {round}", "{previous2Output}"), Warning, "this loop has no node 2"),
        (json!([{ "type": "Repeat", "maxRounds": 0, "nodes": [Case::node("a")] }]), Warning, "field maxRounds: 0 is out of range"),
        (json!([node(json!({ "endpointName": "Chot" }))]), Error, "field endpointName: there is no endpoint named \"Chot\". Did you mean \"Chat\"?"),
        (json!([node(json!({ "preset": "Hot" }))]), Error, "field preset: there is no preset named \"Hot\""),
        (json!([{ "type": "CustomWorkflow", "workflowName": "Gone" }]), Error, "field workflowName: there is no workflow named \"Gone\""),
        (json!([branches]), Error, "field conditionalWorkflows: there is no workflow named \"Gone\""),
        (json!([{ "type": "StaticRespons" }]), Error, "Did you mean \"StaticResponse\"?"),
        (json!([node(json!({ "jinja2": true, "prompt": "{% if %}" }))]), Error, "field prompt, line 1"),
        (json!([Case::node("a\n{chat_system_promt}")]), Warning, "line 2, column 2: there is no variable named \"chat_system_promt\". Did you mean \"chat_system_prompt\"?"),
        (json!([node(json!({ "jinja2": true, "prompt": "{{ nobody }}" }))]), Warning, "no variable named \"nobody\""),
        (json!([node(json!({ "sytemPrompt": "" }))]), Warning, "ignores this field. Did you mean \"systemPrompt\"?"),
        (json!([Case::node("{agent2Output}"), Case::node("b")]), Warning, "node 2 does not come before this one"),
        (json!([node(responds.clone()), node(responds)]), Warning, "node 2, field returnToUser: node 1 responds already"),
        (json!([node(json!({ "returnToUser": false }))]), Warning, "this node responds all the same"),
        (json!([node(json!({ "maxResponseSizeInTokens": "{limt}" }))]), Warning, "field maxResponseSizeInTokens: this gives no number"),
        (json!({ "node": [] }), Error, "this workflow has no nodes"),
    ];
    for (workflow, severity, words) in cases {
        finds_only(&Case::workflow(workflow), MAIN, severity, words);
    }
}

#[test]
fn a_sound_workflow_has_no_problems() {
    let second = json!({ "prompt": "{agent1Output} {agent1Input} {limit}", "maxResponseSizeInTokens": "{limit}" });
    let case = Case::workflow(json!({ "limit": 9, "nodes": [Case::node("a"), node(second)] }));
    assert_eq!(case.engine().check_file(None, MAIN), []);
}

#[test]
fn other_kinds_of_file_are_checked_too() {
    let (chat, user) = (
        "Configs/Endpoints/demo/Chat.json",
        "Configs/Users/demo.json",
    );
    #[rustfmt::skip]
    let patches = [
        (chat, json!({ "endpoint": null }), Error, "field endpoint: this field is required"),
        (chat, json!({ "apiTypeConfigFileName": "None" }), Error, "no API type named \"None\""),
        (chat, json!({ "backupEndpointName": "None" }), Error, "no endpoint named \"None\""),
        (chat, json!({ "removeThinkng": true }), Warning, "Did you mean \"removeThinking\"?"),
        (user, json!({ "customWorkflow": "None" }), Error, "no workflow named \"None\""),
    ];
    for (path, patch, severity, words) in patches {
        finds_only(&Case::default().patch(path, patch), path, severity, words);
    }
    #[rustfmt::skip]
    let files = [
        ("Configs/Routing/r.json", json!({ "ART": { "workflow": "None" } }), "field ART: there is no workflow"),
        ("Configs/Presets/x/p.json", json!([]), "expected a JSON object"),
    ];
    for (path, json, words) in files {
        finds_only(&Case::default().file(path, json), path, Error, words);
    }
}

#[test]
fn broken_json_gets_its_line_and_its_column_in_characters() {
    for (text, place) in [
        ("[\n  {\"title\": \"a\" \"b\"}\n]", "line 2, column 17"),
        (
            "\u{feff}[\r\n  {\"title\": \"é\" \"b\"}\r\n]",
            "line 2, column 17",
        ),
        ("[{},\n]", "line 2, column 1"),
        ("", "line 1, column 1"),
    ] {
        finds_only(&Case::workflow(text.into()), MAIN, Error, place);
    }
}

#[test]
fn a_problem_is_found_in_the_text_of_its_file() {
    let text = "{\"nodes\": [\n {\"endpointName\": \"Chat\"},\n {\"title\": \"é\", \"endpointName\": \"None\"},\n {}\n]}";
    let problems = Case::workflow(text.into()).engine().check_file(None, MAIN);
    let places = problems
        .iter()
        .filter_map(|it| locate(text, it.error.place()));
    let places: Vec<_> = places
        .map(|Position { line, column }| (line, column))
        .collect();
    assert_eq!(places, [(3, 18), (4, 2)]);
}
