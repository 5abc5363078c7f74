//! [`Engine`], the entry point of the crate.

mod memory;
mod services;
mod tools;

use std::rc::Rc;
use std::sync::Arc;

use futures::StreamExt;

use super::analysis::Problem;
use super::check;
use super::config::{Config, FileKind, Files, Profile};
use super::event::{NodePath, RunEventKind, SentRequest};
use super::host::{Host, Store};
use super::memory::{ChatBranch, Embedding};
use super::nodes::NodeType;
use super::run::overrides::Overrides;
use super::run::{RunStream, Runtime, Snapshot, Turn};
use super::template::Literals;
use super::{Error, ErrorKind, Result};

/// Runs turns against one set of files. Clones share their state.
#[derive(Clone)]
pub struct Engine {
    config: Rc<Config>,
    user: Option<Rc<str>>,
    runtime: Runtime,
}

impl Engine {
    /// Never fails: a broken file shows in [`Engine::check`], and in the runs that need it.
    pub fn new(files: Files, host: Rc<dyn Host>) -> Self {
        let runtime = Runtime::new(host);
        runtime.state.workspace.take(&files);
        Self {
            config: Config::new(files),
            user: None,
            runtime,
        }
    }

    /// Adds a node type to this engine, and to those that are made from it afterwards.
    ///
    /// It replaces a built-in or earlier type of the same name.
    pub fn register(&mut self, node_type: &'static NodeType) {
        self.config = self.config.with_registered(node_type);
    }

    /// The user of turns that name none, in place of the one in `Users/_current-user.json`.
    pub fn with_user(&self, user: &str) -> Self {
        Self {
            user: Some(user.into()),
            ..self.clone()
        }
    }

    /// Loads a discussion's state from `store` before each run, and saves it there afterwards.
    pub fn with_store(&self, store: Rc<dyn Store>) -> Self {
        let mut engine = self.clone();
        engine.runtime.store = Some(store);
        engine
    }

    /// Makes the history that chat back ends get alternate between the user and the assistant.
    pub(crate) fn with_alternating_turns(mut self) -> Self {
        self.runtime.alternates_turns = true;
        self
    }

    /// The same engine over other files. Runs under way keep the configuration they started with.
    pub fn with_files(&self, files: Files) -> Self {
        self.runtime.state.workspace.take(&files);
        Self {
            config: self.config.with_files(files),
            ..self.clone()
        }
    }

    /// The same engine with `overrides` in place of any earlier ones. It is cheap: only the files that
    /// they change are parsed again. The state is shared, unless this engine is [detached](Self::detached).
    pub fn with_overrides(&self, overrides: Overrides) -> Self {
        let mut engine = self.clone();
        engine.config = self.config.with_overlay(overrides.overlay);
        engine.runtime.answers = overrides.answers;
        engine
    }

    /// The kind and name of each missing file that [`Overrides::stand_in`] has replaced so far.
    pub fn stand_ins_used(&self) -> Vec<(FileKind, String)> {
        self.config.stand_ins_used()
    }

    /// An engine for trying things out: it starts from this one's state, and changes none of it.
    pub fn detached(&self) -> Self {
        Self {
            runtime: self.runtime.detached(),
            ..self.clone()
        }
    }

    /// A detached engine for one row of a suite. The host is not told of the files that its nodes save.
    pub(crate) fn for_test(&self, variables: Literals) -> Self {
        let mut engine = self.detached();
        engine.runtime.test_variables = Some(Rc::new(variables));
        engine
    }

    /// One vector for each of `texts`, from the embeddings endpoint `name`.
    pub(crate) async fn embed(
        &self,
        user: Option<&str>,
        name: &str,
        texts: &[&str],
    ) -> Result<Vec<Embedding>> {
        let (profile, client) = (self.profile(user)?, &self.runtime.client);
        let vectors = client.embed_reporting_retries(&profile, name, texts, &|_, _| {});
        Ok(vectors.await?.into_iter().map(Embedding::new).collect())
    }

    pub(crate) fn host(&self) -> &dyn Host {
        &*self.runtime.host
    }

    /// The files that it was given, without the built-in ones.
    pub fn files(&self) -> &Files {
        self.config.files()
    }

    /// The text of the file at `path`, which may be a built-in one.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.config.text(path)
    }

    /// The configuration as `user` sees it. Default: the engine's user.
    pub fn profile(&self, user: Option<&str>) -> Result<Profile> {
        Profile::new(&self.config, user.or(self.user.as_deref()))
    }

    /// Runs a turn. Nothing happens until the stream is polled, and dropping it cancels its requests.
    pub fn start(&self, turn: Turn) -> RunStream {
        self.clone().start_in_chat(turn, None)
    }

    /// With a `chat`, memory follows its branch.
    pub(crate) fn start_in_chat(self, turn: Turn, chat: Option<Rc<ChatBranch>>) -> RunStream {
        let profile = self.profile(turn.user.as_deref());
        RunStream::new(self.runtime, profile, turn, chat)
    }

    /// The first request that the node at `path` would send, with nothing sent and nothing changed.
    ///
    /// Earlier nodes give their outputs from the turn's replay, and stand-ins otherwise.
    pub async fn preview(&self, mut turn: Turn, path: &NodePath) -> Result<Arc<SentRequest>> {
        turn.replay.dry = true;
        let mut run = self.start(turn);
        let mut failure = None;
        while let Some(event) = run.next().await {
            match event.kind {
                RunEventKind::RequestBuilt { request, .. } if event.path == *path => {
                    return Ok(request);
                }
                RunEventKind::NodeFailed { error } | RunEventKind::Failed { error } => {
                    failure = Some(error);
                }
                _ => {}
            }
        }
        Err(failure.unwrap_or_else(|| {
            let cause = format!("node {path} sends no request in this turn.");
            Error::new(ErrorKind::Request, cause)
        }))
    }

    /// Every problem in the files of `user`. Default: the engine's user.
    pub fn check(&self, user: Option<&str>) -> Vec<Problem> {
        check::check(&self.config, self.profile(user))
    }

    /// The problems in the workflow at `path` and in the endpoints that it names.
    pub fn check_workflow(&self, user: Option<&str>, path: &str) -> Result<Vec<Problem>> {
        Ok(check::one_workflow(self.profile(user)?, path))
    }

    /// The problems in the file at `path`, and in the files that it names, as `user` sees them.
    pub fn check_file(&self, user: Option<&str>, path: &str) -> Vec<Problem> {
        check::one_file(&self.config, self.profile(user), path)
    }

    /// What the engine has learned so far, for [`Engine::import_state`].
    pub fn export_state(&self) -> Snapshot {
        self.runtime.state.export()
    }

    /// Restores what [`Engine::export_state`] gave. It fails on a snapshot from a newer version.
    pub fn import_state(&self, snapshot: Snapshot) -> Result<()> {
        self.runtime.state.import(snapshot)
    }
}
