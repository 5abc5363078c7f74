//! Getting a model ready. It goes on when the user leaves the screen.

use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, File};

use crate::browser::in_tab::{self, ModelFile, cache};
use crate::chat::setup::{IN_TAB_ADDRESS, Server, servers};
use crate::ui::setup::Setup;
use crate::ui::widgets::toast;

#[derive(Clone)]
pub enum Step {
    Choosing,
    /// Its size is shown, and the user decides.
    Offered(ModelFile),
    Downloading(ModelFile),
    /// Something whose progress is not known.
    Busy(String),
}

#[derive(Clone, Copy)]
pub struct Job {
    pub step: RwSignal<Step, LocalStorage>,
    pub received: RwSignal<u64>,
    pub error: RwSignal<Option<String>>,
    pub stored: RwSignal<Vec<cache::Stored>>,
    task: StoredValue<Option<AbortHandle>>,
}

thread_local! {
    /// Kept with an owner of its own, so that it outlives the screen that first asked for it.
    static JOB: (Job, Owner) = {
        let owner = Owner::default();
        (owner.with(Job::new), owner)
    };
}

impl Job {
    pub fn get() -> Self {
        JOB.with(|(job, _)| *job)
    }

    fn new() -> Self {
        Self {
            step: RwSignal::new_local(Step::Choosing),
            received: RwSignal::default(),
            error: RwSignal::default(),
            stored: RwSignal::default(),
            task: StoredValue::default(),
        }
    }

    pub async fn list_stored(self) {
        self.stored.set(cache::list().await);
    }

    pub fn offer_address(self, address: String) {
        self.run(async move { Ok(Step::Offered(self.look_up(&address).await?)) }.boxed_local());
    }

    pub fn offer_file(self, file: File) {
        self.run(async { Ok(Step::Offered(ModelFile::on_disk(file).await?)) }.boxed_local());
    }

    pub fn add_address(self, address: String, on_ready: Callback<()>) {
        self.run(
            async move { self.fetch(self.look_up(&address).await?, on_ready).await }.boxed_local(),
        );
    }

    pub fn add(self, file: ModelFile, on_ready: Callback<()>) {
        self.run(self.fetch(file, on_ready).boxed_local());
    }

    pub fn use_stored(self, name: String, on_ready: Callback<()>) {
        let work = async move {
            let gone = || format!("{name} is no longer stored in this browser. Add it again.");
            let file = cache::get(&name).await.ok_or_else(gone)?;
            self.start(&name, &file, on_ready).await
        };
        self.run(work.boxed_local());
    }

    pub fn delete(self, name: String) {
        let work = async move {
            in_tab::stop(&name);
            cache::delete(&name).await?;
            forget(&name);
            Ok(Step::Choosing)
        };
        self.run(work.boxed_local());
    }

    pub fn cancel(self) {
        self.run(async { Ok(Step::Choosing) }.boxed_local());
    }

    /// Does `work` in the place of any that is under way. It gives the step that follows.
    fn run(self, work: LocalBoxFuture<'static, Result<Step, String>>) {
        let (work, task) = abortable(work);
        if let Some(earlier) = self.task.write_value().replace(task) {
            earlier.abort();
        }
        self.error.set(None);
        spawn_local(async move {
            let Ok(outcome) = work.await else { return };
            self.error.set(outcome.as_ref().err().cloned());
            self.step.set(outcome.unwrap_or(Step::Choosing));
            self.list_stored().await;
        });
    }

    async fn look_up(self, address: &str) -> Result<ModelFile, String> {
        self.step.set(Step::Busy("Looking at the file…".to_owned()));
        ModelFile::at(address).await
    }

    async fn fetch(self, source: ModelFile, on_ready: Callback<()>) -> Result<Step, String> {
        self.received.set(0);
        self.step.set(Step::Downloading(source.clone()));
        let file = source.fetch(|bytes| self.received.set(bytes)).await?;
        let name = source.name;
        self.step.set(Step::Busy(format!("Storing {name}…")));
        let file = match cache::put(&name, &file).await {
            // The stored copy is on disk, and lets go of the download's memory.
            Ok(()) => cache::get(&name).await.unwrap_or(file),
            Err(warning) => {
                toast(warning);
                file
            }
        };
        self.start(&name, &file, on_ready).await
    }

    async fn start(self, name: &str, file: &Blob, on_ready: Callback<()>) -> Result<Step, String> {
        self.step.set(Step::Busy(format!("Starting {name}…")));
        let mut server = Server::in_tab(name, in_tab::start(name, file).await?);
        let others = connected().into_iter().flat_map(|known| known.models);
        server
            .models
            .extend(others.filter(|model| model.name != name));
        Setup::get().connect(server);
        // The screen that asked may be gone.
        on_ready.try_run(());
        Ok(Step::Choosing)
    }
}

/// The server that stands for this tab, once a model has run in it.
fn connected() -> Option<Server> {
    let mut all = servers::all(&untrack(|| Setup::get().files())).into_iter();
    all.find(|server| server.address == IN_TAB_ADDRESS)
}

fn forget(name: &str) {
    if let Some(server) = connected() {
        Setup::get().edit(|files| servers::drop_model(files, server, name));
    }
}
