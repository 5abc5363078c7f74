//! Requests as clients really send them, and streams that do not reach their end.

use std::time::Duration;

use futures::future::{self, Either};
use futures::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tabloom::engine::openai::respond;

use crate::support::{Case, Reply, post};

const ROUTE: &str = "/v1/chat/completions";

/// The status and the body that the text `body` gets from a workflow that echoes the last message.
fn echo(body: &str) -> (u16, String) {
    let echo = json!({"type": "StaticResponse", "content": "{chat_user_prompt_last_one}"});
    let case = Case::workflow(json!([echo]));
    let exchange = respond(&case.engine(), "POST", ROUTE, body.as_bytes());
    let (response, ()) = case
        .host
        .block_on(future::join(exchange.response, exchange.work));
    let body = case.host.block_on(response.body.try_concat()).unwrap();
    (response.status, String::from_utf8(body).unwrap())
}

/// The body of the one request that `case` sends for these messages.
fn sent(case: &Case, messages: Value) -> Value {
    let request = json!({ "messages": messages });
    case.host
        .block_on(post(&case.engine(), ROUTE, &request))
        .reply();
    case.host.calls().remove(0).body
}

#[test]
fn half_an_emoji_costs_only_itself() {
    for content in [
        r#""Cut \ud83d""#,
        r#"[{"type": "text", "text": "Cut \ud83d"}]"#,
    ] {
        let (status, body) = echo(&format!(
            r#"{{"messages": [{{"role": "user", "content": {content}}}]}}"#
        ));
        assert_eq!(status, 200);
        assert!(body.contains("Cut \u{fffd}"), "{body}");
    }
}

#[test]
fn a_body_that_cannot_be_read_is_refused_with_the_reason() {
    let deep = format!(r#"{{"messages": [], "tools": {}"#, "[".repeat(200));
    let bodies = [
        (&*deep, "limit of 128"),
        (r#"{"messages": []} {}"#, "trailing characters"),
        (
            r#"{"messages": [{"role": "user", "content": 5}]}"#,
            "messages[0].content",
        ),
    ];
    for (body, reason) in bodies {
        let (status, words) = echo(body);
        assert_eq!(status, 400);
        assert!(words.contains(reason), "{words}");
    }
}

#[test]
fn an_image_part_may_give_its_url_directly() {
    let case = Case::workflow(json!([{"endpointName": "Chat", "acceptImages": true}]));
    let url = "http://shop.test/hat.png";
    let content = json!([{"type": "image_url", "image_url": url}]);
    let body = sent(&case, json!([{"role": "user", "content": content}]));
    assert_eq!(body["messages"][0]["content"][1]["image_url"]["url"], url);
}

#[test]
fn a_negative_reply_limit_is_sent_as_it_is() {
    for limit in [json!(-1), json!(" -1 ")] {
        let case =
            Case::workflow(json!([{"endpointName": "Chat", "maxResponseSizeInTokens": limit}]));
        let body = sent(&case, json!([{"role": "user", "content": "Go."}]));
        assert_eq!(body["max_tokens"], -1);
    }
}

#[test]
fn a_result_is_labelled_by_the_nearest_call_with_its_id() {
    let mut node = Case::node("{chat_user_prompt_last_five}");
    node["includeToolCallsInConversation"] = true.into();
    let case = Case::workflow(json!([node]));
    let exchange = |city: &str| {
        let function = json!({"name": "weather", "arguments": {"city": city}});
        [
            json!({"role": "assistant", "tool_calls": [{"id": "call_0", "function": function}]}),
            json!({"role": "tool", "tool_call_id": "call_0", "content": "Rain."}),
        ]
    };
    sent(&case, [exchange("Oslo"), exchange("Rome")].concat().into());
    let lines = [
        "[Tool Call: weather] Oslo",
        "[Tool Result: weather Oslo] Rain.",
        "[Tool Call: weather] Rome",
        "[Tool Result: weather Rome] Rain.",
    ];
    assert_eq!(case.host.prompts(), [lines.join("\n")]);
}

#[test]
fn a_stream_whose_work_is_dropped_ends_in_an_error() {
    let slow = Reply::from("One piece after another.").after(Duration::from_secs(1));
    let case = Case::workflow(json!([Case::node("Go.")])).replies([slow]);
    let request = json!({"messages": [], "stream": true}).to_string();
    let exchange = respond(&case.engine(), "POST", ROUTE, request.as_bytes());
    let begun = case
        .host
        .block_on(future::select(exchange.response, exchange.work));
    let Either::Left((response, work)) = begun else {
        panic!("the reply was whole before its stream began");
    };
    drop(work);
    let events: Vec<_> = case.host.block_on(response.body.collect());
    let last = String::from_utf8_lossy(events.last().unwrap().as_ref().unwrap());
    assert!(last.contains("the request was cancelled"), "{last}");
}
