//! The variables that a node's templates see. Each is computed only when it is used.

mod compose;
mod history;

use std::cell::Cell;
use std::rc::Rc;

use serde_json::{Value, json};

pub use crate::released::engine::run::variables::*;

use super::frame::Frame;
use crate::engine::config::Variables;
use crate::engine::conversation::{Conversation, time_since_last_message};
use crate::engine::nodes::VariableSettings;
use crate::engine::nodes::context::{HistoryView, Recipient};
use crate::engine::template::{Filled, LazyList, Scope, Syntax, Template, Variable};
use crate::engine::variables::DATES;
use crate::engine::{Error, Result};

pub(crate) struct NodeScope {
    frame: Rc<Frame>,
    index: usize,
    settings: Rc<VariableSettings>,
    recipient: Recipient,
    conversation: Conversation,
    /// Why a variable that was used has no value. It fails the filling-in afterwards.
    failure: Cell<Option<Error>>,
}

impl NodeScope {
    pub(super) fn new(frame: Rc<Frame>, index: usize, history: HistoryView) -> Rc<Self> {
        Rc::new(Self {
            frame,
            index,
            settings: history.settings,
            recipient: history.recipient,
            conversation: history.conversation,
            failure: Cell::new(None),
        })
    }

    pub fn fill(self: &Rc<Self>, template: &Template) -> Result<Filled> {
        self.counted(template.fill(self.clone()))
    }

    /// Fills in a prompt override. Plain placeholders that are unknown here are the child's.
    pub(super) fn fill_for_child(
        self: &Rc<Self>,
        template: &Template,
        child: Rc<Self>,
    ) -> Result<Filled> {
        if template.syntax() == Syntax::Jinja {
            return self.fill(template);
        }
        let filled = template.fill(Rc::new(FirstOf([self.clone(), child.clone()])));
        self.counted(child.unless_failed(filled))
    }

    pub(super) fn custom_variables(&self) -> &Variables {
        &self.frame.workflow.variables
    }

    fn counted(&self, filled: Result<Filled>) -> Result<Filled> {
        let filled = self.unless_failed(filled)?;
        self.frame.run.texts.count(filled.text.len())?;
        Ok(filled)
    }

    fn unless_failed(&self, filled: Result<Filled>) -> Result<Filled> {
        self.failure.take().map_or(filled, Err)
    }

    fn extra(&self, name: &str) -> Option<Variable> {
        let extra = &self.frame.invocation.extra_variables;
        let (_, value) = extra.iter().find(|(known, _)| *known == name)?;
        Some(value.clone())
    }

    fn about_conversation(&self, name: &str) -> Option<Variable> {
        let run = &self.frame.run;
        let discussion = run.discussion.as_deref();
        let text = match name {
            "messages" => return Some(Variable::List(Rc::new(self.conversation.clone()))),
            "Discussion_Id" => discussion.map(|d| d.id.clone()).unwrap_or_default(),
            "time_context_summary" => {
                time_since_last_message(self.conversation.messages(), &run.clock)
            }
            "current_chat_summary" => run
                .memory()
                .and_then(|it| Some(it.summary()?.text))
                .unwrap_or_default(),
            _ => self.history(name)?.unwrap_or_else(|error| {
                self.failure.set(Some(error));
                String::new()
            }),
        };
        Some(Variable::Text(text.into()))
    }

    fn date(&self, name: &str) -> Option<Variable> {
        let (_, format, _) = DATES.iter().find(|(known, ..)| *known == name)?;
        let clock = &self.frame.run.clock;
        let text = clock.local(clock.now).format(format).to_string();
        Some(Variable::Text(text.into()))
    }
}

/// When names clash, the first of these wins.
impl Scope for NodeScope {
    fn get(&self, name: &str) -> Option<Variable> {
        let frame = &self.frame;
        self.extra(name)
            .or_else(|| frame.output_before(self.index, name))
            .or_else(|| frame.input(name))
            .or_else(|| frame.of_loop(name))
            .or_else(|| self.about_conversation(name))
            .or_else(|| frame.test_scope(name)?.get(name))
            .or_else(|| frame.workflow.variables.get(name).cloned())
            .or_else(|| self.date(name))
            .or_else(|| frame.run.profile.user.variables.get(name).cloned())
    }

    fn structure(&self, name: &str) -> Option<Value> {
        self.frame.test_scope(name)?.structure(name)
    }

    /// From the turn's time, so that a preview, and a run that goes on from it, pick what it picked.
    fn seed(&self) -> u64 {
        let now = self.frame.run.clock.now.timestamp_millis();
        // Each round of a loop picks anew.
        let invocation = &self.frame.invocation;
        let later_round = invocation
            .previous
            .as_ref()
            .map_or(0, |_| invocation.round - 1);
        let place = ((later_round as u64) << 32) + self.index as u64;
        now.cast_unsigned().wrapping_add(place)
    }
}

struct FirstOf([Rc<NodeScope>; 2]);

impl Scope for FirstOf {
    fn get(&self, name: &str) -> Option<Variable> {
        self.0.iter().find_map(|scope| scope.get(name))
    }
}

impl LazyList for Conversation {
    fn length(&self) -> usize {
        self.messages().len()
    }

    fn item(&self, index: usize) -> Option<Value> {
        let message = self.seen(self.messages().get(index)?);
        let mut item = json!({"role": message.role, "content": message.content});
        if let Some(name) = message.name {
            item["name"] = name.into();
        }
        if !message.tool_calls.is_empty() {
            item["tool_calls"] = json!(message.tool_calls);
        }
        if let Some(id) = message.tool_call_id {
            item["tool_call_id"] = id.into();
        }
        Some(item)
    }
}
