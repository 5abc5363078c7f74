//! Attached files that are too large for the model's context. Each turn sends the passages that match its question.

use super::history::{History, file_block, first_place};
use crate::app::chat::{Header, TextFile, Tree};
use crate::app::setup::{Choice, servers};
use crate::app::wording::counted;
use crate::engine::analysis::Reachable;
use crate::engine::config::Files;
use crate::engine::conversation::{Role, estimate};
use crate::engine::documents::{Collection, Format, Mode, Passage, Query};
use crate::engine::pacer::Pacer;
use crate::engine::run::Turn;
use crate::engine::state::Workspace;
use crate::engine::{Engine, Result};

/// Under which the library keeps their index from turn to turn.
const FOLDER: &str = "_attachments";
const MOST_PASSAGES: usize = 40;
const STAND_IN: &str =
    "(Too long to send. The passages that match the latest message come with that message.)";

pub(crate) struct LargeFiles {
    /// Each with the index of its message in the turn.
    files: Vec<(usize, TextFile)>,
    question: String,
    /// How many tokens their passages may take.
    room: usize,
}

impl LargeFiles {
    /// The files of each message of the branch that its workflow cannot send even alone.
    pub fn of(header: &Header, tree: &Tree, history: &History, engine: &Engine) -> Option<Self> {
        (history.with_attachments(tree)).find(|(_, message)| !message.files.is_empty())?;
        let room = room(engine, &Choice::new(header.workflow.clone()))?
            .saturating_sub(estimate(&header.system_prompt));
        let (first, mut files) = (first_place(header), Vec::new());
        for (at, message) in history.with_attachments(tree) {
            let texts = message.files.iter().map(|file| &*file.text);
            if texts.chain([&*message.text]).map(estimate).sum::<usize>() > room {
                files.extend(message.files.iter().map(|file| (first + at, file.clone())));
            }
        }
        let mut latest = history.said().iter().rev().filter_map(|id| tree.get(*id));
        let question = latest.find(|message| message.role == Role::User);
        let question = question.map(|it| it.text.clone()).unwrap_or_default();
        let room = room / 2;
        (!files.is_empty()).then_some(Self {
            files,
            question,
            room,
        })
    }

    /// Puts passages in the place of the files. Returns a note for the user.
    pub async fn search(&self, engine: &Engine, turn: &mut Turn) -> String {
        let passages = match self.passages(engine).await {
            Ok(passages) => passages,
            Err(error) => return format!("The attached files could not be searched: {error}"),
        };
        for (at, file) in &self.files {
            if let Some(message) = turn.messages.get_mut(*at) {
                let (whole, short) = (
                    file_block(&file.name, &file.text),
                    file_block(&file.name, STAND_IN),
                );
                message.content = message.content.replacen(&whole, &short, 1).into();
            }
        }
        if let Some(question) = turn.messages.iter_mut().rfind(|it| it.role == Role::User) {
            let quoted = passages.iter().map(|it| {
                format!(
                    "<passage from=\"{}\">\n{}\n</passage>\n\n",
                    it.label(),
                    it.text
                )
            });
            question.content = (String::from_iter(quoted) + &question.content).into();
        }
        let names = Vec::from_iter(self.files.iter().map(|(_, file)| file.name.as_str()));
        let (verb, pronoun) = if names.len() == 1 {
            ("is", "it was")
        } else {
            ("are", "they were")
        };
        format!(
            "{} {verb} too large for the model's context, so {pronoun} searched for your message. The model got {}.",
            names.join(", "),
            counted(passages.len(), "passage")
        )
    }

    /// The best, and if there is room the first ones, which serve a question such as "What is this about?".
    async fn passages(&self, engine: &Engine) -> Result<Vec<Passage>> {
        let path = |number: usize, name: &str| {
            let ending = Format::of(name)
                .filter(|it| *it != Format::Html)
                .map_or("", Format::added_ending);
            format!(
                "{FOLDER}/{number:04}/{}{ending}",
                name.replace(['/', '\\'], " ")
            )
        };
        let files: Files = (0..)
            .zip(&self.files)
            .map(|(number, (_, it))| (path(number, &it.name), &*it.text))
            .collect();
        let (workspace, pacer) = (Workspace::of(&files), Pacer::new(engine.host()));
        let collection = engine
            .library()
            .open(&workspace, FOLDER, &pacer, &|_, _| {})
            .await?;
        let mut passages = self.ranked(&collection);
        Passage::fit(&mut passages, self.room);
        Ok(passages)
    }

    fn ranked(&self, collection: &Collection) -> Vec<Passage> {
        let mut ranking = collection.rank(Query {
            text: &self.question,
            count: MOST_PASSAGES,
            by_meaning: None,
            mode: Mode::Keyword,
        });
        let first =
            (0..collection.passage_count().min(MOST_PASSAGES)).filter(|it| !ranking.contains(it));
        ranking.extend(Vec::from_iter(first));
        ranking
            .into_iter()
            .map(|index| collection.passage(index))
            .collect()
    }
}

/// For a prompt, at the largest endpoint that the workflow calls. None if a context is not known.
fn room(engine: &Engine, choice: &Choice) -> Option<usize> {
    let profile = engine.profile(Some(choice.user())).ok()?;
    let reachable = Reachable::of(profile, [&choice.workflow.target]);
    let embedders = Vec::from_iter(reachable.searched.values().flatten());
    let names = reachable
        .endpoints
        .iter()
        .filter(|it| !embedders.contains(it));
    let endpoints = names.filter_map(|name| reachable.profile.endpoint(name).ok());
    let contexts: Option<Vec<_>> = endpoints.map(|it| it.context_size).collect();
    let context = contexts?.into_iter().max()?;
    let mut server = servers::my_server(engine.files()).unwrap_or_default();
    server.context = Some(context);
    Some(context.saturating_sub(server.reply_limit()))
}
