//! Addresses as people write them. Nothing here is contacted.

use proptest::prelude::*;
use serde_json::json;
use tabloom::engine::config::{ApiType, BUILT_IN, FileKind, PromptTemplate};
use tabloom::engine::llm::{Backend, base_url, is_local, route_url};

use crate::rig::{profile, seeded};

#[test]
fn a_route_is_added_once() {
    let cases = [
        (" http://h/// ", "http://h/v1/chat/completions"),
        ("http://v1", "http://v1/v1/chat/completions"),
        ("http://h/api/v1/", "http://h/api/v1/chat/completions"),
        ("http://h/v1/completions", "http://h/v1/chat/completions"),
        ("http://h/api/v1/generate", "http://h/v1/chat/completions"),
        (
            "http://h/api/paas/v4",
            "http://h/api/paas/v4/chat/completions",
        ),
        (
            "http://h/v1beta/openai/chat/completions",
            "http://h/v1beta/openai/chat/completions",
        ),
        ("http://h/vllm", "http://h/vllm/v1/chat/completions"),
        (
            "http://h/v1?version=2",
            "http://h/v1/chat/completions?version=2",
        ),
        ("/proxy", "/proxy/v1/chat/completions"),
    ];
    for (address, url) in cases {
        assert_eq!(route_url(address, "/v1/chat/completions"), url);
    }
}

#[test]
fn hosts_are_local_by_range_or_name() {
    let local = "127.9.9.9 10.1.2.3 172.31.0.1 192.168.1.1 169.254.1.1 [::1] [fd00::1] [fe80::1] box A.LOCAL a.lan a.home.arpa";
    let remote = "172.32.0.1 192.0.2.1 3221225985 [2001:db8::1] localhost.example box@a.example 10.0.0.1.example";
    for (hosts, expected) in [(local, true), (remote, false)] {
        for host in hosts.split(' ') {
            assert_eq!(
                is_local(&format!("http://{host}:5001/v1")),
                expected,
                "{host}"
            );
        }
    }
}

#[test]
fn an_address_without_a_scheme_is_refused() {
    let profile = profile("Claude", json!({"endpoint": "localhost:8080"}));
    assert_eq!(
        Backend::resolve(&profile, "Model")
            .err()
            .unwrap()
            .to_string(),
        "Endpoints/Model.json, field endpoint: the address must start with http:// or https://."
    );
}

#[test]
fn every_built_in_file_is_sound() {
    let config = profile("Claude", json!({})).config;
    for (path, _) in BUILT_IN {
        let errors = match FileKind::of(path).unwrap() {
            FileKind::ApiType => config.errors::<ApiType>(path),
            _ => config.errors::<PromptTemplate>(path),
        };
        assert_eq!(errors, [], "{path}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_address_starts_with_its_base(address in "(http|://|/|v1|/api/chat|\\?|é| |:){0,8}") {
        let base = base_url(&address);
        prop_assert!(address.trim().starts_with(&base));
        prop_assert!(route_url(&address, "/v1/models").starts_with(&base));
    }
}
