//! A node type from outside the crate is treated like a built-in one.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::{Value, json};
use tabloom::{
    Behaviour, Declaration, Engine, Immediate, NodeContext, NodeType, Result, RunLog, Template,
    fields, key,
};

use crate::support::Case;
use crate::{outcome, run, turn};

const WORD_COUNT: NodeType = NodeType::new::<WordCount>("WordCount", "Counts the words of a text.");

fields! {
    struct WordCount {
        /// The text whose words are counted.
        text: Template = key("text").required(),
    }
}

impl Immediate for WordCount {
    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let count = node.fill(&self.text)?.split_whitespace().count();
        if count == 0 {
            node.warn("The text is blank.".to_owned());
        }
        Ok(count.to_string())
    }
}

const TWICE: NodeType = NodeType::new::<Twice>("Twice", "Runs a workflow on its own output.");

fields! {
    struct Twice {
        /// The workflow to run.
        workflow: String = key("workflow").required(),
    }
}

impl Behaviour for Twice {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.runs("", &self.workflow);
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let first = node.run_workflow(&self.workflow, &["a"]).await?;
            node.run_workflow(&self.workflow, &[&first]).await
        }
        .boxed_local()
    }
}

fn count(text: &str) -> Value {
    json!({ "type": "WordCount", "text": text })
}

fn engine_of(case: &Case) -> Engine {
    let mut engine = case.engine();
    engine.register(&WORD_COUNT);
    engine.register(&TWICE);
    engine
}

fn problems(engine: &Engine) -> Vec<String> {
    let problems = engine.check(None).into_iter();
    problems.map(|problem| problem.error.to_string()).collect()
}

#[test]
fn a_registered_node_waits_for_the_outputs_that_it_names() {
    let nodes = [
        Case::node("Plan"),
        count("{agent1Output}"),
        Case::node("{agent2Output} words"),
    ];
    let case = Case::workflow(json!(nodes)).replies(["one two three", "done"]);
    let events = run(&case, &engine_of(&case), turn("Go."));
    assert_eq!(outcome(&events), Ok("done".to_owned()));
    assert_eq!(case.host.prompts(), ["Plan", "3 words"]);
}

#[test]
fn a_registered_node_runs_other_workflows() {
    let child = json!([{ "type": "StaticResponse", "content": "({agent1Input})" }]);
    let case = Case::workflow(json!([{ "type": "Twice", "workflow": "Wrap" }]))
        .file("Configs/Workflows/demo/Wrap.json", child);
    let events = run(&case, &engine_of(&case), turn("Go."));
    assert_eq!(outcome(&events), Ok("((a))".to_owned()));
}

#[test]
fn a_registered_node_gets_its_steps() {
    let case = Case::workflow(json!([count(" "), { "type": "Twice", "workflow": "Count" }])).file(
        "Configs/Workflows/demo/Count.json",
        json!([count("{agent1Input} b")]),
    );
    let log = case
        .host
        .block_on(RunLog::of(engine_of(&case).start(turn("Go."))));
    let steps = log
        .steps()
        .iter()
        .map(|step| format!("{} {}: {}", step.path, step.node.title, step.output));
    assert_eq!(
        Vec::from_iter(steps),
        [
            "1 WordCount: 0",
            "2 Twice: 2",
            "2/1 WordCount: 2",
            "2/2:1 WordCount: 2"
        ]
    );
    assert_eq!(log.steps()[0].warnings, ["The text is blank."]);
}

#[test]
fn a_registered_node_gets_the_checks_of_its_fields() {
    let cases = [
        (
            json!({ "type": "WordCount" }),
            "node 1, field text: this field is required",
        ),
        (count("{agent2Output}"), "agent2Output"),
        (
            json!({ "type": "Twice", "workflow": "Absent" }),
            "no workflow named \"Absent\"",
        ),
        (
            json!({ "type": "WordCount", "text": "a", "txet": "b" }),
            "txet",
        ),
        (
            json!({ "type": "WordCuont" }),
            "Did you mean \"WordCount\"?",
        ),
    ];
    for (node, expected) in cases {
        let found = problems(&engine_of(&Case::workflow(json!([node]))));
        assert!(found.iter().any(|it| it.contains(expected)), "{found:?}");
    }
    let sound = Case::workflow(json!([count("{chat_user_prompt_last_one}")]));
    let found = problems(&engine_of(&sound));
    assert!(
        !found.iter().any(|it| it.contains("Main.json")),
        "{found:?}"
    );
}

#[test]
fn a_registration_belongs_to_one_engine_and_outlasts_a_change_of_files() {
    let case = Case::workflow(json!([count("a b")]));
    let plain = case.engine();
    let reply = |engine: &Engine| outcome(&run(&case, engine, turn("Go.")));
    let is_unknown = |engine: &Engine| reply(engine).unwrap_err().contains("no node type");
    assert!(is_unknown(&plain));

    let mut extended = plain.clone();
    extended.register(&WORD_COUNT);
    assert_eq!(reply(&extended), Ok("2".to_owned()));
    assert_eq!(
        reply(&extended.with_files(case.files.clone())),
        Ok("2".to_owned())
    );
    assert!(is_unknown(&plain));
}

#[test]
fn a_registered_type_replaces_a_built_in_one() {
    const REPLACEMENTS: &[NodeType] = &[
        NodeType::new::<WordCount>("StaticResponse", ""),
        NodeType::new::<WordCount>("PythonModule", ""),
    ];
    for node_type in REPLACEMENTS {
        let case = Case::workflow(json!([{ "type": node_type.name, "text": "a b" }]));
        let mut engine = case.engine();
        engine.register(node_type);
        assert_eq!(
            outcome(&run(&case, &engine, turn("Go."))),
            Ok("2".to_owned())
        );
    }
}
