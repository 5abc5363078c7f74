//! The types that a value can have where nothing declares one, and changes between them.

use serde_json::{Value, json};

use crate::engine::config::parse_json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    Text,
    Number,
    Switch,
    List,
    Group,
    Nothing,
}

impl ValueType {
    pub const ALL: [Self; 6] = [
        Self::Text,
        Self::Number,
        Self::Switch,
        Self::List,
        Self::Group,
        Self::Nothing,
    ];

    pub fn of(value: &Value) -> Self {
        match value {
            Value::String(_) => Self::Text,
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Switch,
            Value::Array(_) => Self::List,
            Value::Object(_) => Self::Group,
            Value::Null => Self::Nothing,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Text => "Text",
            Self::Number => "Number",
            Self::Switch => "Switch",
            Self::List => "List",
            Self::Group => "Group",
            Self::Nothing => "Empty",
        }
    }

    /// `value` as one of this type. None if that would lose some of it.
    pub fn convert(self, value: &Value) -> Option<Value> {
        let written = value.as_str().and_then(|text| parse_json(text).ok());
        let mut ready = [Some(value), written.as_ref()].into_iter().flatten();
        if let Some(ready) = ready.find(|it| Self::of(it) == self) {
            return Some(ready.clone());
        }
        if [Value::Null, json!(""), json!([]), json!({})].contains(value) {
            return Some(self.blank());
        }
        match (self, value) {
            (Self::Text, _) => Some(value.to_string().into()),
            (Self::Number, Value::Bool(on)) => Some(u8::from(*on).into()),
            (Self::Switch, _) if *value == 0 || *value == 1 => Some((*value == 1).into()),
            (Self::List, _) => Some(json!([value])),
            (Self::Group, _) => Some(json!({ "": value })),
            _ => None,
        }
    }

    fn blank(self) -> Value {
        match self {
            Self::Text => json!(""),
            Self::Number => json!(0),
            Self::Switch => json!(false),
            Self::List => json!([]),
            Self::Group => json!({}),
            Self::Nothing => Value::Null,
        }
    }
}
