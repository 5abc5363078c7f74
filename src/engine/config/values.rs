//! How each type of field is read.

use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::fields::{Field, FieldKind, FieldValue, Mentioned, Reader, Structure, expected};
use crate::engine::template::{Scope, Template, python};
use crate::engine::{Error, Result};

impl FieldValue for String {
    const KIND: FieldKind = FieldKind::Text;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => python::print(value),
            _ => return Err(expected("text", value)),
        };
        if let (FieldKind::Name(kind), false) = (field.kind, text.is_empty()) {
            reader.mention(field, Mentioned::File(kind, text.clone()));
        }
        Ok(text)
    }
}

impl FieldValue for bool {
    const KIND: FieldKind = FieldKind::Switch;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        match value {
            Value::Bool(on) => Ok(*on),
            Value::Number(number) => Ok(number.as_f64() != Some(0.0)),
            Value::String(text) => {
                Ok(["true", "1", "yes", "on"].contains(&text.trim().to_lowercase().as_str()))
            }
            _ => Err(expected("true or false", value)),
        }
    }
}

impl FieldValue for i64 {
    const KIND: FieldKind = FieldKind::Integer;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        let number = match value {
            Value::String(text) => Self::from_text(text),
            _ => value.as_f64().map(|number| number as i64),
        };
        number.ok_or_else(|| expected("a whole number", value))
    }
}

/// A count. One below zero reads as zero.
impl FieldValue for usize {
    const KIND: FieldKind = FieldKind::Integer;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        i64::parse(value, field, reader).map(count)
    }
}

fn count(number: i64) -> usize {
    usize::try_from(number.max(0)).unwrap_or(usize::MAX)
}

impl FieldValue for f64 {
    const KIND: FieldKind = FieldKind::Number;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        let number = value.as_f64().or_else(|| Self::from_text(value.as_str()?));
        number.ok_or_else(|| expected("a number", value))
    }
}

/// A time above zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Seconds(pub Duration);

impl Seconds {
    pub fn new(seconds: f64) -> Result<Self> {
        if seconds > 0.0 {
            return Ok(Self(
                Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
            ));
        }
        Err(Error::config("expected a number of seconds above 0."))
    }
}

impl FieldValue for Seconds {
    const KIND: FieldKind = FieldKind::Number;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        Self::new(f64::parse(value, field, reader)?)
    }
}

/// A value that is no string is printed first.
impl FieldValue for Template {
    const KIND: FieldKind = FieldKind::Template;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let template = Template::parse(&python::print(value), reader.syntax)?;
        reader.mention(field, Mentioned::Template(template.clone()));
        if field.kind == FieldKind::ReadPath {
            reader.mention(field, Mentioned::ReadPath(template.clone()));
        }
        Ok(template)
    }
}

impl FieldValue for Vec<Template> {
    const KIND: FieldKind = FieldKind::Templates;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let items = value.as_array().ok_or_else(|| expected("a list", value))?;
        let parse = |item| <Template as FieldValue>::parse(item, field, reader);
        items.iter().map(parse).collect()
    }
}

/// One string is a list of one. Items that are not strings are left out.
impl FieldValue for Vec<String> {
    const KIND: FieldKind = FieldKind::Texts;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        let items = match value {
            Value::Array(items) => items.as_slice(),
            Value::String(_) => std::slice::from_ref(value),
            _ => return Err(expected("a list of texts", value)),
        };
        Ok(items
            .iter()
            .filter_map(Value::as_str)
            .map(Into::into)
            .collect())
    }
}

/// An object, in the order of the file. Null values are left out, except that a template prints them.
impl<T: FieldValue> FieldValue for IndexMap<String, T> {
    const KIND: FieldKind = FieldKind::Json;
    const STRUCTURE: Structure = Structure::Map(T::KIND, &T::STRUCTURE);

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let object = value
            .as_object()
            .ok_or_else(|| expected("an object", value))?;
        object
            .iter()
            .filter(|(_, value)| !value.is_null() || T::KIND == FieldKind::Template)
            .map(|(key, value)| Ok((key.clone(), T::parse(value, field, reader)?)))
            .collect()
    }
}

impl<T: FieldValue> FieldValue for Option<T> {
    const KIND: FieldKind = T::KIND;
    const EARLY: bool = T::EARLY;
    const STRUCTURE: Structure = T::STRUCTURE;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        T::parse(value, field, reader).map(Some)
    }
}

/// One of the words that its field lists, in any case.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choice(pub &'static str);

impl FieldValue for Choice {
    const KIND: FieldKind = FieldKind::Choice(&[]);

    fn parse(value: &Value, field: &Field, _: &mut Reader) -> Result<Self> {
        let FieldKind::Choice(words) = field.kind else {
            return Ok(Self::default());
        };
        let given = value.as_str().unwrap_or_default().trim();
        let word = words.iter().find(|word| word.eq_ignore_ascii_case(given));
        word.map(|word| Self(word))
            .ok_or_else(|| expected(&format!("one of {}", words.join(", ")), value))
    }
}

/// Any value as text, for a field in which a wrong word is no error.
#[derive(Clone, Debug, Default)]
pub struct Printed(pub String);

impl FieldValue for Printed {
    const KIND: FieldKind = FieldKind::Text;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        Ok(Self(python::print(value)))
    }
}

/// A field with a structure of its own, read by serde.
#[derive(Clone, Debug, Default)]
pub struct Typed<T>(pub T);

impl<T: DeserializeOwned> FieldValue for Typed<T> {
    const KIND: FieldKind = FieldKind::Json;

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        T::deserialize(value)
            .map(Self)
            .map_err(|error| Error::config(format!("{error}.")))
    }
}

/// How far the token estimate, which errs high, is trusted: budgets are scaled up by this factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EstimationLevel(f64);

impl EstimationLevel {
    /// Rounds down.
    pub fn scale(self, tokens: usize) -> usize {
        (tokens as f64 * self.0) as usize
    }
}

impl Default for EstimationLevel {
    fn default() -> Self {
        Self(1.0)
    }
}

impl FieldValue for EstimationLevel {
    const KIND: FieldKind =
        FieldKind::Choice(&["conservative", "balanced", "aggressive", "xaggressive"]);

    fn parse(value: &Value, _: &Field, _: &mut Reader) -> Result<Self> {
        let level = value.as_str().unwrap_or_default().trim().to_lowercase();
        Ok(Self(match level.as_str() {
            "balanced" => 1.25,
            "aggressive" => 1.5,
            "xaggressive" => 1.85,
            _ => 1.0,
        }))
    }
}

/// A value that may be written with plain placeholders, for custom variables and inputs.
#[derive(Clone, Default)]
pub struct Early<T> {
    text: Option<Template>,
    /// The value, unless `text` gives one.
    otherwise: T,
}

impl<T: FromText + Clone> Early<T> {
    /// The value, with its placeholders filled in from `scope`.
    pub fn resolve(&self, scope: Rc<dyn Scope>) -> T {
        let filled = self.text.as_ref().and_then(|text| text.fill(scope).ok());
        filled
            .and_then(|filled| T::from_text(&filled.text))
            .unwrap_or_else(|| self.otherwise.clone())
    }
}

impl Early<String> {
    /// With its placeholders.
    pub fn as_written(&self) -> &str {
        &self.otherwise
    }
}

impl<T: FieldValue + Default> FieldValue for Early<T> {
    const KIND: FieldKind = T::KIND;
    const EARLY: bool = true;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        let text = value.as_str().map(Template::plain);
        if let (FieldKind::Integer, Some(text)) = (T::KIND, &text) {
            reader.mention(field, Mentioned::Number(text.clone()));
        }
        let otherwise = match T::parse(value, field, reader) {
            Ok(value) => value,
            Err(error) if text.is_none() => return Err(error),
            Err(_) => match field.default_value() {
                Some(default) => T::parse(&default, field, reader)?,
                None => T::default(),
            },
        };
        Ok(Self { text, otherwise })
    }
}

/// A value that an early field can give once it is filled in.
pub trait FromText: Sized {
    /// None if `text` is no such value.
    fn from_text(text: &str) -> Option<Self>;
}

impl FromText for String {
    fn from_text(text: &str) -> Option<Self> {
        Some(text.to_owned())
    }
}

impl FromText for i64 {
    fn from_text(text: &str) -> Option<Self> {
        text.trim().parse().ok()
    }
}

impl FromText for usize {
    fn from_text(text: &str) -> Option<Self> {
        i64::from_text(text).map(count)
    }
}

impl FromText for f64 {
    fn from_text(text: &str) -> Option<Self> {
        text.trim().parse().ok().filter(|n: &f64| n.is_finite())
    }
}
