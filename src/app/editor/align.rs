//! Matches the items of two versions of a list by their content.

use serde_json::Value;

use super::{outputs, value};
use crate::engine::config::parse_json;
use crate::engine::nodes::{ListId, NodeId, Slot, keys};

/// For each item of `old`, its index in `new`. None if it is gone.
pub(super) fn align(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let (old, new) = (without_numbers(old), without_numbers(new));
    let (mut found, mut taken) = (vec![None; old.len()], vec![false; new.len()]);
    // The best matches go first, and among equals those that have moved least.
    let mut pair = |score: &dyn Fn(usize, usize) -> usize| {
        let lost = (0..old.len()).filter(|&from| found[from].is_none());
        let free: Vec<_> = (0..new.len()).filter(|&to| !taken[to]).collect();
        let pairs = lost.flat_map(|from| free.iter().map(move |&to| (from, to)));
        let mut pairs: Vec<_> = pairs.filter(|&(from, to)| score(from, to) > 0).collect();
        pairs.sort_by_cached_key(|&(from, to)| (usize::MAX - score(from, to), from.abs_diff(to)));
        for (from, to) in pairs {
            if found[from].is_none() && !taken[to] {
                (found[from], taken[to]) = (Some(to), true);
            }
        }
    };
    pair(&|from, to| usize::from(from == to && old[from] == new[to]));
    pair(&|from, to| usize::from(old[from] == new[to]));
    pair(&|from, to| shared_fields(&old[from], &new[to]));
    pair(&|from, to| usize::from(from == to));
    found
}

/// Where a node of the workflow `before` is in `after`. None if it is gone.
pub(crate) fn follow_node(before: &str, after: &str, id: &NodeId) -> Option<NodeId> {
    match (parse_json(before), parse_json(after)) {
        (Ok(before), Ok(after)) => {
            follow(&before, &after, id).or_else(|| moved(&before, &after, id))
        }
        _ => Some(id.clone()),
    }
}

fn follow(before: &Value, after: &Value, id: &NodeId) -> Option<NodeId> {
    let list = match id.list.holder() {
        None => ListId::default(),
        Some((old, slot)) => {
            let new = follow(before, after, &old)?;
            let [old_branches, new_branches] =
                [old.get(before)?, new.get(after)?].map(|it| value::items(&it[keys::BRANCHES]));
            new.inner(match slot {
                Slot::Branch(index) => {
                    Slot::Branch((*align(old_branches, new_branches).get(index)?)?)
                }
                other => other,
            })
        }
    };
    let found = align(id.list.nodes(before), list.nodes(after));
    Some(list.node((*found.get(id.number.checked_sub(1)?)?)? + 1))
}

/// The one node of `after` that has the title of the node `id`, in whichever list.
fn moved(before: &Value, after: &Value, id: &NodeId) -> Option<NodeId> {
    let title = id.get(before)?.get(keys::TITLE)?;
    let with_title = |workflow| {
        let all = NodeId::all_in(workflow).into_iter();
        Vec::from_iter(
            all.filter(|(_, node)| node[keys::TITLE] == *title)
                .map(|(id, _)| id),
        )
    };
    let ([_], [only]) = (&with_title(before)[..], &with_title(after)[..]) else {
        return None;
    };
    Some(only.clone())
}

/// Blanks the output names, so that a node still matches after they are renumbered.
fn without_numbers(items: &[Value]) -> Vec<Value> {
    let mut items = items.to_vec();
    for item in &mut items {
        outputs::replace_words(item, &mut |word| word.ends_with("Output").then(String::new));
    }
    items
}

fn shared_fields(one: &Value, other: &Value) -> usize {
    let fields = one.as_object().into_iter().flatten();
    let shared = fields.filter(|(key, value)| other.get(key) == Some(value));
    shared.count()
}
