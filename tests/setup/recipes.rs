//! The recipes that a new workflow can start from.

use serde_json::Value;
use tabloom::app::workflows::report::Report;
use tabloom::engine::Engine;
use tabloom::engine::config::parse_json;

use crate::support::ScriptedHost;
use crate::{connected, with};

#[test]
fn every_recipe_is_described_and_has_no_problem() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/app/workflows/recipes");
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let recipe: Value = parse_json(&std::fs::read_to_string(&path).unwrap()).unwrap();
        assert!(recipe["description"].is_string(), "{path:?}");
        for context in [2048, 200_000] {
            let added = [("Configs/Workflows/tabloom/Mine.json", recipe.clone())];
            let files = with(connected("LlamaCppServer", context), &added);
            let report = Report::of(&Engine::new(files, ScriptedHost::new()));
            assert_eq!(report.problems, [], "{path:?}");
            assert!(!report.needs.lacks_a_model(), "{path:?}");
        }
    }
}
