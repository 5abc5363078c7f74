//! A step as the playground opens it.

use serde_json::Value;

use super::Trace;
use super::keeping::gone;
use super::source::{Source, workflow_in};
use crate::app::editor::{NODES, Part, nodes};
use crate::app::playground::{NodeAsRun, Opening, RealValues};
use crate::app::setup::json_file::Object;
use crate::engine::Result;
use crate::engine::config::Files;
use crate::engine::log::Step;
use crate::engine::run::Turn;
use crate::engine::variables::agent_number;

impl Trace {
    /// A step's node with the values that it had. `turn` brings the conversation.
    pub fn opening(&self, step: &Step, turn: Turn) -> Opening {
        Opening {
            user: self.workflow.user.clone(),
            file: step.node.file.clone(),
            number: step.path.number().unwrap_or_default(),
            values: Some(RealValues {
                messages: turn.messages,
                outputs: self.outputs_before(step).collect(),
                inputs: step.node.inputs.clone(),
                now: self.clock(),
                discussion_id: turn.discussion_id,
                silent: step.node.silent,
                unlabelled: turn.unlabelled,
            }),
        }
    }

    /// The same with the templates that ran, whatever has become of the node in `files`.
    pub(crate) fn node_as_run(&self, step: &Step, turn: Turn, files: &Files) -> Result<NodeAsRun> {
        let (mut opening, file) = (self.opening(step, turn), &step.node.file);
        let numbers = self.numbers(file, files);
        let json = workflow_in(files, &numbers.list);
        let mut workflow = Part::Root.read(&json);
        take_printed_values(&mut workflow, step);
        for (name, value) in self.loop_variables(step) {
            let name = numbers.renumber(name.into());
            workflow.insert(name.as_str().unwrap_or_default().to_owned(), value);
        }

        let number_now = numbers.now(opening.number);
        let list = match number_now {
            Some(number) => {
                let mut node = Part::Node(number).read(&json);
                self.overlay(&mut node, step, &|value| numbers.renumber(value));
                let mut list = nodes(&json).to_vec();
                list.splice(number - 1..number, [node.into()]);
                let outputs = &mut opening.values.get_or_insert_default().outputs;
                for (then, output) in std::mem::take(outputs) {
                    let name = numbers.output_name(then);
                    match agent_number(&name, "Output").filter(|now| *now < number) {
                        Some(now) => _ = outputs.insert(now, output),
                        None => _ = workflow.insert(name, Value::from(&*output)),
                    }
                }
                (opening.file, opening.number) = (numbers.list.clone(), number);
                list
            }
            None => {
                let sources = self.sources_as_run(file);
                let sources = sources.ok_or_else(|| gone(file, &step.node.title))?;
                sources.into_iter().map(|it| it.fields.into()).collect()
            }
        };
        workflow.insert(NODES.to_owned(), list.into());
        Ok(NodeAsRun {
            opening,
            workflow: Value::Object(workflow).to_string(),
            is_in_file: number_now.is_some(),
        })
    }

    /// Gives `node` the fields that the step ran with, as far as they are known.
    fn overlay(&self, node: &mut Object, step: &Step, renumber: &dyn Fn(Value) -> Value) {
        let index = step.path.number().unwrap_or_default().wrapping_sub(1);
        let sources = self.sources.get(&step.node.file);
        if let Some(Source { fields, .. }) = sources.and_then(|sources| sources.get(index)) {
            node.retain(|key, value| fields.contains_key(key) || !Source::keeps(key, value));
            for (key, value) in fields {
                node.insert(key.clone(), renumber(value.clone()));
            }
        }
        for fix in self.fixes.iter().filter(|fix| fix.reaches(step)) {
            node.insert(fix.key.clone(), renumber(fix.after.as_str().into()));
        }
    }
}

/// Custom variables may be secret, so a trace has only the values that its prompts printed. A
/// variable that is a template itself stays one.
fn take_printed_values(variables: &mut Object, step: &Step) {
    if step.shortened.requests {
        return;
    }
    let requests = step.calls.iter().map(|call| &call.request);
    for filled in requests.flat_map(|it| [&it.system_prompt, &it.prompt]) {
        for span in &filled.spans {
            if let Some(Value::String(value)) = variables.get_mut(&span.name)
                && let Some(printed) = filled.text.get(span.range.clone())
                && !value.contains('{')
            {
                printed.clone_into(value);
            }
        }
    }
}
