//! The kinds of step that can be added: the common ones, and a search by purpose.

use crate::app::form::NodeKind;
use crate::engine::nodes::COMMON_TYPES;

pub(crate) fn common_kinds() -> Vec<NodeKind> {
    let rank = |kind: &NodeKind| {
        COMMON_TYPES
            .iter()
            .position(|it| it.name == kind.node_type.name)
    };
    let mut kinds = NodeKind::all();
    kinds.retain(|kind| rank(kind).is_some());
    kinds.sort_by_key(rank);
    kinds
}

/// Those whose words hold each word of `query`. The ones that their name gives away come first.
pub(crate) fn kinds_for(query: &str) -> Vec<NodeKind> {
    let query = query.to_lowercase();
    let holds_all = |texts: &[&str]| {
        let text = texts.join(" ").to_lowercase();
        query.split_whitespace().all(|word| text.contains(word))
    };
    let mut kinds = NodeKind::all();
    kinds.retain(|it| holds_all(&[it.label, it.purpose, it.node_type.name, it.node_type.about]));
    kinds.sort_by_key(|it| !holds_all(&[it.label, it.node_type.name]));
    kinds
}
