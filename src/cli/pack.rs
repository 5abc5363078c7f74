//! `tabloom pack`: the setup of a site, as Publish makes it.

use super::arguments::{PackOptions, SetupOptions};
use super::documents;
use super::process::{Process, Status};
use super::setup::Setup;
use crate::app::documents::{DocumentFolder, Indexing, SAMPLE_WORKFLOW};
use crate::app::publish::{ChatDefaults, Proposal, SITE_FILE, Site, VisitorPage};
use crate::app::secrets::Secrets;
use crate::app::setup::{Choice, WorkflowChoice};
use crate::app::wording::counted;
use crate::app::workflows::Export;
use crate::engine::analysis::Reachable;
use crate::engine::config::Files;
use crate::engine::run::Target;
use crate::engine::{Error, Result};

pub(super) async fn pack(options: PackOptions, process: &Process) -> Result<Status> {
    let own = || process.is_folder("Configs").then(|| ".".to_owned());
    let setup_options = SetupOptions {
        setup: options.setup.clone().or_else(own).unwrap_or_default(),
        workflow: options.workflow.clone(),
        user: options.user.clone(),
        server: None,
        models: Vec::new(),
        allow_tools: false,
    };
    let setup = Setup::load(&setup_options, process).await?;
    let mut files = setup.engine.files().clone();
    let (proposal, choice) = proposal(&setup, &files, options.documents.is_some())?;
    if let Some(source) = &options.documents {
        let folder = searched_folder(&setup, &choice)?;
        replace_documents(&mut files, &folder, source, process).await?;
        options
            .address
            .iter()
            .for_each(|address| folder.set_address(&mut files, address));
    }

    let selected = proposal.select(&files)?;
    let errors = proposal.errors(&selected, &setup.engine);
    if let Some(first) = errors.into_iter().next() {
        return Err(first);
    }
    let (mut export, omissions) = Export::without(&Secrets::find(&files, &[]), &selected.files);
    for omission in omissions {
        process.say(&format!("warning: a secret is left out: {omission}"));
    }
    let engine = setup.engine_for(std::slice::from_ref(&choice.workflow.target), None, None)?;
    let indexing = Indexing::new(&engine, Some(choice.user()));
    let passages = indexing
        .add_to_site(&mut export.files, &selected.searched)
        .await?;
    let zip = export
        .zip()
        .map_err(|error| Error::config(error.to_string()))?;
    process.write(&options.out, &zip)?;
    let (name, passages) = (
        process.printable(&choice.label),
        counted(passages, "passage"),
    );
    process.print(&format!(
        "Wrote {}, with the workflow {name} and {passages}.\n",
        options.out
    ));
    Ok(Status::Passed)
}

/// The workflow is the one that the options name, else the site's, else the first that searches documents.
fn proposal(setup: &Setup, files: &Files, has_documents: bool) -> Result<(Proposal, Choice)> {
    let (mut site, mut page) = (Site::read(files)?, VisitorPage::read(files)?);
    let of = |target| {
        Choice::new(WorkflowChoice {
            user: Some(setup.user.clone()),
            target,
        })
    };
    if setup.target != Target::UserDefault {
        site.choose(&of(setup.target.clone()));
    } else if site.workflow.is_empty() && has_documents {
        match setup
            .workflows()
            .into_iter()
            .find(|it| searched_folder(setup, it).is_ok())
        {
            Some(own) => site.choose(&own),
            None => SAMPLE_WORKFLOW.clone_into(&mut site.workflow),
        }
    }
    page.chat_only |= files.get(SITE_FILE).is_none();
    let (choice, chat) = (site.choice(files)?, ChatDefaults::read(files)?);
    site.choose(&choice);
    Ok((Proposal { site, chat, page }, choice))
}

fn searched_folder(setup: &Setup, choice: &Choice) -> Result<DocumentFolder> {
    let profile = setup.engine.profile(Some(choice.user()))?;
    let folders = Vec::from_iter(
        Reachable::of(profile, [&choice.workflow.target])
            .searched
            .into_keys(),
    );
    match <[_; 1]>::try_from(folders) {
        Ok([folder]) => Ok(DocumentFolder(folder)),
        Err(folders) => Err(Error::config(format!(
            "--documents needs a workflow that searches one folder, and {} searches {}. Name another with --workflow, or put each folder beside Configs.",
            choice.label,
            counted(folders.len(), "folder")
        ))),
    }
}

/// The collection's settings stay, and so do its vectors, for the passages that have not changed.
async fn replace_documents(
    files: &mut Files,
    folder: &DocumentFolder,
    source: &str,
    process: &Process,
) -> Result<()> {
    if !process.is_folder(source) {
        return Err(Error::config("there is no such folder. Check --documents.").in_file(source));
    }
    folder
        .documents(files)
        .iter()
        .for_each(|path| drop(files.remove(path)));
    let addition = documents::add(files, folder, source, process).await?;
    if let Some(remark) = addition.on_skipped() {
        process.say(&process.printable(&remark));
    }
    match folder.documents(files).is_empty() {
        true => Err(Error::config(
            "this folder holds no Markdown, text, HTML, PDF or DOCX file with text.",
        )
        .in_file(source)),
        false => Ok(()),
    }
}
