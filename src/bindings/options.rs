//! The options of the constructor, of `run` and of `preview`. A bad one is named, with what it takes.

use std::collections::BTreeMap;
use std::sync::Arc;

use js_sys::{Array, Function, JSON, Object, Reflect};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsError, JsValue};
use web_sys::AbortSignal;

use super::tools::OAuth;
use crate::browser::http::host_error;
use crate::engine::config::Files;
use crate::engine::conversation::Message;
use crate::engine::event::NodePath;
use crate::engine::openai::parse_messages;
use crate::engine::run::{Replay, Snapshot, Target, Turn};

const FILES: &str = "an object of strings by path (JSON.stringify a file that is an object)";
const MESSAGES: &str = "an array of messages, such as [{ role: 'user', content: 'Hello.' }]";
const NODE: &str = "a node's number, or a path such as '3/1'";
const OAUTH: &str = "an object with the string `redirectUrl` and the function `authorize`";
const OUTPUTS: &str = "an object of strings by node path, such as { '1': 'text' }";

#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EngineOptions {
    /// Texts by path. `Configs/…` is configuration; any other path is a workspace file.
    #[cfg_attr(test, ts(type = "Record<string, string>"))]
    pub files: Files,
    /// The file in `Configs/Users`. Default: the one that `_current-user.json` names.
    #[cfg_attr(test, ts(optional))]
    pub user: Option<String>,
    /// Used for every request. Default: `globalThis.fetch`.
    #[cfg_attr(
        test,
        ts(
            optional,
            type = "(url: string, init: RequestInit) => Promise<Response>"
        )
    )]
    pub fetch: Option<Function>,
    /// Calendar time in milliseconds. Default: `Date.now`.
    #[cfg_attr(test, ts(optional, type = "() => number"))]
    pub now: Option<Function>,
    /// What `exportState()` gave.
    #[cfg_attr(test, ts(optional, type = "State"))]
    pub state: Option<Snapshot>,
    /// Asked before each of a model's calls of an MCP tool. Default: all are allowed.
    #[cfg_attr(
        test,
        ts(optional, type = "(call: ToolApproval) => boolean | Promise<boolean>")
    )]
    pub approve: Option<Function>,
    /// Runs PythonModule nodes and the tool `python`. `tabloom/python` has one for Node.
    #[cfg_attr(test, ts(optional, type = "PythonRunner"))]
    pub python: Option<Function>,
    /// With it, an MCP server that asks for a sign-in gets one.
    #[cfg_attr(test, ts(optional, type = "OAuthOptions"))]
    pub oauth: Option<OAuth>,
}

impl EngineOptions {
    pub fn read(options: JsValue) -> Result<Self, JsError> {
        let options = Options::of(options, "new Engine", "files")?;
        let files = options.parsed("files", FILES)?;
        Ok(Self {
            files: files.ok_or_else(|| options.refusal("files", FILES))?,
            user: options.parsed("user", "a string")?,
            fetch: options.function("fetch")?,
            now: options.function("now")?,
            state: options.parsed("state", "the object that exportState() gave")?,
            approve: options.function("approve")?,
            python: options.function("python")?,
            oauth: options.oauth()?,
        })
    }
}

/// The options that `run` and `preview` share.
#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(
    test,
    ts(rename = "TurnOptions<M = Message>", rename_all = "camelCase")
)]
#[cfg_attr(test, ts(optional_fields))]
pub struct TurnOptions {
    /// The workflow's name. Default: the user's custom workflow, or routing.
    workflow: Option<String>,
    /// Its folder under `Configs/Workflows`. Default: the user's.
    folder: Option<String>,
    #[cfg_attr(test, ts(type = "M[]"))]
    messages: Vec<Message>,
    /// A `[DiscussionId]` tag in a message overrides this.
    discussion_id: Option<String>,
    /// The workflow's `agent1Input`, `agent2Input` and so on.
    inputs: Option<Vec<Arc<str>>>,
    /// These nodes do not run, and have this output.
    outputs: Option<BTreeMap<NodePath, Arc<str>>>,
}

impl TurnOptions {
    fn read(options: &Options) -> Result<Self, JsError> {
        Ok(Self {
            folder: options.parsed("folder", "a string")?,
            workflow: options.parsed("workflow", "a string")?,
            messages: options.messages()?,
            discussion_id: options.parsed("discussionId", "a string")?,
            inputs: options.parsed("inputs", "an array of strings")?,
            outputs: options.parsed("outputs", OUTPUTS)?,
        })
    }
}

impl From<TurnOptions> for Turn {
    fn from(options: TurnOptions) -> Self {
        let folder = options.folder.unwrap_or_default();
        let named = options
            .workflow
            .map(|name| Target::Workflow { folder, name });
        Self {
            target: named.unwrap_or(Target::UserDefault),
            messages: options.messages,
            discussion_id: options.discussion_id,
            inputs: options.inputs.unwrap_or_default(),
            replay: Replay {
                outputs: options.outputs.unwrap_or_default(),
                ..Replay::default()
            },
            ..Self::default()
        }
    }
}

#[cfg_attr(test, derive(ts_rs::TS))]
#[cfg_attr(test, ts(rename = "RunOptions<M = Message>", rename_all = "camelCase"))]
pub struct RunOptions {
    #[cfg_attr(test, ts(flatten))]
    pub turn: TurnOptions,
    /// Gets each event as it happens.
    #[cfg_attr(test, ts(optional, type = "(event: RunEvent) => void"))]
    pub on_event: Option<Function>,
    /// Cancels the run.
    #[cfg_attr(test, ts(optional, type = "AbortSignal"))]
    pub signal: Option<AbortSignal>,
}

impl RunOptions {
    pub fn read(options: JsValue) -> Result<Self, JsError> {
        let options = Options::of(options, "run", "messages")?;
        Ok(Self {
            turn: TurnOptions::read(&options)?,
            on_event: options.on_event()?,
            signal: options.signal()?,
        })
    }
}

#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "PreviewOptions<M = Message>"))]
pub struct PreviewOptions {
    #[cfg_attr(test, ts(flatten))]
    pub turn: TurnOptions,
    /// Default: 1. Earlier nodes give what `outputs` says, or a stand-in.
    #[cfg_attr(test, ts(optional, type = "number | NodePath"))]
    pub node: Option<NodePath>,
}

impl PreviewOptions {
    pub fn read(options: JsValue) -> Result<Self, JsError> {
        let options = Options::of(options, "preview", "messages")?;
        Ok(Self {
            turn: TurnOptions::read(&options)?,
            node: options.node()?,
        })
    }
}

/// The object that the caller gave.
struct Options(JsValue);

impl Options {
    fn of(options: JsValue, taker: &str, required: &str) -> Result<Self, JsError> {
        if options.is_object() && !Array::is_array(&options) {
            return Ok(Self(options));
        }
        Err(JsError::new(&format!(
            "{taker} takes an object of options, with at least `{required}`, but got {}.",
            kind_of(&options)
        )))
    }

    fn node(&self) -> Result<Option<NodePath>, JsError> {
        match self.get("node").as_string() {
            Some(path) => path
                .parse()
                .map(Some)
                .map_err(|_| self.refusal("node", NODE)),
            None => Ok(self.parsed("node", NODE)?.map(NodePath::top)),
        }
    }

    /// Not by `instanceof`: it may be a polyfill's, or another realm's.
    fn signal(&self) -> Result<Option<AbortSignal>, JsError> {
        match self.get("signal") {
            signal if signal.is_falsy() => Ok(None),
            signal if member(&signal, "addEventListener").is_function() => {
                Ok(Some(signal.unchecked_into()))
            }
            _ => Err(self.refusal("signal", "an AbortSignal, such as controller.signal")),
        }
    }

    fn oauth(&self) -> Result<Option<OAuth>, JsError> {
        let oauth = Some(self.get("oauth")).filter(|it| !it.is_undefined() && !it.is_null());
        let read = |oauth: JsValue| {
            let store = Some(member(&oauth, "store")).filter(JsValue::is_object);
            Some(OAuth {
                redirect_url: member(&oauth, "redirectUrl").as_string()?,
                authorize: Some(member(&oauth, "authorize"))
                    .filter(JsValue::is_function)?
                    .unchecked_into(),
                store: store.map(JsCast::unchecked_into).unwrap_or_default(),
            })
        };
        oauth
            .map(|it| read(it).ok_or_else(|| self.refusal("oauth", OAUTH)))
            .transpose()
    }

    fn on_event(&self) -> Result<Option<Function>, JsError> {
        match self.get("onEvent").is_falsy() {
            true => Ok(None),
            false => self.function("onEvent"),
        }
    }

    /// By way of JSON text, since following an object that holds itself would overflow the stack.
    fn messages(&self) -> Result<Vec<Message>, JsError> {
        let messages = self.get("messages");
        if !Array::is_array(&messages) {
            return Err(self.refusal("messages", MESSAGES));
        }
        let refuse = |why: &str| JsError::new(&format!("the option `messages`: {why}"));
        let json = JSON::stringify(&messages).map_err(|thrown| refuse(&host_error(thrown).0))?;
        parse_messages(String::from(json).as_bytes()).map_err(|error| refuse(error.cause()))
    }

    /// Anything else is refused, or a slip would send requests through the global `fetch`.
    fn function(&self, name: &str) -> Result<Option<Function>, JsError> {
        match self.get(name) {
            value if value.is_undefined() || value.is_null() => Ok(None),
            value if value.is_function() => Ok(Some(value.unchecked_into())),
            _ => Err(self.refusal(name, "a function")),
        }
    }

    fn parsed<T: DeserializeOwned>(&self, name: &str, takes: &str) -> Result<Option<T>, JsError> {
        serde_wasm_bindgen::from_value(self.get(name)).map_err(|_| self.refusal(name, takes))
    }

    fn get(&self, name: &str) -> JsValue {
        member(&self.0, name)
    }

    fn refusal(&self, name: &str, takes: &str) -> JsError {
        let value = self.get(name);
        let holds_strings = match name {
            "files" | "outputs" => value.is_object() && !Array::is_array(&value),
            "inputs" => Array::is_array(&value),
            _ => false,
        };
        let found = match holds_strings.then(|| first_that_is_no_string(&value)) {
            Some(Some(entry)) => entry,
            Some(None) => "one of its keys is not valid".to_owned(),
            None => format!("got {}", kind_of(&value)),
        };
        JsError::new(&format!(
            "the option `{name}` must be {takes}, but {found}."
        ))
    }
}

fn member(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

fn first_that_is_no_string(object: &JsValue) -> Option<String> {
    let keys = Object::keys(object.unchecked_ref::<Object>());
    keys.iter().find_map(|key| {
        let key = key.as_string()?;
        let value = member(object, &key);
        (!value.is_string()).then(|| format!("its entry \"{key}\" is {}", kind_of(&value)))
    })
}

fn kind_of(value: &JsValue) -> String {
    match value.js_typeof().as_string().unwrap_or_default().as_str() {
        "undefined" => "nothing",
        "object" if value.is_null() => "null",
        "object" if Array::is_array(value) => "an array",
        "object" => "an object",
        other => return format!("a {other}"),
    }
    .to_owned()
}
