//! What a form shows of each field, and what its rows do.

use std::collections::HashSet;

use serde_json::{Value, json};
use tabloom::app::editor::missing_workflow;
use tabloom::app::form::{FormField, KeyDrafts, Layout, NodeKind, ValueType, removal_notice};
use tabloom::app::rename::KeyRenaming;
use tabloom::app::suggestions::{Suggestion, for_child, matching};
use tabloom::engine::Engine;
use tabloom::engine::config::fields::{FieldKind, Fields};
use tabloom::engine::config::{FileKind, Files, Shape};
use tabloom::engine::nodes::{NODE_TYPES, NodeType};
use tabloom::{fields, key};

use crate::support::ScriptedHost;

const FILES: [Shape; 7] = [
    Shape::User,
    Shape::Endpoint,
    Shape::ApiType,
    Shape::PromptTemplate,
    Shape::Routes,
    Shape::MemorySettings,
    Shape::CompactorSettings,
];

fn form_of(node_type: &str) -> Vec<FormField> {
    FormField::of_node(NodeType::named(node_type).unwrap())
}

fn assert_labelled(form: &[FormField], owner: &str) {
    let mut seen = HashSet::new();
    for FormField {
        field,
        label,
        layout,
        ..
    } in form
    {
        assert!(!label.is_empty(), "{owner}: give {} a #[label]", field.key);
        assert!(seen.insert(label), "{owner} has the label {label} twice");
        match layout {
            Layout::Object(inner) => assert_labelled(inner, field.key),
            Layout::Map(entry) => {
                if let Layout::Object(inner) = &**entry {
                    assert_labelled(inner, field.key);
                }
            }
            _ => {}
        }
    }
}

#[test]
fn every_built_in_type_field_and_variable_has_a_label_of_its_own() {
    let kinds = NodeKind::all();
    for node_type in NODE_TYPES {
        let name = node_type.name;
        let kind = kinds.iter().find(|it| it.node_type.name == name);
        let label = kind
            .unwrap_or_else(|| panic!("{name} needs .called(…)"))
            .label;
        assert_eq!(
            kinds.iter().filter(|it| it.label == label).count(),
            1,
            "{label}"
        );
        assert_labelled(&FormField::of_node(node_type), name);
    }
    for shape in FILES {
        let form = FormField::of_file(shape);
        assert!(form.len() >= shape.fields().len().max(1), "{shape:?}");
        assert_labelled(&form, &format!("{shape:?}"));
    }
    let mut seen = HashSet::new();
    for Suggestion { name, label, .. } in Suggestion::built_in() {
        assert!(!label.is_empty() && seen.insert(label), "{name}");
    }
}

#[test]
fn a_label_is_optional() {
    fields! {
        #[allow(dead_code)]
        struct Greeting {
            /// What to say.
            #[label = "Greeting"]
            text: String = key("text"),
            /// How often to say it.
            times: usize = key("times"),
        }
    }
    assert_eq!(
        ["text", "times"].map(Greeting::label),
        [Some("Greeting"), None]
    );
}

#[test]
fn the_prompt_comes_first() {
    let mut form = form_of("Standard");
    form.sort_by_key(FormField::place);
    let names: Vec<_> = form.iter().take(4).map(FormField::name).collect();
    assert_eq!(
        names,
        [
            "Prompt prompt",
            "System prompt systemPrompt",
            "Title title",
            "Model endpointName"
        ]
    );
}

#[test]
fn a_field_with_a_structure_has_rows() {
    let map_of = |kind| Layout::Map(Layout::Single(kind).into());
    let workflow = FieldKind::Name(FileKind::Workflow);
    let cases = [
        (form_of("WebFetch"), "headers", map_of(FieldKind::Template)),
        (
            form_of("ConditionalCustomWorkflow"),
            "conditionalWorkflows",
            map_of(workflow),
        ),
        (
            form_of("VectorMemorySearch"),
            "bm25Weights",
            Layout::List(Layout::Single(FieldKind::Number).into()),
        ),
        (
            FormField::of_file(Shape::ApiType),
            "samplerFieldMap",
            map_of(FieldKind::Text),
        ),
        (
            FormField::of_file(Shape::Endpoint),
            "presetSamplers",
            Layout::Map(Layout::Any.into()),
        ),
    ];
    for (form, key, layout) in cases {
        assert_eq!(
            form.into_iter()
                .find(|it| it.field.key == key)
                .unwrap()
                .layout,
            layout,
            "{key}"
        );
    }
}

#[test]
fn a_typed_key_waits_until_it_is_free() {
    // Each step gives a row's key, and what is typed for it or else its removal.
    type Steps = &'static [(&'static str, Option<&'static str>)];
    let cases: [(Steps, &str, Option<&str>); 7] = [
        (&[("a", Some("c"))], r#"{"c":1,"b":2}"#, None),
        (&[("a", Some(""))], r#"{"":1,"b":2}"#, None),
        (&[("a", Some("b"))], r#"{"a":1,"b":2}"#, Some("b")),
        (
            &[("a", Some("b")), ("a", Some("bc"))],
            r#"{"bc":1,"b":2}"#,
            None,
        ),
        (
            &[("a", Some("b")), ("a", Some("a"))],
            r#"{"a":1,"b":2}"#,
            None,
        ),
        (
            &[("a", Some("b")), ("b", Some("c"))],
            r#"{"b":1,"c":2}"#,
            None,
        ),
        (&[("a", Some("b")), ("b", None)], r#"{"b":1}"#, None),
    ];
    for (steps, saved, waiting) in cases {
        let mut object = json!({"a": 1, "b": 2}).as_object().cloned().unwrap();
        let mut drafts = KeyDrafts::default();
        for (key, typed) in steps {
            match typed {
                Some(typed) => drafts.retype(&mut object, key, typed),
                None => drafts.remove(&mut object, key),
            }
        }
        assert_eq!(
            (&*Value::from(object).to_string(), drafts.of("a")),
            (saved, waiting),
            "{steps:?}"
        );
    }
}

#[test]
fn a_change_of_type_loses_nothing() {
    use ValueType::*;
    let cases = [
        (json!("0.5"), Number, Some(json!(0.5))),
        (json!("warm"), Number, None),
        (json!("warm"), Switch, None),
        (json!("warm"), Nothing, None),
        (json!("warm"), List, Some(json!(["warm"]))),
        (json!("warm"), Group, Some(json!({"": "warm"}))),
        (json!("[1]"), List, Some(json!([1]))),
        (json!("\"quoted\""), Text, Some(json!("\"quoted\""))),
        (json!({"a": [1]}), Text, Some(json!("{\"a\":[1]}"))),
        (json!(true), Number, Some(json!(1))),
        (json!(0), Switch, Some(json!(false))),
        (json!(""), Switch, Some(json!(false))),
        (json!([]), Group, Some(json!({}))),
    ];
    for (value, to, expected) in cases {
        assert_eq!(to.convert(&value), expected, "{value} to {to:?}");
    }
}

#[test]
fn only_a_removal_has_a_notice() {
    let form = form_of("ConditionalCustomWorkflow");
    let cases = [
        (
            "conditionalKey",
            json!("x"),
            None,
            Some("Reset Text that decides."),
        ),
        ("conditionalKey", json!(null), None, None),
        ("mine", json!(1), None, Some("Removed mine.")),
        (
            "scoped_variables",
            json!(["a", "b"]),
            Some(json!(["b"])),
            Some("Removed an item from Inputs."),
        ),
        (
            "scoped_variables",
            json!("a"),
            Some(json!([])),
            Some("Removed an item from Inputs."),
        ),
        (
            "conditionalWorkflows",
            json!({"a": "A"}),
            Some(json!({})),
            Some("Removed a from Workflows."),
        ),
        (
            "conditionalWorkflows",
            json!({"a": "A"}),
            Some(json!({"ab": "A"})),
            None,
        ),
        (
            "mine",
            json!([{"a": {"b": 1}}]),
            Some(json!([{"a": {}}])),
            Some("Removed b from mine."),
        ),
        ("mine", json!([1]), Some(json!([1, null])), None),
    ];
    for (key, old, new, expected) in cases {
        assert_eq!(
            removal_notice(&form, key, &old, new.as_ref()).as_deref(),
            expected,
            "{key}: {old}"
        );
    }
}

#[test]
fn a_renamed_variable_keeps_its_place_and_stays_a_secret() {
    let text = "{\n    \"pin\": \"1234\",\n    \"b\": 1.50,\n    \"nodes\": []\n}";
    let renamed = |to, is_secret| {
        KeyRenaming {
            within: None,
            from: "pin",
            to,
            is_secret,
        }
        .apply(text)
    };
    assert_eq!(renamed("code", false).unwrap(), text.replace("pin", "code"));
    let secret: Value = serde_json::from_str(&renamed("code", true).unwrap()).unwrap();
    assert_eq!(
        secret.as_object().unwrap().values().next_back(),
        Some(&json!({"code": true}))
    );
    for taken in ["b", "nodes", ""] {
        assert!(renamed(taken, false).is_err(), "{taken}");
    }
}

#[test]
fn a_missing_workflow_is_created_where_its_node_looks() {
    let mut files = Files::default();
    files.insert("Configs/Users/demo.json", "{}");
    files.insert(crate::MAIN, "[]");
    let profile = Engine::new(files, ScriptedHost::new())
        .profile(Some("demo"))
        .unwrap();
    let elsewhere = json!({"type": "CustomWorkflow", "workflowUserFolderOverride": "other"});
    let cases = [
        (json!({}), "New", Some("demo/New")),
        (json!({}), "parts/New", Some("demo/parts/New")),
        (elsewhere, "Main", Some("other/Main")),
        (json!({}), "Main", None),
        (json!({}), "", None),
        (json!({}), "parts/", None),
        (json!({}), "../New", None),
    ];
    for (node, name, expected) in cases {
        let expected = expected.map(|it| format!("Configs/Workflows/{it}.json"));
        assert_eq!(
            missing_workflow(&profile, node.as_object().unwrap(), name),
            expected,
            "{name}"
        );
    }
}

#[test]
fn variables_are_found_by_label_name_and_synonym() {
    let own = |name: &str, label: &str| Suggestion {
        name: name.into(),
        label: label.into(),
        ..Suggestion::default()
    };
    let mut all = vec![own("agent1Output", "Output of Classify"), own("mood", "")];
    all.extend(Suggestion::built_in());
    let (message, conversation) = (
        "chat_user_prompt_last_one",
        "chat_user_prompt_without_system",
    );
    let cases: [(&str, &[&str]); 11] = [
        (
            "",
            &[
                message,
                conversation,
                "agent1Output",
                "mood",
                "chat_system_prompt",
            ],
        ),
        ("question", &[message]),
        ("Message", &[message, conversation]),
        ("messages", &["messages"]),
        ("history", &[conversation]),
        ("date", &["todays_date_pretty"]),
        ("class", &["agent1Output"]),
        ("output of cl", &["agent1Output"]),
        ("agent1", &["agent1Output"]),
        ("mo", &["mood"]),
        ("chat_user_prompt_last_tw", &["chat_user_prompt_last_two"]),
    ];
    for (typed, first) in cases {
        let found: Vec<_> = matching(&all, typed)
            .into_iter()
            .map(|it| &*it.name)
            .collect();
        assert!(found.starts_with(first), "{typed}: {found:?}");
    }
    assert!(matching(&all, "zebra").is_empty());
    assert_eq!(for_child(all)[0].name, "mood");
}
