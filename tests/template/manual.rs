//! Runs the examples in docs/templates.md.

use tabloom::engine::template::Syntax::{Jinja, Plain};

use crate::Sample;

const MANUAL: &str = include_str!("../../docs/templates.md");

#[test]
fn the_examples_give_what_the_manual_says() {
    let (_, rest) = MANUAL.split_once("```json").unwrap();
    let (variables, rest) = rest.split_once("```").unwrap();
    let sample = Sample::of(serde_json::from_str(variables).unwrap());
    for (heading, syntax) in [
        ("| plain template |", Plain),
        ("| Jinja2 template |", Jinja),
    ] {
        let table = rest.lines().skip_while(|line| !line.starts_with(heading));
        let rows: Vec<_> = table.skip(2).take_while(|line| !line.is_empty()).collect();
        assert!(!rows.is_empty(), "no table starts with {heading}");
        for row in rows {
            let row = row.replace("\\|", "|");
            let cells: Vec<_> = row.split('`').collect();
            assert_eq!(sample.fill(cells[1], syntax).unwrap().text, cells[3]);
        }
    }
}
