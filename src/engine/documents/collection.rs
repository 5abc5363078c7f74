//! An indexed folder.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use xxhash_rust::xxh64::xxh64;

use super::index_file::{self, IndexKind};
use super::outline::{Outline, Span};
use super::settings::parent;
use super::vectors::{Vector, VectorStore};
use super::{Document, Embed, OnProgress, Passage, Segment, Settings};
use crate::engine::Result;
use crate::engine::search::{self, Corpus, Ranking};
use crate::engine::state::Workspace;

/// How many passages of each ranking take part in a hybrid one.
const FUSED: usize = 100;
const TEXTS_IN_CALL: usize = 32;
/// Small embedding models take 512 tokens, and some servers refuse more.
const EMBEDDED_BYTES: usize = 1400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Keyword,
    Semantic,
    Hybrid,
}

pub(crate) struct Query<'a> {
    pub text: &'a str,
    pub count: usize,
    /// From [`Collection::by_meaning`]. Without it, a search goes by keywords.
    pub by_meaning: Option<Ranking>,
    pub mode: Mode,
}

pub(crate) struct Collection {
    pub(super) folder: String,
    pub(super) workspace: Workspace,
    pub(super) parts: Vec<Rc<Part>>,
    /// For each passage: its part, its document there, and its span in that.
    places: Vec<[u32; 3]>,
    pub(super) vector_files: Vec<Document>,
    /// It passes from one version of the folder to the next.
    pub(super) vectors: Rc<RefCell<VectorStore>>,
    /// Held while passages are embedded, so that searches at the same time do not each do that.
    embedding: futures::lock::Mutex<()>,
}

/// A segment, with what it was made from.
pub(super) struct Part {
    pub documents: Vec<Document>,
    pub fingerprint: u64,
    pub segment: Segment,
    /// Of each passage's vector.
    pub keys: OnceCell<Vec<u64>>,
}

impl Collection {
    pub(super) fn new(folder: String, workspace: Workspace, parts: Vec<Rc<Part>>) -> Self {
        let mut places = Vec::new();
        for (part, outlines) in (0..).zip(parts.iter().map(|it| &it.segment.outlines)) {
            for (document, outline) in (0..).zip(outlines) {
                places.extend((0..outline.spans.len() as u32).map(|span| [part, document, span]));
            }
        }
        Self {
            folder,
            workspace,
            parts,
            places,
            vector_files: Vec::new(),
            vectors: Rc::default(),
            embedding: futures::lock::Mutex::default(),
        }
    }

    pub fn passage_count(&self) -> usize {
        self.places.len()
    }

    pub fn settings(&self) -> Result<Settings> {
        Settings::of(&self.workspace, &self.folder)
    }

    /// Best first.
    pub fn search(&self, query: Query) -> Vec<Passage> {
        self.rank(query)
            .into_iter()
            .map(|index| self.passage(index))
            .collect()
    }

    pub fn rank(&self, query: Query) -> Ranking {
        let corpus = Corpus {
            indexes: self.parts.iter().map(|part| &part.segment.terms).collect(),
            text: &|index| {
                let (document, outline, span) = self.place(index);
                outline.text_of(span, document)
            },
            title: &|index| (&self.place(index).1.title, self.places[index][2] as usize),
        };
        let by_keywords = |limit| corpus.rank(query.text, limit);
        match (query.mode, query.by_meaning) {
            (Mode::Keyword, _) | (_, None) => by_keywords(query.count),
            (Mode::Semantic, Some(ranking)) => ranking.into_iter().take(query.count).collect(),
            (Mode::Hybrid, Some(ranking)) => {
                search::fuse([by_keywords(query.count.max(FUSED)), ranking], query.count)
            }
        }
    }

    /// The passages that are nearest to `query`, enough for a search of `count`. It embeds those that lack a vector.
    /// None if `embed` gives nothing.
    pub async fn by_meaning(
        &self,
        query: &str,
        count: usize,
        model: &str,
        embed: Embed<'_>,
    ) -> Result<Option<Ranking>> {
        let Some(query) = embed(vec![clipped(query).to_owned()])
            .await?
            .first()
            .map(Vector::of)
        else {
            return Ok(None);
        };
        // A server may have another model under the same name by now.
        self.with_vectors(|store| {
            store
                .of_model(model)
                .retain(|_, it| it.dimensions() == query.dimensions())
        });
        self.embed_passages(model, embed, &|_, _| {}).await?;
        let scores = self.with_vectors(|store| {
            let known = store.of_model(model);
            let score = |(index, key)| Some((index, known.get(&key)?.cosine(&query)));
            self.keys().enumerate().filter_map(score).collect()
        });
        Ok(Some(search::best(scores, count.max(FUSED))))
    }

    /// Embeds the passages that lack a vector of `model`. If it fails or is dropped, the finished ones stay.
    pub async fn embed_passages(
        &self,
        model: &str,
        embed: Embed<'_>,
        on_progress: OnProgress<'_>,
    ) -> Result<()> {
        let _turn = self.embedding.lock().await;
        let missing = self.unembedded(model);
        for (done, batch) in (0..)
            .step_by(TEXTS_IN_CALL)
            .zip(missing.chunks(TEXTS_IN_CALL))
        {
            on_progress(done, missing.len());
            let embeddings = embed(
                batch
                    .iter()
                    .map(|(index, _)| self.embedded_text(*index))
                    .collect(),
            )
            .await?;
            let vectors = batch
                .iter()
                .map(|(_, key)| *key)
                .zip(embeddings.iter().map(Vector::of));
            self.vectors.borrow_mut().of_model(model).extend(vectors);
        }
        Ok(())
    }

    /// The index and the key of each passage that lacks a vector of `model`.
    pub fn unembedded(&self, model: &str) -> Vec<(usize, u64)> {
        self.with_vectors(|store| {
            let known = store.of_model(model);
            self.keys()
                .enumerate()
                .filter(|(_, key)| !known.contains_key(key))
                .collect()
        })
    }

    /// The paths and texts of files that spare a search the indexing.
    pub fn keyword_files(&self) -> impl Iterator<Item = (String, String)> {
        let path = |part: &Part| IndexKind::Keywords.path(&self.folder, part.fingerprint);
        self.parts
            .iter()
            .map(move |part| (path(part), index_file::encode(&part.segment)))
    }

    /// The same for the embedding, as far as it has been done.
    pub fn vector_files(&self, model: &str) -> Vec<(String, String)> {
        self.with_vectors(|store| store.files(&self.folder, model, &Vec::from_iter(self.keys())))
    }

    /// Passages are numbered in the order of their documents.
    pub fn passage(&self, index: usize) -> Passage {
        let (document, outline, span) = self.place(index);
        let heading = outline.heading_of(span);
        // A fault in the settings is reported where they are first read.
        let settings = Settings::of(&self.workspace, parent(&document.path)).unwrap_or_default();
        let fragment = span
            .page
            .map(|page| format!("page={page}"))
            .or(heading.map(|it| it.anchor.clone()));
        let with_fragment =
            |url: String| match fragment.filter(|it| !it.is_empty() && !url.contains('#')) {
                Some(fragment) => format!("{url}#{fragment}"),
                None => url,
            };
        Passage {
            path: document.path.clone(),
            title: outline.title.clone(),
            heading: heading.map(|it| it.text.clone()),
            page: span.page,
            url: settings
                .url(&document.path, outline.url.as_deref())
                .map(with_fragment),
            text: outline.text_of(span, document).trim_end().to_owned(),
        }
    }

    fn place(&self, index: usize) -> (&Document, &Outline, &Span) {
        let [part, document, span] = self.places[index].map(|it| it as usize);
        let Part {
            documents, segment, ..
        } = &*self.parts[part];
        let outline = &segment.outlines[document];
        (&documents[document], outline, &outline.spans[span])
    }

    fn embedded_text(&self, index: usize) -> String {
        let (document, outline, span) = self.place(index);
        embedded_text(document, outline, span)
    }

    fn keys(&self) -> impl Iterator<Item = u64> {
        self.parts.iter().flat_map(|part| part.keys()).copied()
    }

    fn with_vectors<T>(&self, act: impl FnOnce(&mut VectorStore) -> T) -> T {
        let mut store = self.vectors.borrow_mut();
        for file in &self.vector_files {
            store.read_once(&file.path, &file.text);
        }
        act(&mut store)
    }
}

impl Part {
    fn keys(&self) -> &[u64] {
        self.keys.get_or_init(|| {
            let mut keys = Vec::new();
            for (document, outline) in self.documents.iter().zip(&self.segment.outlines) {
                let texts = outline
                    .spans
                    .iter()
                    .map(|span| embedded_text(document, outline, span));
                keys.extend(texts.map(|text| xxh64(text.as_bytes(), 0)));
            }
            keys
        })
    }
}

fn embedded_text(document: &Document, outline: &Outline, span: &Span) -> String {
    let heading = outline.heading_of(span).map_or("", |it| &it.text);
    clipped(&[&outline.title, heading, outline.text_of(span, document)].join("\n")).to_owned()
}

fn clipped(text: &str) -> &str {
    let end = (0..=EMBEDDED_BYTES).rfind(|at| text.is_char_boundary(*at));
    &text[..end.unwrap_or_default()]
}
