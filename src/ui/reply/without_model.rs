//! A visitor's question before they have a model. None of this needs the engine, so it is quick to load.

use std::collections::BTreeSet;

use futures::FutureExt;

use crate::app::chat::Source;
use crate::app::documents::in_tab_model;
use crate::app::setup::Choice;
use crate::browser::in_tab::InTabEmbedder;
use crate::engine::analysis::Reachable;
use crate::engine::config::{Config, Files, Profile};
use crate::engine::documents::{Collection, Mode, Passage, Query};
use crate::engine::event::Found;
use crate::engine::pacer::Pacer;
use crate::engine::parts::NotLoaded;
use crate::engine::search::{Embedding, Ranking};
use crate::engine::services::Embedder;
use crate::engine::state::Workspace;
use crate::engine::{Error, Result};
use crate::ui::parts::part;
use crate::ui::setup::PageHost;
use crate::ui::{site, worker};

const COUNT: usize = 5;

part!(extras, folder_finder: fn(&Files, &Choice) -> BTreeSet<String> = searched_folders);

/// The best of each of the site's collections in turn.
pub(super) async fn sources(files: &Files, question: &str) -> Result<Vec<Source>> {
    let assistant = site::assistant();
    let folders = match &assistant.published.choice {
        // An exported setup has no index to tell its collections by.
        Some(choice) if assistant.indexed.is_empty() => {
            folder_finder().await.map_err(NotLoaded::into_error)?(files, choice)
        }
        _ => assistant.indexed.clone(),
    };
    let (workspace, library, mut ranked) = (
        Workspace::of(files),
        worker::library(),
        Vec::<(usize, Passage)>::new(),
    );
    for folder in &folders {
        let collection = library
            .open(&workspace, folder, &Pacer::new(&PageHost), &|_, _| {})
            .await?;
        let query = Query {
            text: question,
            count: COUNT,
            by_meaning: by_meaning(&collection, files, question).await,
            mode: Mode::Hybrid,
        };
        ranked.extend(collection.search(query).into_iter().enumerate());
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let passages = ranked
        .into_iter()
        .map(|(_, passage)| passage)
        .take(COUNT)
        .collect();
    Ok(Source::list(&[Found {
        first_number: 1,
        passages,
    }]))
}

/// None unless the site's embedding model runs in the tab, and the visitor has downloaded it.
async fn by_meaning(collection: &Collection, files: &Files, question: &str) -> Option<Ranking> {
    let model = &in_tab_model(files)?;
    let embed = |texts: Vec<String>| {
        async move {
            let texts: Vec<_> = texts.iter().map(String::as_str).collect();
            let vectors = InTabEmbedder
                .embed(model, &texts)
                .await
                .map_err(|it| Error::config(it.0))?;
            Ok(vectors.into_iter().map(Embedding::new).collect())
        }
        .boxed_local()
    };
    collection
        .by_meaning(question, COUNT, model, &embed)
        .await
        .ok()?
}

fn searched_folders(files: &Files, choice: &Choice) -> BTreeSet<String> {
    let profile = Profile::new(&Config::new(files.clone()), Some(choice.user()));
    let reachable = profile.map(|profile| Reachable::of(profile, [&choice.workflow.target]));
    reachable
        .into_iter()
        .flat_map(|it| it.searched.into_keys())
        .collect()
}
