//! Finds secrets by starting where credentials are sent, and following variables, inputs and outputs
//! back to the values that are written down.
//!
//! Which user runs a workflow, and in which folder, is not known here. So a name leads to every
//! user's variable and to every workflow of that name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use linkify::LinkFinder;
use serde_json::{Value, json};

use super::mask::{Mask, looks_like_a_key};
use super::spot::{Spot, document, member, members};
use super::{MARKS, credentials};
use crate::app::editor::NODES;
use crate::app::setup::json_file::stem;
use crate::engine::config::fields::{Field, FieldKind, FieldRole};
use crate::engine::config::{FileKind, Files};
use crate::engine::nodes::{ListId, NODE_TYPES, NodeId, NodeType, curl, keys};
use crate::engine::state::normalise;
use crate::engine::suite::SHEETS;
use crate::engine::template::{Span, Syntax, Template, python};
use crate::engine::tools::McpServer;
use crate::engine::variables::{agent_number, previous_number};

#[derive(Default)]
pub(super) struct Findings {
    /// The bytes that are secret in each string or number.
    pub cuts: BTreeMap<Spot, Vec<Range<usize>>>,
    /// Broken JSON that may hold a secret, which therefore cannot be taken out.
    pub unreadable: BTreeSet<String>,
    pub mask: Mask,
}

impl Findings {
    pub fn of(files: &Files) -> Self {
        // A sheet is test data, and may be large.
        let files = files.iter().filter(|(path, _)| !path.starts_with(SHEETS));
        let documents = files.map(|(path, text)| (path, document(text)));
        let documents: Documents = documents.collect();
        let mut finder = Finder::new(&documents);
        for (path, document) in &documents {
            finder.file(path, document);
        }
        while let Some(flow) = finder.waiting.pop() {
            finder.follow(&flow);
        }
        finder.findings
    }

    pub fn has_cut_in(&self, spot: &Spot) -> bool {
        let next = self.cuts.range(spot.clone()..).next();
        next.is_some_and(|(found, _)| found.is_within(spot))
    }
}

type Documents<'a> = HashMap<&'a str, Value>;

/// What a text becomes in a request.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Credential,
    Address,
    Body,
    /// `Name: value`.
    HeaderLine,
    /// `name:password`.
    Login,
}

/// A value on its way into a request.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Flow {
    spot: Spot,
    role: Role,
    /// The path of the workflow whose variables it sees.
    workflow: String,
    /// The list in that workflow whose outputs and inputs it sees.
    list: ListId,
    is_jinja: bool,
    is_variable: bool,
}

struct Finder<'a> {
    documents: &'a Documents<'a>,
    users: Vec<&'a str>,
    /// The nodes that pass inputs, under each name that they hold.
    callers: HashMap<&'a str, Vec<(Spot, &'a Value)>>,
    seen: HashSet<Flow>,
    waiting: Vec<Flow>,
    findings: Findings,
}

impl<'a> Finder<'a> {
    fn new(documents: &'a Documents<'a>) -> Self {
        let paths = documents.keys().copied();
        let is_user = |path: &&str| FileKind::of(path) == Some(FileKind::User);
        let mut callers = HashMap::<_, Vec<_>>::new();
        let all_nodes = documents.iter().flat_map(|(path, it)| nodes(path, it));
        for (_, spot, node) in all_nodes.filter(|(.., node)| inputs_field(node).is_some()) {
            let fields = || members(node).map(|(_, field)| field);
            let branches = fields().filter(|it| it.is_object()).flat_map(members);
            for name in fields()
                .chain(branches.map(|(_, it)| it))
                .filter_map(Value::as_str)
            {
                let known = callers.entry(stem(name)).or_default();
                known.push((spot.clone(), node));
            }
        }
        Self {
            documents,
            users: paths.filter(is_user).collect(),
            callers,
            seen: HashSet::new(),
            waiting: Vec::new(),
            findings: Findings::default(),
        }
    }

    fn file(&mut self, path: &str, document: &Value) {
        let root = Spot::root(path);
        let should_be_json = path.starts_with("Configs/") || path.ends_with(".json");
        let broken = document.as_str().filter(|_| should_be_json);
        if broken.is_some_and(|text| credentials::is_named_in(text) || text.contains(MARKS)) {
            self.findings.unreadable.insert(path.to_owned());
            self.start(root.clone(), Role::Body, false);
        }
        self.search(&root, document, false);
    }

    /// Looks for the places that credentials are sent from.
    fn search(&mut self, spot: &Spot, value: &Value, is_jinja: bool) {
        if let Some(text) = value.as_str() {
            return self.search_links(spot, text);
        }
        let is_jinja = is_jinja || value[keys::JINJA2] == true;
        let kind = FileKind::of(&spot.file);
        let holds_templates = matches!(kind, Some(FileKind::Workflow | FileKind::User));
        let is_mcp_server = spot.file.starts_with(McpServer::FOLDER);
        for (name, field) in members(value).filter(|(name, _)| name != MARKS) {
            let here = spot.child(&name);
            let text = field.as_str();
            let is_key = (text.is_some() || field.is_number())
                && credentials::is_key_field(&name, text.unwrap_or_default());
            match (mark(value, &name), name.to_lowercase().as_str()) {
                (Some(false), _) => continue,
                (Some(true), _) => {
                    self.cut_all(&here, field, true);
                    self.start(here.clone(), Role::Credential, false);
                }
                _ if is_key && !holds_templates => self.cut_all(&here, field, false),
                _ if is_key => self.start(here.clone(), Role::Credential, is_jinja),
                (_, "clientsecret") if is_mcp_server => self.cut_all(&here, field, false),
                (_, key @ ("headers" | "env")) if key == "headers" || is_mcp_server => {
                    let headers = members(field).filter(|(_, value)| !value.is_object());
                    let is_credential = |name: &str, value: &Value| {
                        credentials::is_credential_header(name)
                            || value.as_str().is_some_and(credentials::has_scheme)
                    };
                    for (name, _) in headers.filter(|it| is_credential(&it.0, it.1)) {
                        self.start(here.child(name), Role::Credential, is_jinja);
                    }
                }
                (_, "url" | "endpoint" | "proxy") if kind.is_some() || is_mcp_server => {
                    self.start(here.clone(), Role::Address, is_jinja);
                }
                (_, "body") if value.get("url").is_some() && holds_templates => {
                    self.start(here.clone(), Role::Body, is_jinja);
                }
                (_, "args") if holds_templates && value.get(keys::MODULE_PATH).is_none() => {
                    self.start_curl(&here, field, is_jinja)
                }
                _ => {}
            }
            // A nested node has a syntax of its own.
            self.search(&here, field, is_jinja && !keys::LISTS.contains(&&*name));
        }
    }

    fn start_curl(&mut self, spot: &Spot, arguments: &Value, is_jinja: bool) {
        let words = arguments.as_array().into_iter().flatten();
        let reading = curl::Reading::of(words.map(|it| it.as_str().unwrap_or_default()));
        for argument in reading.arguments {
            let role = match argument.meaning {
                curl::Meaning::Url => Role::Address,
                curl::Meaning::Header => Role::HeaderLine,
                curl::Meaning::Login => Role::Login,
                curl::Meaning::Data(_) => Role::Body,
                curl::Meaning::Method | curl::Meaning::MaxTime => continue,
            };
            self.start(spot.child(argument.index), role, is_jinja);
        }
    }

    /// A link in a prompt or a note may be an example, so only what looks like a key counts.
    fn search_links(&mut self, spot: &Spot, text: &str) {
        if !text.contains("://") {
            return;
        }
        for link in LinkFinder::new().links(text) {
            for found in credentials::in_address(link.as_str()) {
                let range = link.start() + found.start..link.start() + found.end;
                let value = &text[range.clone()];
                if looks_like_a_key(value) && !value.contains(['{', '<']) {
                    self.cut(spot, text, range, false);
                }
            }
        }
    }

    fn start(&mut self, spot: Spot, role: Role, is_jinja: bool) {
        self.queue(Flow {
            workflow: spot.file.clone(),
            list: spot.list(),
            spot,
            role,
            is_jinja,
            is_variable: false,
        });
    }

    fn queue(&mut self, flow: Flow) {
        if self.seen.insert(flow.clone()) {
            self.waiting.push(flow);
        }
    }

    fn value_at(&self, spot: &Spot) -> Option<&'a Value> {
        let root = self.documents.get(spot.file.as_str())?;
        let mut steps = spot.steps.iter();
        steps.try_fold(root, |value, step| member(value, step))
    }

    fn follow(&mut self, flow: &Flow) {
        match self.value_at(&flow.spot) {
            Some(Value::String(text)) => self.follow_template(flow, text),
            Some(number @ Value::Number(_)) if flow.role == Role::Credential => {
                self.cut_all(&flow.spot, number, flow.is_variable);
            }
            other => {
                for (step, _) in other.into_iter().flat_map(members) {
                    let mut inner = flow.clone();
                    inner.spot = flow.spot.child(step);
                    self.queue(inner);
                }
            }
        }
    }

    fn follow_template(&mut self, flow: &Flow, text: &str) {
        let jinja = flow.is_jinja.then(|| Template::parse(text, Syntax::Jinja));
        let template = jinja.and_then(Result::ok);
        let used = template.unwrap_or_else(|| Template::plain(text));
        let used = used.variables();
        let credentials = match flow.role {
            Role::Credential => Vec::from_iter(Some(0..text.len())),
            Role::Address => credentials::in_address(text),
            Role::Body => credentials::in_body(text),
            Role::HeaderLine => Vec::from_iter(credentials::in_header_line(text)),
            Role::Login => Vec::from_iter(credentials::in_login(text)),
        };
        for variable in &used {
            self.follow_name(flow, flow.role, text, variable);
        }
        for range in credentials {
            let value = &text[range.clone()];
            let is_inside = |variable: &&Span| range.contains(&variable.range.start);
            let mut feeding: Vec<_> = used.iter().filter(is_inside).collect();
            let is_computed = flow.is_jinja && (value.is_empty() || value.contains("{{"));
            if feeding.is_empty() && is_computed {
                // It comes through `set` or `~`, and so from any of the variables.
                feeding.extend(&used);
            }
            if feeding.is_empty() && !is_computed {
                self.cut(&flow.spot, text, range, flow.is_variable);
                continue;
            }
            for variable in feeding {
                self.follow_name(flow, Role::Credential, text, variable);
            }
            for word in credentials::written_words(text, range) {
                let is_name = used.iter().any(|variable| variable.range == word);
                if !is_name && looks_like_a_key(&text[word.clone()]) {
                    self.cut(&flow.spot, text, word, false);
                }
            }
        }
    }

    fn follow_name(&mut self, from: &Flow, role: Role, template: &str, variable: &Span) {
        let (workflow, name) = (from.workflow.as_str(), variable.name.as_str());
        if let Some(number) = agent_number(name, "Input") {
            return self.follow_input(from, number, role);
        }
        let in_round_before = || previous_number(name).filter(|_| from.list.is_loop());
        if let Some(number) = agent_number(name, "Output").or_else(in_round_before) {
            return self.follow_output(workflow, &from.list.node(number), role);
        }
        let own = self.value_at(&Spot::variables(workflow).child(name));
        let owners = match own {
            Some(_) if name != NODES => vec![workflow],
            _ => self.users.clone(),
        };
        for owner in owners {
            let variables = Spot::variables(owner);
            let broken = self.documents.get(owner).and_then(Value::as_str);
            if role == Role::Credential && broken.is_some_and(|text| text.contains(name)) {
                self.findings.unreadable.insert(owner.to_owned());
            }
            if self.value_at(&variables).and_then(|it| mark(it, name)) != Some(false) {
                let after = template.get(variable.range.end..).unwrap_or_default();
                self.queue(Flow {
                    spot: self.narrowed(variables.child(name), after),
                    role,
                    workflow: workflow.to_owned(),
                    list: from.list.clone(),
                    is_jinja: false,
                    is_variable: true,
                });
            }
        }
    }

    /// The part of a variable that `after` picks, as `.weather` does in `keys.weather`.
    fn narrowed(&self, mut spot: Spot, after: &str) -> Spot {
        let path = after.split(['}', ' ', '|']).next().unwrap_or_default();
        let steps = path.split(['.', '[', ']', '"', '\'']);
        for step in steps.filter(|step| !step.is_empty()) {
            match self.value_at(&spot.child(step)) {
                Some(_) => spot = spot.child(step),
                None => break,
            }
        }
        spot
    }

    fn follow_input(&mut self, from: &Flow, number: usize, role: Role) {
        let callers = match from.list.holder() {
            Some((holder, _)) => Some(self.nodes_where(&from.workflow, &|id| *id == holder)),
            None => self.callers.get(stem(&from.workflow)).cloned(),
        };
        for (spot, node) in callers.unwrap_or_default() {
            if let Some((key, first)) = inputs_field(node)
                && let Some(index) = number.checked_sub(first)
            {
                let input = spot.child(key).child(index);
                self.start(input, role, node[keys::JINJA2] == true);
            }
        }
    }

    fn nodes_where(
        &self,
        workflow: &str,
        is_wanted: &dyn Fn(&NodeId) -> bool,
    ) -> Vec<(Spot, &'a Value)> {
        let document = self.documents.get(workflow).into_iter();
        let all = document.flat_map(|document| nodes(workflow, document));
        all.filter(|(id, ..)| is_wanted(id))
            .map(|(_, spot, node)| (spot, node))
            .collect()
    }

    /// The output of a node that holds others may be that of any of them.
    fn follow_output(&mut self, workflow: &str, source: &NodeId, role: Role) {
        for (spot, node) in self.nodes_where(workflow, &|id| id == source || source.holds(&id.list))
        {
            self.follow_passed_on(&spot, node, role);
        }
    }

    fn follow_passed_on(&mut self, spot: &Spot, node: &Value, role: Role) {
        let documents = self.documents;
        for (field, field_role) in fields_of_any_type() {
            if field_role == Some(FieldRole::PassedOn) {
                self.start(spot.child(field.key), role, node[keys::JINJA2] == true);
            }
            if let (FieldKind::ReadPath, Some(read)) = (field.kind, node[field.key].as_str()) {
                let read = normalise(read);
                for path in documents.keys().filter(|it| it.eq_ignore_ascii_case(&read)) {
                    self.start(Spot::root(path), role, false);
                }
            }
        }
    }

    fn cut_all(&mut self, spot: &Spot, value: &Value, is_variable: bool) {
        if value.is_string() || value.is_number() {
            let text = python::print(value);
            self.cut(spot, &text, 0..text.len(), is_variable);
        }
        for (step, inner) in members(value) {
            self.cut_all(&spot.child(step), inner, is_variable);
        }
    }

    fn cut(&mut self, spot: &Spot, text: &str, range: Range<usize>, is_variable: bool) {
        let secret = credentials::without_scheme(&text[range.clone()]);
        // An empty variable counts, so that the form shows it as a secret before it has a value.
        if secret.is_empty() && !text.is_empty() {
            return;
        }
        let whole = self.value_at(spot).filter(|_| range.len() == text.len());
        let mask = &mut self.findings.mask;
        if let Some((name, value)) = spot.steps.last().zip(whole).filter(|_| !text.is_empty()) {
            mask.add_member(name, value);
        }
        if is_variable {
            mask.add_variable(secret);
        } else {
            mask.add_key(secret);
        }
        // A header may hold several cookies.
        if secret.contains('=') {
            let words = credentials::written_words(secret, 0..secret.len()).into_iter();
            words.for_each(|word| mask.add_key(&secret[word]));
        }
        let cuts = self.findings.cuts.entry(spot.clone()).or_default();
        cuts.push(range);
    }
}

/// A node whose type is misspelt still holds its secrets, so the fields of every type count.
fn fields_of_any_type() -> impl Iterator<Item = (&'static Field, Option<FieldRole>)> {
    let types = NODE_TYPES.iter();
    types.flat_map(|it| {
        it.own_fields()
            .map(move |field| (field, it.role(field.key)))
    })
}

/// The key of the inputs that `node` passes to workflows, and the number of the first. Its own type is asked first.
fn inputs_field(node: &Value) -> Option<(&'static str, usize)> {
    let own_type = node[keys::TYPE].as_str().and_then(NodeType::named);
    let types = own_type.into_iter().chain(NODE_TYPES);
    let mut fields = types.filter_map(NodeType::inputs_field);
    fields.find(|(key, _)| node.get(key).is_some())
}

/// Whether the author has marked the variable `name` as secret, or as not secret.
fn mark(variables: &Value, name: &str) -> Option<bool> {
    variables.get(MARKS)?.get(name)?.as_bool()
}

fn nodes<'a>(path: &str, workflow: &'a Value) -> Vec<(NodeId, Spot, &'a Value)> {
    let own_list = match workflow.get(NODES) {
        Some(_) => Spot::root(path).child(NODES),
        None => Spot::root(path),
    };
    let placed = |(id, node): (NodeId, _)| {
        let pointer = id.list.pointer();
        let list = pointer
            .split('/')
            .skip(1)
            .fold(own_list.clone(), |spot, step| spot.child(step));
        let spot = list.child(id.number - 1);
        (id, spot, node)
    };
    NodeId::all_in(workflow).into_iter().map(placed).collect()
}

/// The JSON in a stored record, as workflow files: the node of a playground draft with its
/// variables, and JSON that was typed into a box.
pub(super) fn workflows_in(record: &str) -> Files {
    let mut texts = Vec::new();
    let mut waiting = vec![document(record)];
    // A draft's secret marks also apply to its origin, which is nested in it.
    let mut marks = None;
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
                waiting.extend(Some(document(&text)).filter(|json| !json.is_string()));
                texts.push(text);
            }
            Value::Array(items) => waiting.extend(items),
            Value::Object(object) => {
                if let Some((node, Value::Object(variables))) =
                    object.get("node").zip(object.get("variables"))
                {
                    let mut workflow = variables.clone();
                    marks = object.get(MARKS).cloned().or(marks);
                    workflow.extend(marks.clone().map(|marks| (MARKS.to_owned(), marks)));
                    workflow.insert(NODES.to_owned(), json!([node]));
                    texts.push(Value::Object(workflow).to_string());
                }
                waiting.extend(object.into_values());
            }
            _ => {}
        }
    }
    let path = |number: usize| FileKind::Workflow.path(&[&number.to_string()]);
    (0..).map(path).zip(texts).collect()
}
