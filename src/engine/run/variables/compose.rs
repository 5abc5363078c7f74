//! Fills in a template, and finds out where each of its values came from.

use std::rc::Rc;

use super::NodeScope;
use crate::engine::Result;
use crate::engine::template::{
    Composed, Filled, Handling, Inserted, Origin, Span, Syntax, Template, Variable,
};
use crate::engine::variables::{agent_number, holds_messages, previous_number};

impl NodeScope {
    pub fn compose(self: &Rc<Self>, template: &Template) -> Result<Composed> {
        let Filled { text, spans } = self.fill(template)?;
        let is_jinja = template.syntax() == Syntax::Jinja;
        let of_locals = Handling::within(template.source());
        let mut values = Vec::new();
        for Span { name, range } in spans.into_iter().filter(|it| !it.range.is_empty()) {
            let (start, origin) = (range.start, self.origin(&name));
            let handling = match origin {
                _ if !is_jinja => Handling::None,
                // Its expression stands in a `set`.
                Origin::Other if is_local(&name) => of_locals,
                _ => Handling::of(&name),
            };
            values.push(Inserted {
                range,
                origin,
                handling,
            });
            if let (false, Some(Variable::Authored(inner))) = (is_jinja, self.custom(&name)) {
                let spans = inner.fill_as_variable(&**self)?.spans.into_iter();
                values.extend(spans.filter(|it| !it.range.is_empty()).map(|it| Inserted {
                    range: start + it.range.start..start + it.range.end,
                    origin: self.origin(&it.name),
                    handling: Handling::None,
                }));
            }
        }
        Ok(Composed { text, values })
    }

    /// `name` is a placeholder's, or a Jinja2 expression.
    fn origin(&self, name: &str) -> Origin {
        let mut words = name.split(|c| !is_name_part(c));
        let first = words.clone().find(|word| !word.is_empty());
        if words.any(is_conversation) {
            Origin::Conversation
        } else if self.custom(name).or_else(|| self.custom(first?)).is_some() {
            Origin::Author
        } else {
            Origin::Other
        }
    }

    fn custom(&self, name: &str) -> Option<&Variable> {
        let user_wide = || self.frame.run.profile.user.variables.get(name);
        let custom = self.custom_variables().get(name).or_else(user_wide);
        custom.filter(|_| self.frame.test_scope(name).is_none())
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

fn is_conversation(name: &str) -> bool {
    let starts = ["chat_system_", "templated_"];
    holds_messages(name) || starts.iter().any(|start| name.starts_with(start))
}

fn is_local(expression: &str) -> bool {
    let is_agent = |ending| agent_number(expression, ending).is_some();
    expression.chars().all(is_name_part)
        && !is_agent("Output")
        && !is_agent("Input")
        && previous_number(expression).is_none()
}
