//! A workflow that a field names before it exists.

use super::Folder;
use crate::app::setup::json_file::Object;
use crate::engine::analysis::Lookup;
use crate::engine::config::{FileKind, Profile};

/// Where to create the workflow that a field of `object` calls `name`.
///
/// None if it exists, or if no file can have that name.
pub fn missing_workflow(profile: &Profile, object: &Object, name: &str) -> Option<String> {
    let lookup = Lookup::of(profile, object, None);
    let path = lookup.paths(FileKind::Workflow, name).pop()?;
    let any = lookup.paths(FileKind::Workflow, "*").pop()?;
    let allowed = Folder::of(&any)
        .path_for(name, profile.config.files())
        .ok()?;
    (allowed == path && !profile.config.exists(&path)).then_some(path)
}
