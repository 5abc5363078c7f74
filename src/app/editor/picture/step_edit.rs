//! Changes to the steps of a workflow, after which every template still names what it named.

use jsonc_parser::cst::CstNode;
use serde_json::Value;

use super::sources::{Given, Source, inputs, inputs_key, out_of_reach, passed_on, wire_words};
use super::starters::retitle_for;
use crate::app::editor::document::{rewritten, written_list};
use crate::app::editor::{Edit, Part, outputs, value};
use crate::engine::nodes::{ListId, NodeId, Slot, keys};
use crate::engine::template::{Syntax, convert};
use crate::engine::variables::ROUND;
use crate::engine::{Error, Result};

/// While a step moves, each word that names it, or that it names, starts with this.
const MARK: &str = "movingLink";

#[derive(Clone, Debug)]
pub(crate) enum StepEdit {
    /// Without a value the key is removed.
    Set(NodeId, String, Option<Value>),
    Insert(NodeId, Value),
    Replace(NodeId, Value),
    Remove(NodeId),
    /// Into the gap above the step that is at `to` now, or at the end of that list.
    Move {
        from: NodeId,
        to: NodeId,
    },
    AddBranch(NodeId, Value),
    /// Sets one of a branch's texts. Branches count from 0.
    SetInBranch(NodeId, usize, &'static str, String),
    RemoveBranch(NodeId, usize),
}

impl StepEdit {
    /// The file's new text. What the edit does not touch keeps its bytes.
    pub fn apply(&self, text: &str) -> Result<String> {
        rewritten(text, &|json| self.change(json), &|root, json| {
            _ = self.rearrange(root, json)
        })
    }

    /// Whether steps come, go or change places.
    pub fn rearranges(&self) -> bool {
        !matches!(self, Self::Set(..) | Self::SetInBranch(..))
    }

    /// Where a step is after this edit. None if it is gone.
    pub fn follow(&self, id: &NodeId) -> Option<NodeId> {
        match self {
            Self::Set(..) | Self::AddBranch(..) | Self::SetInBranch(..) => Some(id.clone()),
            Self::Replace(at, _) => (!at.holds(&id.list)).then(|| id.clone()),
            Self::Insert(at, _) => renumbered(id, &at.list, &Edit::Insert(at.number, Value::Null)),
            Self::Remove(at) => renumbered(id, &at.list, &Edit::Remove(at.number)),
            Self::Move { from, to } => {
                let landing = landing(from, to)?;
                if id == from {
                    return Some(landing);
                }
                if from.holds(&id.list) {
                    let inside = &id.list.0[from.list.0.len()..];
                    let list = [&landing.inner(inside[0].1).0, &inside[1..]].concat();
                    return Some(ListId(list).node(id.number));
                }
                let id = Self::Remove(from.clone()).follow(id)?;
                Self::Insert(landing, Value::Null).follow(&id)
            }
            Self::RemoveBranch(holder, removed) => {
                let mut id = id.clone();
                let is_inside = holder.holds(&id.list);
                if let Some((_, Slot::Branch(index))) =
                    id.list.0.get_mut(holder.list.0.len()).filter(|_| is_inside)
                {
                    *index =
                        (*index != *removed).then(|| *index - usize::from(*index > *removed))?;
                }
                Some(id)
            }
        }
    }

    fn change(&self, json: &mut Value) -> Result<()> {
        match self {
            Self::Set(id, key, value) => set(json, id, key, value.clone()),
            Self::Insert(at, node) => Edit::Insert(at.number, node.clone()).change(&at.list, json),
            Self::Replace(at, node) => {
                *at.get_mut(json).ok_or_else(gone)? = node.clone();
                Ok(())
            }
            Self::Remove(at) => Edit::Remove(at.number).change(&at.list, json),
            Self::Move { from, to } => {
                let cause = "a step cannot move into itself.";
                let landing = landing(from, to).ok_or_else(|| Error::config(cause))?;
                match from.list == to.list {
                    true => within_list(from, &landing).change(&from.list, json),
                    false => self.move_across(json, from, &to.list, &landing),
                }
            }
            Self::AddBranch(id, branch) => {
                branches(json, id)?.push(branch.clone());
                Ok(())
            }
            Self::SetInBranch(id, index, key, text) => {
                let branch = branches(json, id)?.get_mut(*index).ok_or_else(gone)?;
                if *key == keys::LABEL {
                    retitle_for(branch, text);
                }
                let branch = branch.as_object_mut().ok_or_else(gone)?;
                value::set(branch, key, Some(text.as_str().into()));
                Ok(())
            }
            Self::RemoveBranch(id, index) => {
                let branches = branches(json, id)?;
                branches.get(*index).ok_or_else(gone)?;
                branches.remove(*index);
                Ok(())
            }
        }
    }

    fn move_across(
        &self,
        json: &mut Value,
        from: &NodeId,
        into: &ListId,
        landing: &NodeId,
    ) -> Result<()> {
        let (before, mut sources) = (json.clone(), Vec::new());
        let mut mark = |word: &str, is_wanted: &dyn Fn(Given) -> bool| {
            let given = Given::of(word).filter(|it| is_wanted(*it))?;
            sources.push(Source::of(&before, &from.list, given));
            Some(format!("{MARK}{}", sources.len() - 1))
        };
        let round = mark(ROUND, &|_| from.list.is_loop());
        outputs::own_texts(from.get_mut(json).ok_or_else(gone)?, &mut |text| {
            outputs::replace_words(text, &mut |word| mark(word, &|it| it != Given::Round));
            // `round` is also an everyday word, so only a placeholder counts.
            outputs::each_string(text, &mut |text| {
                for (placeholder, mark) in ["{round}", "{{ round }}"]
                    .into_iter()
                    .zip(round.iter().cycle())
                {
                    *text = text.replace(placeholder, &placeholder.replace(ROUND, mark));
                }
            });
        });
        let names_it =
            |given| [Given::Output(from.number), Given::Previous(from.number)].contains(&given);
        outputs::texts_in(json, &from.list, &mut |text| {
            outputs::replace_words(text, &mut |word| mark(word, &names_it));
        });
        let source_of = |word: &str| sources.get(word.strip_prefix(MARK)?.parse::<usize>().ok()?);
        // The steps that it moves into need no longer pass its output in.
        let is_its_output = |word: &str| {
            source_of(word).is_some_and(|it| it.list == from.list && names_it(it.given))
        };
        for (depth, (number, _)) in into.0.iter().enumerate() {
            let holder = ListId(into.0[..depth].to_vec()).node(*number);
            unwire(json, &holder, &is_its_output)?;
        }

        let node = from.get(json).cloned().ok_or_else(gone)?;
        Edit::Remove(from.number).change(&from.list, json)?;
        Edit::Insert(landing.number, node).change(&landing.list, json)?;

        let moved = |word: &str| source_of(word).map(|it| self.follow_source(it));
        let nested = NodeId::all_in(json).into_iter();
        let nested = nested.flat_map(|(id, node)| {
            Slot::all_in(node)
                .into_iter()
                .map(move |slot| id.inner(slot))
        });
        for list in Vec::from_iter(nested.chain([ListId::default()])) {
            wire_words(json, &list, &moved);
        }
        Ok(())
    }

    fn follow_source(&self, Source { list, given }: &Source) -> Source {
        let follow = |number| self.follow(&list.node(number)).unwrap_or_default();
        let (list, given) = match *given {
            Given::Output(number) => {
                let NodeId { list, number } = follow(number);
                (list, Given::Output(number))
            }
            Given::Previous(number) => {
                let NodeId { list, number } = follow(number);
                (list, Given::Previous(number))
            }
            // No step has the number 0, so this follows the list alone.
            other => (follow(0).list, other),
        };
        Source { list, given }
    }

    /// Does to the lists in the file's text what [`Self::change`] has done to `json`.
    fn rearrange(&self, root: &CstNode, json: &Value) -> Option<()> {
        match self {
            Self::Set(..) | Self::Replace(..) | Self::AddBranch(..) | Self::SetInBranch(..) => None,
            Self::Insert(at, node) => {
                Edit::Insert(at.number, node.clone()).rearrange(&at.list, root)
            }
            Self::Remove(at) => Edit::Remove(at.number).rearrange(&at.list, root),
            Self::Move { from, to } => {
                let landing = landing(from, to)?;
                if from.list == to.list {
                    return within_list(from, &landing).rearrange(&from.list, root);
                }
                Edit::Remove(from.number).rearrange(&from.list, root)?;
                Edit::Insert(landing.number, landing.get(json)?.clone())
                    .rearrange(&landing.list, root)
            }
            Self::RemoveBranch(id, index) => {
                let pointer = format!("{}/{}/{}", id.list.pointer(), id.number - 1, keys::BRANCHES);
                let branch = written_list(root, &pointer)?
                    .elements()
                    .into_iter()
                    .nth(*index)?;
                branch.remove();
                Some(())
            }
        }
    }
}

/// The gap from which a step at `from` would end up at `landing`.
pub(super) fn gap_for(from: &NodeId, landing: &NodeId) -> Option<NodeId> {
    renumbered(landing, &from.list, &Edit::Insert(from.number, Value::Null))
}

/// Where a step ends up that moves into the gap `to`. None if that is inside it.
fn landing(from: &NodeId, to: &NodeId) -> Option<NodeId> {
    match from == to {
        true => Some(to.clone()),
        false => renumbered(to, &from.list, &Edit::Remove(from.number)),
    }
}

fn within_list(from: &NodeId, landing: &NodeId) -> Edit {
    let (from, to) = (from.number, landing.number);
    Edit::Move { from, to }
}

/// `id` after `edit` has changed `list`, which may hold it at any depth.
fn renumbered(id: &NodeId, list: &ListId, edit: &Edit) -> Option<NodeId> {
    let mut id = id.clone();
    if id.list.0.starts_with(&list.0) {
        let hop = id.list.0.get_mut(list.0.len());
        let number = hop.map_or(&mut id.number, |(number, _)| number);
        *number = edit.renumber(*number)?;
    }
    Some(id)
}

fn set(json: &mut Value, id: &NodeId, key: &str, value: Option<Value>) -> Result<()> {
    let node = id.get(json).ok_or_else(gone)?;
    let slots = Slot::all_in(node);
    let new_inputs = value.as_ref().filter(|_| inputs_key(node) == Some(key));
    let removed = new_inputs.and_then(|new| removed_item(inputs(node), value::items(new)));
    let syntax = |json: &Value| {
        id.get(json)
            .and_then(Value::as_object)
            .map(value::syntax_of)
    };
    let old_syntax = syntax(json).filter(|_| !slots.is_empty());
    Edit::Set(Part::Node(id.number), key.to_owned(), value).change(&id.list, json)?;
    if let (Some(old), Some(new), Some(holder)) = (old_syntax, syntax(json), id.get_mut(json)) {
        convert_wiring(holder, old, new);
    }

    let inner = slots.into_iter().map(|slot| id.inner(slot));
    let (inner, own): (Vec<_>, _) = (inner.collect(), [id.list.clone()]);
    for (list, removed) in inner.iter().filter_map(|list| Some((list, removed?))) {
        let renumber = |word: &str| match Given::of(word)? {
            Given::Input(number) if number > removed => Some(Given::Input(number - 1).name()),
            given if given == Given::Input(removed) => Some(out_of_reach(given)),
            _ => None,
        };
        outputs::texts_in(json, list, &mut |text| {
            outputs::replace_words(text, &mut &renumber)
        });
    }
    for list in inner.iter().filter(|it| it.is_loop()).chain(&own) {
        if list.holder().is_some() {
            wire_words(json, list, &|word| Source::of_unwired_name(word, list));
        }
    }
    Ok(())
}

/// Removes each input of `holder` that only passes on a word that `is_wanted`. Its steps get that word.
fn unwire(json: &mut Value, holder: &NodeId, is_wanted: &dyn Fn(&str) -> bool) -> Result<()> {
    let node = holder.get(json).cloned().ok_or_else(gone)?;
    let mut kept = inputs(&node).to_vec();
    for number in (1..=kept.len()).rev() {
        let passed = passed_on(&node, number).filter(|word| is_wanted(word));
        let (Some(passed), Some(key)) = (passed, inputs_key(&node)) else {
            continue;
        };
        let input = Given::Input(number).name();
        for slot in Slot::all_in(&node) {
            outputs::texts_in(json, &holder.inner(slot), &mut |text| {
                outputs::replace_words(text, &mut |word| (word == input).then(|| passed.into()));
            });
        }
        kept.remove(number - 1);
        set(json, holder, key, Some(kept.clone().into()))?;
    }
    Ok(())
}

/// The editor wrote a holder's inputs and the end of its loop, so it keeps them in the holder's syntax.
fn convert_wiring(holder: &mut Value, from: Syntax, to: Syntax) {
    for key in inputs_key(holder).into_iter().chain([keys::UNTIL]) {
        if let Some(templates) = holder.get_mut(key) {
            outputs::each_string(templates, &mut |text| {
                if let Ok(converted) = convert(text, from, to) {
                    *text = converted;
                }
            });
        }
    }
}

/// The number of the item that `old` has and `new` lacks, if that is all that differs.
fn removed_item(old: &[Value], new: &[Value]) -> Option<usize> {
    let same = old
        .iter()
        .zip(new)
        .take_while(|(old, new)| old == new)
        .count();
    (old.get(same + 1..)? == &new[same..]).then_some(same + 1)
}

fn branches<'a>(json: &'a mut Value, id: &NodeId) -> Result<&'a mut Vec<Value>> {
    let node = id
        .get_mut(json)
        .and_then(Value::as_object_mut)
        .ok_or_else(gone)?;
    let branches = node
        .entry(keys::BRANCHES)
        .or_insert(Value::Array(Vec::new()));
    let error = || Error::config("the branches are not a list. Correct that in the file's JSON.");
    branches.as_array_mut().ok_or_else(error)
}

fn gone() -> Error {
    Error::config("this step or branch is no longer there.")
}
