//! What an export without keys leaves out, and what it keeps whole.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tabloom::app::workflows::export;
use tabloom::engine::config::{Files, parse_json};
use tabloom::engine::llm::public_url;

const MAIN: &str = "Configs/Workflows/ada/Main.json";
const CHILD: &str = "Configs/Workflows/ada/parts/Child.json";
const USER: &str = "Configs/Users/ada.json";
const ENDPOINT: &str = "Configs/Endpoints/A.json";

/// In the cases, `§` stands where a secret is. The export must equal the case without it.
const PLACE: &str = "§";

fn files_of(case: &Value, secret: &str) -> Files {
    let escaped = json!(secret).to_string();
    let text = |content: &Value| match content {
        Value::String(text) => text.replace(PLACE, secret),
        json => json
            .to_string()
            .replace(PLACE, &escaped[1..escaped.len() - 1]),
    };
    let files = case.as_object().unwrap().iter();
    files.map(|(path, it)| (path.clone(), text(it))).collect()
}

fn contents(files: &Files) -> Vec<(&str, Value)> {
    let content = |text: &str| parse_json(text).unwrap_or_else(|_| text.into());
    files.iter().map(|(path, it)| (path, content(it))).collect()
}

fn assert_left_out(case: &Value, secret: &str) {
    let exported = export(&files_of(case, secret), None).files;
    let expected = files_of(case, "");
    assert_eq!(contents(&exported), contents(&expected), "{secret}");
}

fn fetch(fields: Value) -> Value {
    let mut node = json!({ "type": "WebFetch", "url": "http://api.test/" });
    node.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    node
}

fn curl(args: &[&str]) -> Value {
    json!({ "type": "CurlCommand", "args": args })
}

fn authorized(template: &str) -> Value {
    fetch(json!({ "headers": { "Authorization": template, "Accept": "text/plain" } }))
}

#[test]
fn a_variable_that_feeds_a_credential_goes_and_its_template_stays() {
    let jinja = |url: &str| fetch(json!({ "jinja2": true, "url": url }));
    let call = |input: &str| json!({ "type": "CustomWorkflow", "workflowName": "parts/Child", "scoped_variables": ["Oslo", input] });
    let said = |text: &str| json!({ "type": "StaticResponse", "content": text });
    let cases = [
        json!({ MAIN: { "t": "§", "city": "Oslo", "nodes": [authorized("Bearer {t}")] } }),
        json!({ MAIN: { "t": "§", "city": "Oslo", "nodes": [fetch(json!({ "url": "http://api.test/?q={city}&appid={t}" }))] } }),
        json!({ MAIN: { "t": "§", "name": "ada", "nodes": [fetch(json!({ "url": "http://{name}:{t}@api.test/" }))] } }),
        json!({ MAIN: { "t": "§", "nodes": [fetch(json!({ "body": r#"{"q": "tea", "api_key": "{t}"}"# }))] } }),
        json!({ MAIN: { "t": "§", "auth": "Bearer {t}", "nodes": [authorized("{auth}")] } }),
        json!({ MAIN: { "t": "§", "scheme": "Bearer", "nodes": [authorized("{scheme} {t}")] } }),
        json!({ MAIN: { "t": "§", "query": "q=1&token={t}", "nodes": [fetch(json!({ "url": "http://api.test/?{query}" }))] } }),
        json!({ MAIN: { "t": "§", "city": "Oslo", "nodes": [jinja("http://api.test/?key={{ t | trim }}&q={{ city }}")] } }),
        json!({ MAIN: { "t": "§", "nodes": [jinja("{{ 'http://api.test/?key=' ~ t }}")] } }),
        json!({ MAIN: { "all": { "t": "§", "city": "Oslo" }, "nodes": [jinja("http://api.test/?key={{ all.t }}")] } }),
        json!({ MAIN: [authorized("{t}")], USER: { "userWideWorkflowVariables": { "t": "§", "city": "Oslo" } } }),
        json!({ MAIN: { "t": "§", "nodes": [call("{t}")] }, CHILD: [authorized("Bearer {agent2Input}")] }),
        json!({ MAIN: { "t": "§", "nodes": [{ "type": "Repeat", "jinja2": true, "nodes": [authorized("Bearer {t}")] }] } }),
        json!({ MAIN: [{ "type": "Choose", "scoped_variables": ["Oslo", "§"], "branches": [{ "nodes": [authorized("{agent2Input}")] }] }] }),
        json!({ MAIN: [said("Oslo"), { "type": "Choose", "otherwise": [said("§"), authorized("{agent1Output}")] }] }),
        json!({ MAIN: [{ "type": "Repeat", "nodes": [authorized("{previous2Output}"), said("§")] }] }),
        json!({ MAIN: [{ "type": "Repeat", "nodes": [said("§")] }, authorized("{agent1Output}")] }),
        json!({ MAIN: [{ "type": "Repeat", "nodes": [call("§")] }], CHILD: [authorized("Bearer {agent2Input}")] }),
        json!({ MAIN: { "t": "§", "city": "Oslo", "nodes": [curl(&["api.test", "-sH", "X-Api-Key: {t}", "-H", "X-City: {city}"])] } }),
        json!({ MAIN: { "t": "§", "name": "ada", "nodes": [curl(&["-u", "{name}:{t}", "api.test"])] } }),
        json!({ MAIN: { "t": "§", "city": "Oslo", "nodes": [curl(&["api.test", "-d", "q={city}", "--data-urlencode", "token={t}"])] } }),
        json!({ MAIN: [call("§")], CHILD: [authorized("Bearer {agent2Input}")] }),
        json!({ MAIN: [{ "type": "StaticResponse", "content": "§" }, authorized("{agent1Output}")] }),
        json!({ MAIN: [{ "type": "GetCustomFile", "filepath": "./Token.txt" }, authorized("{agent1Output}")], "token.txt": "§" }),
        json!({ MAIN: { "t": "§", "secretVariables": { "t": true }, "nodes": [fetch(json!({ "url": "http://api.test/{t}/" }))] } }),
    ];
    for case in &cases {
        for secret in ["wx-1234567890", "abc", "open \"sesame\" é"] {
            assert_left_out(case, secret);
        }
    }
}

#[test]
fn a_credential_that_is_written_out_goes_with_its_copies() {
    let cases = [
        json!({ ENDPOINT: { "endpoint": "http://llm.test/v1?version=2&token=§" } }),
        json!({ ENDPOINT: { "endpoint": "http://ada:§@llm.test/" } }),
        json!({ ENDPOINT: { "apiKey": "§" } }),
        json!({ MAIN: [fetch(json!({ "headers": { "X-Auth-Email": "§", "X-Author": "Ada" } }))] }),
        json!({ MAIN: [fetch(json!({ "headers": { "Authentication": "§" } }))] }),
        json!({ MAIN: [fetch(json!({ "headers": { "X-SecretId": "§" } }))] }),
        json!({ MAIN: [fetch(json!({ "headers": { "Cookie": "session_id=§; lang={agent1Input}" } }))] }),
        json!({ MAIN: [fetch(json!({ "body": "grant=code&client_secret=§" }))] }),
        json!({ MAIN: [curl(&["-HAuthorization: §", "-H", "Accept: text/plain", "api.test"])] }),
        json!({ MAIN: [curl(&["-su§:", "api.test"])] }),
        json!({ MAIN: { "login": "ada:§", "nodes": [curl(&["--user", "{login}", "api.test"])] } }),
        json!({ MAIN: [curl(&["-L", "api.test/?q=tea&api_key=§"])] }),
        json!({ MAIN: [curl(&["api.test", "--json", r#"{"password": "§"}"#])] }),
        json!({ "links.md": "See https://api.test/feed?access_token=§ for more." }),
    ];
    for mut case in cases {
        case["notes.txt"] = "It was §, I think.".into();
        assert_left_out(&case, "wx-1234567890");
    }
}

#[test]
fn a_bearer_token_goes_whatever_its_header_is_called() {
    let case = json!({ MAIN: [fetch(json!({ "headers": { "X-Pass": "§" } }))] });
    assert_left_out(&case, "Bearer wx-1234567890");
}

#[test]
fn a_copy_goes_however_it_is_encoded() {
    let copies = [
        "a%2Fb%2B%22c%3D%3D123",
        "a/b%2B%22c%3D%3D123",
        r#"a\/b+"c==123"#,
        r#"a/b+\\\"c==123"#,
    ];
    for copy in copies {
        let endpoint = json!({ "apiKey": "a/b+\"c==123" }).to_string();
        let files = Files::from_iter([(ENDPOINT, endpoint), ("notes.txt", format!("({copy})"))]);
        assert_eq!(export(&files, None).files.get("notes.txt"), Some("()"));
    }
}

#[test]
fn what_is_harmless_keeps_its_bytes() {
    let cases = [
        json!({ "cookie": "chocolate chip", "authorization": "Only managers may refund.", "password": "Ask for one", "nodes": [{ "prompt": "{cookie} {authorization}" }] }),
        json!({ "cookie": "chocolate chip", "nodes": [fetch(json!({ "url": "http://api.test/?flavour={cookie}&keyword=tea&monkey=1&page_token=2" }))] }),
        json!({ "t": "public-demo-1", "secretVariables": { "t": false }, "nodes": [authorized("Bearer {t}")] }),
        json!([authorized("Bearer {chat_user_prompt_last_one}")]),
        json!([{ "prompt": "A query looks like https://a.test/?key=value." }]),
        json!([fetch(
            json!({ "body": r#"{"key": "colour", "max_tokens": "5"}"# })
        )]),
    ];
    for workflow in cases {
        let files = Files::from_iter([(MAIN, workflow.to_string())]);
        assert_eq!(export(&files, None).files, files);
    }
}

#[test]
fn a_stand_in_for_a_key_stays_where_it_is_a_word() {
    for key in ["ollama", "1234"] {
        let case = json!({ ENDPOINT: { "apiKey": "§" }, "notes.txt": "Use localhost:§." });
        let exported = export(&files_of(&case, key), None).files;
        let note = format!("Use localhost:{key}.");
        assert_eq!(exported.get("notes.txt"), Some(&*note));
        let endpoint = parse_json(exported.get(ENDPOINT).unwrap()).unwrap();
        assert_eq!(endpoint["apiKey"], "");
    }
}

#[test]
fn a_broken_file_gives_no_secret_away() {
    let user = r#"{"userWideWorkflowVariables": {"wx": "§"}}"#;
    let workflow = json!([authorized("Bearer {wx}")]).to_string();
    let cut = |text: &str| text[..text.len() - 1].to_owned();
    for (broken, case) in [
        (MAIN, json!({ MAIN: cut(&workflow), USER: user })),
        (USER, json!({ MAIN: workflow, USER: cut(user) })),
    ] {
        let export = export(&files_of(&case, "wx-1234567890"), None);
        assert_eq!(export.left_out, [broken]);
        assert!(export.files.iter().all(|(_, text)| !text.contains("wx-")));
    }
}

#[test]
fn an_address_shows_no_credential() {
    let cases = [
        (
            "http://ada:pw@a.test/x@y?q=1",
            "http://<API key>@a.test/x@y?q=1",
        ),
        (
            "http://a.test/?appid=1&monkey=2",
            "http://a.test/?appid=<API key>&monkey=2",
        ),
    ];
    for (url, shown) in cases {
        assert_eq!(public_url(url), shown);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    })]

    #[test]
    fn any_template_leaves_json_and_no_key(
        text in "(http://|@|:|\\?|&|key=|\"token\": ?|\"|'|\\{|\\}|\\{\\{ | \\}\\}|t|é| |=|;|%|§){0,12}",
        jinja2: bool,
    ) {
        let node = fetch(json!({ "jinja2": jinja2, "url": text, "body": text, "headers": { "Cookie": text } }));
        let case = json!({ MAIN: { "t": text, "nodes": [node] }, ENDPOINT: { "apiKey": "§" } });
        let exported = export(&files_of(&case, "wx-1234567890"), None).files;
        let workflow = exported.get(MAIN).unwrap();
        prop_assert!(parse_json(workflow).is_ok() && !workflow.contains("wx-"));
    }
}
