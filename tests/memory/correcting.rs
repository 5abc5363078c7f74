use serde_json::json;
use tabloom::engine::memory::EntryId;
use tabloom::engine::{Engine, Result};

use crate::store::Shelf;
use crate::support::Case;
use crate::*;

fn edit(case: &Case, engine: &Engine, old: &str, new: Option<&str>) -> Result<()> {
    let entries = entries(case, engine, "");
    let entry = entries.iter().find(|entry| entry.text == old).unwrap();
    case.host
        .block_on(engine.edit_memory("trip", entry.id, new))
}

#[test]
fn memories_from_another_branch_are_marked() {
    for (case, expected) in [
        (long_chat(), [true, false, true]),
        (recalling(), [false, false, true]),
    ] {
        let case = case.patch(USER, json!({"chatCompleteAddUserAssistant": true}));
        let engine = case.engine();
        say(&case, &engine, "Porto May Ines");
        let marks = entries(&case, &engine, "Porto June")
            .into_iter()
            .map(|e| e.off_branch);
        assert_eq!(Vec::from_iter(marks), expected);
    }
}

#[test]
fn a_typed_tag_picks_the_discussion() {
    let tagged = turn("[DiscussionId]work[/DiscussionId]Hello");
    assert_eq!(tagged.discussion().unwrap(), "work");
    assert_eq!(turn("Hello").discussion().unwrap(), "trip");
}

#[test]
fn a_search_in_any_tab_finds_a_fact_as_it_was_corrected() {
    let (case, shelf) = (recalling(), Shelf::new());
    let tabs = [shelf.tab(&case), shelf.tab(&case)];
    say(&case, &tabs[0], "Porto May Ines");
    assert!(tabs.iter().all(|tab| say(&case, tab, "Porto") == "Porto"));
    edit(&case, &tabs[0], "May", Some("June")).unwrap();
    edit(&case, &tabs[0], "Porto", None).unwrap();
    for tab in &tabs {
        assert_eq!(say(&case, tab, "Porto;May;June"), "June");
    }
}

#[test]
fn a_corrected_fact_gets_a_new_vector_with_the_next_chunk() {
    let case = recalling().patch(SETTINGS, json!({"embeddingEndpointName": "Embeddings"}));
    let engine = case.engine();
    say(&case, &engine, "Porto May Ines");
    edit(&case, &engine, "May", Some("June")).unwrap();
    say(&case, &engine, "Porto May Ines hostel");
    let last = case
        .host
        .calls()
        .into_iter()
        .rfind(|call| call.url.contains("embed"));
    assert_eq!(last.unwrap().body["input"], json!(["Ines", "June"]));
}

#[test]
fn a_deleted_memory_stays_deleted_and_the_summary_keeps_its_place() {
    let case = long_chat();
    let engine = case.engine();
    say(&case, &engine, "Porto May Ines");
    edit(&case, &engine, "note May", None).unwrap();
    let summary = engine.edit_memory("trip", EntryId::Summary, Some("Mine."));
    case.host.block_on(summary).unwrap();
    assert_eq!(say(&case, &engine, "Porto May Ines"), "<Mine.>");
    assert_eq!(texts(&case, &engine), ["Mine.", "note Porto"]);
    say(&case, &engine, "Porto May Ines hostel");
    assert_eq!(
        texts(&case, &engine),
        ["sum note Ines", "note Porto", "note Ines"]
    );
}

#[test]
fn an_edit_that_cannot_be_kept_is_an_error() {
    let (case, shelf) = (long_chat(), Shelf::new());
    let engine = shelf.tab(&case);
    let edit = |id| {
        case.host
            .block_on(engine.edit_memory("trip", id, Some("Mine.")))
            .unwrap_err()
    };
    assert!(edit(EntryId::File(9)).cause().contains("gone"));
    shelf.is_full.set(true);
    assert!(edit(EntryId::Document).cause().contains("the disk is full"));
}
