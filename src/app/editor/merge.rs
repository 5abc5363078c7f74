//! A three-way merge of a file that was also changed elsewhere. On a conflict, the other change wins.

use std::ops::Range;

use serde_json::Value;
use similar::{DiffTag, TextDiff};

use super::align::align;
use super::document::NODES;
use super::outputs;
use crate::app::setup::json_text;
use crate::engine::config::parse_json;
use crate::engine::nodes::{ListId, Slot};
use crate::engine::variables::removed_output_name;

/// `theirs`, with the change that leads from `base` to `mine`.
pub(super) fn merge(base: &str, mine: &str, theirs: &str) -> String {
    if base == theirs {
        return mine.to_owned();
    }
    let [Ok(base_json), Ok(my_json), Ok(their_json)] = [base, mine, theirs].map(parse_json) else {
        return merge_text(base, mine, theirs);
    };
    let mut versions = [base_json, my_json, their_json.clone()];
    renumber_outputs(&mut versions);
    match merge_value(versions.each_ref().map(Some)) {
        Some(merged) if merged != their_json => json_text::rewrite(theirs, &merged),
        _ => theirs.to_owned(),
    }
}

/// The base, mine and theirs. None where a version lacks it.
type Versions<T> = [Option<T>; 3];

fn merge_value([base, mine, theirs]: Versions<&Value>) -> Option<Value> {
    if base == theirs {
        return mine.cloned();
    }
    Some(match (base, mine, theirs?) {
        (Some(Value::String(base)), Some(Value::String(mine)), Value::String(theirs)) => {
            merge_text(base, mine, theirs).into()
        }
        (Some(Value::Array(base)), Some(Value::Array(mine)), Value::Array(theirs)) => {
            let lists = [base, mine, theirs].map(Vec::as_slice);
            let item = |slot: Versions<usize>| {
                merge_value([0, 1, 2].map(|version| lists[version].get(slot[version]?)))
            };
            slots(lists).into_iter().filter_map(item).collect()
        }
        (Some(Value::Object(base)), Some(Value::Object(mine)), Value::Object(theirs)) => {
            let added = theirs.keys().filter(|key| !mine.contains_key(*key));
            let member = |key: &String| {
                let value = merge_value([base, mine, theirs].map(|object| object.get(key)))?;
                Some((key.clone(), value))
            };
            mine.keys().chain(added).filter_map(member).collect()
        }
        (_, _, theirs) => theirs.clone(),
    })
}

/// The items of the merged list in their order, each as its index in the three versions.
fn slots([base, mine, theirs]: [&[Value]; 3]) -> Vec<Versions<usize>> {
    let (in_mine, in_theirs) = (align(base, mine), align(base, theirs));
    let mut slots: Vec<_> = (0..base.len())
        .map(|at| [Some(at), in_mine[at], in_theirs[at]])
        .collect();
    let added = |count, kept: &[Option<usize>]| {
        Vec::from_iter((0..count).filter(|at| !kept.contains(&Some(*at))))
    };
    let mut added_by_them = added(theirs.len(), &in_theirs);
    for at in added(mine.len(), &in_mine) {
        let same = added_by_them.iter().position(|&it| theirs[it] == mine[at]);
        slots.push([None, Some(at), same.map(|same| added_by_them.remove(same))]);
    }
    slots.extend(added_by_them.into_iter().map(|at| [None, None, Some(at)]));
    slots.retain(|slot| match *slot {
        [Some(_), _, None] => false,
        [Some(was), None, Some(is)] => base[was] != theirs[is],
        _ => true,
    });

    // The version that reordered items sets the order. Items that the other added follow their predecessors.
    let is_moved = !in_mine.iter().flatten().is_sorted();
    let (leader, other) = if is_moved { (1, 2) } else { (2, 1) };
    let (mut ordered, mut rest): (Vec<_>, Vec<_>) =
        slots.into_iter().partition(|slot| slot[leader].is_some());
    ordered.sort_by_key(|slot| slot[leader]);
    rest.sort_by_key(|slot| slot[other]);
    for slot in rest {
        let precedes = |it: &Versions<usize>| it[other].is_some() && it[other] < slot[other];
        let predecessor = ordered.iter().rposition(precedes);
        ordered.insert(predecessor.map_or(0, |at| at + 1), slot);
    }
    ordered
}

/// Makes each version of a workflow name outputs by the numbers that the nodes will have.
fn renumber_outputs(versions: &mut [Value; 3]) {
    let is_workflow = |json: &Value| json.is_array() || json.get(NODES).is_some();
    if !versions.iter().all(is_workflow) {
        return;
    }
    renumber_lists(versions, &Default::default());
}

/// `lists` are one list, where each version has it.
fn renumber_lists(versions: &mut [Value; 3], lists: &[ListId; 3]) {
    let slots = slots([0, 1, 2].map(|version| lists[version].nodes(&versions[version])));
    for (version, json) in versions.iter_mut().enumerate() {
        let count = lists[version].nodes(json).len();
        outputs::rename_in(json, &lists[version], &|number| {
            let is_it = |slot: &Versions<usize>| slot[version].is_some_and(|at| at + 1 == number);
            match slots.iter().position(is_it) {
                Some(at) => outputs::name(at + 1),
                None if (1..=count).contains(&number) => removed_output_name(number),
                None => outputs::name(number),
            }
        });
    }
    for slot in slots {
        let [Some(base), Some(mine), Some(theirs)] = slot else {
            continue;
        };
        let ids = [(0, base), (1, mine), (2, theirs)].map(|(it, at)| lists[it].node(at + 1));
        let inner = |it: usize| ids[it].get(&versions[it]).map(Slot::all_in);
        // With other branches, the same index may be another branch.
        let shared = inner(0).filter(|_| inner(0) == inner(1) && inner(0) == inner(2));
        for inner in shared.unwrap_or_default() {
            renumber_lists(versions, &ids.each_ref().map(|id| id.inner(inner)));
        }
    }
}

/// Word by word. If the changes overlap anywhere it is `theirs`, since half a change reads as nonsense.
fn merge_text(base: &str, mine: &str, theirs: &str) -> String {
    let (mut all, their_own) = (replacements(base, mine), replacements(base, theirs));
    all.retain(|it| !their_own.contains(it));
    all.extend(their_own);
    all.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut merged, mut done) = (String::new(), 0);
    for (range, text) in all {
        let Some(kept) = base.get(done..range.start) else {
            return theirs.to_owned();
        };
        merged.extend([kept, text.as_str()]);
        done = range.end;
    }
    merged + base.get(done..).unwrap_or_default()
}

/// The bytes of `old` that differ in `new`, and what stands there instead.
fn replacements(old: &str, new: &str) -> Vec<(Range<usize>, String)> {
    let diff = TextDiff::from_words(old, new);
    let (mut found, mut at) = (Vec::new(), 0);
    for step in diff.ops() {
        let words = &diff.old_slices()[step.old_range()];
        let end = at + words.iter().map(|word| word.len()).sum::<usize>();
        if step.tag() != DiffTag::Equal {
            found.push((at..end, diff.new_slices()[step.new_range()].concat()));
        }
        at = end;
    }
    found
}
