//! Templates in both syntaxes, through `Template`, `convert` and `python`.

mod convert;
mod jinja;
mod limits;
mod manual;
mod plain;
mod properties;
mod python;

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;
use tabloom::engine::Result;
use tabloom::engine::template::{Filled, LazyList, Scope, Syntax, Template, Variable};

/// The variables in variables.json, and a log of what a template asked for.
struct Sample {
    values: Value,
    asked: Rc<RefCell<Vec<String>>>,
}

struct Messages(Value, Rc<RefCell<Vec<String>>>);

impl Sample {
    fn new() -> Rc<Self> {
        Self::of(serde_json::from_str(include_str!("variables.json")).unwrap())
    }

    fn of(values: Value) -> Rc<Self> {
        let asked = Rc::default();
        Rc::new(Self { values, asked })
    }

    fn fill(self: &Rc<Self>, source: &str, syntax: Syntax) -> Result<Filled> {
        Template::parse(source, syntax)?.fill(self.clone())
    }
}

impl Scope for Sample {
    fn get(&self, name: &str) -> Option<Variable> {
        let value = self.values.get(name)?.clone();
        self.asked.borrow_mut().push(name.to_owned());
        Some(match value {
            _ if name == "messages" => Variable::List(Rc::new(Messages(value, self.asked.clone()))),
            Value::String(text) if name.starts_with("agent") => Variable::Text(text.into()),
            Value::String(text) => Variable::Authored(Template::plain(&text)),
            other => Variable::Json(Rc::new(other)),
        })
    }
}

impl LazyList for Messages {
    fn length(&self) -> usize {
        self.0.as_array().unwrap().len()
    }

    fn item(&self, index: usize) -> Option<Value> {
        self.1.borrow_mut().push(format!("message {index}"));
        self.0.get(index).cloned()
    }
}

fn fill(source: &str, syntax: Syntax) -> Result<Filled> {
    Sample::new().fill(source, syntax)
}

/// Each span's name and text.
fn marked(filled: &Filled) -> Vec<(&str, &str)> {
    let spans = filled.spans.iter();
    spans
        .map(|span| (span.name.as_str(), &filled.text[span.range.clone()]))
        .collect()
}

/// Each variable that a template names, and where its name starts.
fn named(source: &str, syntax: Syntax) -> Vec<String> {
    let spans = Template::parse(source, syntax).unwrap().variables();
    let describe = |span: tabloom::engine::template::Span| {
        assert_eq!(source[span.range.clone()], span.name);
        format!("{}@{}", span.name, span.range.start)
    };
    spans.into_iter().map(describe).collect()
}
