//! Retries, caps, cancelling, keys, failover and embeddings.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use tabloom::engine::conversation::Role;
use tabloom::engine::llm::{self, Client, Options, Request, within};
use tabloom::engine::{ErrorKind, Result};

use crate::rig::{build, hello, profile};
use crate::support::{Case, Reply, ScriptedHost};

const CHAT: &str = "Open-AI-API";
const SECOND: Duration = Duration::from_secs(1);

async fn call(client: &Client, request: &Request) -> Result<llm::Reply> {
    client.call(request, true, &mut drop).await
}

/// The result when the server always gives `answer`, and the milliseconds at which it was asked.
fn against(request: &Request, answer: &Value) -> (Result<llm::Reply>, Vec<u128>) {
    let (host, answer) = (ScriptedHost::new(), answer.clone());
    host.answer_with(move |_| answer.clone().into());
    let result = host.block_on(call(&Client::new(host.clone()), request));
    (
        result,
        host.calls()
            .iter()
            .map(|call| call.at.as_millis())
            .collect(),
    )
}

#[test]
fn only_what_may_pass_is_repeated() {
    let cases: [(Value, &[u128]); 9] = [
        (json!({"networkError": true}), &[0, 500, 2000]),
        (json!({"status": 408}), &[0, 500, 2000]),
        (json!({"status": 429}), &[0, 500, 2000]),
        (json!({"status": 529}), &[0, 500, 2000]),
        (
            json!({"status": 503, "headers": {"retry-after": "1"}}),
            &[0, 1000, 2500],
        ),
        (
            json!({"status": 429, "headers": {"retry-after": "60"}}),
            &[0],
        ),
        (
            json!({"status": 429, "body": {"error": {"code": "insufficient_quota"}}}),
            &[0],
        ),
        (json!({"status": 400}), &[0]),
        (json!({"text": "Cut short", "cutAfter": 1}), &[0]),
    ];
    for (answer, expected) in cases {
        let (result, times) = against(&hello(CHAT, json!({})), &answer);
        assert!(result.is_err(), "{answer}");
        assert_eq!(times, expected, "{answer}");
    }
}

#[test]
fn a_repeat_can_succeed_unless_repeats_are_off() {
    for retry in [true, false] {
        let host = ScriptedHost::new();
        host.answer_in_order([json!({"status": 503}), json!("Awake.")]);
        let (client, request) = (Client::new(host.clone()), hello(CHAT, json!({})));
        let result = host.block_on(client.call(&request, retry, &mut drop));
        assert_eq!(
            result.ok().map(|reply| reply.text),
            retry.then(|| "Awake.".into())
        );
    }
}

#[test]
fn a_server_that_never_answers_is_not_asked_again() {
    let host = ScriptedHost::new();
    host.answer_with(|_| Reply::from("Late.").after(3600 * SECOND));
    let result = host.block_on(call(&Client::new(host.clone()), &hello(CHAT, json!({}))));
    assert!(matches!(
        result.unwrap_err().kind(),
        ErrorKind::Connection { .. }
    ));
    assert_eq!((host.elapsed(), host.open_requests()), (600 * SECOND, 0));
}

/// The second at which each request starts, when all are made at once and each takes one.
fn starts(requests: &[Request]) -> Vec<u64> {
    let host = ScriptedHost::new();
    host.answer_with(|_| Reply::from("Done.").after(SECOND));
    let client = Client::new(host.clone());
    let results = host.block_on(join_all(
        requests.iter().map(|request| call(&client, request)),
    ));
    assert!(results.iter().all(Result::is_ok));
    host.calls().iter().map(|call| call.at.as_secs()).collect()
}

#[test]
fn each_server_has_a_cap() {
    let five =
        |api_type, settings: Value| starts(&[(); 5].map(|()| hello(api_type, settings.clone())));
    assert_eq!(five(CHAT, json!({})), [0, 0, 0, 0, 1]);
    assert_eq!(five("KoboldCpp", json!({})), [0, 1, 2, 3, 4]);
    assert_eq!(
        five("KoboldCpp", json!({"maxConcurrentRequests": 2})),
        [0, 0, 1, 1, 2]
    );

    let addresses = [
        "http://127.0.0.1:5001/a",
        "http://127.0.0.1:5002",
        "http://127.0.0.1:5001/b",
    ];
    assert_eq!(
        starts(&addresses.map(|url| hello("KoboldCpp", json!({"endpoint": url})))),
        [0, 0, 1]
    );
}

#[test]
fn dropping_a_call_cancels_it_and_gives_up_its_turn() {
    let host = ScriptedHost::new();
    host.answer_with(|_| Reply::from("Done.").after(10 * SECOND));
    let (client, request) = (Client::new(host.clone()), hello("KoboldCpp", json!({})));
    // The first is dropped while it runs, and the second while it waits.
    let calls =
        [2, 1, 60].map(|patience| within(&*host, patience * SECOND, call(&client, &request)));
    let finished: Vec<_> = host
        .block_on(join_all(calls))
        .iter()
        .map(Option::is_some)
        .collect();
    assert_eq!(finished, [false, false, true]);
    assert_eq!(
        host.calls()
            .iter()
            .map(|call| call.at.as_secs())
            .collect::<Vec<_>>(),
        [0, 2]
    );
    assert_eq!(host.open_requests(), 0);
}

#[test]
fn a_key_is_in_no_error_and_no_public_header() {
    let key = "sk/secret-0123456789";
    let answers = [
        json!({"status": 401, "body": {"error": {"message": format!("Wrong key {key}")}}}),
        json!({"status": 401, "body": r#"{"got": "sk\/secret-0123456789"}"#}),
        json!({"status": 403, "body": format!("{}{key}", "x".repeat(490))}),
        json!({"frames": [format!("data: {}\n\n", json!({"error": key}))]}),
        json!({"body": format!("<html>{key}</html>")}),
    ];
    for api_type in [CHAT, "Claude"] {
        let request = hello(api_type, json!({"apiKey": format!(" {key}\n")}));
        let errors = answers
            .iter()
            .map(|answer| format!("{:?}", against(&request, answer).0.unwrap_err()));
        for text in errors.chain([format!("{:?}", request.public_headers())]) {
            assert!(
                text.contains("<API key>") && !text.contains("secret"),
                "{text}"
            );
        }
    }
}

#[test]
fn errors_quote_the_provider_and_name_a_remedy() {
    let cases = [
        (
            json!({"status": 401, "body": [{"error": {"message": "Bad key"}}]}),
            "answered with status 401: Bad key. Check its API key.",
        ),
        (
            json!({"status": 503, "body": {"detail": {"msg": "Busy."}}}),
            "answered with status 503: Busy.",
        ),
        (
            json!({"status": 502, "body": ""}),
            "answered with status 502.",
        ),
        (
            json!({"body": "<p>Hi</p>"}),
            "answered with something that is not a reply: <p>Hi</p>. Check its address and API type.",
        ),
    ];
    for (answer, words) in cases {
        let error = against(&hello(CHAT, json!({})), &answer).0.unwrap_err();
        assert_eq!(error.to_string(), format!("endpoint \"Model\" {words}"));
    }
}

#[test]
fn a_400_after_two_assistant_messages_suggests_merging_them() {
    for (first, suggests) in [(Role::Assistant, true), (Role::User, false)] {
        let messages = [(first, "One."), (Role::Assistant, "Two.")];
        let request = build(&profile(CHAT, json!({})), &messages, &Options::default());
        let error = against(&request, &json!({"status": 400})).0.unwrap_err();
        assert_eq!(
            error.cause().contains("mergeConsecutiveAssistantMessages"),
            suggests
        );
    }
}

#[test]
fn only_ollama_warns_of_a_prompt_that_exceeds_the_context() {
    for (api_type, context, warnings) in [
        ("OllamaApiChat", 10, 1),
        ("OllamaApiGenerate", 10, 1),
        ("OllamaApiChat", 4096, 0),
        (CHAT, 10, 0),
    ] {
        let profile = profile(api_type, json!({"maxContextTokenSize": context}));
        let request = build(
            &profile,
            &[(Role::User, &"word ".repeat(50))],
            &Options::default(),
        );
        assert_eq!(request.warnings.len(), warnings, "{api_type} {context}");
    }
}

#[test]
fn a_backup_that_cannot_be_used_does_not_hide_the_first_failure() {
    let backups = [
        (json!({"backupEndpointName": "Nowhere"}), "Nowhere"),
        (
            json!({"backupEndpointName": "Claude", "backupPresetName": "Mislaid"}),
            "Mislaid",
        ),
    ];
    for (backup, missing) in backups {
        let case = Case::workflow(json!([Case::node("Hi")]))
            .patch("Configs/Endpoints/demo/Chat.json", backup)
            .replies([json!({"status": 503})]);
        let error = case.ask("Hello").error().to_owned();
        assert!(error.contains("503") && error.contains(missing), "{error}");
        assert_eq!(case.host.calls().len(), 1);
    }
}

/// The result, and the URL and body of each call.
fn embed(api_type: &str, settings: Value, answer: Value) -> (Result<Vec<Vec<f32>>>, Value) {
    let host = ScriptedHost::new();
    host.answer_in_order([json!({"body": answer})]);
    let (client, profile) = (Client::new(host.clone()), profile(api_type, settings));
    let result = host.block_on(client.embed(&profile, "Model", &["a", "b"]));
    (
        result,
        host.calls()
            .into_iter()
            .map(|call| json!([call.url, call.body]))
            .collect(),
    )
}

#[test]
fn embeddings_come_in_the_order_of_the_texts() {
    let answer = json!({"data": [{"index": 1, "embedding": [2]}, {"index": 0, "embedding": [1]}]});
    let (vectors, calls) = embed(
        "OpenAI-Embeddings",
        json!({"modelNameToSendToAPI": "m"}),
        answer,
    );
    assert_eq!(vectors.unwrap(), [[1.0], [2.0]]);
    assert_eq!(
        calls,
        json!([["http://127.0.0.1:5001/v1/embeddings", {"input": ["a", "b"], "model": "m"}]])
    );

    let (vectors, calls) = embed(
        "Ollama-Embeddings",
        json!({"dontIncludeModel": true}),
        json!({"embeddings": [[1], [2]]}),
    );
    assert_eq!(vectors.unwrap(), [[1.0], [2.0]]);
    assert_eq!(
        calls,
        json!([["http://127.0.0.1:5001/api/embed", {"input": ["a", "b"]}]])
    );
}

#[test]
fn embeddings_of_the_wrong_shape_are_errors() {
    let cases = [
        (
            "Ollama-Embeddings",
            json!({"embeddings": [[1]]}),
            "1 vectors for 2 texts",
        ),
        (
            "Ollama-Embeddings",
            json!({"embeddings": [[1], []]}),
            "an empty vector",
        ),
        (
            "OpenAI-Embeddings",
            json!({"error": "No such model"}),
            "No such model",
        ),
        (CHAT, json!({}), "gives no embeddings"),
    ];
    for (api_type, answer, words) in cases {
        let error = embed(api_type, json!({}), answer).0.unwrap_err();
        assert!(error.cause().contains(words), "{error}");
    }
}
