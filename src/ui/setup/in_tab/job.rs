//! Getting a model ready. It goes on when the user leaves the screen.

use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, File};

use crate::app::setup::snapshot::Snapshot;
use crate::app::setup::{IN_TAB_ADDRESS, Server, servers};
use crate::browser::in_tab::{self, ModelFile, cache};
use crate::ui::parts::part;
use crate::ui::setup::Setup;
use crate::ui::widgets::{toast, toast_with_undo};

#[derive(Clone)]
pub enum JobStep {
    Choosing,
    /// Its size is shown, and the user decides.
    Offered(ModelFile),
    Downloading(ModelFile),
    /// Something whose progress is not known.
    Busy(String),
}

/// What the user asks for. A callback runs once the model has started and is the user's.
pub enum JobTask {
    /// Offers the model at this URL.
    LookUp(String),
    /// Offers the model in these files on disk.
    Open(Vec<File>),
    /// Downloads the model at this URL, with no offer.
    AddFrom(String, Callback<()>),
    Add(ModelFile, Callback<()>),
    /// Starts the stored model of this name.
    Use(String, Callback<()>),
    Delete(String),
}

/// Resolves to the step that follows it.
type Work = LocalBoxFuture<'static, Result<JobStep, String>>;

part!(controls, task_runner: fn(ModelJob, JobTask) -> Work = |job, task| job.perform(task).boxed_local());

#[derive(Clone, Copy)]
pub struct ModelJob {
    pub step: RwSignal<JobStep, LocalStorage>,
    pub received: RwSignal<u64>,
    pub error: RwSignal<Option<String>>,
    pub stored: RwSignal<Vec<cache::Stored>>,
    task: StoredValue<Option<AbortHandle>>,
}

thread_local! {
    /// Kept with an owner of its own, so that it outlives the screen that first asked for it.
    static JOB: (ModelJob, Owner) = {
        let owner = Owner::default();
        (owner.with(ModelJob::new), owner)
    };
}

impl ModelJob {
    pub fn get() -> Self {
        JOB.with(|(job, _)| *job)
    }

    fn new() -> Self {
        Self {
            step: RwSignal::new_local(JobStep::Choosing),
            received: RwSignal::default(),
            error: RwSignal::default(),
            stored: RwSignal::default(),
            task: StoredValue::default(),
        }
    }

    pub async fn list_stored(self) {
        self.stored.set(cache::list().await);
    }

    pub fn begin(self, task: JobTask) {
        let work = async move {
            let perform = task_runner().await.map_err(|cause| cause.to_string())?;
            perform(self, task).await
        };
        self.run(work.boxed_local());
    }

    async fn perform(self, task: JobTask) -> Result<JobStep, String> {
        match task {
            JobTask::LookUp(address) => Ok(JobStep::Offered(self.look_up(&address).await?)),
            JobTask::Open(files) => Ok(JobStep::Offered(ModelFile::among(files).await?)),
            JobTask::AddFrom(address, on_ready) => {
                self.fetch(self.look_up(&address).await?, on_ready).await
            }
            JobTask::Add(file, on_ready) => self.fetch(file, on_ready).await,
            JobTask::Use(name, on_ready) => {
                let gone = || format!("{name} is no longer stored in this browser. Add it again.");
                let file = cache::get(&name).await.ok_or_else(gone)?;
                let context = self.start(&name, &file).await?;
                Ok(adopt(&name, context, on_ready))
            }
            JobTask::Delete(name) => self.delete(name).await,
        }
    }

    async fn delete(self, name: String) -> Result<JobStep, String> {
        let file = cache::get(&name).await;
        in_tab::stop(&name);
        cache::delete(&name).await?;
        let snapshot = forget(&name);
        if let Some(file) = file {
            let notice = format!("{name} is deleted.");
            toast_with_undo(notice, move || self.put_back(name, file, snapshot));
        }
        Ok(JobStep::Choosing)
    }

    /// A blob stays readable after its entry has left the cache.
    fn put_back(self, name: String, file: Blob, snapshot: Option<Snapshot>) {
        spawn_local(async move {
            if cache::put(&name, &file).await.is_err() {
                return toast(format!("The browser would not store {name} again."));
            }
            in_tab::stop(&name);
            if let Some(snapshot) = snapshot {
                Setup::get().edit(|files| snapshot.restore_model(files, &name));
            }
            self.list_stored().await;
        });
    }

    pub fn cancel(self) {
        self.run(async { Ok(JobStep::Choosing) }.boxed_local());
    }

    /// Does `work` in the place of any that is under way.
    fn run(self, work: Work) {
        let (work, task) = abortable(work);
        if let Some(earlier) = self.task.write_value().replace(task) {
            earlier.abort();
        }
        self.error.set(None);
        spawn_local(async move {
            let Ok(outcome) = work.await else { return };
            self.error.set(outcome.as_ref().err().cloned());
            self.step.set(outcome.unwrap_or(JobStep::Choosing));
            self.list_stored().await;
        });
    }

    async fn look_up(self, address: &str) -> Result<ModelFile, String> {
        self.step
            .set(JobStep::Busy("Looking at the file…".to_owned()));
        ModelFile::at(address).await
    }

    async fn fetch(self, source: ModelFile, on_ready: Callback<()>) -> Result<JobStep, String> {
        self.received.set(0);
        self.step.set(JobStep::Downloading(source.clone()));
        let file = source.fetch(|bytes| self.received.set(bytes)).await?;
        let name = source.name;
        let context = match cache::get(&name).await {
            Some(earlier) => self.replace(&name, file, earlier).await?,
            None => {
                let stored = self.store(&name, &file).await;
                self.start(&name, &stored.unwrap_or(file)).await?
            }
        };
        Ok(adopt(&name, context, on_ready))
    }

    /// Only starting a file shows that it is whole, so the earlier one stays until then.
    async fn replace(self, name: &str, file: Blob, earlier: Blob) -> Result<usize, String> {
        let kept = |why| format!("{why} The stored model of this name is kept.");
        let context = self.start(name, &file).await.map_err(kept)?;
        if self.store(name, &file).await.is_some() {
            let (notice, name) = (format!("The stored {name} is replaced."), name.to_owned());
            toast_with_undo(notice, move || self.put_back(name, earlier, None));
        }
        Ok(context)
    }

    /// Gives the stored copy, which is on disk and so lets go of a download's memory.
    async fn store(self, name: &str, file: &Blob) -> Option<Blob> {
        self.step.set(JobStep::Busy(format!("Storing {name}…")));
        cache::put(name, file).await.map_err(toast).ok()?;
        cache::get(name).await
    }

    /// Gives the model's context size.
    async fn start(self, name: &str, file: &Blob) -> Result<usize, String> {
        self.step.set(JobStep::Busy(format!("Starting {name}…")));
        in_tab::start(name, file).await
    }
}

/// Makes a model that has started the user's. A context size that they set for it stays.
fn adopt(name: &str, context: usize, on_ready: Callback<()>) -> JobStep {
    let mut server = Server::in_tab(name, context);
    if let Some(known) = connected() {
        server.models = known.models;
        server.pick_model(name);
    }
    Setup::get().connect(server);
    // The screen that asked may be gone.
    on_ready.try_run(());
    JobStep::Choosing
}

/// The server that stands for this tab, once a model has run in it.
pub(super) fn connected() -> Option<Server> {
    servers::at(&untrack(|| Setup::get().files()), IN_TAB_ADDRESS)
}

/// Takes a model off that server's list, and gives the server as it was.
fn forget(name: &str) -> Option<Snapshot> {
    let (setup, server) = (Setup::get(), connected()?);
    let snapshot = Snapshot::of(&untrack(|| setup.files()), &server.name);
    setup.edit(|files| servers::drop_model(files, server, name));
    snapshot
}
