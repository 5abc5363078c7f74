//! DocumentSearch: how documents are cut into passages, and what a question finds.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Call, Case, Reply};

fn case(fields: Value, files: &[(&str, &str)]) -> Case {
    let mut node = json!({"type": "DocumentSearch", "folder": "docs", "outputFormat": "json"});
    node.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    let add = |case: Case, (path, text): &(&str, &str)| case.file(&format!("docs/{path}"), *text);
    files.iter().fold(Case::workflow(json!([node])), add)
}

fn found(case: &Case, question: &str) -> Vec<Value> {
    serde_json::from_str(case.ask(question).reply()).unwrap()
}

fn paths(case: &Case, question: &str) -> Vec<String> {
    let path = |passage: &Value| passage["path"].as_str().unwrap().replace("docs/", "");
    found(case, question).iter().map(path).collect()
}

#[test]
fn a_question_finds_its_document() {
    let files = [
        ("accents.txt", "The café serves crème brûlée."),
        ("camel.txt", "Set maxResponseSizeInTokens to limit a reply."),
        ("chinese.txt", "我的猫喜欢在窗台上晒太阳。"),
        ("japanese.txt", "東京の天気は明日から崩れるでしょう。"),
        ("korean.txt", "한국어를 공부하고 있습니다."),
        (
            "other.txt",
            "What is the size of the response, and the max of the tokens? The size is small.",
        ),
        ("snake.txt", "The option retry_after_seconds waits."),
        ("stems.txt", "Configuration of running servers."),
        ("thai.txt", "วันนี้อากาศร้อนมากที่กรุงเทพ"),
    ];
    let case = case(json!({}), &files);
    for (question, path) in [
        ("CREME BRULEE", "accents.txt"),
        ("maxResponseSizeInTokens", "camel.txt"),
        ("maxresponsesizeintokens", "camel.txt"),
        ("猫在哪里", "chinese.txt"),
        ("明日の天気", "japanese.txt"),
        ("한국어", "korean.txt"),
        ("retryAfterSeconds", "snake.txt"),
        ("How many seconds?", "snake.txt"),
        ("How do I run a server?", "stems.txt"),
        ("configuraton", "stems.txt"),
        ("sevrers", "stems.txt"),
        ("อากาศเป็นอย่างไร", "thai.txt"),
        ("What is the", "other.txt"),
    ] {
        assert_eq!(
            paths(&case, question).first().map(String::as_str),
            Some(path),
            "{question}"
        );
    }
    assert!(found(&case, "What is a zebra?").is_empty());
}

#[test]
fn a_passage_has_its_title_heading_page_and_address() {
    let markdown =
        "# Guide\n\nIntro.\n\n## Set `up` [now](x.md)\n\nOne.\n\n## Set up now\n\nThe needle.\n";
    let html = "<title>Site</title><nav>needle</nav><main><h1>Guide</h1><h2 id='a'>Part<a aria-hidden=true>#</a></h2><ul><li hidden>needle</ul><p hidden>needle<p>The <b>needle</b> &amp; co.<script>needle</script></main>";
    for (path, text, expected) in [
        (
            "a b.md",
            markdown,
            json!([
                "Guide",
                "Set up now",
                null,
                "https://x.org/d/a%20b#set-up-now-1",
                "The needle."
            ]),
        ),
        (
            "in/README.MD",
            "\u{feff}Guide\r\n=====\r\n\r\nThe\r\nneedle.\r\n",
            json!(["Guide", null, null, "https://x.org/d/in/", "The\nneedle."]),
        ),
        (
            "a.md",
            "---\ntitle: 'It''s'\nurl: /own\n---\n## Part {#p}\nneedle",
            json!(["It's", "Part", null, "https://x.org/own#p", "needle"]),
        ),
        (
            "a.mdx",
            "import Needle from 'needle'\n\n<!-- needle -->\nA needle.",
            json!(["a", null, null, "https://x.org/d/a", "A needle."]),
        ),
        (
            "a.md",
            "```sh\n# needle\n\nls\n```",
            json!([
                "a",
                null,
                null,
                "https://x.org/d/a",
                "```sh\n# needle\n\nls\n```"
            ]),
        ),
        (
            "r.pdf.txt",
            "One.\u{c}\u{c}# needle\u{c}",
            json!(["r", null, 3, "https://x.org/d/r.pdf#page=3", "# needle"]),
        ),
        (
            "a.html",
            html,
            json!([
                "Guide",
                "Part",
                null,
                "https://x.org/d/a.html#a",
                "The needle & co."
            ]),
        ),
    ] {
        let case = case(
            json!({}),
            &[
                (path, text),
                ("_collection.json", r#"{"address": "https://x.org/d"}"#),
            ],
        );
        let parts =
            |it: &Value| json!(["title", "heading", "page", "url", "text"].map(|key| &it[key]));
        assert_eq!(
            Vec::from_iter(found(&case, "needle").iter().map(parts)),
            [expected],
            "{path}"
        );
    }
}

#[test]
fn an_address_may_place_a_documents_path() {
    for (address, url) in [
        (
            "https://x.org/raw/{path}",
            "https://x.org/raw/v1.2/a.md#part",
        ),
        ("../manual/{page}.html", "../manual/v1.2/a.html#part"),
    ] {
        let settings = json!({ "address": address }).to_string();
        let files = [
            ("v1.2/a.md", "# Guide\n\n## Part\n\nA needle."),
            ("_collection.json", &settings),
        ];
        assert_eq!(found(&case(json!({}), &files), "needle")[0]["url"], url);
    }
}

#[test]
fn long_text_is_cut_at_sentences_and_a_table_stays_whole() {
    let table = "| needle | b |\n".repeat(150);
    let text = format!(
        "{}\n\n{table}",
        "A needle lies in this sentence. ".repeat(200)
    );
    let passages = found(&case(json!({"count": 50}), &[("a.md", &text)]), "needle");
    let texts: Vec<_> = passages
        .iter()
        .map(|it| it["text"].as_str().unwrap())
        .collect();
    assert!(texts.iter().any(|text| text.ends_with(table.trim_end())));
    assert!(
        texts.len() > 3
            && texts
                .iter()
                .all(|text| text.starts_with(['A', '|']) && text.len() <= 3200)
    );
}

#[test]
fn text_is_numbered_limited_and_never_a_template() {
    let files = [
        (
            "a.md",
            "# A\n## B\nneedle needle {agent1Output} {{ 7 * 7 }}",
        ),
        ("b.txt", &*format!("needle {}", "hay ".repeat(300))),
    ];
    let reply = |fields: Value, question| case(fields, &files).ask(question).reply().to_owned();
    let first = "[1] A › B\nneedle needle {agent1Output} {{ 7 * 7 }}";
    assert_eq!(
        reply(json!({"outputFormat": "text", "count": 1}), "needle"),
        first
    );
    assert_eq!(
        reply(json!({"outputFormat": "text", "maxTokens": 100}), "needle"),
        first
    );
    assert!(
        reply(json!({"outputFormat": "text", "firstNumber": 6}), "needle")
            .contains("\n\n[7] b\nneedle hay")
    );
    assert_eq!(
        reply(json!({"outputFormat": "text", "maxTokens": 12}), "hay"),
        "[1] b\nneedle hay hay hay hay…"
    );
    assert_eq!(
        reply(json!({"outputFormat": "text"}), "zebra"),
        "No passage of the documents matches."
    );
}

#[test]
fn a_wrong_field_is_named() {
    for (fields, field) in [
        (json!({"searchMode": "fuzzy"}), "searchMode"),
        (json!({"outputFormat": "xml"}), "outputFormat"),
        (json!({"folder": ""}), "folder"),
    ] {
        assert!(
            case(fields, &[]).ask("a").error().contains(field),
            "{field}"
        );
    }
    let too_many = "## A\nb\n".repeat(100_001);
    assert!(
        case(json!({}), &[("a.md", &too_many)])
            .ask("b")
            .error()
            .contains("limit of 100,000")
    );
}

#[test]
fn a_search_sees_what_a_node_has_saved_in_a_folder_of_any_case() {
    let save = json!({"type": "SaveCustomFile", "filepath": "Notes/last.txt", "content": "{chat_user_prompt_last_one}"});
    let case = Case::workflow(json!([save, {"type": "DocumentSearch", "folder": "./notes/"}]));
    let engine = case.engine();
    for word in ["tide", "moon"] {
        assert_eq!(
            case.ask_on(&engine, word).reply(),
            format!("[1] last\n{word}")
        );
    }
}

fn with_embeddings(fields: Value) -> Case {
    let endpoint = json!({"endpoint": "http://llm.test", "apiTypeConfigFileName": "OpenAI-Embeddings", "modelNameToSendToAPI": "e"});
    let files = [
        ("pets.txt", "A kitten sleeps."),
        ("ships.txt", "A cat is a catamaran."),
        ("tides.txt", "The sea rises."),
    ];
    case(fields, &files).file("Configs/Endpoints/demo/Vectors.json", endpoint)
}

/// A question is near the kitten, and nothing else is.
fn embed(call: &Call) -> Reply {
    let vector = |text: &Value| match text.as_str().unwrap() {
        text if text == "cat" || text.contains("kitten") => [1.0, 0.0],
        text if text.contains("sea") => [0.5, 1.0],
        _ => [0.0, 1.0],
    };
    let vectors = Vec::from_iter(call.body["input"].as_array().unwrap().iter().map(vector));
    serde_json::from_value(json!({ "embeddings": vectors })).unwrap()
}

#[test]
fn each_mode_ranks_in_its_way() {
    for (mode, expected) in [
        (json!("keyword"), &["ships.txt"][..]),
        (json!("semantic"), &["pets.txt", "tides.txt", "ships.txt"]),
        (Value::Null, &["ships.txt", "pets.txt", "tides.txt"]),
    ] {
        let case = with_embeddings(json!({"embeddingEndpointName": "Vectors", "searchMode": mode}));
        case.host.answer_with(embed);
        assert_eq!(paths(&case, "cat"), expected, "{mode}");
    }
}

#[test]
fn only_a_changed_passage_is_embedded_again() {
    let case = with_embeddings(json!({})).file(
        "docs/_collection.json",
        json!({"embeddingEndpointName": "Vectors"}),
    );
    case.host.answer_with(embed);
    let (engine, mut files) = (case.engine(), case.files.clone());
    case.ask_on(&engine, "cat");
    files.insert("docs/tides.txt", "The sea falls.");
    case.ask_on(&engine.with_files(files), "cat");
    let sent = case
        .host
        .calls()
        .into_iter()
        .map(|call| call.body["input"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(sent), [1, 3, 1, 1]);
}

#[test]
fn keywords_serve_when_embedding_fails() {
    let case = with_embeddings(json!({"embeddingEndpointName": "Vectors"}));
    case.host
        .answer_with(|_| serde_json::from_value(json!({"status": 400, "body": "no"})).unwrap());
    assert_eq!(paths(&case, "cat"), ["ships.txt"]);
}

#[test]
fn memory_finds_a_word_in_a_script_without_spaces() {
    assert_eq!(
        tabloom::engine::memory::tokens("Cats 喜欢猫"),
        ["cat", "喜", "欢", "猫"]
    );
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn no_word_of_a_plain_document_is_lost(pieces in prop::collection::vec(prop::sample::select(&[
        "\n", "\n\n", "\r\n", "\u{c}", " ", ". ", "é", "潮", "# ", "```", "| ", "---\n", "<!--", "<p>", "<pre>", "</main>", "<h1>", "[a](", "{#", "hay hay hay hay hay hay hay hay ",
    ][..]), 0..400), at in any::<prop::sample::Index>()) {
        let (before, after) = pieces.split_at(at.index(pieces.len() + 1));
        let text = format!("a\n{} needle {}", before.concat(), after.concat());
        let case = case(json!({"count": 20}), &[("a.txt", &text), ("b.mdx", &text), ("c.html", &text)]);
        prop_assert!(paths(&case, "needle").contains(&"a.txt".to_owned()));
    }
}

#[test]
fn a_question_that_names_a_page_gets_its_start() {
    let files = [
        (
            "ci.md",
            "# loom-ci\n\n## Description\n\nInstalls exactly what the lock file lists, and never changes it.\n\n## Flags\n\nSee the guide.",
        ),
        (
            "ci-test.md",
            "# loom-ci-test\n\n## See also\n\nloom ci, loom ci --dry, loom test",
        ),
        (
            "publish.md",
            "# loom-publish\n\nSays whether the upload worked.",
        ),
    ];
    let case = case(json!({}), &files);
    let first = &found(&case, "What is loom ci?")[0];
    assert_eq!(
        [&first["title"], &first["heading"]],
        ["loom-ci", "Description"]
    );
    assert_eq!(paths(&case, "loom ci test")[0], "ci-test.md");
    assert!(paths(&case, "weather").is_empty());
}
