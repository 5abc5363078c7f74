use futures::StreamExt;
use serde_json::{Value, json};
use tabloom::app::playground::{
    Opening, PlaygroundDraft, PromptField, RealValues, Status, looks_like_node, save,
};
use tabloom::app::setup::json_file;
use tabloom::engine::conversation::{Message, Role};
use tabloom::engine::event::RunEventKind;
use tabloom::engine::run::{Target, Turn};

use crate::{Rig, now, prompted};

const FILE: &str = "Configs/Workflows/tabloom/Mine.json";

fn rig_with(text: &str) -> Rig {
    let mut rig = Rig::new();
    rig.files.insert(FILE, text);
    rig
}

fn open(rig: &Rig, file: &str, number: usize, values: Option<RealValues>) -> PlaygroundDraft {
    let opening = Opening {
        user: None,
        file: file.to_owned(),
        number,
        values,
    };
    PlaygroundDraft::sample(now())
        .open(&rig.engine(), opening)
        .unwrap()
}

fn turn(name: &str) -> Turn {
    let message = Message {
        sent_at: Some(now().timestamp() - 90),
        ..Message::new(Role::User, "Why?")
    };
    Turn {
        target: Target::Workflow {
            folder: String::new(),
            name: name.to_owned(),
        },
        messages: vec![message],
        now: Some(now()),
        discussion_id: Some("chat".to_owned()),
        ..Turn::default()
    }
}

#[test]
fn a_node_opened_with_its_real_values_builds_the_request_of_its_run() {
    for name in [
        "Plain",
        "Think then answer",
        "Panel of views",
        "Tutor in Jinja2",
    ] {
        let rig = Rig::new();
        let Turn {
            messages,
            now,
            discussion_id,
            ..
        } = turn(name);
        let mut values = RealValues {
            messages,
            now,
            discussion_id,
            ..RealValues::default()
        };
        let mut requests = Vec::new();
        for event in rig
            .host
            .block_on(rig.engine().start(turn(name)).collect::<Vec<_>>())
        {
            let number = event.path.to_string().parse::<usize>();
            match event.kind {
                RunEventKind::RequestBuilt { request, .. } => {
                    requests.push((number.unwrap(), request))
                }
                RunEventKind::NodeFinished { output, .. } => {
                    drop(values.outputs.insert(number.unwrap(), output))
                }
                _ => {}
            }
        }
        assert!(!requests.is_empty(), "{name}");
        for (number, request) in requests {
            let file = format!("Configs/Workflows/tabloom/{name}.json");
            let draft = open(&rig, &file, number, Some(values.clone()));
            assert_eq!(rig.request(&draft), request, "{name}, node {number}");
            assert_eq!(rig.inspect(&draft).problems, [], "{name}, node {number}");
        }
    }
}

#[test]
fn without_real_values_stand_ins_fill_the_gaps_but_a_misspelling_stays_one() {
    let node = |prompt| json!({"title": "T", "endpointName": "My model", "prompt": prompt});
    let rig = rig_with(
        &json!([
            node("a"),
            node("{agent1Output} {agent1Input} {agent2Output} {typo}")
        ])
        .to_string(),
    );
    let draft = open(&rig, FILE, 2, None);
    assert_eq!(
        rig.prompt(&draft),
        "[output of node 1 \"T\"] [agent1Input] {agent2Output} {typo}"
    );
    let inspection = rig.inspect(&draft);
    assert_eq!(
        (inspection.problems.len(), inspection.unknown),
        (2, vec!["typo".to_owned()])
    );

    let gone = Opening {
        user: None,
        file: FILE.to_owned(),
        number: 3,
        values: None,
    };
    let error = draft.open(&rig.engine(), gone).unwrap_err();
    assert!(
        error.to_string().contains("Mine.json: there is no node 3"),
        "{error}"
    );
}

#[test]
fn a_categorizer_has_the_routing_files_categories() {
    let node =
        json!({"endpointName": "My model", "prompt": "{categoriesSeparatedByOr} {category_list}"});
    let mut rig = rig_with(&json!([node]).to_string());
    let user = json!({"routingConfig": "Routes", "categorizationWorkflow": "Mine"});
    json_file::update(&mut rig.files, "Configs/Users/tabloom.json", &|it| {
        json_file::set(it, user.clone())
    });
    rig.files
        .insert("Configs/Routing/Routes.json", r#"{"CODE": {}, "CHAT": {}}"#);
    assert_eq!(
        rig.prompt(&open(&rig, FILE, 1, None)),
        "CODE or CHAT ['CODE', 'CHAT']"
    );
}

#[test]
fn a_choice_without_a_model_is_given_none() {
    let rig = Rig::new();
    let branch =
        json!({ "label": "tea", "nodes": [{ "type": "StaticResponse", "content": "Brewing." }] });
    let draft = rig.paste(json!({ "type": "Choose", "key": "Tea!", "branches": [branch] }));
    let outcome = rig.run(&draft);
    assert_eq!((&*outcome.text, outcome.request), ("Brewing.", None));
}

#[test]
fn a_pasted_node_runs_at_once() {
    let rig = Rig::new();
    let draft = rig.paste(json!({
        "systemPrompt": "You are {ai_name}. {agent3Output}",
        "prompt": "{chat_user_prompt_last_one} {agent2Output}",
        "endpointName": "Far away",
        "preset": "Unheard of",
        "returnToUser": false,
    }));
    assert_eq!(
        draft.variables.keys().collect::<Vec<_>>(),
        ["ai_name", "agent3Output", "agent2Output"]
    );
    let inspection = rig.inspect(&draft);
    assert_eq!(inspection.problems, []);
    assert!(inspection.notes[0].contains("Far away") && inspection.notes[1].contains("Unheard of"));
    assert_eq!(rig.run(&draft).status, Status::Done);
    assert_eq!(
        rig.host.prompts(),
        ["Flat and dense. What went wrong? [agent2Output]"]
    );
}

#[test]
fn a_node_is_found_however_it_was_copied() {
    let node = r#"{"endpointName": "E", "prompt": "Café"}"#;
    let copies = [
        format!("\u{feff}{node}\r\n"),
        format!("  {node},\n"),
        format!(r#"[{{"type": "StaticResponse"}}, {node}]"#),
        format!(r#"{{"tone": "dry", "nodes": [{node}]}}"#),
    ];
    let paste = |text: &str| PlaygroundDraft::default().paste(&Rig::new().engine(), text);
    for text in copies {
        assert!(looks_like_node(&text), "{text}");
        assert_eq!(paste(&text).unwrap().text(PromptField::Prompt), "Café");
    }
    for (text, cause) in [
        ("{\n\"prompt\": oops}", "line 2"),
        ("[1]", "holds no node"),
        ("{}", "holds no node"),
    ] {
        assert!(!looks_like_node(text));
        let error = paste(text).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn saving_back_changes_only_what_was_edited() {
    let file = |tone: &str, prompt: &str| {
        let node = |prompt| json!({"_note": "é", "endpointName": "My model", "prompt": prompt});
        let json = json!({"tone": tone, "nodes": [node("First"), node(prompt)]});
        format!("\u{feff}{json:#}\n").replace('\n', "\r\n")
    };
    let mut rig = rig_with(&file("dry", "Old"));
    let mut draft = open(&rig, FILE, 2, None);
    for (tone, prompt) in [
        ("dry", "Old"),
        ("warm", "New {agent1Output}"),
        ("warm", "Newer"),
    ] {
        draft.set_variable("tone", tone);
        draft.set_text(PromptField::Prompt, prompt.to_owned());
        let saved = save::back(&mut rig.files, &draft, draft.origin.as_ref().unwrap());
        draft.saved_as(saved.unwrap());
        assert_eq!(rig.files.get(FILE).unwrap(), file(tone, prompt));
    }

    rig.files.insert(FILE, file("warm", "Changed elsewhere"));
    let error = save::back(&mut rig.files, &draft, draft.origin.as_ref().unwrap()).unwrap_err();
    assert!(
        error.to_string().contains("node 2 has been changed"),
        "{error}"
    );
    assert_eq!(
        rig.files.get(FILE).unwrap(),
        file("warm", "Changed elsewhere")
    );
}

#[test]
fn a_new_workflow_sends_what_the_preview_showed() {
    let mut rig = Rig::new();
    let mut draft =
        rig.paste(json!({"endpointName": "Gone", "prompt": "{tone} {agent1Output} {agent1Input}"}));
    let shown = rig.request(&draft).body.clone();
    let saved = save::as_new(&mut rig.files, &draft, " Mine ");
    draft.saved_as(saved.unwrap());

    assert_eq!(rig.request(&draft).body, shown);
    rig.host.block_on(rig.engine().start(turn("Mine")).count());
    assert_eq!(
        rig.host.calls()[0].body,
        serde_json::from_str::<Value>(&shown).unwrap()
    );
}

#[test]
fn a_new_workflow_needs_a_free_name() {
    let mut rig = Rig::new();
    for (name, cause) in [
        (" ", "Give"),
        ("../Users/tabloom", "cannot hold"),
        ("PLAIN", "already"),
    ] {
        let error = save::as_new(&mut rig.files, &prompted("Hi"), name).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
