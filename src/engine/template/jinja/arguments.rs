//! Arguments as Python binds them: by position or by name. One that is left out is undefined.

use minijinja::Value;
use minijinja::value::{Kwargs, ValueKind};

use super::{Outcome, invalid};

pub fn positional<const N: usize>(args: &[Value]) -> [Value; N] {
    std::array::from_fn(|index| args.get(index).cloned().unwrap_or_default())
}

pub fn bind<const N: usize>(args: &[Value], names: [&str; N]) -> Outcome<[Value; N]> {
    Ok(positional(&in_order(args, &names)?))
}

fn in_order(args: &[Value], names: &[&str]) -> Outcome<Vec<Value>> {
    let (mut values, named) = match args.split_last() {
        Some((last, rest)) if last.is_kwargs() => (rest.to_vec(), last.clone()),
        _ => (args.to_vec(), Value::UNDEFINED),
    };
    if values.len() > names.len() {
        return Err(invalid("there are too many arguments"));
    }
    let named = Kwargs::try_from(named)?;
    for name in &names[values.len()..] {
        let value = named.has(name).then(|| named.get(name)).transpose()?;
        values.push(value.unwrap_or_default());
    }
    named.assert_all_used()?;
    Ok(values)
}

/// For those of minijinja's filters that take their options by name only.
pub fn by_name(args: &[Value], names: &[&str]) -> Outcome<(Value, Kwargs)> {
    let mut values = names.iter().copied().zip(in_order(args, names)?);
    let subject = values.next().map(|(_, value)| value).unwrap_or_default();
    let option = |(name, value): (_, Value)| match name {
        "reverse" | "case_sensitive" => Some((name, value.is_true().into())),
        "attribute" if value.is_integer() => Some((name, value.to_string().into())),
        _ => given(&value).map(|value| (name, value.clone())),
    };
    Ok((subject, values.filter_map(option).collect()))
}

/// `None` for an argument that is left out or `none`.
pub fn given(value: &Value) -> Option<&Value> {
    (!value.is_undefined() && !value.is_none()).then_some(value)
}

pub fn or(value: Value, default: impl Into<Value>) -> Value {
    if value.is_undefined() {
        default.into()
    } else {
        value
    }
}

pub fn string(value: &Value) -> Outcome<&str> {
    value.as_str().ok_or_else(|| mismatch("a string", value))
}

pub fn optional_string(value: &Value) -> Outcome<Option<&str>> {
    given(value).map(string).transpose()
}

pub fn whole(value: &Value, default: i64) -> Outcome<i64> {
    let read = |value: &Value| {
        let number = value.as_i64();
        number.ok_or_else(|| mismatch("a whole number", value))
    };
    given(value).map_or(Ok(default), read)
}

/// A width or a length, where less than zero is zero.
pub fn size(value: &Value, default: i64) -> Outcome<usize> {
    Ok(whole(value, default)?.clamp(0, i32::MAX.into()) as usize)
}

/// How often to do something, where less than zero or nothing is without end.
pub fn at_most(value: &Value) -> Outcome<usize> {
    Ok(usize::try_from(whole(value, -1)?).unwrap_or(usize::MAX))
}

fn mismatch(expected: &str, value: &Value) -> minijinja::Error {
    match value.kind() {
        ValueKind::Undefined => invalid(format!("{expected} is missing or undefined")),
        kind => invalid(format!("expected {expected}, not a value of type {kind}")),
    }
}
