//! Corners that no recorded case reaches.

use serde_json::json;

use crate::support::Case;
use crate::*;

#[test]
fn a_bracket_placeholder_counts_only_as_it_was_written() {
    for (jinja2, prompt) in [
        (false, "[[TextChunk]] {x} [textchunk]"),
        (true, "[[TextChunk]] {{ x }} [textchunk]"),
    ] {
        let case = remembering(json!({"x": "[TextChunk]", "nodes": [{"type": "QualityMemory"}]}))
            .patch(
                SETTINGS,
                json!({"jinja2": jinja2, "prompt": prompt, "lookbackStartTurn": 2}),
            );
        say(&case, &case.engine(), "[Chat_Summary] May Ines");
        assert_eq!(
            case.host.prompts(),
            ["[[Chat_Summary]] [TextChunk] [textchunk]"]
        );
    }
}

#[test]
fn a_blank_message_is_known_by_its_images() {
    let case = remembering(json!([{"type": "QualityMemory"}])).patch(
        SETTINGS,
        json!({"lookbackStartTurn": 0, "maxMessagesBetweenChunks": 1}),
    );
    let engine = case.engine();
    let memories = ["a.png", "a.png", "b.png"].map(|image| {
        let mut turn = turn("Porto May ");
        turn.messages[2].images.push(image.into());
        run(&case, &engine, turn);
        texts(&case, &engine).len()
    });
    assert_eq!(memories, [3, 3, 4]);
}

#[test]
fn a_bad_field_of_a_chunk_processor_is_named() {
    for (field, value) in [
        ("id", json!("a/b")),
        ("chunkSize", json!(0)),
        ("chunkSize", json!(2.5)),
        ("lookbackMessages", json!(-1)),
    ] {
        let mut node = json!({"type": "ConversationChunkProcessor", "id": "log", "workflowName": "Main", "cursorDirectory": "c"});
        node[field] = value;
        let case = Case::workflow(json!([node]));
        let error = outcome(&run(&case, &case.engine(), turn("Porto"))).unwrap_err();
        assert!(error.contains(&format!("field {field}:")), "{error}");
    }
}

#[test]
fn a_pass_that_runs_itself_ends_in_an_error() {
    let case = remembering(json!([{"type": "QualityMemory"}]))
        .patch(SETTINGS, json!({"fileMemoryWorkflowName": "Main"}));
    let run = || outcome(&run(&case, &case.engine(), turn("Porto May Ines")));
    assert!(run().unwrap_err().contains("nested deeper"));
}
