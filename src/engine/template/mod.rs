//! Templates in two syntaxes: `{name}` placeholders, and Jinja2.
//!
//! A template is parsed once. Filling it in never awaits, and asks only for the variables it uses.

mod brackets;
mod composed;
mod convert;
mod jinja;
mod literals;
mod plain;
pub mod python;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::brackets::Bracket;
pub(crate) use self::composed::{Composed, Handling, Inserted, Origin};
pub use self::convert::convert;
pub(crate) use self::convert::jinja_expression;
pub(crate) use self::literals::Literals;
use super::parts::{self, split};
use super::{Result, limits};

type Compiler = fn(&str) -> Result<Rc<dyn Compiled>>;

split!(extras, pub(super) jinja_compiler: Compiler = |source| Ok(Rc::new(jinja::Program::compile(source)?)));

/// The syntax of a template.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Syntax {
    /// `{name}` placeholders.
    #[default]
    Plain,
    /// Jinja2.
    Jinja,
}

/// A parsed text with variables. Cheap to clone.
#[derive(Clone, Default)]
pub struct Template {
    source: Rc<str>,
    body: Body,
}

#[derive(Clone)]
enum Body {
    Plain(Rc<plain::Parts>),
    Jinja(Rc<dyn Compiled>),
}

/// A Jinja2 template. As a trait object, so that only [`jinja_compiler`] links Jinja2 in.
pub(super) trait Compiled {
    fn fill(&self, scope: Rc<dyn Scope>) -> Result<Filled>;

    /// Each use of a name that the template reads without having set it.
    fn variables(&self, source: &str) -> Vec<Span>;
}

impl Default for Body {
    fn default() -> Self {
        Self::Plain(Rc::default())
    }
}

/// The variables that a template can use.
pub trait Scope {
    /// None if there is no such variable.
    fn get(&self, name: &str) -> Option<Variable>;

    /// The list or object that the text of `name` spells, if Jinja2 is to loop over it. It still prints as that text.
    fn structure(&self, _name: &str) -> Option<Value> {
        None
    }

    /// Decides what Jinja2's `random` picks.
    fn seed(&self) -> u64 {
        0
    }
}

/// The value of a variable.
#[derive(Clone)]
pub enum Variable {
    /// Text that is never read as a template: messages, outputs, inputs.
    Text(Arc<str>),
    /// A custom or user-wide string. A plain template fills it in, one level deep.
    Authored(Template),
    /// Any other JSON value.
    Json(Rc<Value>),
    /// A list whose items are made only when they are used.
    List(Rc<dyn LazyList>),
}

/// A list whose items are made on demand.
pub trait LazyList {
    /// How many items it has.
    fn length(&self) -> usize;
    /// None past the end.
    fn item(&self, index: usize) -> Option<Value>;
}

/// A filled-in template.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Filled {
    /// The text, with the values in place.
    pub text: String,
    /// In order, and never overlapping.
    pub spans: Vec<Span>,
}

/// A text with no variables in it.
impl From<&str> for Filled {
    fn from(text: &str) -> Self {
        let (text, spans) = (text.to_owned(), Vec::new());
        Self { text, spans }
    }
}

/// The bytes of a text that belong to one variable or printed expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(
    test,
    derive(ts_rs::TS),
    ts(type = "{ name: string, start: number, end: number }")
)]
pub struct Span {
    /// The variable's name, or the expression.
    pub name: String,
    /// The range of bytes.
    #[serde(flatten)]
    pub range: Range<usize>,
}

impl Template {
    /// Any text is a valid plain template.
    pub fn plain(source: &str) -> Self {
        Self {
            source: source.into(),
            body: Body::Plain(Rc::new(plain::Parts::parse(source))),
        }
    }

    /// Fails on a Jinja2 syntax error.
    pub fn parse(source: &str, syntax: Syntax) -> Result<Self> {
        Ok(match syntax {
            Syntax::Plain => Self::plain(source),
            Syntax::Jinja => Self {
                source: source.into(),
                body: Body::Jinja(parts::parser(jinja_compiler())?(source)?),
            },
        })
    }

    /// The text as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The syntax that it was parsed in.
    pub fn syntax(&self) -> Syntax {
        match self.body {
            Body::Plain(_) => Syntax::Plain,
            Body::Jinja(_) => Syntax::Jinja,
        }
    }

    /// Each use of a variable, with the place of its name in the source.
    ///
    /// This may miss some, so it serves checks and suggestions, never scheduling.
    pub fn variables(&self) -> Vec<Span> {
        match &self.body {
            Body::Plain(parts) => parts.variables(&self.source),
            Body::Jinja(program) => program.variables(&self.source),
        }
    }

    /// Fills it in from `scope`. A node calls [`NodeContext::fill`](crate::NodeContext::fill) instead.
    pub fn fill(&self, scope: Rc<dyn Scope>) -> Result<Filled> {
        match &self.body {
            Body::Plain(parts) => parts.fill(&self.source, &*scope),
            Body::Jinja(program) => program.fill(scope),
        }
    }

    /// As a plain template fills in a custom string: those that it names stay as they are written.
    pub(crate) fn fill_as_variable(&self, scope: &dyn Scope) -> Result<Filled> {
        match &self.body {
            Body::Plain(parts) => {
                parts.fill_with(&self.source, scope, &|inner| Ok(inner.source().into()))
            }
            Body::Jinja(_) => Ok(self.source().into()),
        }
    }
}

fn check_length(bytes: usize) -> Result<()> {
    limits::check_size("the filled-in template", bytes, limits::TEXT_BYTES)
}
