//! Keeps the reference in step with the descriptions of fields, and runs the manual's workflows.

use std::path::{Path, PathBuf};
use std::{env, fs};

use futures::StreamExt;
use tabloom::app::form::{FormField, Layout, NodeKind};
use tabloom::app::setup::{Edits, HOME_USER, Server, servers};
use tabloom::app::suggestions::Suggestion;
use tabloom::engine::Engine;
use tabloom::engine::config::Shape;
use tabloom::engine::config::fields::FieldKind;
use tabloom::engine::event::RunEventKind;
use tabloom::engine::nodes::{NODE_TYPES, NodeType};

use crate::support::ScriptedHost;
use crate::turn;

const OPENING: &str = "<!-- generated: ";
const CLOSING: &str = "<!-- end -->";

fn page(name: &str) -> (PathBuf, String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs")
        .join(name);
    (path.clone(), fs::read_to_string(path).unwrap())
}

#[test]
fn the_reference_is_up_to_date() {
    for name in ["nodes.md", "configuration.md", "templates.md"] {
        let (path, text) = page(name);
        let (start, blocks) = text.split_once(OPENING).expect("a generated block");
        let mut fresh = start.to_owned();
        for block in blocks.split(OPENING) {
            let (topic, _) = block.split_once(" -->").unwrap();
            let (_, after) = block.split_once(CLOSING).unwrap();
            fresh += &format!(
                "{OPENING}{topic} -->\n\n{}\n{CLOSING}{after}",
                generate(topic)
            );
        }
        if env::var_os("TABLOOM_WRITE_DOCS").is_some() {
            fs::write(path, fresh).unwrap();
        } else {
            assert!(
                fresh == text,
                "docs/{name} is stale. Run TABLOOM_WRITE_DOCS=1 cargo test --test editor"
            );
        }
    }
}

#[test]
fn the_workflows_in_the_manual_have_no_problems_and_reply() {
    for name in ["workflows.md", "nodes.md"] {
        let (_, text) = page(name);
        let examples: Vec<_> = text.split("```json\n").skip(1).collect();
        assert!(!examples.is_empty(), "{name} has no example");
        for example in examples {
            let path = "Configs/Workflows/tabloom/Plain.json";
            let mut files = Edits::default().files();
            let address = "http://127.0.0.1:9001".into();
            servers::connect(
                &mut files,
                Server {
                    address,
                    ..Server::stand_in()
                },
            );
            files.insert(path, example.split_once("```").unwrap().0);
            let host = ScriptedHost::new();
            host.answer_with(|_| "An answer.".into());
            let engine = Engine::new(files, host.clone()).with_user(HOME_USER);
            assert_eq!(engine.check_file(None, path), [], "{name}");
            let events: Vec<_> = host.block_on(engine.start(turn("Hello.")).collect());
            let replied = events.iter().any(|event| {
                matches!(&event.kind, RunEventKind::Replied { answer, .. } if answer.text.contains("An answer."))
            });
            assert!(replied, "{name}: {:?}", events.last());
        }
    }
}

fn generate(topic: &str) -> String {
    match topic {
        "node index" => rows(
            "| group | in the editor | type | does |",
            NodeKind::all().iter().map(
                |NodeKind {
                     node_type,
                     label,
                     purpose,
                 }| {
                    let NodeType { name, about, .. } = node_type;
                    format!(
                        "| {purpose} | {label} | [{name}](#{}) | {about} |",
                        name.to_lowercase()
                    )
                },
            ),
        ),
        "node types" => NODE_TYPES
            .iter()
            .map(node_type)
            .collect::<Vec<_>>()
            .join("\n"),
        "every node" => table(own_and_shared(&NODE_TYPES[0]).1),
        "variables" => rows(
            "| variable | in the editor | holds |",
            Suggestion::built_in()
                .iter()
                .map(|it| format!("| `{}` | {} | {} |", it.name, it.label, it.help)),
        ),
        "category" => table(FormField::of_file(Shape::Routes)),
        "user" => table(FormField::of_file(Shape::User)),
        "endpoint" => table(FormField::of_file(Shape::Endpoint)),
        "API type" => table(FormField::of_file(Shape::ApiType)),
        "prompt template" => table(FormField::of_file(Shape::PromptTemplate)),
        "memory settings" => table(FormField::of_file(Shape::MemorySettings)),
        "compactor settings" => table(FormField::of_file(Shape::CompactorSettings)),
        _ => panic!("nothing generates {topic}"),
    }
}

fn node_type(node_type: &NodeType) -> String {
    let fields = match own_and_shared(node_type).0 {
        own if own.is_empty() => "It has no fields of its own.\n".to_owned(),
        own => table(own),
    };
    let NodeType { name, about, .. } = node_type;
    let kind = NodeKind::all()
        .into_iter()
        .find(|it| it.node_type.name == *name);
    let label = kind.map_or(*name, |it| it.label);
    format!("### {name}\n\n**{label}.** {about}\n\n{fields}")
}

fn own_and_shared(node_type: &NodeType) -> (Vec<FormField>, Vec<FormField>) {
    let mut own = FormField::of_node(node_type);
    let shared = own.split_off(node_type.own_fields().count());
    (own, shared)
}

fn table(fields: Vec<FormField>) -> String {
    let row = |described: FormField| {
        let field = described.field;
        let default = match field.default {
            _ if field.required => "required".to_owned(),
            Some(json) => format!("`{json}`"),
            None => String::new(),
        };
        let cells = [
            format!("`{}`", field.key),
            described.label.to_owned(),
            kind(&described),
            default,
            field.help.to_owned(),
        ];
        format!(
            "| {} |",
            cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
        )
    };
    rows(
        "| field | in the form | value | default | meaning |",
        fields.into_iter().map(row),
    )
}

fn rows(heading: &str, rows: impl Iterator<Item = String>) -> String {
    let rule = "| --- ".repeat(heading.matches('|').count() - 1);
    let rows: String = rows.map(|row| row + "\n").collect();
    format!("{heading}\n{rule}|\n{rows}")
}

fn kind(FormField { field, layout, .. }: &FormField) -> String {
    let kind = match field.kind {
        FieldKind::Text => "text".into(),
        FieldKind::Template | FieldKind::ReadPath => "template".into(),
        FieldKind::Switch => "true or false".into(),
        FieldKind::Integer => "whole number".into(),
        FieldKind::Number => "number".into(),
        FieldKind::Choice(words) => format!("`{}`", words.join("`, `")),
        FieldKind::Name(file) => format!("{} name", file.noun()),
        FieldKind::Texts => "list of texts".into(),
        FieldKind::Templates => "list of templates".into(),
        FieldKind::Json => match layout {
            Layout::Map(_) | Layout::Object(_) => "object".into(),
            Layout::List(_) => "list".into(),
            _ => "JSON".into(),
        },
    };
    kind + if field.early { " †" } else { "" }
}
