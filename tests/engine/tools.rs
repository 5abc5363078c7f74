//! The loop of a Standard node with tools. `tests/package/mcp.test.mjs` has real MCP servers.

use std::time::Duration;

use serde_json::{Value, json};
use tabloom::engine::log::RunLog;
use tabloom::engine::run::Turn;

use crate::support::{Case, Outcome, Reply, post};
use crate::turn;

const CHAT: &str = "Configs/Endpoints/demo/Chat.json";

fn calling(calls: &[(&str, Value)]) -> Value {
    let call = |(name, arguments): &(&str, Value)| json!({ "name": name, "arguments": arguments });
    json!({ "toolCalls": Value::from_iter(calls.iter().map(call)) })
}

fn shout(text: &str) -> Value {
    calling(&[("Shout", json!({ "text": text }))])
}

/// Its node offers the workflow Shout, and has the fields of `more`.
fn case(more: Value) -> Case {
    let mut node = Case::node("Go.");
    node["useTools"] = json!([{ "workflow": "Shout", "inputs": ["text"] }]);
    node.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    let shout = json!({ "description": "Shouts.", "nodes": [{ "type": "StaticResponse", "content": "{agent1Input}!" }] });
    Case::workflow(json!([node])).file("Configs/Workflows/demo/Shout.json", shout)
}

fn log_of(case: &Case, turn: Turn) -> RunLog {
    case.host.block_on(RunLog::of(case.engine().start(turn)))
}

/// Those that the last request sent.
fn results(case: &Case) -> Vec<String> {
    let body = case.host.calls().pop().unwrap().body;
    let results = body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["role"] == "tool");
    results
        .map(|it| it["content"].as_str().unwrap().to_owned())
        .collect()
}

fn offered(case: &Case, request: usize) -> Vec<String> {
    let tools = case.host.calls()[request].body["tools"].as_array().cloned();
    let name = |tool: Value| tool["function"]["name"].as_str().unwrap().to_owned();
    tools.into_iter().flatten().map(name).collect()
}

#[test]
fn a_call_is_run_and_answered_in_each_format() {
    let result_of_openai = json!({ "role": "tool", "content": "hey!", "tool_call_id": "call_0" });
    let cases = [
        (
            "Chat",
            "/tools/0/function/description",
            "/messages/2",
            result_of_openai,
        ),
        (
            "OllamaChat",
            "/tools/0/function/description",
            "/messages/2/content",
            json!("hey!"),
        ),
        (
            "Claude",
            "/tools/0/description",
            "/messages/2/content",
            json!([{ "type": "tool_result", "tool_use_id": "call_0", "content": "hey!" }]),
        ),
    ];
    for (endpoint, description, pointer, result) in cases {
        let case =
            case(json!({ "endpointName": endpoint })).replies([shout("hey"), json!("Done.")]);
        assert_eq!(case.ask("Hi").reply(), "Done.", "{endpoint}");
        let calls = case.host.calls();
        assert_eq!(
            calls[0].body.pointer(description).unwrap(),
            "Shouts.",
            "{endpoint}"
        );
        assert_eq!(calls[1].body.pointer(pointer), Some(&result), "{endpoint}");
    }
}

#[test]
fn each_call_is_a_step_and_those_of_one_answer_overlap() {
    let texts = ["a", "b", "c", "d"].map(|text| ("Shout", json!({ "text": text })));
    let case = case(json!({})).file(
        "Configs/Workflows/demo/Shout.json",
        json!([Case::node("{agent1Input}")]),
    );
    case.host.answer_with(move |call| match call.prompt() {
        "Go." => calling(&texts).into(),
        text if call.body["tools"].is_null() => {
            Reply::from(text.to_uppercase()).after(Duration::from_secs(1))
        }
        _ => "Done.".into(),
    });
    let log = log_of(&case, turn("Hi"));
    assert_eq!(results(&case), ["A", "B", "C", "D"]);
    assert_eq!(case.host.elapsed(), Duration::from_secs(1));
    let step = log.step(&"1/2".parse().unwrap()).unwrap();
    assert_eq!(
        (&*step.node.title, step.tool_arguments(), &*step.output),
        ("Shout", Some(r#"{"text":"b"}"#), "B")
    );
    assert_eq!(log.step(&"1/2/1".parse().unwrap()).unwrap().calls.len(), 1);
}

#[test]
fn a_bad_call_goes_back_to_the_model() {
    let cases = [
        (
            "Whisper",
            json!({}),
            "no tool named \"Whisper\". The tools are: Shout, Broken, python.",
        ),
        ("Shout", json!({}), "the argument \"text\" is missing"),
        ("Shout", json!(["hey"]), "not a valid JSON object"),
        ("Broken", json!({}), "Workflows/demo/Broken.json, node 1"),
        (
            "python",
            json!({ "code": "1" }),
            "this engine has no runner",
        ),
    ];
    let tools = json!([{ "workflow": "Shout", "inputs": ["text"] }, { "workflow": "Broken" }, { "python": true }]);
    for (name, arguments, expected) in cases {
        let case = case(json!({ "useTools": tools }))
            .file(
                "Configs/Workflows/demo/Broken.json",
                json!([{ "type": "WorkflowLock" }]),
            )
            .replies([calling(&[(name, arguments)]), json!("Sorry.")]);
        assert_eq!(case.ask("Hi").reply(), "Sorry.");
        let result = results(&case).concat();
        assert!(
            result.starts_with("Error: ") && result.contains(expected),
            "{result}"
        );
    }
}

#[test]
fn the_last_round_offers_no_tools_and_a_model_that_still_calls_is_named() {
    let case = case(json!({ "maxToolRounds": 3 }));
    case.host.answer_with(|_| shout("again").into());
    let error = case.ask("Hi").error().to_owned();
    assert!(
        error.contains("field maxToolRounds") && error.contains("still called Shout"),
        "{error}"
    );
    assert_eq!(
        [0, 1, 2].map(|request| offered(&case, request).len()),
        [1, 1, 0]
    );
    assert_eq!(case.host.calls().len(), 3);
}

#[test]
fn a_workflow_that_is_its_own_tool_ends_at_a_limit() {
    let case = case(json!({ "useTools": [{ "workflow": "Main" }] }));
    case.host
        .answer_with(|_| calling(&[("Main", json!({}))]).into());
    assert!(
        case.ask("Hi")
            .error()
            .contains("nested deeper than the limit")
    );
}

#[test]
fn the_reply_has_what_the_user_saw_and_the_output_only_the_answer() {
    for stream in [true, false] {
        let mut announced = shout("hey");
        announced["text"] = "One moment.".into();
        let case =
            case(json!({})).replies([announced.clone(), json!("Done."), announced, json!("Done.")]);
        let request = json!({ "model": "demo", "stream": stream, "messages": [{ "role": "user", "content": "Hi" }] });
        let reply = case
            .host
            .block_on(post(&case.engine(), "/v1/chat/completions", &request));
        let (text, tool_calls) = ("One moment.\n\nDone.".to_owned(), Vec::new());
        assert_eq!(reply, Outcome::Reply { text, tool_calls });
        assert_eq!(&*log_of(&case, turn("Hi")).steps()[0].output, "Done.");
    }
}

#[test]
fn the_caller_keeps_its_names_and_gets_only_its_own_calls() {
    let own = ("workflow_Shout", json!({ "text": "hey" }));
    let case = case(json!({ "allowTools": true })).replies([
        calling(std::slice::from_ref(&own)),
        calling(&[own, ("shout", json!({ "volume": 3 }))]),
    ]);
    let tools = json!([{ "type": "function", "function": { "name": "shout" } }]);
    let request = json!({ "model": "demo", "tools": tools, "messages": [{ "role": "user", "content": "Hi" }] });
    let reply = case
        .host
        .block_on(post(&case.engine(), "/v1/chat/completions", &request));
    let tool_calls = vec![json!({ "name": "shout", "arguments": { "volume": 3 } })];
    let text = String::new();
    assert_eq!(reply, Outcome::Reply { text, tool_calls });
    assert_eq!(offered(&case, 0), ["shout", "workflow_Shout"]);
    assert_eq!(results(&case), ["hey!"]);
}

#[test]
fn a_name_that_a_provider_forbids_is_changed() {
    let long = "x".repeat(70);
    let names = [
        "parts/Sum up",
        "2nd",
        &long,
        &format!("{long}y"),
        &format!("{long}z"),
    ];
    let mut case = case(json!({ "useTools": names.map(|name| json!({ "workflow": name })) }));
    for name in names {
        case = case.file(
            &format!("Configs/Workflows/demo/{name}.json"),
            json!([Case::node("")]),
        );
    }
    case.ask("Hi");
    let qualified = format!("workflow_{long}");
    let expected = [
        "parts_Sum_up",
        "_2nd",
        &long[..64],
        &qualified[..64],
        &format!("{}_2", &qualified[..56]),
    ];
    assert_eq!(offered(&case, 0), expected);
}

#[test]
fn long_results_are_cut_to_the_context_and_a_short_one_stays() {
    let texts = ["word ".repeat(20_000), "hey".to_owned()];
    let case = case(json!({ "useTools": [{ "workflow": "Shout", "inputs": ["text"] }, { "workflow": "Long" }] }))
        .file("Configs/Workflows/demo/Long.json", json!([{ "type": "StaticResponse", "content": texts[0] }]))
        .patch(CHAT, json!({ "maxContextTokenSize": 4000 }))
        .replies([calling(&[("Long", json!({})), ("Shout", json!({ "text": texts[1] }))]), json!("Done.")]);
    let log = log_of(&case, turn("Hi"));
    let results = results(&case);
    assert!(
        (6000..10_000).contains(&results[0].len()),
        "{}",
        results[0].len()
    );
    assert!(results[0].ends_with("more characters are left out.]"));
    assert_eq!(results[1], "hey!");
    assert!(
        log.warnings()
            .any(|it| it.contains("cut to fit the model's context"))
    );
    assert_eq!(log.steps()[1].output.len(), texts[0].len());
}

#[test]
fn a_schema_comes_in_a_last_request_without_tools() {
    let case = case(json!({ "endpointName": "LlamaCpp", "structuredOutputFile": "Answer" }))
        .file(
            "Configs/StructuredOutputs/demo/Answer.json",
            json!({ "type": "object" }),
        )
        .replies([shout("hey"), json!("In words."), json!("{}")]);
    assert_eq!(case.ask("Hi").reply(), "{}");
    let has_schema = |call: &crate::support::Call| call.body.to_string().contains("json_schema");
    assert_eq!(
        Vec::from_iter(case.host.calls().iter().map(has_schema)),
        [false, false, true]
    );
    assert!(offered(&case, 2).is_empty());
}

#[test]
fn searches_number_their_passages_apart() {
    let search = |query| ("search_documents", json!({ "query": query }));
    let case = case(json!({ "useTools": [{ "documents": "manual" }] }))
        .file("manual/tea.md", "Steep tea for three minutes.")
        .file("manual/rice.md", "Rinse rice twice.")
        .replies([calling(&[search("tea"), search("rice")]), json!("Done.")]);
    case.ask("Hi");
    let results = results(&case);
    assert!(
        results[0].starts_with("[1] ") && results[0].contains("Steep"),
        "{results:?}"
    );
    assert!(
        results[1].starts_with("[6] ") && results[1].contains("Rinse"),
        "{results:?}"
    );
}

#[test]
fn a_dry_run_contacts_no_server() {
    let mut node = Case::node("Go.");
    node["useTools"] = json!([{ "mcp": "tides", "only": ["high_water"] }]);
    let nodes = json!([{ "type": "MCPToolCall", "server": "tides", "tool": "reset" }, { "type": "PythonModule", "module_path": "a.py" }, node]);
    let case = Case::workflow(nodes)
        .file(
            "Configs/MCPServers/tides.json",
            json!({ "url": "http://tides.test/mcp" }),
        )
        .file("a.py", "");
    let mut dry = turn("Hi");
    dry.replay.dry = true;
    let log = log_of(&case, dry);
    assert!(log.reply().is_some(), "{:?}", log.failure());
    assert!(case.host.calls().is_empty());
    assert!(log.steps()[2].calls[0].request.body.contains("high_water"));
}

#[test]
fn a_completion_endpoint_says_that_it_got_no_tools() {
    let log = log_of(&case(json!({ "endpointName": "Completions" })), turn("Hi"));
    assert!(
        log.warnings()
            .any(|it| it.contains("takes one text and no tools"))
    );
}

#[test]
fn the_checks_name_what_is_wrong() {
    let tools = |tools: Value| json!({ "endpointName": "Chat", "useTools": tools });
    let cases = [
        (
            tools(json!({ "python": true })),
            "field useTools: expected a list of tools",
        ),
        (
            tools(json!(["python"])),
            "in tool 1: write an object with one of the keys",
        ),
        (
            tools(json!([{ "mcp": "tides", "onyl": [] }])),
            "in onyl of tool 1: there is no such key. It takes mcp, only.",
        ),
        (
            tools(json!([{ "python": true, "timeout": 0 }])),
            "in timeout of tool 1: expected a number of seconds above 0",
        ),
        (
            tools(json!([{ "workflow": "Absent" }])),
            "field useTools: there is no workflow",
        ),
        (
            tools(json!([{ "mcp": "tide" }])),
            "no MCP server named \"tide\". Did you mean \"tides\"?",
        ),
        (
            tools(json!([{ "mcp": "../tides" }])),
            "cannot be the name of an MCP server",
        ),
        (
            tools(json!([{ "mcp": "files" }])),
            "MCPServers/files.json: this server is a program (stdio)",
        ),
        (
            tools(json!([{ "mcp": "tides" }])),
            "MCPServers/tides.json, field url: write the server's whole address",
        ),
        (
            json!({ "type": "MCPToolCall", "server": "tides" }),
            "field tool: this field is required",
        ),
        (
            json!({ "type": "MCPToolCall", "server": "a", "tool": "b", "arguments": [] }),
            "field arguments: expected an object",
        ),
        (
            json!({ "type": "PythonModule", "module_path": "C:\\me\\sum.py" }),
            "could mean any of a/sum.py, b/sum.py",
        ),
    ];
    for (node, expected) in cases {
        let case = Case::workflow(json!([node]))
            .file(
                "Configs/MCPServers/tides.json",
                json!({ "url": "tides.test" }),
            )
            .file(
                "Configs/MCPServers/files.json",
                json!({ "transport": "stdio", "command": "serve" }),
            )
            .file("a/sum.py", "")
            .file("b/sum.py", "");
        let problems = Vec::from_iter(
            case.engine()
                .check(None)
                .iter()
                .map(|it| it.error.to_string()),
        );
        assert!(
            problems.iter().any(|it| it.contains(expected)),
            "{expected}: {problems:?}"
        );
        assert!(matches!(case.ask("Hi"), Outcome::Error(_)), "{expected}");
        assert!(case.host.calls().is_empty(), "{expected}");
    }
}
