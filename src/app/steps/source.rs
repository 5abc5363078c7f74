//! What a trace keeps of the nodes that ran, and where those nodes are in their file now.
//!
//! A node has no id, its title may be shared or absent, and its number changes when another is
//! inserted. So it is found again by its content.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Fix, Trace};
use crate::app::editor::{nodes, outputs, workflow_at};
use crate::app::setup::json_file::{self, Object};
use crate::engine::config::Files;
use crate::engine::event::Fingerprint;
use crate::engine::nodes::{ListId, Node, Slot, keys};
use crate::engine::variables::removed_output_name;

const TITLES: [&str; 2] = [keys::TITLE, keys::AGENT_NAME];
/// Any other text may be an address or a key, which a trace must not hold. Stored traces
/// were split by this list, so it cannot change.
const KEPT_TEXTS: [&str; 8] = [
    keys::TITLE,
    keys::AGENT_NAME,
    keys::TYPE,
    keys::ENDPOINT,
    keys::PRESET,
    keys::SYSTEM_PROMPT,
    keys::PROMPT,
    keys::CONTENT,
];

/// A node as its file had it during a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    pub fields: Object,
    /// A hash of the fields that are not kept.
    rest: Fingerprint,
}

impl Source {
    fn of(node: &Value) -> Self {
        let node = Slot::hollow(node, &Slot::all_in(node));
        let all = node.as_object().into_iter().flatten();
        let all = all.map(|(key, value)| (key.clone(), value.clone()));
        let (fields, rest) = all.partition(|(key, value)| Self::keeps(key, value));
        let rest = Fingerprint::of(&[&without_output_numbers(rest)]);
        Self { fields, rest }
    }

    pub fn keeps(key: &str, value: &Value) -> bool {
        value.is_boolean() || value.is_number() || KEPT_TEXTS.contains(&key)
    }

    fn title(&self) -> Option<String> {
        let titles = TITLES.map(|key| json_file::text(&self.fields, key));
        let title = titles.into_iter().find(|title| !title.is_empty());
        title.map(str::to_owned)
    }

    fn content(&self) -> Option<String> {
        let mut fields = self.fields.clone();
        fields.retain(|key, _| !TITLES.contains(&key.as_str()));
        fields.sort_keys();
        Some(format!("{}{:?}", without_output_numbers(fields), self.rest))
    }

    fn title_and_content(&self) -> Option<String> {
        Some(self.title().unwrap_or_default() + &self.content()?)
    }

    fn could_become(&self, other: &Self) -> bool {
        self.title() == other.title() && self.fields.get(keys::TYPE) == other.fields.get(keys::TYPE)
    }
}

/// The editor renumbers `agent<N>Output` when nodes move.
fn without_output_numbers(fields: Object) -> String {
    let mut json = Value::Object(fields);
    outputs::rename(&mut json, &|_| String::new());
    json.to_string()
}

/// The JSON of the workflow or the nested list at `path`. Null if its file is gone or broken.
pub(super) fn workflow_in(files: &Files, path: &str) -> Value {
    let json = workflow_at(files, path).and_then(Result::ok);
    json.unwrap_or_default()
}

/// From the number that a node had in a run to the one that it has now.
#[derive(Default)]
pub(super) struct Numbers {
    /// The path that its list has now.
    pub list: String,
    pairs: HashMap<usize, usize>,
}

impl Numbers {
    pub fn now(&self, then: usize) -> Option<usize> {
        self.pairs.get(&then).copied()
    }

    /// What the output of the run's node `then` is called now.
    pub fn output_name(&self, then: usize) -> String {
        match self.now(then) {
            Some(now) => outputs::name(now),
            None if self.pairs.iter().all(|(then, now)| then == now) => outputs::name(then),
            None => removed_output_name(then),
        }
    }

    /// Makes the run's templates name the same outputs in the file as it is now.
    pub fn renumber(&self, mut templates: Value) -> Value {
        outputs::rename(&mut templates, &|then| self.output_name(then));
        if ListId::of_path(&self.list).1.is_loop() {
            outputs::rename_previous(&mut templates, &|then| self.output_name(then));
        }
        templates
    }

    /// Pairs the nodes that are left and share a key, if both sides have as many with that key.
    fn pair_by(&mut self, then: &[Source], now: &[Source], key: fn(&Source) -> Option<String>) {
        let taken: HashSet<_> = self.pairs.values().copied().collect();
        let mut groups: HashMap<String, [Vec<usize>; 2]> = HashMap::new();
        let then = (1..)
            .zip(then)
            .filter(|(at, _)| !self.pairs.contains_key(at));
        let now = (1..).zip(now).filter(|(at, _)| !taken.contains(at));
        for (side, (number, node)) in then.map(|it| (0, it)).chain(now.map(|it| (1, it))) {
            if let Some(key) = key(node) {
                groups.entry(key).or_default()[side].push(number);
            }
        }
        for [then, now] in groups.into_values() {
            if then.len() == now.len() {
                self.pairs.extend(then.into_iter().zip(now));
            }
        }
    }

    /// Pairs the nodes between two that have been found, if there are still as many.
    fn pair_by_position(&mut self, then: &[Source], now: &[Source]) {
        let taken: HashSet<_> = self.pairs.values().copied().collect();
        let found = (1..=then.len()).filter_map(|number| Some((number, self.now(number)?)));
        let found: Vec<_> = found.chain([(then.len() + 1, now.len() + 1)]).collect();
        let mut above = (0, 0);
        for below in found {
            let between = (above.0 + 1..below.0, above.1 + 1..below.1);
            if between.0.len() == between.1.len() {
                let fits = |(old, new): &(usize, usize)| {
                    !taken.contains(new) && then[old - 1].could_become(&now[new - 1])
                };
                self.pairs.extend(between.0.zip(between.1).filter(fits));
            }
            above = below;
        }
    }
}

impl Trace {
    pub(super) fn keep_sources_of(&mut self, file: &str) {
        if !self.sources.contains_key(file) {
            let workflow = workflow_in(&self.files, file);
            let sources = nodes(&workflow).iter().map(Source::of).collect();
            self.sources.insert(file.to_owned(), sources);
        }
    }

    /// The nodes of `file` with the templates that the run tried.
    pub(super) fn sources_as_run(&self, file: &str) -> Option<Vec<Source>> {
        let mut sources = self.sources.get(file)?.clone();
        for fix in self.fixes.iter().filter(|fix| fix.file == file) {
            if let Some(source) = sources.get_mut(fix.number.wrapping_sub(1)) {
                let Fix { key, after, .. } = fix.clone();
                source.fields.insert(key, after.into());
            }
        }
        Some(sources)
    }

    /// For the list that had the path `then`.
    pub(super) fn numbers(&self, then: &str, files: &Files) -> Numbers {
        let (file, list) = ListId::of_path(then);
        let Some((holder, slot)) = list.holder() else {
            return self.numbers_in(then, then.to_owned(), files);
        };
        let outer = self.numbers(&holder.list.path_in(file), files);
        let Some(number) = outer.now(holder.number) else {
            let list = then.to_owned();
            return Numbers {
                list,
                ..Numbers::default()
            };
        };
        let holder = ListId::of_path(&outer.list).1.node(number);
        let slots = holder.get(&workflow_in(files, file)).map(Slot::all_in);
        // Branches may have been added or removed, so the one with most of its nodes counts.
        let candidates = slots.into_iter().flatten().map(|other| {
            let path = holder.inner(other).path_in(file);
            let same = self.unchanged_in(then, &workflow_in(files, &path));
            (same, other == slot, path)
        });
        let best = candidates
            .max()
            .filter(|(same, is_own, _)| *same > 0 || *is_own);
        let path = best.map_or_else(|| holder.inner(slot).path_in(file), |(.., path)| path);
        self.numbers_in(then, path, files)
    }

    /// How many nodes of the run's list `then` are in `workflow`, as they were.
    fn unchanged_in(&self, then: &str, workflow: &Value) -> usize {
        let now: Vec<_> = nodes(workflow).iter().map(Source::of).collect();
        let (mut numbers, saved) = (Numbers::default(), self.sources.get(then));
        numbers.pair_by(
            saved.map_or(&[], Vec::as_slice),
            &now,
            Source::title_and_content,
        );
        numbers.pairs.len()
    }

    /// Pairs the nodes of the run's list `then` with those at `list` now.
    fn numbers_in(&self, then: &str, list: String, files: &Files) -> Numbers {
        let workflow = workflow_in(files, &list);
        let Some((saved, as_run)) = self.sources.get(then).zip(self.sources_as_run(then)) else {
            let pairs = self.numbers_by_title(then, nodes(&workflow));
            return Numbers { list, pairs };
        };
        let now: Vec<_> = nodes(&workflow).iter().map(Source::of).collect();
        let mut numbers = Numbers {
            list,
            ..Numbers::default()
        };
        numbers.pair_by(saved, &now, Source::title_and_content);
        numbers.pair_by(&as_run, &now, Source::title_and_content);
        numbers.pair_by(saved, &now, Source::title);
        numbers.pair_by(saved, &now, Source::content);
        numbers.pair_by_position(saved, &now);
        numbers
    }

    /// For a trace in format 1, which has no sources.
    fn numbers_by_title(&self, file: &str, now: &[Value]) -> HashMap<usize, usize> {
        let mut by_title: HashMap<String, Vec<usize>> = HashMap::new();
        for (number, json) in (1..).zip(now) {
            let title = Node::parse(number, json).title().to_owned();
            by_title.entry(title).or_default().push(number);
        }
        let steps = self.steps().iter().filter(|step| step.node.file == file);
        let found = steps.filter_map(|step| {
            let then = step.path.number()?;
            match by_title.get(&step.node.title)?.as_slice() {
                [only] => Some((then, *only)),
                several => several.contains(&then).then_some((then, then)),
            }
        });
        found.collect()
    }
}
