//! A Standard node with tools: offer them, run the calls, send the results, until the model answers in text.

use futures::future::LocalBoxFuture;
use futures::{FutureExt, TryFutureExt};

use super::{Question, Round, Standard};
use crate::engine::config::fields::{Extended, FieldRole, fields, key};
use crate::engine::config::{Early, FileKind};
use crate::engine::conversation::{Message, Role, ToolCall};
use crate::engine::llm::{Reply, Tools};
use crate::engine::nodes::tools::Toolbox;
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, keys};
use crate::engine::parts::{NotLoaded, split};
use crate::engine::template::Template;
use crate::engine::tools::ToolSource;
use crate::engine::{Error, Result};

const MAX_ROUNDS: &str = "maxToolRounds";
/// The remedy when a tool that the chat has added cannot be offered.
const TURN_IT_OFF: &str = "To go on without it, turn it off under Tools.";

pub(super) type StandardWithTools = Extended<Standard, ToolLoop>;

type Run = for<'a> fn(
    &'a StandardWithTools,
    &'a dyn NodeContext,
    Question<'a>,
    Vec<&'a ToolSource>,
) -> LocalBoxFuture<'a, Result<String>>;

split!(extras, tool_loop: Run = |it, node, question, sources| it.own.run(&it.base, node, question, sources).boxed_local());

fields! {
    pub(super) struct ToolLoop {
        /// What the model may call before it answers: MCP servers, workflows, documents and Python.
        #[label = "Tools"]
        sources: Vec<ToolSource> = key(keys::TOOLS).common() => FieldRole::Names(FileKind::Workflow),
        /// The most requests to the model. The last one offers no tools, so that it answers.
        #[label = "Most tool rounds"]
        max_rounds: Early<usize> = key(MAX_ROUNDS).or("8") => FieldRole::AtLeast(2.0),
    }
}

impl Behaviour for StandardWithTools {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.reads_messages = self.base.sends_history();
        self.own
            .sources
            .iter()
            .for_each(|it| declaration.offers(it));
    }

    fn always_fills(&self) -> Vec<&Template> {
        vec![&self.base.system_prompt, &self.base.prompt]
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        let question = Question {
            conversation: node.conversation(),
            responds: node.is_responder(),
            image: None,
            brackets: &[],
        };
        let of_chat = node.chat_tools().sources.iter().filter(|_| node.replies());
        let sources = Vec::from_iter(self.own.sources.iter().chain(of_chat));
        if question.continues_from(node).is_some() {
            continued(&self.base, node, question).boxed_local()
        } else if sources.is_empty() {
            self.base.ask(node, question).boxed_local()
        } else {
            let run = tool_loop().map_err(NotLoaded::into_error);
            run.and_then(move |run| run(self, node, question, sources))
                .boxed_local()
        }
    }
}

impl ToolLoop {
    async fn run(
        &self,
        standard: &Standard,
        node: &dyn NodeContext,
        question: Question<'_>,
        sources: Vec<&ToolSource>,
    ) -> Result<String> {
        let of_caller = standard.callers_tools(node);
        let callers_names = of_caller.map(Tools::names).unwrap_or_default();
        let toolbox = Toolbox::open(node, &sources, &callers_names).await;
        let toolbox = toolbox.map_err(|error| match self.sources.is_empty() {
            true => error.reworded(|cause| format!("{cause}\n{TURN_IT_OFF}")),
            false => error.in_field(keys::TOOLS),
        })?;
        let mut offered = of_caller.cloned().unwrap_or_default();
        offered.definitions.extend(toolbox.definitions());

        let (max_rounds, mut exchange) = (node.resolve(&self.max_rounds), Vec::new());
        // A schema would keep the model from calling, so it comes in a request of its own.
        let has_schema = !standard.schema.is_empty();
        let is_callers = |call: &ToolCall| {
            callers_names
                .iter()
                .any(|it| it.eq_ignore_ascii_case(&call.function.name))
        };
        for _ in 1..max_rounds {
            let round = Round {
                tools: Some(&offered),
                exchange: &exchange,
                offers_own_tools: true,
                is_draft: has_schema,
            };
            let answer = standard.send(node, &question, round).await?;
            if answer.tool_calls.is_empty() || answer.tool_calls.iter().any(is_callers) {
                match has_schema {
                    true => break,
                    false => return finish(node, answer, &is_callers),
                }
            }
            let results = toolbox.run(node, &answer.tool_calls).await?;
            let calls = answer.tool_calls.iter().zip(results);
            let results = Vec::from_iter(calls.map(|(call, result)| call.answered_by(&result)));
            exchange.push(calling(answer));
            exchange.extend(results);
        }
        let last = Round {
            tools: of_caller,
            exchange: &exchange,
            ..Round::default()
        };
        finish(
            node,
            standard.send(node, &question, last).await?,
            &is_callers,
        )
    }
}

/// A reply that has begun goes on as text, with the results that it had.
async fn continued(
    standard: &Standard,
    node: &dyn NodeContext,
    question: Question<'_>,
) -> Result<String> {
    let tool_calls = node.chat_tools().calls_so_far.clone();
    let so_far = (!tool_calls.is_empty()).then(|| Message {
        tool_calls,
        ..Message::new(Role::Assistant, "")
    });
    let round = Round {
        tools: standard.callers_tools(node),
        exchange: &so_far.map(|it| it.unfolded(true)).unwrap_or_default(),
        ..Round::default()
    };
    Ok(standard.send(node, &question, round).await?.text)
}

fn calling(mut answer: Reply) -> Message {
    (answer.tool_calls.iter_mut()).for_each(|call| call.function.make_sendable());
    Message {
        tool_calls: answer.tool_calls,
        ..Message::new(Role::Assistant, answer.text)
    }
}

/// The caller gets the calls of its own tools. No other is run any more.
fn finish(
    node: &dyn NodeContext,
    answer: Reply,
    is_callers: &dyn Fn(&ToolCall) -> bool,
) -> Result<String> {
    let (of_caller, not_run): (Vec<_>, Vec<_>) =
        answer.tool_calls.into_iter().partition(is_callers);
    node.pass_on_calls(&of_caller);
    let Some(call) = not_run.first() else {
        return Ok(answer.text);
    };
    let name = &call.function.name;
    if of_caller.is_empty() && answer.text.trim().is_empty() {
        let cause = format!(
            "the model gave no answer, and still called {name} in its last round. Raise {MAX_ROUNDS}, or tell it when to stop."
        );
        return Err(Error::config(cause).in_field(MAX_ROUNDS));
    }
    node.warn(format!(
        "The call of {name} in the model's last answer was not run."
    ));
    Ok(answer.text)
}
