//! The checks on the files that a node refers to, in its fields or through the user's settings.

use std::rc::Rc;

use super::Checker;
use crate::engine::analysis::{Known, preset_file};
use crate::engine::llm::{Backend, preset_warnings};
use crate::engine::nodes::{Callee, Declaration, EndpointUse, ModelUse, Node, WorkflowCall, keys};
use crate::engine::state::Workspace;
use crate::engine::tools::{McpServer, PythonModule};
use crate::engine::{Error, ErrorKind};

impl Checker<'_> {
    /// Returns the errors and the warnings that lie in the node. Those in other files are added here.
    pub(super) fn check_references(
        &mut self,
        node: &Node,
        known: &Rc<Known>,
    ) -> (Vec<Error>, Vec<Error>) {
        let profile = self.profile.clone();
        let declaration = Declaration::of_node(node, &profile);
        let uses = &declaration.uses;
        self.problems.errors(uses.errors.iter().cloned());
        uses.files.iter().for_each(|path| self.check_ranges(path));
        self.problems.warnings(uses.warnings.iter().cloned());

        let calls = declaration.calls.iter();
        let mut errors = Vec::from_iter(calls.filter_map(|call| self.check_call(call)));
        errors.extend(declaration.errors.iter().cloned());
        errors.extend(self.check_tools(&declaration, known));
        let mut warnings = declaration.warnings.clone();
        for model in declaration.models() {
            let found = self.check_model(&model, known);
            let Some(file) = &model.settings else {
                errors.extend(found);
                warnings.extend(self.refused_parameters(&model, known).unwrap_or_default());
                continue;
            };
            let found = found.into_iter().map(|error| error.in_file(file));
            match model.embeds {
                // Without vectors, a search goes by keywords.
                true => self.problems.warnings(found),
                false => self.problems.errors(found),
            }
        }
        (errors, warnings)
    }

    /// The errors for MCP servers and Python modules that are missing. A broken server's is added here.
    fn check_tools(&mut self, declaration: &Declaration, known: &Rc<Known>) -> Vec<Error> {
        let config = &self.profile.config;
        let servers = declaration
            .mcp_servers
            .iter()
            .filter_map(|it| known.fill(it));
        let failed = servers.filter_map(|name| McpServer::load(config, name.trim()).err());
        let (broken, mut missing): (Vec<_>, _) = failed.partition(|it| it.place().file.is_some());
        self.problems.errors(broken);
        for path in declaration
            .python_modules
            .iter()
            .filter_map(|it| known.fill(it))
        {
            let module = PythonModule::find(&Workspace::of(config.files()), &path);
            missing.extend(module.err().map(|it| it.in_field(keys::MODULE_PATH)));
        }
        missing
    }

    /// The error for a workflow that is missing. One that exists is checked in its turn.
    fn check_call(&mut self, call: &WorkflowCall) -> Option<Error> {
        match call.callee.load(&self.profile) {
            // It is checked with the node that holds it.
            Ok(_) if matches!(call.callee, Callee::Nested(_)) => None,
            Err(error) if matches!(error.kind(), ErrorKind::Missing { .. }) => {
                Some(call.key.into_iter().fold(error, Error::in_field))
            }
            _ => {
                self.queue(call.callee.path(&self.profile));
                None
            }
        }
    }

    /// A name that depends on an input is not checked.
    fn check_model(&mut self, model: &ModelUse, known: &Rc<Known>) -> Vec<Error> {
        let Some(name) = known.text(&model.endpoint) else {
            return Vec::new();
        };
        self.check_endpoint(&name);
        let profile = &self.profile;
        let in_endpoint = |error: Error| error.in_field(model.endpoint.key);
        if model.embeds {
            return Vec::from_iter(profile.endpoint(&name).err().map(in_endpoint));
        }
        let backend = match EndpointUse::resolve(profile, &name) {
            Ok(backend) => backend,
            Err(error) => return vec![in_endpoint(error)],
        };
        let preset = model.preset.as_ref().and_then(|field| {
            let loaded = preset_file(profile, &backend.api_type, &known.text(field)?);
            Some(loaded.err()?.in_field(field.key))
        });
        let schema = model.schema.as_ref().filter(|_| backend.takes_messages());
        let schema = schema.and_then(|field| {
            let loaded = profile.schema(&known.text(field)?);
            Some(loaded.err()?.in_field(field.key))
        });
        preset.into_iter().chain(schema).collect()
    }

    /// What the preset sets and the model does not take.
    fn refused_parameters(&self, model: &ModelUse, known: &Rc<Known>) -> Option<Vec<Error>> {
        let backend = Backend::resolve(&self.profile, &known.text(&model.endpoint)?).ok()?;
        let preset = model.preset.as_ref()?;
        let warnings = preset_warnings(&self.profile, &backend, &known.text(preset)?);
        let placed = |warning| Error::config(warning).in_field(preset.key);
        Some(warnings.into_iter().map(placed).collect())
    }
}
