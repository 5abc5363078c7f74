//! What goes into a site and what stays out, or why it cannot be published.

use leptos::prelude::*;
use web_sys::Event;

use crate::app::documents::DocumentFolder;
use crate::app::documents::Searched;
use crate::app::publish::{Proposal, Selected, VisitorPage};
use crate::app::secrets::Omission;
use crate::app::wording::counted;
use crate::app::workflows::Export;
use crate::engine::documents::is_document;
use crate::ui::secrets::{self, left_out_notice};
use crate::ui::setup::Setup;
use crate::ui::widgets::{Alert, wrapping_name};

/// A larger folder is ticked only as a whole.
const MOST_LISTED: usize = 30;

pub(super) struct SiteContents {
    pub export: Export,
    pub omissions: Vec<Omission>,
    pub searched: Searched,
    pub runs_python: bool,
    optional: Vec<String>,
}

impl SiteContents {
    /// The error is for the user. Reactive.
    pub fn of(proposal: &Proposal) -> Result<Self, String> {
        let engine = Setup::get().engine();
        let selected = proposal.select(engine.files());
        let selected = selected.map_err(|error| error.to_string())?;
        let errors = proposal.errors(&selected, &engine);
        if !errors.is_empty() {
            let lines: String = errors.iter().map(|error| format!("\n{error}")).collect();
            return Err(format!(
                "This workflow has errors, and would fail for visitors. Mend them first.{lines}"
            ));
        }
        let Selected {
            files,
            optional,
            searched,
            runs_python,
        } = selected;
        let (export, omissions) = Export::without(&secrets::current(), &files);
        Ok(Self {
            export,
            omissions,
            searched,
            runs_python,
            optional,
        })
    }

    /// A line for each file that must go in, and one for each folder of documents.
    fn needed(&self) -> Vec<String> {
        let paths = self.export.files.paths_under("");
        let mut paths: Vec<_> = paths
            .filter(|path| {
                self.optional
                    .binary_search_by(|it| it.as_str().cmp(path))
                    .is_err()
            })
            .collect();
        let mut folders = Vec::new();
        for folder in self
            .searched
            .keys()
            .filter(|it| !it.is_empty())
            .map(|it| format!("{it}/"))
        {
            let documents = paths
                .extract_if(.., |path| path.starts_with(&folder))
                .filter(|it| is_document(it));
            folders.push(format!(
                "{folder} ({})",
                counted(documents.count(), "document")
            ));
        }
        folders
            .into_iter()
            .chain(paths.into_iter().map(str::to_owned))
            .chain(
                self.runs_python
                    .then(|| "Python (13 MB, loaded on first use)".to_owned()),
            )
            .collect()
    }
}

pub(super) fn draw(
    contents: &Result<SiteContents, String>,
    page: RwSignal<VisitorPage>,
) -> AnyView {
    let contents = match contents {
        Ok(contents) => contents,
        Err(error) => {
            let error = error.clone();
            return view! { <Alert>{error}</Alert> }.into_any();
        }
    };
    let needed = contents.needed().into_iter();
    let mut rows: Vec<_> = needed
        .map(|line| view! { <li>{wrapping_name(&line)}</li> }.into_any())
        .collect();
    let folder_of = |path: &String| match DocumentFolder::of_path(path) {
        Some(DocumentFolder(collection)) => Some(format!("{collection}/")),
        None => Some(format!("{}/", path.split_once('/')?.0)),
    };
    for group in contents
        .optional
        .chunk_by(|a, b| folder_of(a) == folder_of(b))
    {
        let folder = folder_of(&group[0]).filter(|_| group.len() > 1);
        let is_listed = folder.is_none() || group.len() <= MOST_LISTED;
        rows.extend(folder.map(|it| {
            optional_row(
                format!("All of {it} ({})", counted(group.len(), "file")),
                it,
                page,
            )
        }));
        rows.extend(
            group
                .iter()
                .filter(|_| is_listed)
                .map(|path| optional_row(path.clone(), path.clone(), page)),
        );
    }
    let has_optional = !contents.optional.is_empty();
    let lead = "These secrets stay out, so a request that needs one will fail for visitors:";
    view! {
        <div class="field">
            <span>"Files that go in"</span>
            <ul class="publish-files mono" aria-label="Files that go in" tabindex="0">{rows}</ul>
            <small>
                {has_optional.then_some("A node reads a path that is known only during a run. Tick the files that it needs. ")}
                "Anyone who visits can read them. Your typed keys and chats stay out."
            </small>
        </div>
        {left_out_notice(lead, &contents.omissions)}
    }
    .into_any()
}

fn optional_row(label: String, path: String, page: RwSignal<VisitorPage>) -> AnyView {
    let path = StoredValue::new(path);
    let is_ticked = move || page.read().includes(&path.read_value());
    let is_ticked_by_folder =
        move || is_ticked() && !page.read().added.contains(&path.read_value());
    let toggle = move |event: Event| {
        let added = &mut page.write().added;
        added.retain(|it| *it != *path.read_value());
        added.extend(event_target_checked(&event).then(|| path.get_value()));
    };
    view! {
        <li>
            <label class="check">
                <input type="checkbox" prop:checked=is_ticked disabled=is_ticked_by_folder on:change=toggle />
                <span>{wrapping_name(&label)}</span>
            </label>
        </li>
    }
    .into_any()
}
