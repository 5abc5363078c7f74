//! The kinds of step that can be added: the common ones, and a search by purpose.

use crate::app::form::NodeKind;
use crate::app::suggestions::holds_words;
use crate::engine::nodes::{COMMON_TYPES, NodeType};

pub(crate) fn common_kinds() -> Vec<NodeKind> {
    let mut kinds = NodeKind::all();
    kinds.retain(|kind| common_rank(kind).is_some());
    kinds.sort_by_key(common_rank);
    kinds
}

/// Those with a word that starts with each word of `query`. A match in a description ranks last.
pub(crate) fn kinds_for(query: &str) -> Vec<NodeKind> {
    let query = query.to_lowercase();
    let fits = |texts: &[&str]| holds_words(&texts.join(" ").to_lowercase(), &query);
    let ranked = |kind: NodeKind| {
        let (label, name) = (kind.label, kind.node_type.name);
        let synonyms = common_rank(&kind).map_or("", |rank| COMMON_TYPES[rank].1);
        let matches = [
            fits(&[synonyms]),
            fits(&[label, name]),
            fits(&[label, kind.purpose, name, kind.node_type.about]),
        ];
        Some((matches.iter().position(|it| *it)?, kind))
    };
    let mut found: Vec<_> = NodeKind::all().into_iter().filter_map(ranked).collect();
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, kind)| kind).collect()
}

fn common_rank(kind: &NodeKind) -> Option<usize> {
    let is_it = |(common, _): &(&NodeType, _)| common.name == kind.node_type.name;
    COMMON_TYPES.iter().position(is_it)
}
