//! The choices of each assistant that a setup has published. `site.json` holds only the last one's.

use super::{SITE_FILE, Site};
use crate::app::setup::Choice;
use crate::engine::config::Files;

const EARLIER_SITES: &str = "Configs/Sites/";

/// The setup with the site's file as it was when `workflow` was last published, or with none.
pub(crate) fn as_published_with(files: &Files, workflow: &Choice) -> Files {
    let mut files = files.clone();
    if last_published(&files).is_some_and(|last| last != *workflow) {
        match files.remove(&path_of(workflow)) {
            Some(earlier) => files.insert(SITE_FILE, earlier),
            None => _ = files.remove(SITE_FILE),
        }
    }
    files
}

/// Sets the last site's choices aside, before `workflow` takes its place.
pub(crate) fn make_way_for(files: &mut Files, workflow: &Choice) {
    let last = last_published(files).filter(|last| last != workflow);
    if let Some((last, text)) = last.zip(files.get(SITE_FILE).map(str::to_owned)) {
        files.insert(path_of(&last), text);
        files.remove(&path_of(workflow));
    }
}

fn last_published(files: &Files) -> Option<Choice> {
    let site = Site::read(files)
        .ok()
        .filter(|it| !it.workflow.is_empty())?;
    site.choice(files).ok()
}

fn path_of(workflow: &Choice) -> String {
    format!("{EARLIER_SITES}{}/{}.json", workflow.user(), workflow.label)
}
