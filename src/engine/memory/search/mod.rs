//! Ranks vector memories by keyword, by meaning, or by both.

mod index;
mod stem;
mod words;

pub(super) use index::Index;
pub use words::tokens;

use super::{Embedding, VectorMemories, VectorMemory};

const MOST_KEYWORDS: usize = 60;
/// The entities of this many results are searched for in turn.
const EXPANDED_RESULTS: usize = 10;
/// Reciprocal rank fusion's constant.
const FUSION: f64 = 60.0;
const DAY: f64 = 86_400.0;

pub struct Search<'a> {
    pub memories: &'a VectorMemories,
    pub keywords: Vec<&'a str>,
    /// The length of every ranking.
    pub limit: usize,
    /// Of the title, the summary, the entities, the key phrases and the summary again.
    pub weights: [f64; 5],
    /// The time in seconds, if newer memories are to score higher.
    pub recency_from: Option<i64>,
    pub meaning: Option<Meaning>,
    pub expand_entities: bool,
}

/// The vector of a query.
pub struct Meaning {
    pub model: String,
    pub embedding: Embedding,
    /// Fuse its ranking with that of the keywords.
    pub hybrid: bool,
}

/// Places among the memories, best first.
type Ranking = Vec<usize>;

pub fn split_keywords(input: &str) -> Vec<&str> {
    let keywords = input.split(';').map(str::trim).filter(|k| !k.is_empty());
    keywords.take(MOST_KEYWORDS).collect()
}

impl<'a> Search<'a> {
    /// Best first.
    pub fn results(&self) -> Vec<&'a VectorMemory> {
        let semantic = self
            .meaning
            .as_ref()
            .map(|m| (self.by_meaning(m), m.hybrid));
        let mut found = match semantic.filter(|(found, _)| !found.is_empty()) {
            Some((found, true)) => self.fuse([self.by_keywords(&self.keywords), found]),
            Some((found, false)) => found,
            None => self.by_keywords(&self.keywords),
        };
        if self.expand_entities {
            self.expand(&mut found);
        }
        found.into_iter().map(|place| self.memory(place)).collect()
    }

    fn memory(&self, place: usize) -> &'a VectorMemory {
        &self.memories.all()[place]
    }

    fn by_keywords(&self, keywords: &[&str]) -> Ranking {
        let mut scores = self.memories.index().scores(keywords, self.weights);
        if let Some(now) = self.recency_from {
            for (place, score) in &mut scores {
                let age = now.saturating_sub(self.memory(*place).stored_at).max(0);
                *score *= 1.0 + 1.5 * (-0.01 * age as f64 / DAY).exp();
            }
        }
        self.best(scores)
    }

    fn by_meaning(&self, meaning: &Meaning) -> Ranking {
        let score = |(place, memory): (usize, &VectorMemory)| {
            let embedding = memory.embedding(&meaning.model)?;
            Some((place, embedding.cosine(&meaning.embedding)))
        };
        let memories = self.memories.all().iter().enumerate();
        self.best(memories.filter_map(score).collect())
    }

    /// Ties keep the order of the first ranking, then of the second.
    fn fuse(&self, rankings: [Ranking; 2]) -> Ranking {
        let (mut met, mut scores) = (Ranking::new(), Vec::new());
        for (rank, place) in rankings.iter().flat_map(|ranking| (1..).zip(ranking)) {
            let share = 1.0 / (FUSION + f64::from(rank));
            match met.iter().zip(&mut scores).find(|(met, _)| *met == place) {
                Some((_, (_, score))) => *score += share,
                None => {
                    scores.push((met.len(), share));
                    met.push(*place);
                }
            }
        }
        self.best(scores).into_iter().map(|at| met[at]).collect()
    }

    /// Makes room for what only a search for the results' entities finds.
    fn expand(&self, found: &mut Ranking) {
        let mut seen: Vec<_> = self.keywords.iter().map(|k| k.to_lowercase()).collect();
        let is_new = |entity: &&str| {
            let entity = entity.to_lowercase();
            let is_new = !entity.is_empty() && !seen.contains(&entity);
            seen.push(entity);
            is_new
        };
        let first = found.iter().take(EXPANDED_RESULTS);
        let entities = first.flat_map(|place| &self.memory(*place).fact.entities);
        let entities = entities.map(|entity| entity.trim()).filter(is_new);
        let mut novel = self.by_keywords(&Vec::from_iter(entities.take(MOST_KEYWORDS)));
        novel.retain(|place| !found.contains(place));

        let most_room = novel.len().min(self.limit.saturating_sub(1));
        found.truncate(self.limit - (self.limit / 3).max(1).min(most_room));
        found.append(&mut novel);
        found.truncate(self.limit);
    }

    /// Ties go to the lower place. It takes linear time, since only the best are sorted.
    fn best(&self, mut scores: Vec<(usize, f64)>) -> Ranking {
        let order = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if self.limit < scores.len() {
            scores.select_nth_unstable_by(self.limit, order);
            scores.truncate(self.limit);
        }
        scores.sort_unstable_by(order);
        scores.into_iter().map(|(place, _)| place).collect()
    }
}
