use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tabloom::app::setup::{Edits, choices, current_user, set_current_user};
use tabloom::app::workflows::export;
use tabloom::app::workflows::import::{Import, Upload};
use tabloom::engine::limits;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{connected, hello, labels, run};

const WORKFLOW: &str = r#"[{"endpointName": "Big", "prompt": "Café"}]"#;
const USER: &str = r#"{"customWorkflowOverride": true, "customWorkflow": "Main"}"#;

fn upload(path: &str, bytes: impl AsRef<[u8]>) -> Upload {
    Upload {
        path: path.into(),
        bytes: bytes.as_ref().into(),
    }
}

fn zipped(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Upload {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in entries {
        zip.start_file(path.as_ref(), SimpleFileOptions::DEFAULT)
            .unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    upload("setup.ZIP", zip.finish().unwrap().into_inner())
}

pub fn read(uploads: impl IntoIterator<Item = Upload>) -> Import {
    Import::read(
        uploads.into_iter().collect(),
        &connected("OllamaApiChat", 8192),
        str::to_owned,
    )
}

fn paths(import: &Import) -> Vec<&str> {
    import.files.iter().map(|(path, _)| path).collect()
}

#[test]
fn a_loose_loop_is_one_node_and_no_workflow() {
    let node = json!({ "type": "Repeat", "nodes": [{ "prompt": "Again" }] });
    let import = read([upload("Loop.json", node.to_string())]);
    let (_, text) = import.files.iter().next().unwrap();
    assert_eq!(serde_json::from_str::<Value>(text).unwrap(), json!([node]));
}

#[test]
fn a_loose_file_is_placed_by_what_it_holds() {
    let cases = [
        (json!([{ "prompt": "" }]), "Workflows/tabloom"),
        (
            json!({ "endpoint": "a variable", "nodes": [] }),
            "Workflows/tabloom",
        ),
        (
            json!({ "endpointName": "Big", "prompt": "One node" }),
            "Workflows/tabloom",
        ),
        (
            json!({ "endpoint": "http://llm.test" }),
            "Endpoints/tabloom",
        ),
        (json!({ "temperature": 0.5 }), "Presets/OllamaApiChat"),
        (
            json!({ "type": "ollamaApiChat", "presetType": "P" }),
            "ApiTypes",
        ),
        (
            json!({ "promptTemplateUserPrefix": "<u>" }),
            "PromptTemplates",
        ),
        (json!({ "CODE": { "workflow": "Code" } }), "Routing"),
        (
            json!({ "type": "object", "properties": {} }),
            "StructuredOutputs",
        ),
    ];
    for (json, folder) in cases {
        let import = read([upload("Mon café.JSON", json.to_string())]);
        assert_eq!(
            paths(&import),
            [format!("Configs/{folder}/Mon café.json")],
            "{json}"
        );
    }
}

#[test]
fn loose_files_go_to_the_user_who_comes_with_them() {
    let import = read([
        upload("Main.json", WORKFLOW),
        upload("Ada.json", USER),
        upload("Big.json", r#"{"endpoint": ""}"#),
    ]);
    let expected = [
        "Endpoints/Big",
        "Users/_current-user",
        "Users/ada",
        "Workflows/Ada/Main",
    ];
    assert_eq!(
        paths(&import),
        expected.map(|path| format!("Configs/{path}.json"))
    );
    assert_eq!(labels(&import.files, "Ada"), ["Ada", "Main"]);
}

#[test]
fn a_configuration_is_found_in_any_folder_of_any_zip() {
    for root in [
        "Configs/",
        "a/b c/Public/Configs/",
        "",
        "renamed/",
        "./configs/",
        "Workflows/Configs/",
        "C\\Configs\\",
    ] {
        let separator = if root.contains('\\') { "\\" } else { "/" };
        let entries = [
            ("Users/Ada.json", USER),
            ("Workflows/ada/Main.json", WORKFLOW),
            ("Workflows/ada/._Main.json", "\0"),
            (".DS_Store", "\0"),
        ];
        let mut entries = entries
            .map(|(path, text)| (format!("{root}{}", path.replace('/', separator)), text))
            .to_vec();
        entries.push((format!("__MACOSX/{root}Users/Ada.json"), "\0"));
        let import = read([zipped(&entries)]);
        assert_eq!(
            paths(&import),
            ["Configs/Users/ada.json", "Configs/Workflows/ada/Main.json"],
            "{root}"
        );
        assert_eq!(
            (import.errors.len(), import.ignored.len()),
            (0, 0),
            "{root}"
        );
    }
}

#[test]
fn accents_in_names_are_read_from_a_zip_that_does_not_say_its_encoding() {
    // Windows writes names in its code page 437, and macOS in UTF-8.
    for accent in [b"\x82".as_slice(), "é".as_bytes()] {
        let placeholder = format!("Caf{}", "#".repeat(accent.len()));
        let mut zip = zipped(&[(format!("{placeholder}.json"), WORKFLOW)]);
        while let Some(at) = memchr::memmem::find(&zip.bytes, placeholder.as_bytes()) {
            zip.bytes[at + 3..][..accent.len()].copy_from_slice(accent);
        }
        assert_eq!(paths(&read([zip])), ["Configs/Workflows/tabloom/Café.json"]);
    }
}

#[test]
fn what_lies_beside_configs_is_the_workspace() {
    let import = read([zipped(&[
        ("app/Public/Configs/Users/ada.json", USER),
        ("app/Public/Configs/MCPServers/a.json", "{}"),
        ("app/Public/personas/ada.txt", "Kind."),
        ("app/Public/logo.png", "\0PNG"),
        ("app/server.py", "pass"),
    ])]);
    assert_eq!(
        paths(&import),
        [
            "Configs/MCPServers/a.json",
            "Configs/Users/ada.json",
            "personas/ada.txt"
        ]
    );
    assert_eq!(import.ignored, ["app/Public/logo.png", "app/server.py"]);
}

#[test]
fn a_byte_order_mark_and_line_ends_are_kept() {
    let text = format!("\u{feff}{}\r\n", WORKFLOW.replace(", ", ",\r\n"));
    let import = read([upload("Main.json", &text)]);
    assert_eq!(
        import.files.get("Configs/Workflows/tabloom/Main.json"),
        Some(&*text)
    );
}

#[test]
fn a_bad_file_is_named_with_its_cause_and_the_rest_is_taken() {
    let huge = " ".repeat(limits::CONFIG_FILE_BYTES + 1);
    let cases = [
        (
            upload("a.json", "[\r\n  {\"prompt\": }\r\n]"),
            "a.json, line 2, column 14: this is not valid JSON",
        ),
        (
            upload("a.json", b"[{\"prompt\": \"Caf\xe9\"}]"),
            "a.json: this is not text in UTF-8",
        ),
        (
            upload("a.json", r#"{"chats": []}"#),
            "a.json: this is no workflow",
        ),
        (upload("a.json", "[".repeat(200)), "limit of 128 levels"),
        (
            zipped(&[("a.json", &huge)]),
            "a.json: the file is larger than the limit of 10 MB",
        ),
        (upload("a.zip", "PK"), "a.zip: this zip cannot be read"),
        (
            upload("other/Main.json", r#"[{"prompt": ""}]"#),
            "Rename one of them",
        ),
    ];
    for (bad, words) in cases {
        let import = read([upload("Main.json", WORKFLOW), bad]);
        assert!(
            import.errors[0].to_string().contains(words),
            "{}",
            import.errors[0]
        );
        assert_eq!(
            import
                .files
                .iter()
                .map(|(_, text)| &**text)
                .collect::<Vec<_>>(),
            [WORKFLOW]
        );
    }
}

#[test]
fn an_archive_past_the_limit_is_refused_before_it_is_unpacked() {
    let mut zip = zipped(&[("a.json", WORKFLOW)]);
    let directory = zip
        .bytes
        .windows(4)
        .position(|it| it == b"PK\x01\x02")
        .unwrap();
    let size = u32::try_from(limits::ARCHIVE_BYTES + 1).unwrap();
    zip.bytes[directory + 24..directory + 28].copy_from_slice(&size.to_le_bytes());
    assert!(
        read([zip]).errors[0]
            .to_string()
            .contains("limit of 200 MB")
    );
}

#[test]
fn only_a_different_file_clashes_and_it_can_be_kept() {
    let mut files = connected("Open-AI-API", 8192);
    files.insert("Configs/Workflows/tabloom/Plain.json", "[]");
    let import = read([upload("Plain.json", WORKFLOW), upload("New.json", WORKFLOW)]);
    let (before, clashes) = (files.clone(), import.clashes(&files));
    assert_eq!(clashes, ["Configs/Workflows/tabloom/Plain.json"]);
    assert_eq!(import.apply(&mut files, &clashes), 1);
    assert_eq!(files.get(&clashes[0]), before.get(&clashes[0]));
    assert_eq!(import.clashes(&files), clashes);
}

#[test]
fn the_picker_offers_the_current_users_workflows_and_shared_ones() {
    let mut files = read([zipped(&[
        (
            "Configs/Users/_current-user.json",
            r#"{"currentUser": "Bo"}"#,
        ),
        ("Configs/Users/ada.json", USER),
        ("Configs/Users/bo.json", r#"{"allowSharedWorkflows": true}"#),
        ("Configs/Workflows/ada/Main.json", WORKFLOW),
        (
            "Configs/Workflows/ada/Memory-Settings.json",
            r#"{"endpointName": "Big"}"#,
        ),
        (
            "Configs/Workflows/_shared/general/_DefaultWorkflow.json",
            WORKFLOW,
        ),
        (
            "Configs/Workflows/_shared/_hidden/_DefaultWorkflow.json",
            WORKFLOW,
        ),
    ])])
    .files;
    assert_eq!(current_user(&files).as_deref(), Some("bo"));
    assert_eq!(labels(&files, "bo"), ["general"]);
    set_current_user(&mut files, "ada");
    assert_eq!(labels(&files, "ada"), ["ada", "Main"]);
    assert!(choices(&files).iter().all(|choice| choice.user() != "bo"));
}

#[test]
fn a_workflow_is_known_by_its_content_whatever_its_ending() {
    let (flow, lone) = (
        "Configs/Workflows/tabloom/Flow.json",
        r#"{"type": "StaticResponse", "content": "Hi"}"#,
    );
    for (name, text, path) in [
        ("Flow.json.txt", WORKFLOW, flow),
        ("Flow.JSON.TXT", r#"[{"prompt": ""}]"#, flow),
        ("Flow.txt", WORKFLOW, flow),
        ("Flow", WORKFLOW, flow),
        ("Flow.json", lone, flow),
        ("Flow.json.txt", lone, flow),
        ("Configs/Workflows/tabloom/Flow.json.txt", WORKFLOW, flow),
        ("weather.txt", r#"{"temperature": 21}"#, "weather.txt"),
        ("data.json.txt", r#"{"chats": []}"#, "data.json.txt"),
    ] {
        let import = read([upload(name, text)]);
        assert_eq!(paths(&import), [path], "{name}");
    }
    let mut files = connected("Open-AI-API", 8192);
    read([upload("Flow.json", lone)]).apply(&mut files, &[]);
    assert!(run(&files, "Flow", hello()).is_empty());
    let broken = read([upload("Flow.json.txt", "[{,}]")]);
    assert!(
        broken.errors[0]
            .to_string()
            .starts_with("Flow.json.txt, line 1")
    );
}

#[test]
fn a_second_configuration_does_not_end_up_in_the_workspace() {
    let import = read([zipped(&[
        ("Configs/Users/ada.json", USER),
        ("Configs/Workflows/ada/Main.json", WORKFLOW),
        ("old/Configs/Users/bo.json", USER),
    ])]);
    assert_eq!(import.ignored, ["old/Configs/Users/bo.json"]);
}

#[test]
fn an_untouched_sample_never_clashes_and_an_edited_one_arrives() {
    let [plain, router] =
        ["Plain", "Router"].map(|it| format!("Configs/Workflows/tabloom/{it}.json"));
    let mut theirs = connected("Open-AI-API", 2048);
    theirs.insert(&plain, WORKFLOW);
    let import = read([upload("setup.zip", export(&theirs, None).zip().unwrap())]);

    let mut mine = Edits::default().files();
    mine.insert(&router, "[]");
    assert_eq!(import.clashes(&mine), [""; 0]);
    import.apply(&mut mine, &[]);
    assert_eq!(
        (mine.get(&plain), mine.get(&router)),
        (Some(WORKFLOW), Some("[]"))
    );
}

#[test]
fn the_samples_in_a_released_export_give_way_but_one_that_the_user_made_alike_arrives() {
    let zip = include_bytes!("../released/ca2f4ff/samples.zip");
    let import = read([upload("setup.zip", zip)]);
    let fresh = Edits::default().files();
    let mut mine = fresh.clone();
    import.apply(&mut mine, &[]);
    let is_sample = |path: &str| path.contains("Workflows") || path.contains("ApiTypes");
    for (path, text) in fresh.iter().filter(|(path, _)| is_sample(path)) {
        let newer = [
            "Ask my documents",
            "Whole question",
            "Calculate with Python",
        ];
        let is_newer = newer.iter().any(|name| path.contains(name));
        assert_eq!(import.files.get(path).is_none(), is_newer, "{path}");
        assert_eq!(mine.get(path), Some(&**text), "{path}");
    }

    let plain = "Configs/Workflows/tabloom/Plain.json";
    let mut theirs = fresh.clone();
    let sliding = fresh
        .get(plain)
        .unwrap()
        .replace(r#""trimHistoryInSteps": true,"#, "");
    theirs.insert(plain, sliding.as_str());
    read([upload("setup.zip", export(&theirs, None).zip().unwrap())]).apply(&mut mine, &[]);
    assert_eq!(mine.get(plain), Some(&*sliding));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_path_leads_out_of_the_setup(path in r"((Configs|Users|Workflows|\.\.|\.|é|a\.json|)[/\\]){0,6}(é\.json|b\.txt)") {
        for path in paths(&read([upload(&path, WORKFLOW)])) {
            prop_assert!(path.split('/').all(|part| !["", ".", ".."].contains(&part)));
        }
    }

    #[test]
    fn a_damaged_zip_never_gives_damaged_text(at: prop::sample::Index, byte: u8) {
        let mut zip = zipped(&[("Configs/Workflows/ada/Main.json", WORKFLOW)]);
        *at.get_mut(&mut zip.bytes) = byte;
        prop_assert!(read([zip]).files.iter().all(|(_, text)| &**text == WORKFLOW));
    }
}
