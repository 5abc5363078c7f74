//! Values as Python writes them, since workflows are written against that.

use std::fmt::Write;

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Number, Value};

use crate::engine::limits::JSON_DEPTH;

/// What `urllib` escapes in a URL.
pub(crate) const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// A string as it is; anything else as Python's `str` gives it.
pub fn print(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => written(other, &PYTHON),
    }
}

/// One line of JSON with `, ` and `: ` as separators, and non-ASCII escaped.
pub fn spaced_json(value: &Value) -> String {
    written(value, &JSON)
}

/// [`spaced_json`] of JSON text, whose integers keep their digits however many there are.
///
/// Of duplicate keys the last wins.
pub fn respace_json(json: &str) -> serde_json::Result<String> {
    let valid: &RawValue = serde_json::from_str(json)?;
    respace(&mut valid.get(), 0)
}

/// The shortest digits that read back as `number`: `2.5`, `100.0`, `1e-05`, `1.5e+16`.
pub fn float_form(number: f64) -> String {
    // serde_json's printer is linked anyway, and Rust's own would add 17 KB to the page's first download.
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let text = match serde_json::Number::from_f64(number.abs()) {
        Some(size) => size.to_string(),
        None if number.is_nan() => return "nan".to_owned(),
        None => "inf".to_owned(),
    };
    // It takes an exponent one place later than Python.
    if let Some((first, rest)) = text
        .strip_prefix("0.0000")
        .and_then(|it| it.split_at_checked(1))
    {
        let point = if rest.is_empty() { "" } else { "." };
        return format!("{sign}{first}{point}{rest}e-05");
    }
    match text.split_once('e') {
        None => format!("{sign}{text}"),
        Some((digits, exponent)) => match exponent.strip_prefix('-') {
            Some(exponent) => format!("{sign}{digits}e-{exponent:0>2}"),
            None => format!("{sign}{digits}e+{}", exponent.trim_start_matches('+')),
        },
    }
}

/// How Python's literals and JSON differ.
pub(super) struct Notation {
    pub null: &'static str,
    pub yes: &'static str,
    pub no: &'static str,
    pub float: fn(f64) -> String,
    pub quote: fn(&mut String, &str),
}

pub(super) const PYTHON: Notation = Notation {
    null: "None",
    yes: "True",
    no: "False",
    float: float_form,
    quote: python_string,
};

pub(super) const JSON: Notation = Notation {
    null: "null",
    yes: "true",
    no: "false",
    float: json_float,
    quote: json_string,
};

fn written(value: &Value, notation: &Notation) -> String {
    let mut out = String::new();
    write_value(&mut out, value, notation);
    out
}

fn write_value(out: &mut String, value: &Value, notation: &Notation) {
    match value {
        Value::Null => out.push_str(notation.null),
        Value::Bool(true) => out.push_str(notation.yes),
        Value::Bool(false) => out.push_str(notation.no),
        Value::Number(number) => out.push_str(&number_form(number, notation)),
        Value::String(text) => (notation.quote)(out, text),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                start_item(out, index, None, notation);
                write_value(out, item, notation);
            }
            out.push(']');
        }
        Value::Object(entries) => {
            out.push('{');
            for (index, (key, item)) in entries.iter().enumerate() {
                start_item(out, index, Some(key), notation);
                write_value(out, item, notation);
            }
            out.push('}');
        }
    }
}

/// Takes the first value off `rest`, which is valid JSON. Each byte is parsed once, at any depth.
fn respace(rest: &mut &str, depth: usize) -> serde_json::Result<String> {
    let is_list = take_mark(rest, '[');
    if !is_list && !take_mark(rest, '{') {
        return respace_scalar(rest);
    }
    if depth >= JSON_DEPTH {
        let message = format!("JSON is nested deeper than the limit of {JSON_DEPTH}");
        return Err(serde_json::Error::custom(message));
    }
    let (open, close) = if is_list { ('[', ']') } else { ('{', '}') };
    let (mut items, mut entries) = (Vec::new(), IndexMap::new());
    while !take_mark(rest, close) {
        let first = respace(rest, depth + 1)?;
        if take_mark(rest, ':') {
            entries.insert(first, respace(rest, depth + 1)?);
        } else {
            items.push(first);
        }
        take_mark(rest, ',');
    }
    items.extend(entries.into_iter().map(|(key, item)| key + ": " + &item));
    Ok(format!("{open}{}{close}", items.join(", ")))
}

/// Skips white space, and then `mark` if that comes next.
fn take_mark(rest: &mut &str, mark: char) -> bool {
    let trimmed = rest.trim_start();
    let after = trimmed.strip_prefix(mark);
    *rest = after.unwrap_or(trimmed);
    after.is_some()
}

fn respace_scalar(rest: &mut &str) -> serde_json::Result<String> {
    let json = <&RawValue>::deserialize(&mut Deserializer::from_str(rest))?.get();
    *rest = rest.strip_prefix(json).unwrap_or_default();
    Ok(match json.bytes().next() {
        Some(b'"') => spaced_json(&Value::String(serde_json::from_str(json)?)),
        Some(b'-' | b'0'..=b'9') if json.contains(['.', 'e', 'E']) => {
            json_float(json.parse().map_err(serde_json::Error::custom)?)
        }
        _ => json.to_owned(),
    })
}

fn start_item(out: &mut String, index: usize, key: Option<&str>, notation: &Notation) {
    if index > 0 {
        out.push_str(", ");
    }
    if let Some(key) = key {
        (notation.quote)(out, key);
        out.push_str(": ");
    }
}

fn number_form(number: &Number, notation: &Notation) -> String {
    let float = number.as_f64().filter(|_| number.is_f64());
    float.map_or_else(|| number.to_string(), notation.float)
}

fn json_float(number: f64) -> String {
    float_form(number)
        .replace("inf", "Infinity")
        .replace("nan", "NaN")
}

fn json_string(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            ' '..='~' => out.push(c),
            _ => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    let _ = write!(out, "\\u{unit:04x}");
                }
            }
        }
    }
    out.push('"');
}

fn python_string(out: &mut String, text: &str) {
    let needs_double = text.contains('\'') && !text.contains('"');
    let quote = if needs_double { '"' } else { '\'' };
    out.push(quote);
    for c in text.chars() {
        if c == quote || matches!(c, '\\' | '\n' | '\r' | '\t') {
            out.extend(c.escape_default());
        } else if is_printable(c) {
            out.push(c);
        } else {
            let _ = match u32::from(c) {
                code @ ..0x100 => write!(out, "\\x{code:02x}"),
                code @ ..0x1_0000 => write!(out, "\\u{code:04x}"),
                code => write!(out, "\\U{code:08x}"),
            };
        }
    }
    out.push(quote);
}

fn is_printable(c: char) -> bool {
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    // Rust escapes the same characters as Python, and a combining mark too if it comes first.
    c.is_alphanumeric() || String::from_iter([' ', c]).escape_debug().count() == 2
}
