//! The setup's files as a signal: stored a record to a file, and kept in step with other tabs.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::access::OriginAccess;
use super::host::PageHost;
use crate::app::chat::ChatModel;
use crate::app::publish::follow_visitors_model;
use crate::app::setup::{
    self, Change, Choice, Edits, HOME_USER, Listed, Server, StoredFile, WorkflowChoice, servers,
};
use crate::app::storage::record::Record;
use crate::browser::storage::{self, Subscription, Table};
use crate::engine::Engine;
use crate::engine::config::Files;
use crate::ui::storage::{Records, memories, records};

#[derive(Clone, Copy)]
pub struct Setup {
    pub access: OriginAccess,
    files: RwSignal<Arc<Files>>,
    edits: StoredValue<Edits>,
    /// Passes changed files to the engine, once there is one. A direct call would link the engine
    /// into the first download.
    update_engine: StoredValue<fn(&Files)>,
    listed: Memo<Vec<Listed>>,
    my_server: Memo<Option<Server>>,
    /// Fires when this tab changes the model or its samplers.
    pub(crate) model_changed: Trigger,
    pub records: Records,
}

thread_local! {
    static SETUP: Setup = Setup::new();
    static ENGINE: RefCell<Engine> = RefCell::new(Setup::get().new_engine());
    static OTHER_TABS: Subscription = storage::on_change(|change| match change.table {
        Some(Table::Setup) => spawn_local(Setup::get().read_again(change.keys)),
        Some(Table::Keys) => spawn_local(Setup::get().access.load()),
        _ => {}
    });
}

impl Setup {
    /// Call it before anything is drawn, so that the signals belong to no component.
    pub async fn load(published: Edits) {
        let setup = Self::get();
        setup.edits.set_value(published);
        OTHER_TABS.with(|_| {});
        let records = setup.records.list(Table::Setup).await.into_iter();
        setup.take_in(records.map(|(path, text)| (path, Some(text))).collect());
        setup.access.load().await;
    }

    pub fn get() -> Self {
        SETUP.with(|setup| *setup)
    }

    fn new() -> Self {
        let files = RwSignal::new(Arc::new(Edits::default().files()));
        let records = records();
        let ignore_files: fn(&Files) = |_| {};
        Self {
            access: OriginAccess::new(records),
            files,
            edits: StoredValue::default(),
            update_engine: StoredValue::new(ignore_files),
            listed: Memo::new(move |_| setup::listed(&files.read())),
            my_server: Memo::new(move |_| servers::my_server(&files.read())),
            model_changed: Trigger::new(),
            records,
        }
    }

    /// Reactive.
    pub fn files(self) -> Arc<Files> {
        self.files.get()
    }

    /// The engine over the files as they are now. Reactive.
    pub fn engine(self) -> Engine {
        self.files.track();
        ENGINE.with_borrow(Engine::clone)
    }

    /// The workflows that are offered for chatting. Reactive.
    pub fn choices(self) -> Vec<Choice> {
        let listed = self.listed.read();
        let offered = listed.iter().filter(|it| it.is_for_chat());
        offered.map(|it| it.choice.clone()).collect()
    }

    /// Empty if the workflow has none. Reactive.
    pub(crate) fn description(self, workflow: &WorkflowChoice) -> String {
        let listed = self.listed.read();
        let found = listed.iter().find(|it| it.choice.workflow == *workflow);
        found
            .map(|it| it.synopsis.description.clone())
            .unwrap_or_default()
    }

    /// The server whose model is picked. Reactive.
    pub fn my_server(self) -> Option<Server> {
        self.my_server.get()
    }

    /// Reactive.
    pub fn has_model(self) -> bool {
        self.my_server.with(Option::is_some)
    }

    /// Adds a server, and picks its model.
    pub fn connect(self, server: Server) {
        self.edit(|files| servers::connect(files, server));
    }

    /// Changes the files at once, and stores them behind that.
    pub fn edit(self, change: impl FnOnce(&mut Files)) {
        let model = || self.my_server.read_untracked().as_ref().map(ChatModel::of);
        let before = model();
        self.apply(change);
        if model() != before {
            self.model_changed.notify();
        }
    }

    /// Points `My model` at a chat's model. Unlike a pick, it does not fire `model_changed`.
    pub(crate) fn return_to(self, server: &Server) {
        self.apply(|files| servers::choose(files, server));
    }

    fn apply(self, change: impl FnOnce(&mut Files)) {
        let changes = self.edits.write_value().edit(change);
        if !changes.is_empty() {
            self.publish();
            let mine = self.my_server.get_untracked();
            let restored = self.edits.write_value().forget_restored(&changes, mine);
            let record = |Change { path, text }| {
                let record = (!restored.contains(&path)).then(|| StoredFile { text }.encode());
                (path, record)
            };
            self.records
                .write(Table::Setup, changes.into_iter().map(record).collect());
        }
    }

    /// The paths at which [`Self::reset`] would bring back a sample. Reactive.
    pub fn resettable(self) -> Vec<String> {
        self.files.track();
        self.edits.read_value().hidden()
    }

    /// Drops the user's version of a file, so that it follows the sample again.
    pub fn reset(self, path: &str) {
        self.edits.write_value().forget(path);
        self.publish();
        self.records
            .write(Table::Setup, vec![(path.to_owned(), None)]);
    }

    pub(super) fn follow_endpoints(self) {
        let was_due = follow_visitors_model(&mut self.edits.write_value());
        if was_due {
            self.publish();
        }
    }

    pub(super) fn has_published_files(self) -> bool {
        self.edits.read_value().has_published()
    }

    fn new_engine(self) -> Engine {
        self.update_engine.set_value(|files| {
            ENGINE.with_borrow_mut(|engine| *engine = engine.with_files(files.clone()));
        });
        PageHost::engine(Files::clone(&self.files.get_untracked()))
            .with_alternating_turns()
            .with_store(Rc::new(memories::STORE))
            .with_user(HOME_USER)
    }

    fn publish(self) {
        let files = self.edits.read_value().files();
        self.update_engine.get_value()(&files);
        self.files.set(Arc::new(files));
    }

    async fn read_again(self, paths: Vec<String>) {
        let mut records = Vec::new();
        for path in paths {
            if let Ok(text) = Table::Setup.get(&path).await {
                records.push((path, text));
            }
        }
        self.take_in(records);
    }

    fn take_in(self, records: Vec<(String, Option<String>)>) {
        for (path, record) in records {
            let Some(record) = record else {
                self.records.forget(Table::Setup, &path);
                self.edits.write_value().forget(&path);
                continue;
            };
            let stored = self.records.decode(Table::Setup, &path, &record);
            let change = stored.map(|StoredFile { text }| Change { path, text });
            self.edits.write_value().extend(change);
        }
        self.publish();
    }
}
