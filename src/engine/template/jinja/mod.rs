//! Jinja2 templates, on minijinja.
//!
//! minijinja parses and runs them. This module adds what it leaves to its user: Python's printing,
//! filters and methods, variables that are computed on first use, spans, and bounds on memory.

mod arguments;
mod container_methods;
mod containers;
mod environment;
mod filters;
mod format;
mod methods;
mod numbers;
mod output;
mod print;
mod rewrite;
pub mod tokens;
mod values;

use std::rc::Rc;

use minijinja::machinery::{self, Token};
use minijinja::{Environment, ErrorKind as Fault};
use xxhash_rust::xxh64::xxh64;

use self::environment::is_global;
use self::output::Output;
use self::rewrite::Rewritten;
use self::values::Context;
use super::{Compiled, Filled, Scope, Span};
use crate::engine::limits::{JINJA_FUEL, JSON_DEPTH};
use crate::engine::text::with_unix_line_ends;
use crate::engine::{Error, ErrorKind, Position, Result};

pub use self::environment::VARIABLE_FILTER;

const NAME: &str = "template";

/// The result of a step that minijinja calls.
type Outcome<T = minijinja::Value> = Result<T, minijinja::Error>;

pub struct Program {
    /// The shared environment, with this one template compiled into it.
    environment: Environment<'static>,
    /// The source, with `\n` as its only line end.
    source: String,
    rewritten: Rewritten,
}

impl Program {
    pub fn compile(source: &str) -> Result<Self> {
        // Jinja2 reads `\r\n` and `\r` in a template as `\n`.
        let source = with_unix_line_ends(source);
        let rewritten = Rewritten::new(&source, &tokens::checked(&source)?);
        let mut environment = environment::shared();
        environment
            .add_template_owned(NAME, rewritten.text.clone())
            .map_err(|error| explain(&error, &source, &|at| rewritten.origin(at)))?;
        Ok(Self {
            environment,
            source,
            rewritten,
        })
    }
}

impl Compiled for Program {
    fn fill(&self, scope: Rc<dyn Scope>) -> Result<Filled> {
        let output = Output::default();
        let seed = xxh64(self.source.as_bytes(), scope.seed());
        let context = Context::new_value(scope, output.clone(), seed);
        let template = self.environment.get_template(NAME);
        let outcome = template.and_then(|it| it.render_captured_to(context, output.clone()));
        outcome.map_err(|error| explain(&error, &self.source, &|at| self.rewritten.origin(at)))?;
        Ok(output.finish(&self.rewritten.expressions))
    }

    fn variables(&self, source: &str) -> Vec<Span> {
        let template = self.environment.get_template(NAME);
        let free = template.map(|it| it.undeclared_variables(false));
        let free = free.unwrap_or_default();
        let tokens = tokens::of(source);
        let span = |window: &[tokens::Placed]| {
            let (name, range) = match window {
                [(Token::Dot | Token::Pipe | Token::Ident("is"), _), ..] => return None,
                [_, _, (Token::Assign, _), ..] => return None,
                [_, (Token::Ident(name), range), ..]
                    if free.contains(*name) && !is_global(name) =>
                {
                    (name, range.clone())
                }
                [
                    _,
                    (Token::Str(name), quoted),
                    (Token::Pipe, _),
                    (Token::Ident(VARIABLE_FILTER), _),
                ] => (name, quoted.start + 1..quoted.end - 1),
                _ => return None,
            };
            let name = (*name).to_owned();
            Some(Span { name, range })
        };
        let windows = (0..tokens.len()).map(|start| &tokens[start..tokens.len().min(start + 4)]);
        windows.filter_map(span).collect()
    }
}

fn check_syntax(source: &str) -> Result<()> {
    let parsed = machinery::parse(source, NAME, Default::default());
    parsed
        .map(drop)
        .map_err(|error| explain(&error, source, &|at| at))
}

/// `origin` maps an offset in the text that minijinja read to one in `source`.
fn explain(error: &minijinja::Error, source: &str, origin: &dyn Fn(usize) -> usize) -> Error {
    let explained = passed_limit(error).unwrap_or_else(|| {
        let detail = error.detail().map(str::to_owned);
        let detail = detail.unwrap_or_else(|| error.kind().to_string());
        let cause = match error.kind() {
            Fault::SyntaxError | Fault::BadEscape => format!("this is not valid Jinja2: {detail}."),
            _ => format!("the Jinja2 template failed: {detail}."),
        };
        Error::new(ErrorKind::Template, cause)
    });
    match (error.range(), error.line()) {
        (Some(range), _) => explained.at(Position::of(source, origin(range.start))),
        (None, Some(line)) => explained.at(Position { line, column: 1 }),
        (None, None) => explained,
    }
}

fn passed_limit(error: &minijinja::Error) -> Option<Error> {
    let detail = error.detail().unwrap_or_default();
    let cause = match error.kind() {
        Fault::OutOfFuel => format!(
            "the template needs more than the limit of Jinja2 work ({JINJA_FUEL} steps). \
             Use shorter loops or less text."
        ),
        _ if detail.contains("recursion limit") => {
            "the template passes the limit on nested blocks, brackets and macro calls.".to_owned()
        }
        Fault::WriteFailure => return super::check_length(usize::MAX).err(),
        _ if detail.starts_with("repeated") => return super::check_length(usize::MAX).err(),
        _ => return std::error::Error::source(error)?.downcast_ref().cloned(),
    };
    Some(Error::new(ErrorKind::Limit, cause))
}

fn invalid(detail: impl Into<String>) -> minijinja::Error {
    minijinja::Error::new(Fault::InvalidOperation, detail.into())
}

/// Carries one of the engine's errors through minijinja.
fn carried(error: Error) -> minijinja::Error {
    minijinja::Error::from(Fault::InvalidOperation).with_source(error)
}

fn check_length(bytes: usize) -> Outcome<()> {
    super::check_length(bytes).map_err(carried)
}

fn check_depth(depth: usize) -> Outcome<()> {
    if depth <= JSON_DEPTH {
        return Ok(());
    }
    let cause = format!("a list or object is nested deeper than the limit of {JSON_DEPTH}.");
    Err(carried(Error::new(ErrorKind::Limit, cause)))
}
