//! All that a run may come to, found by following its calls with the inputs that are known beforehand.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::rc::Rc;

use super::{EntryPoint, Known, Problems, Target, preset_file};
use crate::engine::config::{FromText, Profile};
use crate::engine::documents::Settings;
use crate::engine::list_path::ListPath;
use crate::engine::llm::Backend;
use crate::engine::nodes::context::Clamp;
use crate::engine::nodes::{Declaration, ModelUse, Node, Search, Workflow};
use crate::engine::state::{Shared, Workspace};
use crate::engine::tools::{McpServer, PythonModule};
use crate::engine::{Error, ErrorKind, Place, Result};

/// A workflow that calls itself may pass on new inputs each time.
const MOST_CALLS: usize = 1000;
const LONGEST_INPUT: usize = 1000;
/// The clamp's margin, and as many tokens again for a prompt and a message or two.
const LEAST_ROOM: usize = 2 * Clamp::MARGIN;

/// A workflow's path, and those of its inputs that are known.
type Visit = (String, Vec<Option<String>>);

/// What the runs of some targets may use, on any of their branches.
pub(crate) struct Reachable {
    pub profile: Profile,
    /// The paths of the workflows, settings and endpoints, missing ones too.
    pub files: BTreeSet<String>,
    /// The names of the endpoints and their backups, missing ones too.
    pub endpoints: BTreeSet<String>,
    /// The paths that would supply them.
    pub missing_presets: BTreeSet<String>,
    /// The paths of the default workflows that are missing. No field names one, so no check finds that.
    pub missing_entries: BTreeSet<String>,
    /// The addresses of servers other than models.
    pub addresses: BTreeSet<String>,
    /// The nodes that would change something outside Tabloom.
    pub effects: Vec<Place>,
    /// The workspace files that nodes read.
    pub read_paths: BTreeSet<String>,
    /// The templates of those whose paths are known only during a run.
    pub varying_paths: BTreeSet<String>,
    /// The folders of documents that nodes search, each with the endpoints that embed for it.
    pub searched: BTreeMap<String, BTreeSet<String>>,
    /// The paths of the Python modules, as nodes write them.
    pub python_modules: BTreeSet<String>,
    /// A module's, or a model's.
    pub runs_python: bool,
    /// What shows only along a call, such as a reply limit that leaves no room for history.
    pub problems: Problems,
    workspace: OnceCell<Workspace>,
    /// The paths of workflows and nested lists, with any inputs.
    visited: HashSet<String>,
    seen: HashSet<Visit>,
    waiting: VecDeque<Visit>,
}

impl Reachable {
    pub fn of<'a>(profile: Profile, targets: impl IntoIterator<Item = &'a Target>) -> Self {
        let mut reachable = Self {
            profile,
            files: BTreeSet::new(),
            endpoints: BTreeSet::new(),
            missing_presets: BTreeSet::new(),
            missing_entries: BTreeSet::new(),
            addresses: BTreeSet::new(),
            effects: Vec::new(),
            read_paths: BTreeSet::new(),
            varying_paths: BTreeSet::new(),
            searched: BTreeMap::new(),
            python_modules: BTreeSet::new(),
            runs_python: false,
            workspace: OnceCell::new(),
            problems: Problems::default(),
            visited: HashSet::new(),
            seen: HashSet::new(),
            waiting: VecDeque::new(),
        };
        for target in targets {
            reachable.add_target(target);
        }
        reachable
    }

    /// Adds an endpoint and its backups, with the presets that calls to them would use.
    pub fn add_endpoint(&mut self, name: &str, preset: &str) {
        let (mut name, mut preset) = (name.to_owned(), preset.to_owned());
        let (profile, mut tried) = (self.profile.clone(), HashSet::new());
        while !name.is_empty() && tried.insert(name.clone()) {
            self.files.insert(profile.endpoint_path(&name));
            self.endpoints.insert(name.clone());
            let Ok(endpoint) = profile.endpoint(&name) else {
                return;
            };
            let Some(api_type) = self.usable(profile.api_type(&endpoint.api_type)) else {
                return;
            };
            if Backend::resolve(&profile, &name).is_ok_and(|backend| !backend.takes_messages()) {
                self.usable(profile.prompt_template(Some(&endpoint)));
            }
            self.add_preset(preset_file(&profile, &api_type, &preset));
            if !endpoint.appended_preset.is_empty() {
                self.add_preset(profile.preset(&api_type, &endpoint.appended_preset));
            }
            name.clone_from(&endpoint.backup);
            if !endpoint.backup_preset.is_empty() {
                preset.clone_from(&endpoint.backup_preset);
            }
        }
    }

    fn add_target(&mut self, target: &Target) {
        let profile = self.profile.clone();
        let entry = EntryPoint::of(&profile, target);
        if let EntryPoint::Custom | EntryPoint::Routed = entry {
            let choosers = [
                Profile::user_path(&profile.name),
                EntryPoint::Routed.path(&profile),
            ];
            self.files.extend(choosers);
        }
        if let EntryPoint::Shared(_) = entry {
            self.require_default(entry.workflow(&profile));
        }
        match entry {
            EntryPoint::Routed => self.add_routes(),
            _ => self.visit(entry.path(&profile), Vec::new()),
        }
        while let Some((path, inputs)) = self.waiting.pop_front() {
            if let Ok(workflow) = profile.workflow_at(&path) {
                let known = Known::new(workflow.clone(), profile.user.clone(), inputs);
                for node in &workflow.nodes {
                    self.add_node(node, &known);
                }
            }
        }
    }

    fn add_routes(&mut self) {
        let profile = self.profile.clone();
        let mut names = vec![
            &*profile.user.categorization_workflow,
            Profile::DEFAULT_WORKFLOW,
        ];
        let routes = profile.routes();
        if let Ok(routes) = &routes {
            self.require_default(Some(profile.workflow("", Profile::DEFAULT_WORKFLOW)));
            names.extend(routes.0.values().map(|route| &*route.workflow));
        }
        for name in names {
            self.visit(profile.workflow_path("", name), Vec::new());
        }
    }

    fn require_default(&mut self, loaded: Option<Result<Rc<Workflow>>>) {
        if let Some(Err(error)) = loaded
            && let Some(path) = missing_path(&error)
        {
            self.missing_entries.insert(path);
            let user_file = Profile::user_path(&self.profile.name);
            self.problems.errors([error.in_file(&user_file)]);
        }
    }

    fn visit(&mut self, path: String, inputs: Vec<Option<String>>) {
        self.files.insert(ListPath::of(&path).file.to_owned());
        let (is_first, visit) = (self.visited.insert(path.clone()), (path, inputs));
        if (is_first || self.seen.len() < MOST_CALLS) && self.seen.insert(visit.clone()) {
            self.waiting.push_back(visit);
        }
    }

    fn add_node(&mut self, node: &Node, known: &Rc<Known>) {
        let profile = self.profile.clone();
        let declaration = Declaration::of_node(node, &profile);
        for model in declaration.models() {
            self.add_model(&model, known);
            let warning = crowded_history(&profile, &model, known);
            let warning = warning.map(|it| node.place(it, &known.workflow));
            self.problems.warnings(warning);
        }
        if declaration.access.writes.contains(Shared::OUTSIDE_WORLD) {
            let place = Place {
                file: Some(ListPath::of(&known.workflow.path).file.to_owned()),
                node: Some(node.label.clone()),
                ..Place::default()
            };
            self.effects
                .extend((!self.effects.contains(&place)).then_some(place));
        }
        self.files.extend(declaration.uses.files);
        let addresses = declaration.addresses.iter();
        self.addresses
            .extend(addresses.filter_map(|it| known.fill(it)));
        for template in &declaration.read_paths {
            match known.fill(template) {
                Some(path) => self.read_paths.insert(path),
                None => self.varying_paths.insert(template.source().to_owned()),
            };
        }
        for name in &declaration.mcp_servers {
            self.add_mcp_server(known.fill(name));
        }
        self.runs_python |= declaration.runs_python;
        for path in declaration
            .python_modules
            .iter()
            .filter_map(|it| known.fill(it))
        {
            self.add_python_module(path);
        }
        for search in declaration.searches {
            match known.fill(&search.folder) {
                Some(folder) => self.add_search(&folder, search),
                None => _ = self.varying_paths.insert(search.folder.source().to_owned()),
            }
        }
        for call in declaration.calls {
            let filled = call.inputs.iter().map(|input| known.fill(input.as_ref()?));
            let inputs = filled.map(|input| input.filter(|it| it.len() <= LONGEST_INPUT));
            self.visit(call.callee.path(&profile), inputs.collect());
        }
    }

    /// A name that is known only during a run may be that of any server.
    fn add_mcp_server(&mut self, name: Option<String>) {
        let config = self.profile.config.clone();
        let any = McpServer::names(config.files()).filter(|_| name.is_none());
        for name in any.chain(name.as_deref().map(str::trim)) {
            self.files.insert(McpServer::path(name));
            self.addresses
                .extend(McpServer::load(&config, name).map(|it| it.url));
        }
    }

    fn add_python_module(&mut self, written: String) {
        if let Ok(module) = PythonModule::find(self.workspace(), &written) {
            self.read_paths.remove(&written);
            self.read_paths
                .extend(module.files.paths_under("").map(str::to_owned));
        }
        self.python_modules.insert(written);
    }

    fn workspace(&self) -> &Workspace {
        let files = self.profile.config.files();
        self.workspace.get_or_init(|| Workspace::of(files))
    }

    fn add_search(&mut self, folder: &str, search: Search) {
        let workspace = self.workspace();
        let (folder, _) = workspace.folder(folder.trim());
        let settings = Settings::of(workspace, &folder);
        let settings = self.usable(settings).unwrap_or_default();
        self.files.extend(settings.files);
        let endpoint = search.own_endpoint.or(settings.embedding_endpoint);
        let endpoint = endpoint.filter(|name| search.embeds && self.profile.endpoint(name).is_ok());
        endpoint.iter().for_each(|name| self.add_endpoint(name, ""));
        self.searched.entry(folder).or_default().extend(endpoint);
    }

    fn add_model(&mut self, model: &ModelUse, known: &Rc<Known>) {
        let text = |field| known.text(Option::as_ref(field)?);
        if let Some(schema) = text(&model.schema) {
            self.usable(self.profile.schema(&schema));
        }
        let name = known.text(&model.endpoint).unwrap_or_default();
        // A missing one for embeddings is left to the checks, since no chat model can replace it.
        if !model.embeds || self.profile.endpoint(&name).is_ok() {
            self.add_endpoint(&name, &text(&model.preset).unwrap_or_default());
        }
    }

    fn add_preset<T>(&mut self, loaded: Result<T>) {
        let missing = loaded.as_ref().err().and_then(missing_path);
        self.missing_presets.extend(missing);
        self.usable(loaded);
    }

    /// Reports a file that exists but cannot be used.
    fn usable<T>(&mut self, loaded: Result<T>) -> Option<T> {
        let damage = loaded.as_ref().err().filter(|it| it.place().file.is_some());
        self.problems.errors(damage.cloned());
        loaded.ok()
    }
}

fn missing_path(error: &Error) -> Option<String> {
    match error.kind() {
        ErrorKind::Missing { path, .. } => Some(path.clone()),
        _ => None,
    }
}

/// The warning for a reply limit that takes nearly all of the model's context.
fn crowded_history(profile: &Profile, model: &ModelUse, known: &Rc<Known>) -> Option<Error> {
    let (field, name) = (model.reply_limit.as_ref()?, known.text(&model.endpoint)?);
    let limit = usize::from_text(&known.text(field)?)?;
    let context = profile.endpoint(&name).ok()?.context_size?;
    let cause = format!(
        "a reply of up to {limit} tokens leaves no room for history in the {context} tokens of \"{name}\". Lower the limit, or use a larger context."
    );
    (context.saturating_sub(limit) < LEAST_ROOM).then(|| Error::config(cause).in_field(field.key))
}
