//! Converts a field's JSON value to and from its control's text. No typed text is ever refused:
//! what does not fit the field is kept as a string, and the checks say what is wrong with it.

use serde_json::{Number, Value};

use crate::app::setup::json_file::Object;
use crate::engine::Error;
use crate::engine::config::fields::{FieldKind, FieldValue, Reader, key};
use crate::engine::config::parse_json;
use crate::engine::nodes::keys;
use crate::engine::template::Syntax;

/// Sets a key where it stands, or adds it at the end. Without a value the key is removed.
pub fn set(object: &mut Object, key: &str, value: Option<Value>) {
    match value {
        Some(value) => object.insert(key.to_owned(), value),
        None => object.shift_remove(key),
    };
}

/// Whether nothing has been typed or added to it.
pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_object().is_some_and(Object::is_empty)
}

/// Whether the control for a key that nothing describes is more than a line.
pub fn needs_room(value: &Value) -> bool {
    !value.is_null() && matches!(kind_of(value), FieldKind::Template | FieldKind::Json)
}

/// The control for a key that nothing describes.
pub fn kind_of(value: &Value) -> FieldKind {
    match value {
        Value::Bool(_) => FieldKind::Switch,
        Value::Number(_) => FieldKind::Number,
        Value::String(text) if text.len() > 80 => FieldKind::Template,
        Value::String(_) => FieldKind::Text,
        _ => FieldKind::Json,
    }
}

pub fn to_text(kind: FieldKind, value: &Value) -> String {
    match (kind, value) {
        (_, Value::Null) => String::new(),
        (FieldKind::Text, Value::String(text)) => escape(text),
        (FieldKind::Json, Value::String(text)) if parse_json(text).is_ok() => value.to_string(),
        (_, Value::String(text)) => text.clone(),
        (FieldKind::Json, value) => format!("{value:#}"),
        (_, value) => value.to_string(),
    }
}

/// Null for a number or JSON that is left blank.
pub fn from_text(kind: FieldKind, text: &str) -> Value {
    match kind {
        FieldKind::Integer | FieldKind::Number | FieldKind::Json if text.trim().is_empty() => {
            Value::Null
        }
        FieldKind::Integer | FieldKind::Number => {
            let number = text.trim().parse::<Number>();
            number.map_or_else(|_| text.into(), Value::Number)
        }
        FieldKind::Json => parse_json(text).unwrap_or_else(|_| text.into()),
        FieldKind::Text => unescape(text).into(),
        _ => text.into(),
    }
}

/// Why the text of a JSON control is kept as a string for now.
pub fn json_error(text: &str) -> Option<Error> {
    parse_json(text).err().filter(|_| !text.trim().is_empty())
}

/// Whether the engine reads the value as on.
pub fn is_on(value: &Value) -> bool {
    let object = Object::new();
    let mut reader = Reader::new(&object, Syntax::Plain);
    bool::parse(value, &key(""), &mut reader).unwrap_or_default()
}

/// The syntax of a node's templates.
pub fn syntax_of(node: &Object) -> Syntax {
    if node.get(keys::JINJA2).is_some_and(is_on) {
        Syntax::Jinja
    } else {
        Syntax::Plain
    }
}

/// The items of a list field. Any other value is a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        value => std::slice::from_ref(value),
    }
}

const ESCAPES: [(char, char); 4] = [('\\', '\\'), ('\n', 'n'), ('\r', 'r'), ('\t', 't')];

/// Delimiters and affixes are mostly line breaks, which a one-line box could not show.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match ESCAPES.iter().find(|(raw, _)| *raw == c) {
            Some((_, letter)) => escaped.extend(['\\', *letter]),
            None => escaped.push(c),
        }
    }
    escaped
}

fn unescape(text: &str) -> String {
    let (mut raw, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        let follows = |(_, letter): &&(char, char)| c == '\\' && chars.next_if_eq(letter).is_some();
        raw.push(ESCAPES.iter().find(follows).map_or(c, |(raw, _)| *raw));
    }
    raw
}
