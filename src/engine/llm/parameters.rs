//! The parameters of a request: a preset, fitted to the server that is called.

use serde_json::{Map, Value, json};

use super::Backend;
use crate::engine::Result;
use crate::engine::config::fields::{fields, key};
use crate::engine::config::{FileKind, Profile, Typed};

pub type Object = Map<String, Value>;

/// Stands for a null that is sent, since a real null removes its key.
const SENT_NULL: &str = "__wilmer_null__";
/// In objects under these keys, nulls and empty objects have a meaning.
const OPAQUE_KEYS: [&str; 2] = ["json_schema", "grammar"];
const TEMPLATE_ARGUMENTS: &str = "chat_template_kwargs";
const THINKING_MODE: &str = "thinkingMode";
const OFF_WORDS: [&str; 6] = ["off", "false", "no", "0", "none", "disabled"];

fields! {
    /// All that counts of an endpoint which is named as a preset.
    struct Donor {
        /// Samplers under their common names.
        samplers: Typed<Object> = key("presetSamplers"),
    }
}

pub fn build(
    profile: &Profile,
    backend: &Backend,
    preset: &str,
    max_tokens: i64,
    warnings: &mut Vec<String>,
) -> Result<Object> {
    let (endpoint, api_type) = (&backend.endpoint, &backend.api_type);
    let file = |name: &str| -> Result<Object> {
        match name {
            "" => Ok(Object::new()),
            name => Ok(profile.preset(api_type, name)?.0.clone()),
        }
    };
    let mut parameters = match samplers_of(profile, preset)? {
        Some(samplers) => translate(samplers, backend, warnings),
        None => file(preset)?,
    };
    merge(&mut parameters, file(&endpoint.appended_preset)?);

    let limits = [
        (&api_type.max_tokens_key, Some(Value::from(max_tokens))),
        (
            &api_type.context_size_key,
            endpoint.context_size.map(Value::from),
        ),
    ];
    for (key, limit) in limits {
        let wanted = !key.is_empty() && parameters.get(key) != Some(&Value::Null);
        if let Some(limit) = limit.filter(|_| wanted) {
            parameters.insert(key.clone(), limit);
        }
    }
    prune(&mut parameters);
    Ok(parameters)
}

/// The samplers of the endpoint `name`, if there is one and it has any.
fn samplers_of(profile: &Profile, name: &str) -> Result<Option<Object>> {
    if name.is_empty() {
        return Ok(None);
    }
    let paths = [profile.endpoint_path(name)];
    if profile.config.text(&paths[0]).is_none() {
        return Ok(None);
    }
    let donor = profile
        .config
        .load::<Donor>(FileKind::Endpoint, name, &paths)?;
    Ok(Some(donor.samplers.0.clone()).filter(|samplers| !samplers.is_empty()))
}

/// Gives samplers the names that the server knows them by.
fn translate(mut samplers: Object, backend: &Backend, warnings: &mut Vec<String>) -> Object {
    let api_type = &backend.api_type;
    let thinking = samplers.shift_remove(THINKING_MODE);
    let arguments = if api_type.supports_template_arguments {
        samplers.shift_remove(TEMPLATE_ARGUMENTS)
    } else {
        None
    };

    let (mut parameters, mut dropped) = (Object::new(), Vec::new());
    for (key, value) in samplers {
        match api_type.sampler_names.get(&key) {
            Some(name) => parameters.extend([(name.clone(), value)]),
            None => dropped.push(key),
        }
    }
    if !dropped.is_empty() {
        warnings.push(format!(
            "Left out, because the API type of endpoint \"{}\" does not take them: {}.",
            backend.name,
            dropped.join(", ")
        ));
    }

    if let Some(value) = thinking.and_then(|mode| thinking_value(&mode, &api_type.thinking.mode)) {
        match (
            &api_type.thinking.field,
            api_type.thinking.location.as_str(),
        ) {
            (field, _) if field.is_empty() => {}
            (field, TEMPLATE_ARGUMENTS) => {
                merge_key(&mut parameters, TEMPLATE_ARGUMENTS, json!({ field: value }));
            }
            (field, _) => merge_key(&mut parameters, field, value),
        }
    }
    if let Some(arguments) = arguments {
        merge_key(&mut parameters, TEMPLATE_ARGUMENTS, arguments);
    }
    parameters
}

/// What a `thinkingMode` becomes for a server whose switch is of the kind `switch`.
fn thinking_value(mode: &Value, switch: &str) -> Option<Value> {
    let word = match mode {
        Value::String(word) => word.trim().to_lowercase(),
        Value::Bool(_) | Value::Number(_) => mode.to_string(),
        _ => return None,
    };
    let on = !OFF_WORDS.contains(&word.as_str());
    match (switch, word.as_str()) {
        ("bool", _) => Some(on.into()),
        ("effort", "low" | "high") => Some(word.into()),
        ("effort", _) if on => Some("medium".into()),
        _ => None,
    }
}

fn merge(target: &mut Object, over: Object) {
    for (key, value) in over {
        merge_key(target, &key, value);
    }
}

/// Two objects merge deeply. Otherwise the new value wins.
fn merge_key(target: &mut Object, key: &str, value: Value) {
    match (target.entry(key).or_insert(Value::Null), value) {
        (Value::Object(old), Value::Object(new)) => merge(old, new),
        (old, new) => *old = new,
    }
}

/// Drops nulls, and the objects that are then empty.
fn prune(object: &mut Object) {
    object.retain(|key, value| match value {
        Value::Null => false,
        Value::Object(inner) if !OPAQUE_KEYS.contains(&key.as_str()) => {
            prune(inner);
            !inner.is_empty()
        }
        Value::String(text) if text == SENT_NULL => {
            *value = Value::Null;
            true
        }
        _ => true,
    });
}
