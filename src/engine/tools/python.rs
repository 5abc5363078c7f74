//! Python for nodes and models. The host's [`ScriptRunner`] runs `driver.py`, which does the rest.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::config::Files;
use crate::engine::host::HostError;
use crate::engine::limits::{TEXT_BYTES, check_size};
use crate::engine::services::{Script, ScriptRunner};
use crate::engine::state::{Workspace, normalise};
use crate::engine::{Error, Result};

const DRIVER: &str = include_str!("driver.py");

/// A workspace file to invoke, with the files that it can import.
pub(crate) struct PythonModule {
    pub path: String,
    /// Its own among them.
    pub files: Files,
}

impl PythonModule {
    /// A path from another machine finds the one file that shares the longest ending with it.
    pub fn find(workspace: &Workspace, written: &str) -> Result<Self> {
        let path = best_match(workspace, written)?;
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let beside = workspace.folder(folder).1.into_keys();
        let importable = beside.filter(|other| *other == path || Self::is_source(other));
        let with_text = |path: String| Some((path.clone(), workspace.read(&path)?));
        let files = importable.filter_map(with_text).collect();
        Ok(Self { path, files })
    }

    pub fn is_source(path: &str) -> bool {
        path.ends_with(".py")
    }
}

fn best_match(workspace: &Workspace, written: &str) -> Result<String> {
    let wanted = normalise(written.trim());
    let shared_parts = |path: &String| {
        let pairs = path.rsplit('/').zip(wanted.rsplit('/'));
        let same = pairs.take_while(|(own, wanted)| own.to_lowercase() == wanted.to_lowercase());
        same.count()
    };
    let mut paths = Vec::from_iter(workspace.folder("").1.into_keys());
    if paths.contains(&wanted) {
        return Ok(wanted);
    }
    let written = written.trim();
    let is_absolute = written.starts_with(['/', '\\', '~']) || written.contains(':');
    let least = if is_absolute {
        1
    } else {
        wanted.split('/').count()
    };
    let most = paths.iter().map(shared_parts).max().unwrap_or_default();
    paths.retain(|path| most >= least && shared_parts(path) == most);
    let cause = match paths.as_slice() {
        [only] => return Ok(only.clone()),
        [] => format!(
            "this PythonModule finds no file {written} in the workspace. Upload or write it."
        ),
        several => format!(
            "{written} could mean any of {}. Write the path of one.",
            several.join(", ")
        ),
    };
    Err(Error::config(cause))
}

#[derive(Serialize)]
pub(crate) struct PythonJob<'a> {
    files: &'a Files,
    task: Task<'a>,
    #[serde(skip)]
    timeout: Duration,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Task<'a> {
    Module {
        path: &'a str,
        args: Vec<&'a str>,
        kwargs: indexmap::IndexMap<&'a str, String>,
    },
    /// A model has written it.
    Code(&'a str),
}

#[derive(Deserialize)]
pub(crate) struct PythonOutcome {
    pub printed: String,
    /// An exception comes with its file and line.
    pub result: Result<String, String>,
}

impl<'a> PythonJob<'a> {
    pub fn invoking(
        module: &'a PythonModule,
        args: Vec<&'a str>,
        kwargs: indexmap::IndexMap<&'a str, String>,
        timeout: Duration,
    ) -> Self {
        let PythonModule { path, files } = module;
        let task = Task::Module { path, args, kwargs };
        Self {
            files,
            task,
            timeout,
        }
    }

    pub fn of_model(code: &'a str, files: &'a Files, timeout: Duration) -> Self {
        let task = Task::Code(code);
        Self {
            files,
            task,
            timeout,
        }
    }

    pub async fn run(&self, runner: &dyn ScriptRunner, sandbox: &str) -> Result<PythonOutcome> {
        let job = serde_json::to_string(self).expect("its keys are strings");
        let script = Script {
            path: "driver.py",
            source: DRIVER,
            arguments: &[&job],
            timeout: self.timeout,
            is_from_model: matches!(self.task, Task::Code(_)),
            sandbox,
        };
        let failed = |HostError(why)| Error::config(why);
        let outcome = runner.run(script).await.map_err(failed)?;
        // Not of the kind `Limit`, which would end the turn.
        check_size("Python's result", outcome.len(), TEXT_BYTES)
            .map_err(|error| Error::config(error.cause()))?;
        serde_json::from_str(&outcome).map_err(|_| {
            Error::config("the host's script runner gave something else than what Invoke returned.")
        })
    }
}
