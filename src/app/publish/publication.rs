//! The part of a setup that goes into a published site: what one workflow needs, and no secret.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{ChatDefaults, ModelSettings, SITE_FILE, Site, VisitorPage, endpoints};
use crate::app::documents::{DocumentFolder, Searched};
use crate::app::secrets::Secrets;
use crate::app::setup::json_file::{self, stem};
use crate::app::setup::{Choice, HOME_USER, Server, samples, servers, set_current_user};
use crate::app::workflows::Export;
use crate::engine::analysis::Reachable;
use crate::engine::config::{Config, FileKind, Files, Profile, parse_json};
use crate::engine::documents::Settings;
use crate::engine::run::Target;
use crate::engine::state::Workspace;
use crate::engine::{Engine, Error, Result, Severity};

pub struct Publication {
    pub export: Export,
    /// If a node reads a path that is known only during a run, the workspace files that it may mean.
    pub optional: Vec<String>,
}

impl Publication {
    /// `added` are those of the optional files that go in. `typed_keys` are taken out of every text.
    pub fn of(setup: &Files, site: &Site, added: &[String], typed_keys: &[String]) -> Result<Self> {
        let proposal = Proposal {
            site: site.clone(),
            chat: ChatDefaults::default(),
            page: VisitorPage {
                added: added.to_vec(),
                ..VisitorPage::default()
            },
        };
        let Selected {
            files, optional, ..
        } = proposal.select(setup)?;
        let (export, _) = Export::without(&Secrets::find(setup, typed_keys), &files);
        Ok(Self { export, optional })
    }
}

/// What the owner has chosen for a site.
pub(crate) struct Proposal {
    pub site: Site,
    pub chat: ChatDefaults,
    pub page: VisitorPage,
}

/// The files of a site, with their secrets still in them.
pub(crate) struct Selected {
    pub files: Files,
    pub optional: Vec<String>,
    pub searched: Searched,
    pub runs_python: bool,
}

impl Proposal {
    pub fn select(&self, setup: &Files) -> Result<Selected> {
        let choice = self.site.choice(setup)?;
        let model = ModelSettings::read(setup)?;
        let mut unplugged = setup.clone();
        endpoints::unplug(&mut unplugged);
        narrow_user(&mut unplugged, &choice);
        let mut selection = Selection {
            profile: Profile::new(&Config::new(unplugged), Some(choice.user()))?,
            files: Files::default(),
            reads_vary: false,
            runs_python: false,
            searched: Searched::new(),
        };
        selection.add(&Profile::user_path(choice.user()));
        selection.add_workflow(&choice.workflow.target);
        let named = model.names().flat_map(|name| selection.named(name));
        for path in named.collect::<Vec<_>>() {
            selection.add(&path);
        }
        let optional = selection.optional();
        for path in optional.iter().filter(|path| self.page.includes(path)) {
            selection.add(path);
        }
        selection.index_added_collections();

        let Selection {
            mut files,
            searched,
            runs_python,
            ..
        } = selection;
        if choice.user() != HOME_USER {
            set_current_user(&mut files, choice.user());
        }
        let server = servers::my_server(setup);
        // A published setup has lost the server that its limits were fitted to, and is marked already.
        if server.is_some() || setup.get(SITE_FILE).is_none() {
            samples::fix_own_limits(&mut files, server.unwrap_or_default().reply_limit());
        }
        self.write(&mut files);
        self.page.with_added_among(&optional).write(&mut files);
        model.write(&mut files);
        Ok(Selected {
            files,
            optional,
            searched,
            runs_python,
        })
    }

    /// Describes the site in `files`, so that an export carries it.
    pub fn write(&self, files: &mut Files) {
        self.site.write(files);
        self.chat.write(files);
        self.page.write(files);
    }

    /// The errors that the selected workflow has once a visitor has connected a model.
    pub fn errors(&self, selected: &Selected, engine: &Engine) -> Vec<Error> {
        let mut visitor = endpoints::visitor_setup(selected.files.clone());
        visitor.edit(|files| servers::connect(files, Server::stand_in()));
        let engine = engine.detached().with_files(visitor.files());
        let choice = match self.site.choice(engine.files()) {
            Ok(choice) => choice,
            Err(error) => return vec![error],
        };
        let problems = engine.check(Some(choice.user())).into_iter();
        let errors = problems.filter(|problem| problem.severity == Severity::Error);
        let is_published = |error: &Error| {
            let mut file = error.place().file.iter();
            file.any(|path| selected.files.get(path).is_some())
        };
        errors.map(|it| it.error).filter(is_published).collect()
    }
}

/// An imported user's default workflow is not published, so the chosen one becomes the default.
fn narrow_user(files: &mut Files, choice: &Choice) {
    let default = match &choice.workflow.target {
        _ if choice.user() == HOME_USER => return,
        Target::UserDefault => return,
        Target::Workflow { name, .. } => {
            json!({ "customWorkflowOverride": true, "customWorkflow": name })
        }
        Target::Model(_) => json!({ "customWorkflowOverride": null, "routingConfig": null }),
    };
    let path = Profile::user_path(choice.user());
    json_file::update(files, &path, &|user| json_file::set(user, default.clone()));
}

/// The files of a profile that have been taken so far.
struct Selection {
    profile: Profile,
    files: Files,
    reads_vary: bool,
    runs_python: bool,
    searched: Searched,
}

impl Selection {
    fn add_workflow(&mut self, target: &Target) {
        let reachable = Reachable::of(self.profile.clone(), [target]);
        for path in &reachable.files {
            self.add(path);
        }
        self.runs_python |= reachable.runs_python;
        self.reads_vary |= !reachable.varying_paths.is_empty();
        let config = self.profile.config.clone();
        let workspace = Workspace::of(config.files());
        for folder in reachable.searched.keys() {
            let (_, inside) = workspace.folder(folder);
            inside
                .keys()
                .for_each(|path| self.add(&workspace.place(path)));
        }
        self.searched.extend(reachable.searched);
        let read = Vec::from_iter(
            reachable
                .read_paths
                .iter()
                .map(|path| workspace.place(path)),
        );
        for (path, _) in config.files().iter() {
            if read.iter().any(|it| it.eq_ignore_ascii_case(path)) {
                self.add(path);
            }
        }
    }

    /// Takes a file, and the endpoints, presets, schemas and formats that any text in it names.
    fn add(&mut self, path: &str) {
        let config = self.profile.config.clone();
        let mut waiting = vec![path.to_owned()];
        while let Some(path) = waiting.pop() {
            let text = config.files().get(&path);
            let Some(text) = text.filter(|_| self.files.get(&path).is_none()) else {
                continue;
            };
            self.files.insert(&path, text);
            if FileKind::of(&path).is_some() {
                waiting.extend(names_in(text).iter().flat_map(|name| self.named(name)));
            }
        }
    }

    /// A preset is taken for every kind of server, since the visitor's is not known.
    fn named(&self, name: &str) -> Vec<String> {
        let profile = &self.profile;
        let mut paths = vec![
            profile.endpoint_path(name),
            FileKind::ApiType.path(&[name]),
            FileKind::PromptTemplate.path(&[name]),
        ];
        paths.extend(profile.schema_paths(name));
        let (files, root) = (profile.config.files(), FileKind::Preset.root());
        let is_it = |path: &&str| {
            let family = path.trim_start_matches(root).split('/').next();
            let paths = profile.preset_paths(family.unwrap_or_default(), name);
            paths.iter().any(|it| it == path) && files.get(path) != Some(servers::EMPTY_PRESET)
        };
        let presets = files.paths_under(root).filter(|path| stem(path) == name);
        paths.extend(presets.filter(is_it).map(str::to_owned));
        paths
    }

    /// Those that the owner has ticked, since a node's `folder` is known only during a run.
    fn index_added_collections(&mut self) {
        let workspace = Workspace::of(self.profile.config.files());
        for DocumentFolder(folder) in DocumentFolder::inside_documents(&self.files) {
            let holds_it = |it: &String| format!("{folder}/").starts_with(&format!("{it}/"));
            if self.reads_vary && !self.searched.keys().any(holds_it) {
                let settings = Settings::of(&workspace, &folder).unwrap_or_default();
                settings.files.iter().for_each(|path| self.add(path));
                let endpoints = settings.embedding_endpoint.into_iter();
                let endpoints = endpoints.filter(|it| self.profile.endpoint(it).is_ok());
                let endpoints = BTreeSet::from_iter(endpoints);
                for name in &endpoints {
                    self.add(&self.profile.endpoint_path(name));
                }
                self.searched.insert(folder, endpoints);
            }
        }
    }

    fn optional(&self) -> Vec<String> {
        let paths = self.profile.config.files().paths_under("");
        paths
            .filter(|path| self.reads_vary && !path.starts_with("Configs/"))
            .filter(|path| self.files.get(path).is_none())
            .map(str::to_owned)
            .collect()
    }
}

/// Every string in a JSON text. Any may name a file, through a variable or an input.
fn names_in(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut waiting = vec![parse_json(text).unwrap_or_default()];
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(name) => names.push(name),
            Value::Array(items) => waiting.extend(items),
            Value::Object(object) => waiting.extend(object.into_values()),
            _ => {}
        }
    }
    names
}
