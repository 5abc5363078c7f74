//! The choices of each assistant that a setup has published. `site.json` holds only the last one's.

use super::{SITE_FILE, Site};
use crate::app::setup::Choice;
use crate::engine::config::Files;

const EARLIER_SITES: &str = "Configs/Sites/";

/// The setup with the site's file as it was when `workflow` was last published, or with none.
pub(crate) fn as_published_with(files: &Files, workflow: &Choice) -> Files {
    let mut files = files.clone();
    if other_site(&files, workflow).is_some() {
        match files.remove(&path_of(workflow)) {
            Some(earlier) => files.insert(SITE_FILE, earlier),
            None => _ = files.remove(SITE_FILE),
        }
    }
    files
}

/// Sets the last site's choices aside, before `workflow` takes its place.
pub(crate) fn make_way_for(files: &mut Files, workflow: &Choice) {
    let last = other_site(files, workflow);
    if let Some((last, text)) = last.zip(files.get(SITE_FILE).map(str::to_owned)) {
        files.insert(last, text);
        files.remove(&path_of(workflow));
    }
}

/// Where the last site's choices would be set aside. None if there is no site, or it is that of `workflow`.
fn other_site(files: &Files, workflow: &Choice) -> Option<String> {
    let site = Site::read(files)
        .ok()
        .filter(|it| !it.workflow.is_empty())?;
    let of_deleted = |_| path(&site.user, &site.workflow);
    let last = site
        .choice(files)
        .map_or_else(of_deleted, |it| path_of(&it));
    (last != path_of(workflow)).then_some(last)
}

fn path_of(workflow: &Choice) -> String {
    path(workflow.user(), &workflow.label)
}

fn path(user: &str, workflow: &str) -> String {
    format!("{EARLIER_SITES}{user}/{workflow}.json")
}
