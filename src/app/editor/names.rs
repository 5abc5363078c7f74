//! The files that a field can name.

use std::collections::BTreeMap;

use crate::app::setup::json_file::Object;
use crate::engine::analysis::{Lookup, supplies_samplers};
use crate::engine::config::{BUILT_IN, FileKind, Profile};

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub name: String,
    pub path: String,
}

/// The files of `kind` that a field of `object` can name, sorted by name.
pub fn names(profile: &Profile, kind: FileKind, object: &Object) -> Vec<Named> {
    let files = profile.config.files();
    let built_in = BUILT_IN.iter().map(|(path, _)| *path);
    let paths: Vec<_> = files.paths_under(kind.root()).chain(built_in).collect();
    let mut found = BTreeMap::new();
    // Later paths are those that a run tries first.
    let patterns = Lookup::of(profile, object, None).paths(kind, "*");
    for pattern in patterns.iter().rev() {
        let folder = pattern.trim_end_matches("*.json");
        for path in &paths {
            let name = path.strip_prefix(folder);
            let name = name.and_then(|name| name.strip_suffix(".json"));
            if let Some(name) = name.filter(|n| kind == FileKind::Workflow || !n.contains('/')) {
                found.insert(name.to_owned(), (*path).to_owned());
            }
        }
    }
    if kind == FileKind::Preset {
        let endpoints = names(profile, FileKind::Endpoint, object).into_iter();
        let with_samplers = endpoints.filter(|it| supplies_samplers(profile, &it.name));
        found.extend(with_samplers.map(|it| (it.name, it.path)));
    }
    let named = |(name, path)| Named { name, path };
    found.into_iter().map(named).collect()
}

/// A name as a list of choices shows it. An endpoint's comes with its model.
pub fn shown_name(profile: &Profile, kind: FileKind, name: &str) -> String {
    let endpoint = (kind == FileKind::Endpoint).then(|| profile.endpoint(name).ok());
    match endpoint.flatten() {
        Some(it) if !it.model.is_empty() && it.model != name => format!("{name} ({})", it.model),
        _ => name.to_owned(),
    }
}
