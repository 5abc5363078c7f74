//! Values on their way from and to JavaScript.

use std::collections::BTreeMap;
use std::sync::Arc;

use js_sys::JSON;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_wasm_bindgen::{Serializer, preserve};
use wasm_bindgen::{JsError, JsValue};

use crate::browser::http::host_error;
use crate::engine::config::Files;
use crate::engine::conversation::Message;
use crate::engine::openai::parse_messages;
use crate::engine::run::{NodePath, Replay, Target, Turn};
use crate::engine::state::Snapshot;

pub fn from_js<T: DeserializeOwned>(value: JsValue, what: &str) -> Result<T, JsError> {
    serde_wasm_bindgen::from_value(value).map_err(|error| JsError::new(&format!("{what}: {error}")))
}

/// Maps become plain objects, so that the result survives `JSON.stringify`.
pub fn to_js<T: Serialize + ?Sized>(value: &T) -> Result<JsValue, JsError> {
    Ok(value.serialize(&Serializer::json_compatible())?)
}

#[derive(Deserialize)]
pub struct EngineOptions {
    pub files: Files,
    pub user: Option<String>,
    #[serde(default, with = "preserve")]
    pub fetch: JsValue,
    #[serde(default, with = "preserve")]
    pub now: JsValue,
    pub state: Option<Snapshot>,
}

/// Those of `run` and of `preview`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunOptions {
    workflow: Option<String>,
    folder: Option<String>,
    #[serde(deserialize_with = "messages")]
    messages: Vec<Message>,
    discussion_id: Option<String>,
    inputs: Option<Vec<Arc<str>>>,
    outputs: Option<BTreeMap<NodePath, Arc<str>>>,
    #[serde(default, with = "preserve")]
    node: JsValue,
    #[serde(default, with = "preserve")]
    pub signal: JsValue,
    #[serde(default, with = "preserve")]
    pub on_event: JsValue,
}

/// By way of JSON text, since following an object that holds itself would overflow the stack.
fn messages<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Message>, D::Error> {
    let messages: JsValue = preserve::deserialize(deserializer)?;
    let json = JSON::stringify(&messages).map_err(|thrown| D::Error::custom(host_error(thrown)))?;
    parse_messages(json.as_string().unwrap_or_default().as_bytes()).map_err(D::Error::custom)
}

impl RunOptions {
    pub fn node_path(&self) -> crate::engine::Result<NodePath> {
        match self.node.as_string() {
            Some(path) => path.parse(),
            None => Ok(NodePath::top(self.node.as_f64().unwrap_or(1.0) as usize)),
        }
    }

    pub fn into_turn(self) -> Turn {
        let folder = self.folder.unwrap_or_default();
        Turn {
            target: self
                .workflow
                .map_or(Target::UserDefault, |name| Target::Workflow {
                    folder,
                    name,
                }),
            messages: self.messages,
            discussion_id: self.discussion_id,
            inputs: self.inputs.unwrap_or_default(),
            replay: Replay {
                outputs: self.outputs.unwrap_or_default(),
                ..Replay::default()
            },
            ..Turn::default()
        }
    }
}
