//! CurlCommand's own rules. `tests/package/curl.test.mjs` compares its requests with curl's.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::seeded;
use crate::support::Case;

const URL: &str = "http://shop.test/";
const MESSAGE: &str = "{chat_user_prompt_last_one}";

fn case(args: &[&str], mut node: Value, reply: Value) -> Case {
    (node["type"], node["args"]) = ("CurlCommand".into(), args.into());
    Case::workflow(json!([node])).replies([reply])
}

fn answering(args: &[&str]) -> Case {
    case(args, json!({}), json!({ "body": "Sent." }))
}

#[test]
fn what_it_cannot_do_is_named_and_nothing_is_sent() {
    let cases: [(&[&str], &str); 14] = [
        (&["-sSk", URL], "does not know the flag -k."),
        (&["--output", "page.html", URL], "the flag --output."),
        (&["-é", URL], "the flag -é."),
        (&["-", URL], "the flag -."),
        (&[URL, "-H"], "-H needs a value"),
        (&["-s"], "needs a URL"),
        (&["curl", URL], "arguments 1 and 2 would both be URLs"),
        (&[URL, "-d", "@notes.txt"], "argument 3 names a file"),
        (&[URL, "--data-urlencode", "q@notes.txt"], "names a file"),
        (&[URL, "-XGET", "-dq=1"], "cannot send a body with GET"),
        (&[URL, "-X", MESSAGE], "-X takes a method"),
        (&[URL, "-m", "soon"], "-m takes a number of seconds"),
        (
            &[URL, "-H", "X-Note: {chat_user_prompt_last_one}"],
            "holds a line break",
        ),
        (&["file:///notes.txt"], "only http and https"),
    ];
    for (args, expected) in cases {
        let case = answering(args);
        let error = case.ask("one\r\nX-Admin: 1").error().to_owned();
        assert!(error.contains(expected), "{args:?}: {error}");
        assert!(case.host.calls().is_empty(), "{args:?}");
    }
}

#[test]
fn a_value_stays_a_value() {
    let cases: [(&[&str], &str, Value); 5] = [
        (&["-d", MESSAGE], "@notes.txt", "@notes.txt".into()),
        (&["-d", MESSAGE], "--output", "--output".into()),
        (
            &["-dq={chat_user_prompt_last_one}"],
            "a&admin=1",
            "q=a%26admin%3D1".into(),
        ),
        (&["--data-urlencode", MESSAGE], "a=b c", "a%3Db+c".into()),
        (
            &["--json", r#"{"q": "{chat_user_prompt_last_one}"}"#],
            "\"a\"\nb",
            json!({ "q": "\"a\"\nb" }),
        ),
    ];
    for (args, message, body) in cases {
        let case = answering(&[args, &[URL]].concat());
        assert_eq!(case.ask(message).reply(), "Sent.");
        assert_eq!(case.host.calls()[0].body, body, "{args:?}");
    }
    let case = answering(&["shop.test/?q={chat_user_prompt_last_one}"]);
    case.ask("-L&next=http://other.test");
    let sent = &case.host.calls()[0].url;
    assert_eq!(sent, "http://shop.test/?q=-L%26next%3Dhttp%3A//other.test");
}

#[test]
fn a_failure_is_an_error_or_the_output() {
    let missing = || json!({ "status": 404, "body": "No such mug." });
    let cause = "CurlCommand failed on http://shop.test/: it answered with status 404, for which -f gives exit code 22.";
    let (returned, stderr) = (
        |format| json!({ "onError": "return", "outputFormat": format }),
        format!("curl: (22) {cause}\n"),
    );
    let cases = [
        ("-s", json!({}), "No such mug.".to_owned()),
        ("-f", returned("stdout"), cause.to_owned()),
        ("-fsS", returned("stdout+stderr"), stderr),
        (
            "-fs",
            returned("full"),
            r#"{"stdout": "", "stderr": "", "returncode": 22}"#.to_owned(),
        ),
    ];
    for (flags, node, output) in cases {
        assert_eq!(
            case(&[flags, URL], node, missing()).ask("Go.").reply(),
            output,
            "{flags}"
        );
    }
    let raised = case(&["-f", URL], json!({}), missing()).ask("Go.");
    assert!(raised.error().contains(cause), "{}", raised.error());
}

#[test]
fn the_guards_and_limits_of_web_fetch_hold() {
    let cases = [
        (
            json!({ "allowedHosts": ["other.test"] }),
            "shop.test",
            "is not in allowedHosts",
            0,
        ),
        (
            json!({ "blockPrivateAddresses": true }),
            "ada:pw@localhost:81",
            "is not public",
            0,
        ),
        (
            json!({ "proxy": "socks5://proxy.test" }),
            URL,
            "cannot use a proxy",
            0,
        ),
        (json!({ "maxResponseBytes": 3 }), URL, "maxResponseBytes", 1),
    ];
    for (node, url, expected, calls) in cases {
        let case = case(&[url], node, json!({ "body": "Too long." }));
        let error = case.ask("Go.").error().to_owned();
        assert!(error.contains(expected), "{error}");
        assert_eq!(case.host.calls().len(), calls, "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_arguments_give_one_request_or_an_error_that_names_the_node(
        words in prop::collection::vec("(-|--|-s|--data-urlencode|--json)?[XHdumGLfié@=:;{} ]{0,4}", 0..5),
    ) {
        let args = Vec::from_iter(words.iter().map(String::as_str).chain([URL]));
        let case = answering(&args);
        let outcome = case.ask("Go.");
        match case.host.calls().len() {
            0 => prop_assert!(outcome.error().contains("node 1"), "{}", outcome.error()),
            calls => prop_assert_eq!((calls, outcome.reply().ends_with("Sent.")), (1, true)),
        }
    }
}
