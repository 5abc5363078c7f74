//! What a list of workflows shows of each one. It reads a file's JSON and parses no node, so that
//! the page's first download need not hold the node types.

use serde_json::{Map, Value};

use crate::engine::nodes::keys;
use crate::engine::variables::agent_number;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Synopsis {
    /// Empty if the file has none.
    pub description: String,
    /// Whether its own nodes name an `agent<N>Input`, which only a calling workflow can fill.
    pub needs_inputs: bool,
}

impl Synopsis {
    pub fn of(workflow: &Value) -> Self {
        let nodes = workflow.get(keys::NODES).unwrap_or(workflow);
        let description = workflow.get(keys::DESCRIPTION).and_then(Value::as_str);
        let names_input = |name: &str| {
            let variable = workflow.get(name).filter(|_| name != keys::NODES);
            is_input(name) || variable.is_some_and(|value| names_any(value, &is_input))
        };
        Self {
            description: description.unwrap_or_default().trim().to_owned(),
            needs_inputs: nodes.is_array() && names_any(nodes, &names_input),
        }
    }
}

fn is_input(name: &str) -> bool {
    agent_number(name, "Input").is_some()
}

/// Whether a template in `json` has a name that `is_sought`, in either syntax.
fn names_any(json: &Value, is_sought: &dyn Fn(&str) -> bool) -> bool {
    match json {
        Value::String(text) => names_in_braces(text).any(is_sought),
        Value::Array(items) => items.iter().any(|item| names_any(item, is_sought)),
        Value::Object(object) => own_fields(object).any(|field| names_any(field, is_sought)),
        _ => false,
    }
}

fn names_in_braces(text: &str) -> impl Iterator<Item = &str> {
    let enclosed = text.split('{').skip(1);
    let enclosed = enclosed.filter_map(|rest| Some(rest.split_once('}')?.0));
    enclosed.flat_map(|inside| inside.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
}

/// Without the lists of inner nodes and the end of a loop, whose inputs come from the node that holds them.
fn own_fields(object: &Map<String, Value>) -> impl Iterator<Item = &Value> {
    let is_own = |(key, value): &(&String, &Value)| {
        *key != keys::UNTIL && !(value.is_array() && keys::LISTS.contains(&key.as_str()))
    };
    object.iter().filter(is_own).map(|(_, value)| value)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_workflow_needs_the_inputs_that_its_own_nodes_name() {
        let inner = json!([{ "prompt": "{agent1Input}" }]);
        let cases = [
            (json!([{ "prompt": "Fix {agent1Input}" }]), true),
            (
                json!({ "nodes": [{ "endpointName": "{agent12Input}" }] }),
                true,
            ),
            (json!([{ "prompt": "{{ agent2Input | upper }}" }]), true),
            (
                json!([{ "prompt": "{% if agent1Input %}a{% endif %}" }]),
                true,
            ),
            (json!([{ "scoped_variables": ["{agent1Input}"] }]), true),
            (
                json!({ "task": "{agent1Input}", "nodes": [{ "prompt": "{task}" }] }),
                true,
            ),
            (
                json!({ "task": "{agent1Input}", "nodes": [{ "prompt": "task" }] }),
                false,
            ),
            (
                json!([{ "prompt": "{agent1Output} {my_agent1Input} {nodes}" }]),
                false,
            ),
            (
                json!([{ "title": "Passes agent1Input on", "prompt": "{a} agent1Input" }]),
                false,
            ),
            (json!([{ "type": "Repeat", "nodes": inner }]), false),
            (
                json!([{ "branches": [{ "nodes": inner }], "otherwise": inner }]),
                false,
            ),
            (
                json!([{ "key": "{agent1Input}", "otherwise": inner }]),
                true,
            ),
            (json!({ "prompt": "{agent1Input}" }), false),
            (json!(null), false),
        ];
        for (workflow, needs_inputs) in cases {
            assert_eq!(
                super::Synopsis::of(&workflow).needs_inputs,
                needs_inputs,
                "{workflow}"
            );
        }
    }

    #[test]
    fn only_a_text_is_a_description() {
        let cases = [
            (json!({ "description": " Sorts mail.\n" }), "Sorts mail."),
            (json!({ "description": ["Sorts mail."] }), ""),
            (json!([{ "description": "A node's." }]), ""),
        ];
        for (workflow, description) in cases {
            assert_eq!(super::Synopsis::of(&workflow).description, description);
        }
    }
}
