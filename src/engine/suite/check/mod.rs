//! Checks on a reply or on a step's output.

mod cell;
mod json;
mod list;
mod pattern;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

pub(super) use cell::{CheckCell, number};
pub(crate) use cell::{KINDS, Kind};
pub(super) use json::{Schema, json_values_in};
use pattern::Pattern;
use unicode_normalization::UnicodeNormalization;

use crate::engine::labels::Labels;
use crate::engine::template::{Literals, Syntax, Template, jinja_expression};
use crate::engine::text::with_unix_line_ends;

const DEFAULT_SIMILARITY: f64 = 0.8;

/// A check with its row's variables filled in.
pub(crate) struct Check {
    /// As it reads in this row.
    pub text: String,
    /// Of the sheet.
    pub column: usize,
    /// The number, path or title of the step whose output it checks. Default: the reply.
    pub step: Option<String>,
    pub(super) negated: bool,
    pub(super) test: Test,
}

pub(super) enum Test {
    Equals(String),
    StartsWith(String),
    /// The items are in lower case if `ignores_case`.
    Contains {
        items: Vec<String>,
        needs_all: bool,
        ignores_case: bool,
    },
    Regex(Rc<Pattern>),
    IsJson(Option<Rc<Schema>>),
    ContainsJson(Option<Rc<Schema>>),
    Levenshtein {
        value: String,
        most_edits: usize,
    },
    WordCount(RangeInclusive<usize>),
    /// The index among the labels of its column.
    Label(usize),
    /// Needs a call.
    Asked {
        question: Question,
        least_score: Option<f64>,
    },
}

/// What a model is asked about a text.
pub(super) enum Question {
    Similar(String),
    Rubric(String),
    Factuality(String),
}

impl Check {
    pub fn needs_call(&self) -> bool {
        matches!(self.test, Test::Asked { .. })
    }

    pub fn needs_embeddings(&self) -> bool {
        matches!(self.question(), Some(Question::Similar(_)))
    }

    pub(super) fn question(&self) -> Option<&Question> {
        match &self.test {
            Test::Asked { question, .. } => Some(question),
            _ => None,
        }
    }
}

/// Builds the checks of one sheet. What many rows share is compiled once.
pub(super) struct Checks {
    /// By column.
    pub labels: Vec<Labels>,
    templates: Cache<Template>,
    patterns: Cache<Rc<Pattern>>,
    schemas: Cache<Rc<Schema>>,
}

impl Checks {
    pub fn new(columns: usize) -> Self {
        Self {
            labels: (0..columns).map(|_| Labels::default()).collect(),
            templates: Cache(HashMap::new()),
            patterns: Cache(HashMap::new()),
            schemas: Cache(HashMap::new()),
        }
    }

    /// The error is a sentence that starts in lower case.
    pub fn build(
        &mut self,
        cell: &CheckCell,
        column: usize,
        step: Option<&str>,
        variables: &Literals,
    ) -> Result<Check, String> {
        let (test, value) = if let Kind::ContainsList {
            needs_all,
            ignores_case,
        } = cell.kind
        {
            let items = list::items(cell.value, &mut |item| self.fill(item, variables))?;
            let shown = items.join(", ");
            (contains(items, needs_all, ignores_case), shown)
        } else {
            let value = self.fill(cell.value, variables)?.trim().to_owned();
            (self.test(cell, value.clone(), column)?, value)
        };
        Ok(Check {
            text: cell.with_value(&value),
            column,
            step: step.map(str::to_owned),
            negated: cell.negated,
            test,
        })
    }

    fn test(&mut self, cell: &CheckCell, value: String, column: usize) -> Result<Test, String> {
        if value.is_empty() && cell.kind.needs_value() {
            return Err(match cell.value {
                "" => format!("{} needs a value after the colon.", cell.name),
                template => {
                    format!("{template} is empty in this row, so there is nothing to check.")
                }
            });
        }
        let mut schema = || match value.as_str() {
            "" => Ok(None),
            source => self
                .schemas
                .get(source, |it| Schema::compile(it).map(Rc::new))
                .map(Some),
        };
        let asked = |question, least_score: Option<f64>| match least_score {
            Some(score) if score > 1.0 => Err(format!("the threshold {score} is not from 0 to 1.")),
            _ => Ok(Test::Asked {
                question,
                least_score,
            }),
        };
        Ok(match cell.kind {
            Kind::Equals => Test::Equals(value),
            Kind::StartsWith => Test::StartsWith(value),
            Kind::Contains { ignores_case } | Kind::ContainsList { ignores_case, .. } => {
                contains(vec![value], true, ignores_case)
            }
            Kind::Regex => Test::Regex(
                self.patterns
                    .get(&value, |it| Pattern::compile(it).map(Rc::new))?,
            ),
            Kind::IsJson => Test::IsJson(schema()?),
            Kind::ContainsJson => Test::ContainsJson(schema()?),
            Kind::Levenshtein => Test::Levenshtein {
                value,
                most_edits: cell.number.unwrap_or_default() as usize,
            },
            Kind::WordCount => Test::WordCount(word_range(&value)?),
            Kind::Label => Test::Label(self.labels[column].add(&value).ok_or_else(|| {
                format!("the label \"{value}\" is only punctuation. Use equals for it.")
            })?),
            Kind::Similar => asked(
                Question::Similar(value),
                cell.number.or(Some(DEFAULT_SIMILARITY)),
            )?,
            Kind::Rubric => asked(Question::Rubric(value), cell.number)?,
            Kind::Factuality => asked(Question::Factuality(value), cell.number)?,
        })
    }

    fn fill(&mut self, source: &str, variables: &Literals) -> Result<String, String> {
        if !source.contains("{{") && !source.contains("{%") {
            return Ok(normalized(source));
        }
        let parse = |source: &str| {
            Template::parse(source, Syntax::Jinja).map_err(|it| it.cause().to_owned())
        };
        let filled = self
            .templates
            .get(&with_spelled_columns(source, variables), parse)?
            .fill(Rc::new(variables.clone()));
        Ok(normalized(
            &filled.map_err(|error| error.cause().to_owned())?.text,
        ))
    }
}

/// `{{Right answer}}` names a column, though it is no Jinja2.
fn with_spelled_columns(source: &str, variables: &Literals) -> String {
    let names = variables
        .iter()
        .map(|(name, _)| name)
        .filter(|name| name.contains(' '));
    names.fold(source.to_owned(), |source, name| {
        let spelled = format!("{{{{ {} }}}}", jinja_expression(name));
        source
            .replace(&format!("{{{{{name}}}}}"), &spelled)
            .replace(&format!("{{{{ {name} }}}}"), &spelled)
    })
}

struct Cache<T>(HashMap<String, Result<T, String>>);

impl<T: Clone> Cache<T> {
    fn get(&mut self, source: &str, make: fn(&str) -> Result<T, String>) -> Result<T, String> {
        self.0
            .entry(source.to_owned())
            .or_insert_with(|| make(source))
            .clone()
    }
}

/// With one form of line end and of Unicode.
pub(super) fn normalized(text: &str) -> String {
    let text = with_unix_line_ends(text);
    if text.is_ascii() {
        text
    } else {
        text.nfc().collect()
    }
}

fn contains(mut items: Vec<String>, needs_all: bool, ignores_case: bool) -> Test {
    if ignores_case {
        items
            .iter_mut()
            .for_each(|item| *item = item.to_lowercase());
    }
    Test::Contains {
        items,
        needs_all,
        ignores_case,
    }
}

fn word_range(value: &str) -> Result<RangeInclusive<usize>, String> {
    let (least, most) = value.split_once(['-', '–']).unwrap_or((value, value));
    match (least.trim().parse(), most.trim().parse()) {
        (Ok(least), Ok(most)) if least <= most => Ok(least..=most),
        _ => Err(format!(
            "\"{value}\" is not a number of words. Write it like 3 or 2-5."
        )),
    }
}
