//! Which of a discussion's memories apply to the branch that a chat shows.
//!
//! Nothing is deleted when the branch changes. Each memory names its [`AnchorSource`], and is left out
//! while that is not shown.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Outline;
use super::anchor::{Anchor, AnchorSource, Digest};
use crate::engine::conversation::Message;

/// The chat that a turn belongs to. With it, the turn's messages are known to be a whole branch.
#[derive(Debug, Default)]
pub(crate) struct ChatBranch {
    pub id: String,
    /// The ids of the branch's messages. The last is the reply that a run writes.
    pub message_ids: Vec<u64>,
    /// Indices in the turn's messages, system prompt included, that are known to need no preparing.
    /// They spare a search of a long chat in each turn.
    pub ready: Range<usize>,
    /// What the page may put at the start of a message, such as `Ana:`. Memory ignores it.
    pub labels: Vec<String>,
    /// The messages of the other branches, for memories of format 1, which name no source.
    pub elsewhere: HashSet<Anchor>,
}

impl ChatBranch {
    pub(super) fn digest(&self) -> Digest {
        Digest::of(&self.id)
    }

    pub(super) fn unlabelled<'a>(&self, text: &'a str) -> &'a str {
        let mut text = text.trim();
        while let Some(rest) = self.labels.iter().find_map(|it| text.strip_prefix(&**it)) {
            text = rest.trim_start();
        }
        text
    }
}

/// Of the id as the page writes it.
fn digest_of_id(id: &u64) -> Digest {
    Digest::of(&format!("{id:016x}"))
}

/// The messages of one turn. Outside a chat they may be any part of a conversation.
#[derive(Default)]
pub(crate) struct Branch {
    chat: Option<Rc<ChatBranch>>,
    /// Whether the discussion is the chat's own, and neither carried on nor named by a tag.
    is_own: bool,
    messages: Rc<[Message]>,
    /// Made on first use, since most turns have no memory.
    outline: OnceCell<Outline>,
    marks: OnceCell<HashSet<Digest>>,
}

/// What the chats of one discussion know of each other's branches.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Branches {
    /// The sources that were not shown in their chat when it last read its memory.
    hidden: HashSet<AnchorSource>,
    /// By chat, the sources of others that it started with. They stay valid whatever those chats do later.
    carried: HashMap<Digest, HashSet<AnchorSource>>,
    /// The sources of anchors of format 1, by their text, as a branch that held them showed.
    adopted: HashMap<Digest, AnchorSource>,
}

impl Branch {
    pub fn new(chat: Option<Rc<ChatBranch>>, discussion: &str, messages: Rc<[Message]>) -> Self {
        Self {
            is_own: chat.as_ref().is_some_and(|chat| chat.id == discussion),
            chat,
            messages,
            ..Self::default()
        }
    }

    pub fn chat(&self) -> Option<&ChatBranch> {
        self.chat.as_deref()
    }

    pub(super) fn outline(&self) -> &Outline {
        let outline = || Outline::of(&Vec::from_iter(&*self.messages), self.chat());
        self.outline.get_or_init(outline)
    }

    /// Ties an anchor to the branch up to its message, or to all of it if a node made that message.
    pub fn tie(&self, anchor: Anchor) -> Anchor {
        let source = self.chat().map(|chat| {
            let outline = self.outline();
            let said = outline.said_by(anchor).or(outline.said().next_back());
            AnchorSource {
                chat: chat.digest(),
                messages: said.unwrap_or_default(),
                reply: None,
            }
        });
        Anchor { source, ..anchor }
    }

    /// Also ties it to the reply under way, so that another version of that starts without it.
    pub fn tie_to_reply(&self, anchor: Anchor) -> Anchor {
        let reply = self.chat().and_then(|chat| chat.message_ids.last());
        let reply = reply.map(digest_of_id);
        let source = self
            .tie(anchor)
            .source
            .map(|it| AnchorSource { reply, ..it });
        Anchor { source, ..anchor }
    }

    /// An anchor for a value that may depend on any message, or on this reply. None outside a chat.
    pub fn whole_turn(&self) -> Option<Anchor> {
        let last = self.chat().and(self.messages.len().checked_sub(1))?;
        Some(self.tie_to_reply(self.outline().anchor(last)))
    }

    /// Whether it was made in another chat.
    pub(super) fn is_foreign(&self, anchor: Anchor) -> bool {
        match anchor.source {
            Some(source) => !self.owns(source),
            None => !self.is_own && self.outline().find(anchor).is_none(),
        }
    }

    pub(super) fn shows(&self, anchor: Anchor, known: &Branches) -> bool {
        match known.source_of(anchor) {
            Some(source) if self.owns(source) => self.holds(source),
            Some(source) => !known.hidden.contains(&source) || self.carries(source, known),
            None => !(self.is_own && self.chat().is_some_and(|it| it.elsewhere.contains(&anchor))),
        }
    }

    /// `known`, updated for this branch being the one shown. `anchors` are all that the discussion has.
    pub(super) fn update(&self, known: &Branches, anchors: &[Anchor]) -> Branches {
        let mut known = known.clone();
        let Some(chat) = self.chat().filter(|chat| !chat.message_ids.is_empty()) else {
            return known;
        };
        for anchor in anchors {
            let is_adoptable = self.is_own && known.source_of(*anchor).is_none();
            if is_adoptable && self.outline().find(*anchor).is_some() {
                let source = self.tie(*anchor).source;
                known.adopted.extend(source.map(|it| (anchor.text, it)));
            }
        }
        let sources = anchors.iter().filter_map(|it| known.source_of(*it));
        let (mut own, mut others): (Vec<_>, Vec<_>) = sources.partition(|it| self.owns(*it));
        own.retain(|source| !self.holds(*source));
        known.hidden.retain(|source| !self.owns(*source));
        known.hidden.extend(own);
        others.retain(|source| !known.hidden.contains(source));
        if !others.is_empty() {
            let carried = known.carried.entry(chat.digest());
            carried.or_insert_with(|| others.into_iter().collect());
        }
        known
    }

    fn owns(&self, source: AnchorSource) -> bool {
        self.chat().is_some_and(|it| it.digest() == source.chat)
    }

    fn holds(&self, source: AnchorSource) -> bool {
        let marks = self.marks.get_or_init(|| {
            let ids = self.chat.iter().flat_map(|chat| &chat.message_ids);
            let said = self.outline().said().chain([Digest::default()]);
            said.chain(ids.map(digest_of_id)).collect()
        });
        marks.contains(&source.messages) && source.reply.is_none_or(|it| marks.contains(&it))
    }

    fn carries(&self, source: AnchorSource, known: &Branches) -> bool {
        let carried = self.chat().and_then(|it| known.carried.get(&it.digest()));
        carried.is_some_and(|carried| carried.contains(&source))
    }
}

impl Branches {
    /// Adds the chats and anchors that only `other` knows.
    pub(super) fn merged(&self, other: &Self) -> Self {
        let mut both = other.clone();
        both.hidden.extend(&self.hidden);
        both.carried.extend(self.carried.clone());
        both.adopted.extend(&self.adopted);
        both
    }

    fn source_of(&self, anchor: Anchor) -> Option<AnchorSource> {
        let adopted = || self.adopted.get(&anchor.text).copied();
        anchor.source.or_else(adopted)
    }
}
