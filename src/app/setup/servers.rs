//! Connected servers. Each is an endpoint of the home user that also lists the server's models.
//!
//! Another endpoint can be *pointed at* a server, or at [`MY_MODEL`], and then follows it when its
//! model changes.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use super::follower::POINTED_AT;
use super::follower::{self, FROM_SERVER, HandEdits};
use super::json_file::{self, Object, stem, text};
use super::parameters;
use super::providers::{LLAMA_CPP, LM_STUDIO, OLLAMA};
pub use super::renewal::renew;
use super::{HOME_USER, IN_TAB_ADDRESS, MY_MODEL, Provider, STAND_IN_ADDRESS, origin_of};
use crate::engine::config::{ApiType, Config, FileKind, Files};
use crate::engine::llm::{OMIT_PARAMETERS, SERVER_CONTEXT};

/// The key of the number of calls at once that the server last reported.
pub(super) const REPORTED_SLOTS: &str = "reportedSlots";
/// A preset that leaves every sampler to the server.
pub(crate) const EMPTY_PRESET: &str = "{}\n";
/// The least of a context that a reply limit leaves for the prompt. The engine keeps half of this
/// free for what its estimates miss.
const PROMPT_TOKENS: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Server {
    /// The name of its file.
    #[serde(skip)]
    pub name: String,
    #[serde(rename = "endpoint")]
    pub address: String,
    #[serde(rename = "apiTypeConfigFileName")]
    pub api_type: String,
    #[serde(rename = "modelNameToSendToAPI", default)]
    pub model: String,
    #[serde(rename = "maxContextTokenSize")]
    pub context: Option<usize>,
    #[serde(rename = "maxConcurrentRequests")]
    pub max_concurrent: Option<usize>,
    #[serde(rename = "backendSupportsPrefill")]
    pub supports_prefill: Option<bool>,
    /// The samples' reply limit, if the user has set one.
    #[serde(rename = "replyTokens")]
    pub reply_tokens: Option<usize>,
    #[serde(rename = "presetSamplers", default)]
    pub samplers: Object,
    #[serde(rename = "availableModels")]
    pub models: Vec<Model>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<usize>,
}

impl Model {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            context: None,
        }
    }

    /// What to call a model. llama-server names it by the path of its file.
    pub fn label(name: &str) -> &str {
        let file = name.strip_suffix(".gguf");
        file.and_then(|path| path.rsplit(['/', '\\']).next())
            .unwrap_or(name)
    }
}

impl Server {
    pub fn stand_in() -> Self {
        Self::built_in("Stand-in", STAND_IN_ADDRESS, "Stand-in (no model)", 32_768)
    }

    pub fn in_tab(model: &str, context: usize) -> Self {
        Self {
            max_concurrent: Some(1),
            ..Self::built_in("This tab", IN_TAB_ADDRESS, model, context)
        }
    }

    fn built_in(name: &str, address: &str, model: &str, context: usize) -> Self {
        Self {
            name: name.to_owned(),
            address: address.to_owned(),
            api_type: "OpenAI-Extended".to_owned(),
            model: model.to_owned(),
            context: Some(context),
            models: vec![Model::named(model)],
            ..Self::default()
        }
    }

    pub fn origin(&self) -> String {
        origin_of(&self.address).unwrap_or_default()
    }

    /// A model that is not in the list joins it.
    pub fn pick_model(&mut self, name: &str) {
        // What one model was loaded with says nothing of the next.
        let program = self.on_demand_program();
        let assumed = self.own_context().and(program).and_then(|it| it.context);
        match self.models.iter().find(|model| model.name == name) {
            Some(model) => self.context = model.context.or(assumed).or(self.context),
            None => self.models.push(Model::named(name)),
        }
        name.clone_into(&mut self.model);
    }

    /// Whether Connect has found it to be this program.
    pub(super) fn runs(&self, program: &Provider) -> bool {
        self.api_type == program.api_type && self.name.starts_with(program.name)
    }

    /// The API type by which it gives embeddings.
    pub(crate) fn embeddings_type(&self) -> &'static str {
        if self.runs(&OLLAMA) {
            "Ollama-Embeddings"
        } else {
            "OpenAI-Embeddings"
        }
    }

    /// Its program, if that may tell a model's context only once a request has made it load the model.
    pub(super) fn on_demand_program(&self) -> Option<&'static Provider> {
        let programs = [&OLLAMA, &LM_STUDIO, &LLAMA_CPP];
        programs.into_iter().find(|program| self.runs(program))
    }

    /// The context size that belongs to the model in use, and is not just assumed for it.
    pub(super) fn own_context(&self) -> Option<usize> {
        let in_use = self.models.iter().find(|model| model.name == self.model);
        in_use?.context
    }

    /// The size that is not to be sent. Ollama takes one from each request, over its own setting.
    fn default_context(&self) -> Option<usize> {
        let uses_default = self.runs(&OLLAMA) && self.own_context().is_none();
        self.context.filter(|_| uses_default)
    }

    /// Sets the context size of the model in use, which keeps it when it is picked again.
    pub fn set_context(&mut self, context: Option<usize>) {
        self.context = context;
        let in_use = self
            .models
            .iter_mut()
            .find(|model| model.name == self.model);
        if let Some(model) = in_use {
            model.context = context;
        }
    }

    pub fn set_sampler(&mut self, name: &str, value: Option<f64>) {
        set_sampler(&mut self.samplers, name, value);
    }

    /// Unless the user has set one, a quarter of the context, so that most is left for history.
    /// The user's limit is lowered where it would leave too little room.
    pub fn reply_limit(&self) -> usize {
        let Some(context) = self.context else {
            return self.reply_tokens.unwrap_or(4096);
        };
        let usual = (context / 4).clamp(128, 8192);
        let most = context.saturating_sub(PROMPT_TOKENS.max(context / 4));
        self.reply_tokens
            .map_or(usual, |chosen| chosen.min(most.max(usual)))
    }

    /// What the user should know about how the context size and the reply limit fit together.
    pub(crate) fn limits_warning(&self) -> Option<String> {
        let (context, limit) = (self.context?, self.reply_limit());
        match self.reply_tokens {
            Some(chosen) if chosen > limit => Some(format!(
                "Replies are limited to {limit} tokens. A Reply limit of {chosen} would leave too little room for the chat's history in a context of {context}."
            )),
            _ if context < PROMPT_TOKENS => Some(format!(
                "A context of {context} tokens has little or no room for the chat's history."
            )),
            _ => None,
        }
    }

    fn preset_type(&self, files: &Files) -> String {
        preset_type(files, &self.api_type)
    }
}

/// A whole number is written as one, since strict servers refuse `40.0` for a count.
pub(crate) fn set_sampler(samplers: &mut Object, name: &str, value: Option<f64>) {
    let number = |value: f64| match value.fract() {
        0.0 => json!(value as i64),
        _ => json!(value),
    };
    json_file::set(samplers, json!({ name: value.map(number) }));
}

pub(crate) fn api_type(files: &Files, name: &str) -> Option<Rc<ApiType>> {
    let (config, kind) = (Config::new(files.clone()), FileKind::ApiType);
    config.load(kind, name, &[kind.path(&[name])]).ok()
}

/// A chat model cannot take the place of an endpoint of such a type.
pub(crate) fn embeds(api: &ApiType) -> bool {
    api.protocol.to_lowercase().contains("embed")
}

/// The folder of the presets for an API type.
pub(crate) fn preset_type(files: &Files, name: &str) -> String {
    api_type(files, name)
        .map(|api| api.preset_type.clone())
        .unwrap_or_default()
}

pub(crate) fn path_of(name: &str) -> String {
    FileKind::Endpoint.path(&[HOME_USER, name])
}

pub fn named(files: &Files, name: &str) -> Option<Server> {
    let object = json_file::read(files, &path_of(name))?;
    let default_context = object.get(SERVER_CONTEXT).cloned();
    let mut server = Server::deserialize(Value::Object(object)).ok()?;
    name.clone_into(&mut server.name);
    // The two are saved equal, so another size is a hand edit. It becomes the model's own.
    if default_context.is_some_and(|size| size != json!(server.context)) {
        server.set_context(server.context);
    }
    Some(server)
}

/// Sorted by name.
pub fn all(files: &Files) -> Vec<Server> {
    let folder = format!("{}{HOME_USER}/", FileKind::Endpoint.root());
    let paths = files.paths_under(&folder);
    paths.filter_map(|path| named(files, stem(path))).collect()
}

/// The server that [`MY_MODEL`] follows.
pub fn my_server(files: &Files) -> Option<Server> {
    let mine = json_file::read(files, &path_of(MY_MODEL))?;
    named(files, text(&mine, POINTED_AT))
}

pub(crate) fn at(files: &Files, address: &str) -> Option<Server> {
    all(files).into_iter().find(|it| it.address == address)
}

/// Adds a server, or replaces the one at its address, and makes its model the user's.
pub fn connect(files: &mut Files, mut server: Server) {
    if let Some(known) = at(files, &server.address) {
        server.samplers = known.samplers;
        server.reply_tokens = known.reply_tokens;
    }
    server.name = file_name_for(files, &server);
    choose(files, &server);
    note_slots(files, &server.name, &server);
}

/// Records how many calls at once llama-server was `found` to take, to tell a hand edit from it.
pub(super) fn note_slots(files: &mut Files, name: &str, found: &Server) {
    if let Some(slots) = found.max_concurrent.filter(|_| found.runs(&LLAMA_CPP)) {
        json_file::update(files, &path_of(name), &|file| {
            json_file::set(file, json!({ REPORTED_SLOTS: slots }));
        });
    }
}

/// That of the server at the same address, else the first free one like its own.
pub(super) fn file_name_for(files: &Files, server: &Server) -> String {
    let numbered = (2..).map(|number| format!("{} {number}", server.name));
    let mut names = std::iter::once(server.name.clone()).chain(numbered);
    let known = at(files, &server.address).map(|known| known.name);
    let free = || names.find(|name| files.get(&path_of(name)).is_none());
    known.or_else(free).unwrap_or_default()
}

/// Saves a server's settings, and makes its model the user's.
pub fn choose(files: &mut Files, server: &Server) {
    save(files, server, HandEdits::Replace);
    make_mine(files, server, HandEdits::Replace);
}

fn save(files: &mut Files, server: &Server, edits: HandEdits) {
    let before = named(files, &server.name);
    let derived = json!({
        SERVER_CONTEXT: server.default_context(),
        OMIT_PARAMETERS: parameters::omitted_for(files, server),
    });
    json_file::update(files, &path_of(&server.name), &|endpoint| {
        json_file::set(endpoint, json!(server));
        json_file::set(endpoint, derived.clone());
    });
    if let Some(before) = before {
        move_followers(files, &server.name, &before, server, edits);
    }
}

fn make_mine(files: &mut Files, server: &Server, edits: HandEdits) {
    let path = path_of(MY_MODEL);
    let mine = json_file::read(files, &path).unwrap_or_default();
    let before = Server {
        address: text(&mine, "endpoint").to_owned(),
        api_type: text(&mine, "apiTypeConfigFileName").to_owned(),
        model: text(&mine, "modelNameToSendToAPI").to_owned(),
        ..Server::default()
    };
    move_followers(files, MY_MODEL, &before, server, edits);
    let mut values = passed_on(files, server);
    let samplers = parameters::sent_samplers(files, server);
    values.insert("presetSamplers".to_owned(), samplers.into());
    json_file::update(files, &path, &|endpoint| {
        follower::point(endpoint, &server.name, server, &values, edits);
    });
    // While no sampler is set, the preset of this name is read from a file.
    let preset = FileKind::Preset.path(&[&server.preset_type(files), HOME_USER, MY_MODEL]);
    supply_preset(files, &preset);
}

/// Removes a server. If its model was the user's, another server's takes its place.
pub fn remove(files: &mut Files, name: &str) {
    let was_mine = my_server(files).is_some_and(|server| server.name == name);
    files.remove(&path_of(name));
    if was_mine && let Some(next) = all(files).first() {
        make_mine(files, next, HandEdits::Replace);
    }
}

/// Takes a model off a server's list. Another takes its place, and the last takes the server along.
pub fn drop_model(files: &mut Files, mut server: Server, name: &str) {
    server.models.retain(|model| model.name != name);
    let Some(next) = server.models.first().cloned() else {
        return remove(files, &server.name);
    };
    if server.model == name {
        server.pick_model(&next.name);
    }
    revise(files, &server);
}

/// Saves a server's settings. The choice of the user's server stays, and so do hand edits.
pub(super) fn revise(files: &mut Files, server: &Server) {
    save(files, server, HandEdits::Keep);
    if my_server(files).is_some_and(|mine| mine.name == server.name) {
        make_mine(files, server, HandEdits::Keep);
    }
}

/// Makes the endpoint at `path` follow `target`: [`MY_MODEL`], or a server's name.
pub fn point_at(files: &mut Files, path: &str, target: &str) {
    let server = match target {
        MY_MODEL => my_server(files),
        name => named(files, name),
    };
    if let Some(server) = server {
        point(files, path, target, &server, HandEdits::Replace);
    }
}

pub(crate) fn point(
    files: &mut Files,
    path: &str,
    target: &str,
    server: &Server,
    edits: HandEdits,
) {
    let values = passed_on(files, server);
    json_file::update(files, path, &|endpoint| {
        follower::point(endpoint, target, server, &values, edits);
    });
}

/// The values that a server passes on to its followers. Null stands for an absent key.
fn passed_on(files: &Files, server: &Server) -> Object {
    let values = [
        ("apiTypeConfigFileName", json!(server.api_type)),
        ("dontIncludeModel", json!(false)),
        ("maxContextTokenSize", json!(server.context)),
        ("maxConcurrentRequests", json!(server.max_concurrent)),
        ("backendSupportsPrefill", json!(server.supports_prefill)),
        (SERVER_CONTEXT, json!(server.default_context())),
        (OMIT_PARAMETERS, parameters::omitted_for(files, server)),
    ];
    let values = values.into_iter();
    values.map(|(key, value)| (key.to_owned(), value)).collect()
}

/// The overrides of `endpoint` that try `server` and its model, whether or not those are saved.
pub(crate) fn trying(files: &Files, endpoint: &Object, server: &Server) -> Object {
    let (mut pointed, values) = (endpoint.clone(), passed_on(files, server));
    follower::point(&mut pointed, MY_MODEL, server, &values, HandEdits::Replace);
    for key in endpoint.keys() {
        pointed.entry(key).or_insert(Value::Null);
    }
    pointed.retain(|key, value| endpoint.get(key) != Some(value));
    pointed
}

/// The same for [`MY_MODEL`], which also has the server's samplers.
pub(crate) fn trying_as_mine(files: &Files, server: &Server) -> Object {
    let mine = json_file::read(files, &path_of(MY_MODEL)).unwrap_or_default();
    let mut changes = trying(files, &mine, server);
    let samplers = parameters::sent_samplers(files, server);
    changes.insert("presetSamplers".to_owned(), samplers.into());
    changes
}

/// The files of an endpoint, and of its preset, that keep the model and the samplers which `server` has now.
pub(crate) fn fixed_endpoint(setup: &Files, name: &str, server: &Server) -> Files {
    let mut endpoint = trying(setup, &Object::new(), server);
    let samplers = parameters::sent_samplers(setup, server);
    json_file::set(
        &mut endpoint,
        json!({ POINTED_AT: null, FROM_SERVER: null, "presetSamplers": samplers }),
    );
    let preset = FileKind::Preset.path(&[&server.preset_type(setup), HOME_USER, name]);
    let mut files = Files::from_iter([(path_of(name), json_file::print(&endpoint.into()))]);
    files.insert(&preset, setup.get(&preset).unwrap_or(EMPTY_PRESET));
    files
}

pub(crate) fn model_of_endpoint(files: &Files, name: &str) -> Option<String> {
    let endpoint = json_file::read(files, &path_of(name))?;
    Some(text(&endpoint, "modelNameToSendToAPI").to_owned())
}

/// The endpoint that stands in for a missing one: the user's model, else the stand-in model.
pub(crate) fn stand_in_endpoint(files: &Files) -> Object {
    let server = my_server(files).unwrap_or_else(Server::stand_in);
    trying(files, &Object::new(), &server)
}

/// An endpoint whose address or model has since been edited stays as it is.
fn move_followers(files: &mut Files, target: &str, from: &Server, to: &Server, edits: HandEdits) {
    let follows = |endpoint: Object| {
        text(&endpoint, POINTED_AT) == target && follower::calls(&endpoint, from)
    };
    let mine = path_of(MY_MODEL);
    let followers: Vec<String> = files
        .paths_under(FileKind::Endpoint.root())
        .filter(|path| *path != mine && json_file::read(files, path).is_some_and(follows))
        .map(str::to_owned)
        .collect();
    for path in &followers {
        point(files, path, target, to, edits);
    }
    if !followers.is_empty() {
        carry_empty_presets(files, &from.preset_type(files), &to.preset_type(files));
    }
}

/// Each kind of server has its own folder of presets, so those that were supplied move along.
fn carry_empty_presets(files: &mut Files, from: &str, to: &str) {
    let root = FileKind::Preset.root();
    let folder = format!("{root}{from}/");
    let carried: Vec<String> = files
        .paths_under(&folder)
        .filter(|path| files.get(path) == Some(EMPTY_PRESET))
        .map(|path| path.replacen(&folder, &format!("{root}{to}/"), 1))
        .collect();
    for path in carried {
        supply_preset(files, &path);
    }
}

pub(crate) fn supply_preset(files: &mut Files, path: &str) {
    if files.get(path).is_none() {
        files.insert(path, EMPTY_PRESET);
    }
}
