use tabloom::app::steps::{Change, Part};
use tabloom::engine::Result;

use super::recording::{with_backup, with_image};
use super::*;

fn plan(case: &Case, trace: &Trace, path: &str, change: Change) -> Result<Plan> {
    trace.run_on(&case.engine(), question(), step(trace, path), change)
}

/// The new trace, and the prompts that were sent for it.
fn run_on(case: &Case, trace: &Trace, path: &str, change: Change) -> (Trace, Vec<String>) {
    let before = case.host.calls().len();
    let trace = run(case, plan(case, trace, path, change).unwrap());
    (trace, case.host.prompts().split_off(before))
}

fn output(text: &str) -> Change {
    Change::Output(text.into())
}

fn prompt(case: &Case, trace: &Trace, path: &str, text: &str) -> Change {
    let fields = trace.templates(step(trace, path), &case.files).unwrap();
    let mut fixes: Vec<_> = fields.into_iter().map(|field| field.fix).collect();
    fixes
        .iter_mut()
        .find(|fix| fix.key == "prompt")
        .unwrap()
        .after = text.into();
    Change::Templates(fixes)
}

fn panel() -> Case {
    echoing(Case::workflow(json!([
        node("First", "a"),
        node("Second", "b"),
        node("Third", "c {current_time_24h}"),
        node("Answer", "{agent1Output}{agent2Output}"),
    ])))
}

#[test]
fn a_changed_output_calls_only_the_nodes_that_it_reaches_whatever_the_time() {
    let case = panel();
    let first = first_run(&case, question());
    case.host.set_now("2031-05-06T07:08:09+00:00");
    let (second, sent) = run_on(&case, &first, "2", output("mine"));
    assert_eq!(sent, ["[a]mine"]);
    assert_eq!(
        states(&second),
        ["1 Reused", "2 Changed", "3 Reused", "4 Done"]
    );
    assert_eq!(step(&second, "1").part(Part::Prompt, 0).unwrap().text, "a");
    assert!(second.summary().contains("· 1 call ·"));

    // The user's text stands, whether the next change is before it or after it.
    assert_eq!(
        run_on(&case, &second, "1", output("yours")).1,
        ["yoursmine"]
    );
    let change = prompt(&case, &second, "4", "{agent2Output}!");
    assert_eq!(run_on(&case, &second, "4", change).1, ["mine!"]);
}

#[test]
fn a_changed_template_is_tried_and_then_kept() {
    let mut case = panel();
    let first = first_run(&case, question());
    let (second, sent) = run_on(&case, &first, "2", prompt(&case, &first, "2", "B"));
    assert_eq!(sent, ["B", "[a][B]"]);
    let (third, sent) = run_on(&case, &second, "1", prompt(&case, &second, "1", "A"));
    assert_eq!(sent, ["A", "[A][B]"], "the first fix is still in force");

    let before = case.files.get(MAIN).unwrap().to_owned();
    for fix in &third.fixes {
        fix.apply(&mut case.files).unwrap();
    }
    let json = |text: &str| serde_json::from_str::<Value>(text).unwrap().to_string();
    let expected = before
        .replace(r#":"a""#, r#":"A""#)
        .replace(r#":"b""#, r#":"B""#);
    assert_eq!(json(case.files.get(MAIN).unwrap()), expected);
    assert_eq!(run_on(&case, &third, "3", output("x")).0.fixes, []);
}

#[test]
fn a_template_that_is_left_as_it_was_asks_again() {
    let case = panel();
    let first = first_run(&case, question());
    let (second, sent) = run_on(&case, &first, "2", prompt(&case, &first, "2", "b"));
    assert_eq!((sent, second.fixes), (vec!["b".to_owned()], vec![]));
}

#[test]
fn a_template_changes_in_every_run_of_its_workflow() {
    let child = |input| json!({ "type": "CustomWorkflow", "workflowName": "Child", "scoped_variables": [input] });
    let nodes = json!([
        child("x"),
        child("y"),
        node("Answer", "{agent1Output}{agent2Output}")
    ]);
    let inner = json!([node("Inner", "{agent1Input}")]);
    let case = echoing(Case::workflow(nodes).file("Configs/Workflows/demo/Child.json", inner));
    let first = first_run(&case, question());
    let change = prompt(&case, &first, "2/1", "{agent1Input}!");
    assert_eq!(
        run_on(&case, &first, "2/1", change).1,
        ["x!", "y!", "[x!][y!]"]
    );

    let (second, sent) = run_on(&case, &first, "2/1", output("z"));
    assert_eq!(sent, ["[x]z"]);
    assert_eq!(
        states(&second),
        ["1 Done", "1/1 Reused", "2 Done", "2/1 Changed", "3 Done"]
    );
}

#[test]
fn earlier_steps_keep_their_output_though_what_they_read_has_changed() {
    let read = json!({ "type": "GetCustomFile", "filepath": "notes.txt" });
    let nodes = json!([read, node("Plan", "{agent1Output}"), node("Answer", "a")]);
    let case = echoing(Case::workflow(nodes).file("notes.txt", "old"));
    let first = first_run(&case, question());
    let case = case.file("notes.txt", "new");
    let change = prompt(&case, &first, "3", "{agent2Output}");
    assert_eq!(run_on(&case, &first, "3", change).1, ["[old]"]);
}

#[test]
fn a_later_fetch_is_repeated_only_if_the_change_reaches_it() {
    for (path, fetches) in [("fixed", 0), ("{agent1Output}", 1)] {
        let fetch = json!({ "type": "WebFetch", "url": format!("http://wiki.test/{path}") });
        let case = Case::workflow(json!([{ "type": "StaticResponse", "content": "a" }, fetch]));
        case.host.answer_with(|_| Reply {
            status: Some(200),
            body: Some(json!("page")),
            ..Reply::default()
        });
        let first = first_run(&case, question());
        let second = run(&case, plan(&case, &first, "1", output("b")).unwrap());
        assert_eq!(case.host.calls().len(), 1 + fetches, "{path}");
        assert_eq!(step(&second, "2").output, step(&first, "2").output);
        assert!(step(&second, "2").has_output());
    }
}

#[test]
fn what_a_backup_answered_is_not_asked_again() {
    let case =
        with_backup(json!([{ "type": "StaticResponse", "content": "a" }, node("Answer", "fixed")]));
    let first = first_run(&case, question());
    let (second, sent) = run_on(&case, &first, "1", output("b"));
    assert_eq!(
        (sent.len(), &*step(&second, "2").output),
        (0, "from the backup")
    );
}

#[test]
fn a_request_with_an_image_is_known_again() {
    let describe = with(
        node("Look", "Describe."),
        json!({ "type": "ImageProcessor", "addAsUserMessage": true }),
    );
    let case =
        Case::workflow(json!([describe, node("Answer", "a")])).replies(["A cup.", "one", "two"]);
    let first = first_run(&case, with_image());
    let change = prompt(&case, &first, "2", "{chat_user_prompt_last_five}");
    let plan = first.run_on(&case.engine(), with_image(), step(&first, "2"), change);
    assert_eq!(states(&run(&case, plan.unwrap())), ["1 Reused", "2 Done"]);
    assert!(case.host.prompts()[2].contains("A cup."));
}

#[test]
fn a_failed_step_can_be_given_an_output() {
    let broken = with(node("Broken", "x"), json!({ "endpointName": "Gone" }));
    let case = echoing(Case::workflow(json!([
        broken,
        node("Answer", "{agent1Output}")
    ])));
    let first = first_run(&case, question());
    assert_eq!(run_on(&case, &first, "1", output("mine")).1, ["mine"]);
}

#[test]
fn outputs_never_go_to_a_node_that_has_moved() {
    let case = panel();
    let first = first_run(&case, question());
    let swapped = [
        node("Second", "b"),
        node("First", "a"),
        node("Third", "c"),
        node("Answer", "{agent1Output}"),
    ];
    let case = case.file(MAIN, json!(swapped));
    let error = plan(&case, &first, "1", output("x")).err().unwrap();
    assert!(
        error
            .to_string()
            .contains("Main.json: node 1 is no longer \"First\""),
        "{error}"
    );
    assert_eq!(run_on(&case, &first, "3", output("x")).1, ["b", "a", "[b]"]);
}

#[test]
fn nodes_without_titles_are_told_apart_by_their_content() {
    let flow = |prompts: &[&str]| Value::from_iter(prompts.iter().map(|it| Case::node(it)));
    let first = first_run(&echoing(Case::workflow(flow(&["a", "b", "c"]))), question());
    let cases: [(&[&str], bool); 5] = [
        (&["a", "b", "c", "added"], true),
        (&["a", "edited", "c"], true),
        (&["inserted", "a", "b", "c"], false),
        (&["a", "c"], false),
        (&["b", "a", "c"], false),
    ];
    for (prompts, is_in_place) in cases {
        let planned = plan(&Case::workflow(flow(prompts)), &first, "2", output("x"));
        assert_eq!(planned.is_ok(), is_in_place, "{prompts:?}");
    }
}

#[test]
fn a_long_text_is_kept_as_an_excerpt_and_never_run_on_with() {
    let long = format!("start {} end", "é".repeat(1_100_000));
    let read = json!({ "type": "GetCustomFile", "filepath": "long.txt" });
    let nodes = json!([
        read,
        node("Sum up", "<{agent1Output}>"),
        node("Answer", "a")
    ]);
    let case = Case::workflow(nodes).file("long.txt", long.clone());
    let first = first_run(&case, question());
    assert!(first.encode().len() < 100_000);
    let sent = step(&first, "2").part(Part::Prompt, 0).unwrap();
    let value = &sent.text[sent.spans[0].range.clone()];
    for excerpt in [value, &step(&first, "1").output] {
        assert!(excerpt.starts_with("start é") && excerpt.ends_with("é end"));
        assert!(excerpt.contains("bytes are not kept"));
    }

    let change = prompt(&case, &first, "3", "{agent1Output}");
    let (second, sent) = run_on(&case, &first, "3", change);
    assert!(sent == [long]);
    assert_eq!(states(&second), ["1 Done", "2 Reused", "3 Done"]);
}

#[test]
fn many_long_outputs_make_a_small_trace() {
    let read = json!({ "type": "GetCustomFile", "filepath": "long.txt" });
    let case = Case::workflow(vec![read; 30].into()).file("long.txt", "x".repeat(1_000_000));
    let trace = first_run(&case, question());
    assert_eq!(step(&trace, "1").output.len(), 1_000_000);
    assert!(trace.encode().len() < 9_000_000);
}

fn sorted_and_revised() -> Case {
    let revise = json!({
        "type": "Repeat", "title": "Revise", "maxRounds": 2, "until": "{agent2Output}", "is": "approved",
        "nodes": [with(node("Draft", "d{round}{previous2Output}"), json!({ "returnToUser": true })), node("Review", "r{round}")],
    });
    let branches = json!([{ "label": "coffee", "nodes": [node("Coffee", "c")] }, { "label": "tea", "nodes": [revise] }]);
    echoing(Case::workflow(
        json!([{ "type": "Choose", "title": "Sort", "branches": branches }]),
    ))
}

#[test]
fn a_run_goes_on_from_a_step_in_a_loop_in_a_branch() {
    let mut case = sorted_and_revised();
    let first = first_run(&case, question());
    assert_eq!(first.rows(1)[0].route.as_deref(), Some("tea"));
    assert!(step(&first, "1/1").warnings[0].contains("maxRounds is 2"));
    let seen = first.agent_variables(step(&first, "1/1/2:1"));
    assert!(
        seen.contains(&("previous2Output".into(), "[r1]".into())),
        "{seen:?}"
    );

    let (ended, sent) = run_on(&case, &first, "1/1/2", output("Approved."));
    assert_eq!((sent.len(), &*step(&ended, "1").output), (0, "[d1]"));
    assert_eq!(run_on(&case, &first, "1/1/2", output("No")).1, ["d2No"]);

    let change = prompt(&case, &first, "1/1/2:2", "R{round}");
    let (changed, mut sent) = run_on(&case, &first, "1/1/2:2", change);
    sent.sort();
    assert_eq!(
        sent,
        ["R1", "R2", "d2[R1]"],
        "the template changes in every round"
    );
    changed.fixes[0].apply(&mut case.files).unwrap();
    let saved: Value = serde_json::from_str(case.files.get(MAIN).unwrap()).unwrap();
    assert_eq!(
        saved[0]["branches"][1]["nodes"][0]["nodes"][1]["prompt"],
        "R{round}"
    );
}

#[test]
fn a_step_whose_branch_has_moved_is_not_mistaken_for_another() {
    let case = sorted_and_revised();
    let first = first_run(&case, question());
    let mut workflow: Value = serde_json::from_str(case.files.get(MAIN).unwrap()).unwrap();
    workflow[0]["branches"].as_array_mut().unwrap().reverse();
    let case = case.file(MAIN, workflow);
    let error = plan(&case, &first, "1/1/1", output("x")).err().unwrap();
    assert!(error.to_string().contains("no longer \"Draft\""), "{error}");
}
