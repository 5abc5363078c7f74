//! Following a workflow into all that it may call, with the inputs that are known before a run.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::Value;

use super::{EndpointNeed, Needs, Presence};
use crate::chat::setup::json_file::{self, stem, text};
use crate::chat::setup::servers::{self, POINTED_AT};
use crate::chat::setup::{is_built_in, origin_of};
use crate::engine::config::fields::Mentioned;
use crate::engine::config::{Endpoint, FileKind, Files, Profile, Workflow, parse_json};
use crate::engine::nodes::{Declaration, Node};
use crate::engine::run::Target;
use crate::engine::state::Workspace;
use crate::engine::template::{Scope, Template, Variable, python};
use crate::engine::{Error, ErrorKind, Problem, Severity};

/// The clamp's margin of 512 tokens, and as many for a prompt and a message or two.
const LEAST_ROOM: usize = 1024;
/// A workflow that calls itself may pass on new inputs each time.
const MOST_CALLS: usize = 1000;
const LONGEST_INPUT: usize = 1000;

/// A workflow's path, and those of its inputs that are known.
type Call = (String, Vec<Option<String>>);

pub struct Walk<'a> {
    profile: Profile,
    needs: &'a mut Needs,
    connected: Vec<String>,
    workspace: Workspace,
    seen: BTreeSet<Call>,
    waiting: Vec<Call>,
}

impl<'a> Walk<'a> {
    pub fn new(profile: Profile, needs: &'a mut Needs) -> Self {
        let servers = servers::all(profile.config.files());
        let workspace = Workspace::default();
        workspace.take(profile.config.files());
        Self {
            workspace,
            connected: servers.iter().map(|server| server.origin()).collect(),
            profile,
            needs,
            seen: BTreeSet::new(),
            waiting: Vec::new(),
        }
    }

    pub fn target(&mut self, target: &Target) {
        for path in self.entries(target) {
            self.call((path, Vec::new()));
        }
        while let Some(call) = self.waiting.pop() {
            self.workflow(call);
        }
    }

    /// The user's other endpoints.
    pub fn unmentioned_files(&mut self) {
        let profile = self.profile.clone();
        let files = profile.config.files();
        for path in files.paths_under(FileKind::Endpoint.root()) {
            if path == profile.endpoint_path(stem(path)) {
                self.endpoint(stem(path), "");
            }
        }
    }

    fn files(&self) -> &Files {
        self.profile.config.files()
    }

    fn entries(&mut self, target: &Target) -> Vec<String> {
        let (profile, user) = (&self.profile, &self.profile.user);
        let names = match target {
            Target::Workflow { folder, name } => return vec![profile.workflow_path(folder, name)],
            Target::Model(model) => {
                let name = model.split_once(':').map_or(&**model, |(_, name)| name);
                return vec![FileKind::Workflow.path(&[
                    profile.shared_folder(),
                    name,
                    Profile::DEFAULT_WORKFLOW,
                ])];
            }
            Target::UserDefault if user.custom_workflow_override => {
                vec![user.custom_workflow.clone()]
            }
            Target::UserDefault => {
                let routes = profile.routes();
                let routes = routes.iter().flat_map(|routes| routes.0.values());
                let fixed = [
                    user.categorization_workflow.clone(),
                    Profile::DEFAULT_WORKFLOW.to_owned(),
                ];
                routes
                    .map(|route| route.workflow.clone())
                    .chain(fixed)
                    .collect()
            }
        };
        let routing = FileKind::Routing.path(&[&user.routing_config]);
        self.needs
            .files
            .extend([Profile::user_path(&profile.name), routing]);
        names
            .iter()
            .map(|name| profile.workflow_path("", name))
            .collect()
    }

    fn call(&mut self, call: Call) {
        let is_first = self.needs.files.insert(call.0.clone());
        if (is_first || self.seen.len() < MOST_CALLS) && self.seen.insert(call.clone()) {
            self.waiting.push(call);
        }
    }

    fn workflow(&mut self, (path, inputs): Call) {
        let config = self.profile.config.clone();
        let Ok(workflow) =
            config.load::<Workflow>(FileKind::Workflow, &path, std::slice::from_ref(&path))
        else {
            return;
        };
        let json = parse_json(config.text(&path).unwrap_or_default()).unwrap_or_default();
        let written = json
            .get("nodes")
            .unwrap_or(&json)
            .as_array()
            .into_iter()
            .flatten();
        let known = Rc::new(Known {
            workflow: workflow.clone(),
            profile: self.profile.clone(),
            inputs,
        });
        for (node, written) in workflow.nodes.iter().zip(written) {
            self.node(node, written, &known);
        }
    }

    fn node(&mut self, node: &Node, written: &Value, known: &Rc<Known>) {
        let field = |key: &str| {
            let value = written.get(key).filter(|value| !value.is_null())?;
            known.fill(&Template::plain(&python::print(value)))
        };
        let node_type = written["type"].as_str().unwrap_or_default();
        let name = field("endpointName").unwrap_or_default();
        let endpoint = self.endpoint(&name, &field("preset").unwrap_or_default());
        let limit = field("maxResponseSizeInTokens").and_then(|limit| limit.trim().parse().ok());
        if let Some(error) = endpoint
            .zip(limit)
            .and_then(|(endpoint, limit)| crowding(&name, &endpoint, limit))
        {
            self.warn(error, node, known);
        }
        self.host(
            &field("url")
                .or_else(|| self.service_of(node_type))
                .unwrap_or_default(),
        );

        self.embedder(&field("embeddingEndpointName").unwrap_or_default());
        self.settings(node);

        // A chunk processor's first input is the chunk.
        let mut inputs =
            Vec::from_iter((node_type == "ConversationChunkProcessor").then_some(None));
        for mention in &node.mentions {
            match &mention.of {
                Mentioned::ReadPath(path) => self.read(path, known),
                Mentioned::Template(input) if mention.field == "scoped_variables" => {
                    inputs.push(
                        known
                            .fill(input)
                            .filter(|input| input.len() <= LONGEST_INPUT),
                    );
                }
                _ => {}
            }
        }

        for (folder, name) in Declaration::children(node, &self.profile) {
            self.call((self.profile.workflow_path(&folder, &name), inputs.clone()));
        }
    }

    /// Notes the settings files that a memory node reads, and the endpoints in them.
    fn settings(&mut self, node: &Node) {
        let uses = Declaration::uses(node, &self.profile);
        self.needs.files.extend(uses.files);
        for used in uses.endpoints {
            let (_, name) = &used.endpoint;
            match &used.preset {
                Some((_, preset)) => drop(self.endpoint(name, preset)),
                None => self.embedder(name),
            }
        }
    }

    /// One that is missing is left to the checks, since a chat model cannot stand in for it.
    fn embedder(&mut self, name: &str) {
        if self.profile.endpoint(name).is_ok() {
            self.endpoint(name, "");
        }
    }

    /// Notes an endpoint and its backups, and returns the first.
    fn endpoint(&mut self, name: &str, preset: &str) -> Option<Rc<Endpoint>> {
        let (mut next, mut preset) = (name.to_owned(), preset.to_owned());
        let mut tried = BTreeSet::new();
        while !next.is_empty() && tried.insert(next.clone()) {
            let Some(endpoint) = self.one_endpoint(&next, &preset) else {
                break;
            };
            next.clone_from(&endpoint.backup);
            if !endpoint.backup_preset.is_empty() {
                preset.clone_from(&endpoint.backup_preset);
            }
        }
        self.profile.endpoint(name).ok()
    }

    fn one_endpoint(&mut self, name: &str, preset: &str) -> Option<Rc<Endpoint>> {
        let (profile, path) = (self.profile.clone(), self.profile.endpoint_path(name));
        self.needs.files.insert(path.clone());
        let written = json_file::read(self.files(), &path);
        let address = written
            .as_ref()
            .map(|written| text(written, "endpoint").trim().to_owned());
        let origin = address.as_deref().and_then(origin_of);
        let need = EndpointNeed {
            name: name.to_owned(),
            connected: origin.is_some_and(|origin| self.connected.contains(&origin)),
            pointed_at: written
                .as_ref()
                .and_then(|written| Some(written.get(POINTED_AT)?.as_str()?.to_owned())),
            address,
        };
        self.host(need.address.as_deref().unwrap_or_default());

        let endpoint = profile.endpoint(name).ok();
        let api_type = endpoint
            .as_ref()
            .and_then(|endpoint| profile.api_type(&endpoint.api_type).ok());
        // A chat model is no substitute for one that embeds, and a broken file is not to be replaced.
        let embeds = api_type.as_ref().is_some_and(|api| servers::embeds(api));
        if !embeds && written.is_some() == self.files().get(&path).is_some() {
            self.needs.endpoints.insert(path, need);
        }
        let (endpoint, api_type) = endpoint.zip(api_type)?;
        let has_samplers = profile
            .endpoint(preset)
            .is_ok_and(|named| !named.preset_samplers.0.is_empty());
        let presets = [
            if has_samplers { "" } else { preset },
            &endpoint.appended_preset,
        ];
        for preset in presets.into_iter().filter(|preset| !preset.is_empty()) {
            if let Err(error) = profile.preset(&api_type, preset)
                && let ErrorKind::Missing { path, .. } = error.kind()
            {
                self.needs.missing_presets.insert(path.clone());
            }
        }
        Some(endpoint)
    }

    fn host(&mut self, url: &str) {
        self.needs
            .hosts
            .extend(origin_of(url).filter(|origin| !is_built_in(origin)));
    }

    /// The address of the offline wiki or researcher, for a node that asks one.
    fn service_of(&self, node_type: &str) -> Option<String> {
        let user = &self.profile.user;
        let (host, port) = if node_type.starts_with("OfflineWikiApi") && user.use_wiki {
            (&user.wiki_host, &user.wiki_port)
        } else if node_type.starts_with("OfflineResearcherApi") && user.use_researcher {
            (&user.researcher_host, &user.researcher_port)
        } else {
            return None;
        };
        Some(format!("http://{host}:{port}"))
    }

    fn read(&mut self, template: &Template, known: &Rc<Known>) {
        let Some(path) = known.fill(template) else {
            self.needs
                .reads
                .insert(template.source().to_owned(), Presence::Varies);
            return;
        };
        let presence = if self.workspace.find(&path).is_some() {
            Presence::Present
        } else {
            Presence::Missing
        };
        self.needs
            .reads
            .insert(self.workspace.place(&path), presence);
    }

    fn warn(&mut self, error: Error, node: &Node, known: &Known) {
        let error = error.in_node(&known.workflow.path, &node.label);
        let finding = Problem {
            severity: Severity::Warning,
            error,
        };
        if !self.needs.findings.contains(&finding) {
            self.needs.findings.push(finding);
        }
    }
}

fn crowding(name: &str, endpoint: &Endpoint, limit: usize) -> Option<Error> {
    let context = endpoint
        .context_size
        .filter(|context| context.saturating_sub(limit) < LEAST_ROOM)?;
    let cause = format!(
        "a reply of up to {limit} tokens leaves no room for history in the {context} tokens of \"{name}\". Lower the limit, or use a larger context."
    );
    Some(Error::config(cause).in_field("maxResponseSizeInTokens"))
}

/// The variables whose values do not depend on a run.
struct Known {
    workflow: Rc<Workflow>,
    profile: Profile,
    inputs: Vec<Option<String>>,
}

impl Known {
    /// None if the text depends on a run.
    fn fill(self: &Rc<Self>, template: &Template) -> Option<String> {
        let is_known = |template: &Template| {
            template
                .variables()
                .iter()
                .all(|used| self.get(&used.name).is_some())
        };
        let text = is_known(template)
            .then(|| template.fill(self.clone()))?
            .ok()?
            .text;
        // A custom variable may itself have named one that is not known.
        is_known(&Template::plain(&text)).then_some(text)
    }
}

impl Scope for Known {
    fn get(&self, name: &str) -> Option<Variable> {
        let number = name
            .strip_prefix("agent")
            .and_then(|rest| rest.strip_suffix("Input"));
        if let Some(number) = number.and_then(|number| number.parse::<usize>().ok()) {
            let input = self.inputs.get(number.checked_sub(1)?)?.as_deref()?;
            return Some(Variable::Text(input.into()));
        }
        let custom = self.workflow.variables.get(name);
        custom.or(self.profile.user.variables.get(name)).cloned()
    }
}
