//! The files, the user, the workflow and the server that the options name.

use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;

use super::arguments::SetupOptions;
use super::documents;
use super::process::Process;
use super::setup_files::{self, Imported};
use super::tool_policy::ToolPolicy;
use crate::app::documents::DocumentFolder;
use crate::app::editor::entry_file;
use crate::app::publish::SITE_FILE;
use crate::app::publish::Site;
use crate::app::setup::diagnosis::Diagnosis;
use crate::app::setup::probe::Probe;
use crate::app::setup::{
    Address, Choice, Edits, Failure, HOME_USER, IN_TAB_EMBEDDINGS_ADDRESS, Server, WorkflowChoice,
    add_key, choices, current_user, samples, servers, set_current_user,
};
use crate::browser::js_host::JsHost;
use crate::browser::js_runner::JsRunner;
use crate::engine::analysis::Reachable;
use crate::engine::config::{FileKind, Files, Profile};
use crate::engine::host::HttpRequest;
use crate::engine::llm::within;
use crate::engine::run::Target;
use crate::engine::{Engine, Error, Host, Problem, Result, Severity};

pub(super) const KEY_VARIABLE: &str = "TABLOOM_API_KEY";
const PROBE_TIME: Duration = Duration::from_secs(20);

pub(super) struct Setup {
    /// With no overrides.
    pub engine: Engine,
    pub user: String,
    /// What `--workflow` names, else the one workflow that `--setup` is, else the user's default.
    pub target: Target,
    pub server: Option<Server>,
    pub models: Vec<String>,
    pub process: Process,
}

impl Setup {
    /// Fails on a file that cannot be taken.
    pub async fn load(options: &SetupOptions, process: &Process) -> Result<Self> {
        let (setup, problems) = Self::load_leniently(options, process).await?;
        for Problem { severity, error } in problems {
            match severity {
                Severity::Error => return Err(error),
                Severity::Warning => process.say(&format!("warning: {error}")),
            }
        }
        Ok(setup)
    }

    pub async fn load_leniently(
        options: &SetupOptions,
        process: &Process,
    ) -> Result<(Self, Vec<Problem>)> {
        let mut edits = Edits::default();
        let Imported {
            import,
            warnings,
            workspace,
        } = setup_files::import(&options.setup, &edits.files(), process)?;
        let has_configuration = import
            .files
            .iter()
            .any(|(path, _)| FileKind::of(path).is_some() || path == SITE_FILE);
        if !has_configuration && import.errors.is_empty() && !options.setup.is_empty() {
            let cause = "this holds no workflow. Give --setup a folder that holds Configs, an exported zip, or a workflow's JSON file.";
            return Err(Error::config(cause).in_file(&options.setup));
        }
        edits.edit(|files| _ = import.apply(files, &[]));

        let host: Rc<dyn Host> = Rc::new(JsHost::new(None, None));
        let mut server = None;
        if let Some(address) = &options.server {
            let model = options.models.first().map_or("", String::as_str);
            let found = find_server(&host, address, model, process.variable(KEY_VARIABLE)).await?;
            edits.edit(|files| servers::connect(files, found));
            server = servers::my_server(&edits.files());
        }
        let files = edits.files();
        let site = Site::read(&files).ok();
        let site = site.filter(|it| !it.workflow.is_empty() && options.workflow.is_none());
        let site_choice = site.and_then(|it| it.choice(&files).ok());
        let site_choice =
            site_choice.filter(|it| options.user.iter().all(|user| user == it.user()));
        let user = options
            .user
            .clone()
            .or_else(|| Some(site_choice.as_ref()?.user().to_owned()))
            .or_else(|| current_user(&files))
            .unwrap_or(HOME_USER.to_owned());
        let mut setup = Self {
            engine: Engine::new(files, host)
                .with_user(&user)
                .with_script_runner(Rc::new(JsRunner(process.python_runner())))
                .with_permission(Rc::new(ToolPolicy {
                    allows_calls: options.allow_tools,
                }))
                .with_embedder(IN_TAB_EMBEDDINGS_ADDRESS, Rc::new(process.clone())),
            user,
            target: Target::UserDefault,
            server,
            models: options.models.clone(),
            process: process.clone(),
        };
        if let Some(name) = options
            .workflow
            .as_deref()
            .or_else(|| only_workflow(&import.files))
        {
            setup.target = setup.target_named(name);
        } else if let Some(choice) = site_choice {
            setup.target = choice.workflow.target;
        }
        if let Some((root, profile)) = workspace.zip(setup.profile().ok()) {
            let mut files = setup.engine.files().clone();
            let reachable = Reachable::of(profile, &setup.all_targets());
            setup_files::add_workspace(&mut files, &root, &reachable, process)?;
            setup_files::add_python(&mut files, &root, &reachable, process)?;
            for folder in reachable.searched.into_keys().map(DocumentFolder) {
                let source = format!("{root}/{}", folder.0);
                if process.is_folder(&source) {
                    documents::add(&mut files, &folder, &source, process).await?;
                    setup_files::add_collection_files(&mut files, &root, &folder.0, process)?;
                }
            }
            setup.engine = setup.engine.with_files(files);
        }

        let problem = |severity| move |error| Problem { severity, error };
        let warnings = warnings
            .into_iter()
            .map(Error::config)
            .map(problem(Severity::Warning));
        Ok((
            setup,
            import
                .errors
                .into_iter()
                .map(problem(Severity::Error))
                .chain(warnings)
                .collect(),
        ))
    }

    pub fn profile(&self) -> Result<Profile> {
        self.engine.profile(None)
    }

    /// The user's workflows as the page's picker has them, without the samples that are not in use.
    pub fn workflows(&self) -> Vec<Choice> {
        let mut files = self.engine.files().clone();
        set_current_user(&mut files, &self.user);
        let (untouched, in_use) = (samples::untouched(&files), self.path_of(&self.target));
        let mut choices = choices(&files);
        choices.retain(|choice| {
            let path = self.path_of(&choice.workflow.target);
            choice.user().eq_ignore_ascii_case(&self.user)
                && (path == in_use || !untouched.contains(&&*path))
        });
        choices
    }

    pub fn all_targets(&self) -> Vec<Target> {
        let offered = self.workflows().into_iter().map(|it| it.workflow.target);
        offered.chain([self.target.clone()]).collect()
    }

    /// The file at which a run starts.
    pub fn path_of(&self, target: &Target) -> String {
        let (user, target) = (Some(self.user.clone()), target.clone());
        entry_file(&self.engine, &WorkflowChoice { user, target })
    }

    /// Without those of the samples that are not in use, which the user did not write.
    pub fn problems(&self) -> Result<Vec<Problem>> {
        let Ok(profile) = self.profile() else {
            return Ok(self.engine.check(None));
        };
        let mut unused = samples::untouched(self.engine.files());
        let targets = self.all_targets();
        let is_written =
            |target: &&Target| **target != Target::UserDefault || self.workflows().len() < 2;
        let used = Reachable::of(profile.clone(), targets.iter().filter(is_written)).files;
        unused.retain(|path| !used.contains(*path));
        let mut problems = self
            .engine
            .with_overrides(self.model_overrides(&targets, self.only_model()?)?)
            .check(None);
        problems.retain(|it| {
            !it.error
                .place()
                .file
                .as_deref()
                .is_some_and(|file| unused.contains(&file))
        });
        if let Target::Workflow { folder, name } = &self.target {
            let missing = profile
                .workflow(folder, name)
                .err()
                .filter(|it| it.place().file.is_none());
            problems.extend(missing.map(|error| Problem {
                severity: Severity::Error,
                error,
            }));
        }
        Ok(problems)
    }

    /// A workflow in the user's folder, else a shared one.
    fn target_named(&self, name: &str) -> Target {
        let name = name.strip_suffix(".json").unwrap_or(name).to_owned();
        let is_shared = self.profile().is_ok_and(|profile| {
            profile.shared_workflows().contains(&name) && profile.workflow("", &name).is_err()
        });
        match is_shared {
            true => Target::Model(format!("{}:{name}", self.user)),
            false => Target::Workflow {
                folder: String::new(),
                name,
            },
        }
    }
}

/// The name of the workflow, if that is all that `files` hold.
fn only_workflow(files: &Files) -> Option<&str> {
    let mut paths = files.paths_under("");
    let only = paths.next().filter(|_| paths.next().is_none())?;
    only.strip_prefix(FileKind::Workflow.root())?
        .split_once('/')
        .map(|(_, name)| name)
}

async fn find_server(
    host: &Rc<dyn Host>,
    address: &str,
    model: &str,
    key: Option<String>,
) -> Result<Server> {
    let address =
        &Address::parse(address).map_err(|why| Error::config(format!("--server: {why}")))?;
    let send = |mut request: HttpRequest| {
        if let Some(key) = &key {
            request.follow_redirects = !add_key(&mut request, key.trim());
        }
        let host = host.clone();
        async move { host.send(request).await.map_err(|_| Failure::Down) }.boxed_local()
    };
    let probe = Probe {
        send: &send,
        address,
        model,
    };
    let found = within(&**host, PROBE_TIME, probe.listed_server()).await;
    found
        .unwrap_or(Err(Diagnosis::Silent))
        .map_err(|diagnosis| {
            let remedy = match diagnosis {
                Diagnosis::Denied(_) => format!("Put its key in {KEY_VARIABLE}."),
                Diagnosis::NoModels(_) | Diagnosis::NoChatModel => {
                    "Check --server, or name a model with --model.".to_owned()
                }
                _ => "Check --server, and that the server is running.".to_owned(),
            };
            let symptom = diagnosis.symptom(address);
            let symptom = key
                .iter()
                .fold(symptom, |text, key| text.replace(key.trim(), "[key]"));
            Error::config(format!("{symptom} {remedy}"))
        })
}
