//! The checks on one file of any kind, as an editor needs them.

use serde_json::Value;

use super::Checker;
use crate::engine::analysis::{Problem, Problems};
use crate::engine::config::{Config, FileKind, Profile, Routes, suggest};
use crate::engine::shape::Shape;
use crate::engine::tools::McpServer;
use crate::engine::{Error, Result};

pub(crate) fn one_file(config: &Config, profile: Result<Profile>, path: &str) -> Vec<Problem> {
    let json = config.json(path).unwrap_or_default();
    let shape = Shape::of(path, &json);
    let mut problems = Problems::default();
    problems.errors(shape.errors(config, path));
    problems.errors(McpServer::name_at(path).and_then(|name| McpServer::load(config, name).err()));
    match profile {
        Ok(profile) => Checker::new(profile, &mut problems).check_named_files(shape, path),
        Err(error) => problems.errors([error]),
    }
    let misspelt = misspelt_keys(shape, &json).into_iter();
    problems.warnings(misspelt.map(|it| it.in_file(path)));
    problems.found
}

impl Checker<'_> {
    fn check_named_files(&mut self, shape: Shape, path: &str) {
        let profile = self.profile.clone();
        self.check_ranges(path);
        match shape {
            Shape::Workflow => self.check_workflow(path),
            Shape::User => self.check_entry(),
            Shape::Endpoint => {
                let any = profile.endpoint_path("*");
                let name = path.strip_prefix(any.trim_end_matches("*.json"));
                if let Some(name) = name.and_then(|name| name.strip_suffix(".json")) {
                    self.check_endpoint(name);
                }
            }
            Shape::Routes => {
                let (kind, paths) = (FileKind::Routing, [path.to_owned()]);
                if let Ok(routes) = profile.config.load::<Routes>(kind, path, &paths) {
                    self.check_routes(&routes, path);
                }
            }
            _ => {}
        }
    }
}

/// Such files hold many keys that mean nothing here, so only near misses get a warning.
fn misspelt_keys(shape: Shape, json: &Value) -> Vec<Error> {
    let fields = shape.fields();
    let warning = |key: &String| {
        let meant = suggest(key, fields.iter().map(|field| field.key))?;
        let cause = format!("this field is ignored. Did you mean \"{meant}\"?");
        let is_typo = json.get(meant).is_none();
        is_typo.then(|| Error::config(cause).in_field(key))
    };
    let keys = json.as_object().into_iter().flat_map(|it| it.keys());
    keys.filter_map(warning).collect()
}
