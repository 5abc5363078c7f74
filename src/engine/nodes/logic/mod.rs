//! Nodes that calculate and decide.

mod condition;

use super::{Immediate, NodeType, Purpose};
use crate::engine::Result;
use crate::engine::config::fields::{fields, key};
use crate::engine::nodes::NodeContext;
use crate::engine::template::{Template, python};

pub const CONDITIONAL: NodeType =
    NodeType::new::<Conditional>("Conditional", "Gives TRUE or FALSE.")
        .called("Test a condition", Purpose::Flow);

fields! {
    pub struct Conditional {
        /// Comparisons joined by `AND` and `OR`. It is filled in first, and then parsed. A value between quotes is one string, whatever it holds.
        #[label = "Condition"]
        condition: Template = key("condition").common(),
    }
}

impl Immediate for Conditional {
    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let holds = condition::holds(&node.compose(&self.condition)?);
        Ok(if holds { "TRUE" } else { "FALSE" }.to_owned())
    }
}

pub const ARITHMETIC_PROCESSOR: NodeType = NodeType::new::<ArithmeticProcessor>(
    "ArithmeticProcessor",
    "Adds, subtracts, multiplies or divides two numbers.",
)
.called("Calculate", Purpose::Text);

fields! {
    pub struct ArithmeticProcessor {
        /// Two numbers with one of `+ - * /` between them. Anything else gives `-1`.
        #[label = "Calculation"]
        expression: Template = key("expression").common(),
    }
}

impl Immediate for ArithmeticProcessor {
    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let result = calculate(&node.fill(&self.expression)?);
        Ok(match result.unwrap_or(-1.0) {
            // Adding zero turns -0 into 0.
            whole if whole.fract() == 0.0 => format!("{:.0}", whole + 0.0),
            fraction => python::float_form(fraction),
        })
    }
}

fn calculate(expression: &str) -> Option<f64> {
    let (left, rest) = split_number(expression.trim())?;
    let (operator, rest) = rest.trim_start().split_at_checked(1)?;
    let (right, "") = split_number(rest.trim_start())? else {
        return None;
    };
    let result = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => return None,
    };
    result.is_finite().then_some(result)
}

/// The number that `text` starts with (`-`, digits, `.` and digits), and what follows it.
fn split_number(text: &str) -> Option<(f64, &str)> {
    fn after_digits(text: &str) -> Option<&str> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        (rest.len() < text.len()).then_some(rest)
    }
    let rest = after_digits(text.strip_prefix('-').unwrap_or(text))?;
    let rest = rest
        .strip_prefix('.')
        .and_then(after_digits)
        .unwrap_or(rest);
    let (number, _) = text.split_at(text.len() - rest.len());
    Some((number.parse().ok()?, rest))
}
