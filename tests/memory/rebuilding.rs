use serde_json::json;
use tabloom::engine::Engine;
use tabloom::engine::memory::{EntryId, Rebuild};
use tabloom::engine::run::Turn;

use crate::store::Shelf;
use crate::support::{Case, Reply};
use crate::*;

fn rebuild(case: &Case, engine: &Engine, words: &str, what: Rebuild) -> Result<String, String> {
    let turn = Turn {
        rebuild: Some(what),
        ..turn(words)
    };
    outcome(&run(case, engine, turn))
}

#[test]
fn everything_is_made_afresh_from_the_current_branch() {
    let expected = [
        (
            long_chat(),
            ["sum note Porto+note June", "note Porto", "note June"],
        ),
        (recalling(), ["- Porto- June", "Porto", "June"]),
    ];
    for (case, expected) in expected {
        let shelf = Shelf::new();
        let engine = shelf.tab(&case);
        say(&case, &engine, "Porto May Ines");
        shelf.writes.take();
        assert_eq!(
            rebuild(&case, &engine, "Porto June Ines", Rebuild::Everything).unwrap(),
            ""
        );
        assert_eq!(texts(&case, &shelf.tab(&case)), expected);
        assert_eq!(shelf.writes.take().len(), 1);
    }
}

#[test]
fn the_summary_is_made_afresh_from_corrected_memories_however_few() {
    let mut patient = summarizer();
    patient["minMemoriesPerSummary"] = 3.into();
    let case = remembering(json!([{"type": "QualityMemory"}, patient]));
    let engine = case.engine();
    say(&case, &engine, "Porto May Ines");
    let edit = engine.edit_memory("trip", EntryId::File(2), Some("June"));
    case.host.block_on(edit).unwrap();
    rebuild(&case, &engine, "Porto May Ines", Rebuild::Summary).unwrap();
    assert_eq!(
        texts(&case, &engine),
        ["sum note Porto+June", "note Porto", "June"]
    );
}

#[test]
fn only_the_writers_of_memory_run_and_the_nodes_that_feed_them() {
    let save = json!({"type": "SaveCustomFile", "filepath": "log.txt", "content": "ran"});
    let case = remembering(json!([
        {"type": "CustomWorkflow", "workflowName": "Persona"},
        {"endpointName": "Chat", "prompt": "reply", "returnToUser": true},
        save,
        {"type": "CustomWorkflow", "workflowName": "Child", "scoped_variables": ["{agent1Output}"]},
    ]))
    .file(
        "Configs/Workflows/demo/Persona.json",
        json!([Case::node("Vera")]),
    )
    .file(
        "Configs/Workflows/demo/Child.json",
        json!([{"type": "QualityMemory"}, Case::node("aside")]),
    )
    .patch(SETTINGS, json!({"prompt": "{agent1Input}: [TextChunk]"}));
    let engine = case.engine();
    rebuild(&case, &engine, "Porto May Ines", Rebuild::Everything).unwrap();
    assert_eq!(case.host.prompts(), ["Vera", "Vera: Porto", "Vera: May"]);
    assert_eq!(json!(engine.export_state())["workspace"], json!({}));
}

#[test]
fn in_a_loop_too_only_the_writers_run() {
    let save = json!({"type": "SaveCustomFile", "filepath": "log.txt", "content": "ran"});
    let nodes = json!([Case::node("draft"), save, {"type": "QualityMemory"}]);
    let case = remembering(json!([{"type": "Repeat", "nodes": nodes}]));
    let engine = case.engine();
    rebuild(&case, &engine, "Porto May Ines", Rebuild::Everything).unwrap();
    assert_eq!(case.host.prompts().len(), 2, "a call for each memory");
    assert_eq!(json!(engine.export_state())["workspace"], json!({}));
}

#[test]
fn a_rebuild_that_fails_or_has_nothing_to_do_loses_nothing() {
    let case = long_chat();
    let engine = case.engine();
    say(&case, &engine, "Porto May Ines");
    let before = texts(&case, &engine);
    case.host
        .answer_with(|call| match call.prompt().starts_with("sum") {
            true => Reply::from(json!({"status": 400})),
            false => Reply::from("new"),
        });
    let forgetful = engine.with_files(remembering(json!([Case::node("reply")])).files);
    for (engine, words, cause) in [
        (&engine, "Porto June Ines", "400"),
        (&engine, "Porto", "nothing was changed"),
        (&forgetful, "Porto June Ines", "nothing was changed"),
    ] {
        let error = rebuild(&case, engine, words, Rebuild::Everything).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert_eq!(texts(&case, engine), before);
    }
}

#[test]
fn a_rebuild_runs_the_node_that_a_prompt_override_reaches_through_a_variable() {
    let caller = json!({
        "type": "CustomWorkflow", "workflowName": "Child", "promptOverride": "{tone} [LATEST_MEMORIES]",
    });
    let nodes = json!([{"type": "StaticResponse", "content": "dry"}, summarizer()]);
    let case = remembering(json!([{"type": "QualityMemory"}, caller])).file(
        "Configs/Workflows/demo/Child.json",
        json!({"tone": "{agent1Output}", "nodes": nodes}),
    );
    let engine = case.engine();
    say(&case, &engine, "Porto May Ines");
    rebuild(&case, &engine, "Porto May Ines", Rebuild::Summary).unwrap();
    assert_eq!(
        texts(&case, &engine),
        ["dry note Porto+note May", "note Porto", "note May"]
    );
}

#[test]
fn a_rebuild_sees_when_the_messages_were_sent() {
    let mut summarizer = summarizer();
    summarizer["prompt"] = json!("{time_context_summary} [LATEST_MEMORIES]");
    let case = remembering(json!([{"type": "QualityMemory"}, summarizer]));
    let engine = case.engine();
    case.host.set_now("2025-09-02T01:00:00Z");
    say(&case, &engine, "Porto May Ines");
    case.host.set_now("2025-09-02T04:05:00Z");
    rebuild(&case, &engine, "Porto May Ines", Rebuild::Everything).unwrap();
    let summary = &texts(&case, &engine)[0];
    assert!(summary.contains("about 3 hours"), "{summary}");
}
