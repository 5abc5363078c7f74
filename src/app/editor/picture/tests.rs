use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{
    Direction, Journey, Picture, StepEdit, changed_step, common_kinds, copied_step, kinds_for,
    new_step,
};
use crate::app::setup::{HOME_USER, samples};
use crate::engine::config::{Config, Profile, parse_json};
use crate::engine::nodes::{ListId, NODE_TYPES, NodeId, NodeType, Slot, keys};

const PATH: &str = "Configs/Workflows/tabloom/Main.json";

fn say(title: &str, content: &str) -> Value {
    json!({ "title": title, "type": "StaticResponse", "content": content })
}

fn choose(inputs: &[&str], nodes: &[Value]) -> Value {
    let branches = json!([{ "label": "tea", "nodes": nodes }]);
    json!({ "title": "Sort", "type": "Choose", "scoped_variables": inputs, "branches": branches })
}

fn repeat(inputs: &[&str], until: &str, nodes: &[Value]) -> Value {
    json!({ "title": "Loop", "type": "Repeat", "scoped_variables": inputs, "until": until, "is": "yes", "nodes": nodes })
}

/// From the pointer of its list, and its number.
fn id(list: &str, number: usize) -> NodeId {
    ListId::around(list.split('/').skip(1)).node(number)
}

fn profile_with(workflow: &Value, more: &[(&str, Value)]) -> Profile {
    let mut files = samples::all();
    files.insert(PATH, workflow.to_string());
    for (path, json) in more {
        files.insert(*path, json.to_string());
    }
    Profile::new(&Config::new(files), Some(HOME_USER)).unwrap()
}

fn picture_of(workflow: &Value) -> Picture {
    Picture::of(&profile_with(workflow, &[]), PATH, workflow)
}

fn edited(workflow: &Value, edit: &StepEdit) -> Value {
    parse_json(&edit.apply(&format!("{workflow:#}")).unwrap()).unwrap()
}

#[test]
fn after_an_edit_each_template_names_what_it_named() {
    let (a, branch) = (say("A", "a"), "/1/branches/0/nodes");
    let moving = |from, to| StepEdit::Move { from, to };
    let content = |at, text: &str| StepEdit::Set(at, keys::CONTENT.into(), Some(text.into()));
    #[rustfmt::skip]
    let cases = [
        (
            "an outer step comes first, and the branch's own numbers stay",
            json!([a, choose(&["{agent1Output}"], &[a.clone(), say("B", "{agent1Output}")])]),
            StepEdit::Insert(id("", 1), say("New", "")),
            json!([say("New", ""), a, choose(&["{agent2Output}"], &[a.clone(), say("B", "{agent1Output}")])]),
        ),
        (
            "a step comes first in a loop",
            json!([a, repeat(&["{agent1Output}"], "{agent1Output}", &[say("B", "{previous1Output}")]), say("C", "{agent1Output}")]),
            StepEdit::Insert(id("/1/nodes", 1), a.clone()),
            json!([a, repeat(&["{agent1Output}"], "{agent2Output}", &[a.clone(), say("B", "{previous2Output}")]), say("C", "{agent1Output}")]),
        ),
        (
            "a removed step's name is not handed to the next",
            json!([repeat(&[], "{agent1Output}", &[a.clone(), say("B", "{previous1Output}")])]),
            StepEdit::Remove(id("/0/nodes", 1)),
            json!([repeat(&[], "{removedNode1Output}", &[say("B", "{removedNode1Output}")])]),
        ),
        (
            "an outer output is wired through two levels, once",
            json!([a, choose(&["x"], &[repeat(&[], "", &[say("B", "")])])]),
            content(id("/1/branches/0/nodes/0/nodes", 1), "{outer2_agent1Output} {outer2_agent1Output}"),
            json!([a, choose(&["x", "{agent1Output}"], &[repeat(&["{agent2Input}"], "", &[say("B", "{agent1Input} {agent1Input}")])])]),
        ),
        (
            "an input that passes it on already is used",
            json!([a, choose(&["{agent1Output}"], &[say("B", "")])]),
            content(id(branch, 1), "{outer1_agent1Output}"),
            json!([a, choose(&["{agent1Output}"], &[say("B", "{agent1Input}")])]),
        ),
        (
            "a holder in Jinja2 passes it on in Jinja2",
            json!([a, { "type": "Repeat", "jinja2": true, "nodes": [say("B", "")] }]),
            content(id("/1/nodes", 1), "{outer1_agent1Output}"),
            json!([a, { "type": "Repeat", "jinja2": true, "nodes": [say("B", "{agent1Input}")], "scoped_variables": ["{{ agent1Output }}"] }]),
        ),
        (
            "the inputs after a removed one move up",
            json!([a, choose(&["x", "y"], &[say("B", "{agent1Input} {agent2Input}")])]),
            StepEdit::Set(id("", 2), "scoped_variables".into(), Some(json!(["y"]))),
            json!([a, choose(&["y"], &[say("B", "{removedInput1} {agent1Input}")])]),
        ),
        (
            "a step that moves into a branch keeps its source",
            json!([a, say("B", "{agent1Output} in a round"), choose(&[], &[a.clone(), say("C", "{agent1Output}")])]),
            moving(id("", 2), id("/2/branches/0/nodes", 1)),
            json!([a, choose(&["{agent1Output}"], &[say("B", "{agent1Input} in a round"), a.clone(), say("C", "{agent2Output}")])]),
        ),
        (
            "a step that moves out still feeds the one that it left",
            json!([a, choose(&["{agent1Output}"], &[say("B", "{agent1Input}"), say("C", "{agent1Output}")])]),
            moving(id(branch, 1), id("", 2)),
            json!([a, say("B", "{agent1Output}"), choose(&["{agent1Output}", "{agent2Output}"], &[say("C", "{agent2Input}")])]),
        ),
        (
            "a step that moves out of reach leaves a name that the checks find",
            json!([a, choose(&[], &[]), say("C", "{agent1Output} {agent2Output}")]),
            moving(id("", 1), id(branch, 1)),
            json!([choose(&[], std::slice::from_ref(&a)), say("C", "{removedNode1Output} {agent1Output}")]),
        ),
        (
            "a step that moves in beside its user is no longer passed in",
            json!([a, choose(&["{agent1Output}", "x"], &[repeat(&["{agent1Input}"], "", &[say("B", "{agent1Input}")]), say("C", "{agent2Input}")])]),
            moving(id("", 1), id("/1/branches/0/nodes/0/nodes", 1)),
            json!([choose(&["x"], &[repeat(&[], "", &[a.clone(), say("B", "{agent1Output}")]), say("C", "{agent1Input}")])]),
        ),
        (
            "a step that moves into an inner loop keeps the outer round",
            json!([repeat(&[], "", &[say("B", "round {round}"), repeat(&[], "", &[])])]),
            moving(id("/0/nodes", 1), id("/0/nodes/1/nodes", 1)),
            json!([repeat(&[], "", &[repeat(&["{round}"], "", &[say("B", "round {agent1Input}")])])]),
        ),
        (
            "a holder's wiring follows its syntax",
            json!([a, { "type": "Repeat", "scoped_variables": ["{agent1Output}"], "until": "{agent1Output}" }]),
            StepEdit::Set(id("", 2), "jinja2".into(), Some(true.into())),
            json!([a, { "type": "Repeat", "scoped_variables": ["{{ agent1Output }}"], "until": "{{ agent1Output }}", "jinja2": true }]),
        ),
        (
            "a missing list is added",
            json!([{ "type": "Choose" }]),
            StepEdit::Insert(id("/0/otherwise", 1), a.clone()),
            json!([{ "type": "Choose", "otherwise": [a] }]),
        ),
    ];
    for (about, before, edit, after) in cases {
        assert_eq!(edited(&before, &edit), after, "{about}");
    }
}

#[test]
fn an_edit_in_a_branch_keeps_the_bytes_of_the_rest() {
    let text = "\u{feff}[ {\"type\":\"Choose\",  \"n\": 1.50,\r\n \"branches\": [{\"label\": \"a\", \"nodes\": [ {\"title\":\"\\u0041\"} ]},\r\n {\"label\":\"b\",\"nodes\":[{ \"title\" : \"B\" }]}]} ]";
    let retitle = StepEdit::Set(
        id("/0/branches/1/nodes", 1),
        "title".into(),
        Some("C".into()),
    );
    assert_eq!(retitle.apply(text).unwrap(), text.replace("\"B\"", "\"C\""));
    let without_first = StepEdit::RemoveBranch(id("", 1), 0).apply(text).unwrap();
    assert!(without_first.contains("{\"label\":\"b\",\"nodes\":[{ \"title\" : \"B\" }]}"));
    let in_place = StepEdit::Move {
        from: id("", 1),
        to: id("", 2),
    };
    assert_eq!(in_place.apply(text).unwrap(), text);
    let into_itself = StepEdit::Move {
        from: id("", 1),
        to: id("/0/otherwise", 1),
    };
    assert!(into_itself.apply(text).is_err());
}

#[test]
fn a_step_that_is_walked_through_a_branch_keeps_its_links() {
    let sort = choose(&[], &[say("B", "b")]);
    let start = json!([say("A", "a"), sort, say("C", "{agent1Output}")]);
    let (mut text, mut place, mut journey) = (start.to_string(), id("", 1), None);
    let mut walk = |direction, goal: NodeId| {
        while place != goal {
            let gap = picture_of(&parse_json(&text).unwrap()).gap_beside(&place, direction);
            let next =
                Journey::after(journey.take(), text.clone(), place.clone(), gap.unwrap()).unwrap();
            (text, place, journey) = (next.text.clone(), next.place.clone(), Some(next));
        }
        parse_json(&text).unwrap()
    };
    assert_eq!(
        walk(Direction::Down, id("", 2)),
        json!([sort, say("A", "a"), say("C", "{agent2Output}")])
    );
    assert_eq!(walk(Direction::Up, id("", 1)), start);
}

#[test]
fn variables_are_offered_by_their_meaning() {
    let inner = [say("Draft", ""), say("Review", "")];
    let workflow = json!([
        say("A", ""),
        say("B", ""),
        repeat(&["{agent1Output}"], "{agent2Output}", &inner)
    ]);
    let picture = picture_of(&workflow);
    let offered = picture.suggestions(&id("/2/nodes", 2), &workflow, &Default::default());
    let offered = offered
        .iter()
        .map(|it| format!("{}: {}", it.name, it.label));
    let expected = [
        "agent1Output: Output of Draft",
        "previous1Output: Draft, the round before",
        "previous2Output: Review, the round before",
        "round: The round's number",
        "agent1Input: Output of A",
        "outer1_agent2Output: Output of B",
        "chat_user_prompt_last_one: The user's message",
    ];
    assert_eq!(Vec::from_iter(offered.take(expected.len())), expected);
    let links = &picture.card(&id("", 3)).unwrap().links;
    assert_eq!(links.uses, ["A"]);
    assert_eq!(
        links.ending,
        "Until Review starts with “yes”, at most 3 rounds"
    );
}

#[test]
fn a_new_step_starts_on_a_model_that_its_user_has() {
    let endpoint = json!({ "endpoint": "http://a.test", "apiTypeConfigFileName": "Open-AI-API" });
    let has_big = [("Configs/Endpoints/tabloom/Big.json", endpoint)];
    let calling = |name: &str| json!([{ "endpointName": name, "preset": "Cool" }]);
    let cases = [
        (calling("Big"), &has_big[..], json!(["Big", "Cool"])),
        (calling("Gone"), &has_big, json!(["Big", null])),
        (calling("Gone"), &[], json!(["My model", "My model"])),
    ];
    for (workflow, files, expected) in cases {
        let step = new_step(
            &NODE_TYPES[0],
            &id("", 2),
            &workflow,
            &profile_with(&workflow, files),
        );
        assert_eq!(json!([step["endpointName"], step["preset"]]), expected);
    }
}

#[test]
fn a_new_loop_improves_the_step_before_it() {
    let workflow = json!([say("A", "a")]);
    let (profile, kinds) = (profile_with(&workflow, &[]), common_kinds());
    for (number, uses) in [
        (1, vec!["the chat", "Review"]),
        (2, vec!["the chat", "A", "Review"]),
    ] {
        let step = new_step(kinds[2].node_type, &id("", number), &workflow, &profile);
        let picture = picture_of(&edited(&workflow, &StepEdit::Insert(id("", number), step)));
        let first = id("", number).inner(Slot::Round).node(1);
        assert_eq!(picture.card(&first).unwrap().links.uses, uses);
    }
}

/// For each step with a text, the titles of the steps that the text names.
fn feeders(workflow: &Value) -> HashMap<String, Vec<String>> {
    let picture = picture_of(workflow);
    let cards = picture
        .lists
        .values()
        .flatten()
        .filter(|card| card.lanes.is_empty());
    cards
        .map(|card| (card.title.clone(), card.links.uses.clone()))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn moves_lose_no_step_and_never_link_one_to_another_source(moves in prop::collection::vec(any::<(Index, Index)>(), 1..5)) {
        let looped = repeat(&["{agent1Input}"], "{agent2Output}", &[say("D", "{agent1Input}"), say("E", "{agent1Output}")]);
        let sorted = choose(&["{agent2Output}"], &[say("C", "{agent1Input}"), looped]);
        let mut workflow = json!([say("A", ""), say("B", "{agent1Output}"), sorted, say("F", "{agent2Output}")]);
        let at_first = feeders(&workflow);
        for (step, gap) in moves {
            let mut gaps = Vec::new();
            picture_of(&workflow).add_gaps(&ListId::default(), &mut gaps);
            let steps = NodeId::all_in(&workflow);
            let (from, to) = (step.get(&steps).0.clone(), gap.get(&gaps).clone());
            if from.holds(&to.list) {
                continue;
            }
            let edit = StepEdit::Move { from, to };
            let after = edited(&workflow, &edit);
            for (id, node) in &steps {
                prop_assert_eq!(&edit.follow(id).unwrap().get(&after).unwrap()["title"], &node["title"]);
            }
            for (title, uses) in feeders(&after) {
                // An input whose source is out of reach is named by its number.
                let is_kept = |used: &String| at_first[&title].contains(used) || used.starts_with("input");
                prop_assert!(uses.iter().all(is_kept), "{title} uses {uses:?} in {after}");
            }
            workflow = after;
        }
    }
}

#[test]
fn a_step_of_another_kind_keeps_what_still_counts() {
    let workflow = json!([
        { "title": "Mine", "prompt": "Hi", "returnToUser": true, "note": "kept" },
        { "title": "Typo", "type": "StaticRespons", "content": "a" },
    ]);
    let (profile, text) = (
        profile_with(&workflow, &[]),
        NodeType::named("StaticResponse").unwrap(),
    );
    let changed = |number| changed_step(text, &id("", number), &workflow, &profile).unwrap();
    let first = json!({ "title": "Mine", "type": text.name, "returnToUser": true, "note": "kept" });
    assert_eq!([changed(1), changed(2)], [first, say("Typo", "a")]);
    let copy = copied_step(&id("", 1), &workflow, &profile).unwrap();
    assert_eq!(copy["title"], "Mine 2");
}

#[test]
fn a_kind_is_found_by_everyday_words() {
    let cases = [
        ("if", "Choose"),
        ("route", "Choose"),
        ("loop", "Repeat"),
        ("judge", "Standard"),
        ("webf", "WebFetch"),
    ];
    for (query, found) in cases {
        assert_eq!(kinds_for(query)[0].node_type.name, found, "{query}");
    }
}
