//! Compares a value with what a case expects, and says where they first part.

use std::collections::BTreeSet;

use serde_json::Value;

const MATCHERS: [&str; 3] = ["$includes", "$excludes", "$subset"];

/// One line for each difference. `None` is a field that is not there.
pub fn differences(expected: Option<&Value>, actual: Option<&Value>, path: &str) -> Vec<String> {
    match (expected, actual) {
        _ if expected == actual => Vec::new(),
        (Some(matcher), _) if MATCHERS.iter().any(|key| matcher.get(key).is_some()) => {
            mismatches(matcher, actual, path)
        }
        (Some(Value::Number(a)), Some(Value::Number(b))) if a.as_f64() == b.as_f64() => Vec::new(),
        (Some(Value::String(a)), Some(Value::String(b))) => vec![first_difference(a, b, path)],
        (Some(Value::Object(a)), Some(Value::Object(b))) => {
            BTreeSet::from_iter(a.keys().chain(b.keys()))
                .into_iter()
                .flat_map(|key| differences(a.get(key), b.get(key), &format!("{path}.{key}")))
                .collect()
        }
        (Some(Value::Array(a)), Some(Value::Array(b))) => (0..a.len().max(b.len()))
            .flat_map(|at| differences(a.get(at), b.get(at), &format!("{path}.{at}")))
            .collect(),
        _ => vec![format!(
            "{path}: expected {}, got {}",
            show(expected),
            show(actual)
        )],
    }
}

pub fn show(value: Option<&Value>) -> String {
    value.map_or("nothing".into(), |value| {
        value.to_string().chars().take(300).collect()
    })
}

fn first_difference(expected: &str, actual: &str, path: &str) -> String {
    let at = expected
        .chars()
        .zip(actual.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let around = |text: &str| String::from_iter(text.chars().skip(at.saturating_sub(40)).take(120));
    format!(
        "{path}, at character {at}: expected {:?}, got {:?}",
        around(expected),
        around(actual)
    )
}

fn mismatches(matcher: &Value, actual: Option<&Value>, path: &str) -> Vec<String> {
    let text = match actual {
        Some(Value::String(text)) => text.clone(),
        other => other.map(Value::to_string).unwrap_or_default(),
    };
    let mut found = Vec::new();
    for (key, wanted, fault) in [
        ("$includes", true, "is not in"),
        ("$excludes", false, "must not be in"),
    ] {
        for part in matcher[key].as_array().into_iter().flatten() {
            if text.contains(part.as_str().expect("a text to look for")) != wanted {
                found.push(format!("{path}: {part} {fault} {}", show(actual)));
            }
        }
    }
    for (key, value) in matcher["$subset"].as_object().into_iter().flatten() {
        let field = actual.and_then(|actual| match key.parse::<usize>() {
            Ok(index) if actual.is_array() => actual.get(index),
            _ => actual.get(key),
        });
        found.extend(differences(Some(value), field, &format!("{path}.{key}")));
    }
    found
}
