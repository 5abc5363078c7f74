//! Plays the cases in `groups/`. See README.md.

mod compare;
mod play;
mod server;
#[path = "../support/mod.rs"]
mod support;

use std::panic::catch_unwind;
use std::{env, fs};

use play::Recording;

macro_rules! groups {
    ($($group:ident)*) => {$(
        #[test]
        fn $group() {
            play_group(&stringify!($group).replace('_', "-"));
        }
    )*};
}

groups! {
    core_config core_history core_jinja core_prompt core_responder core_subworkflow core_time core_variables
    wire_clamp wire_cleaning wire_errors wire_failover wire_formats wire_presets wire_stream
    extra_images extra_structured extra_tools
    nodes_files nodes_flow nodes_images nodes_logic nodes_text nodes_web routing
    memory_compactor memory_file memory_other memory_summary memory_vector
}

fn play_group(group: &str) {
    let path = format!(
        "{}/tests/cases/groups/{group}.json",
        env!("CARGO_MANIFEST_DIR")
    );
    let mut cases: Vec<Recording> =
        serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    if let Ok(name) = env::var("CASE") {
        cases.retain(|case| case.name == name);
    }
    assert!(!cases.is_empty(), "{group} has no such case");

    let mut failed = 0;
    for case in &cases {
        let problems =
            catch_unwind(|| case.problems()).unwrap_or_else(|_| vec!["it panicked".into()]);
        if !problems.is_empty() {
            failed += 1;
            println!("FAIL {group}/{}\n     {}", case.name, case.about);
            problems
                .iter()
                .take(5)
                .for_each(|line| println!("     {line}"));
        }
    }
    assert!(
        failed == 0,
        "{failed} of the {} cases of {group} failed",
        cases.len()
    );
}
