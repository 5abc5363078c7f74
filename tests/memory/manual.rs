//! The examples in docs/memory.md.

use serde_json::{Value, json};

use crate::support::{Case, Reply};
use crate::*;

#[test]
fn both_workflows_carry_a_fact_from_the_first_of_sixty_turns_to_the_last() {
    let blocks = include_str!("../../docs/memory.md")
        .split("```json")
        .skip(1);
    let parse = |block: &str| serde_json::from_str(block.split("```").next().unwrap()).unwrap();
    let blocks: Vec<Value> = blocks.map(parse).collect();
    for example in [&blocks[1..3], &blocks[3..5]] {
        let case = Case::workflow(example[0].clone())
            .file(
                "Configs/Workflows/demo/Memory-Settings.json",
                example[1].clone(),
            )
            .patch(USER, blocks[0].clone());
        case.host.answer_with(|call| {
            let heard = if call.body.to_string().contains("Pixel") {
                "dog Pixel"
            } else {
                "nothing"
            };
            Reply::from(match call.prompt() {
                prompt if prompt.contains("search words") => "dogs".to_owned(),
                prompt if prompt.contains("key_phrases") => {
                    json!({"title": "", "summary": heard, "entities": [], "key_phrases": []})
                        .to_string()
                }
                _ => heard.to_owned(),
            })
        });
        let (engine, mut chat) = (case.engine(), "Pixel".to_owned());
        for number in 1..60 {
            say(&case, &engine, &chat);
            chat += &format!(" answer{number} question{number}");
        }
        assert_eq!(say(&case, &engine, &chat), "dog Pixel");
    }
}
