//! What the engine is told of a chat. Reasoning is never part of it.

use std::borrow::Cow;
use std::ops::Range;

use crate::app::chat::tree::Past;
use crate::app::chat::{Header, Message, Speakers, Tree};
use crate::app::markdown::image;
use crate::app::storage::Id;
use crate::engine::conversation::{self, Role};
use crate::engine::run::{Turn, needs_preparing};
use crate::engine::text;

/// Stands for a message that has nothing but images which are left out.
pub(crate) const WITHHELD_IMAGE: &str = "[An image was left out.]";
/// Some servers refuse a user's message right after a tool's result.
const NO_ANSWER: &str = "[The reply ended here.]";
/// Stands for the data of an image in a reply, which would crowd out the history.
const DRAWN_IMAGE: &str = "image-shown-to-the-user";

/// A branch as the engine takes it. Kept from turn to turn, it converts only the messages that are new.
#[derive(Default)]
pub(crate) struct History {
    /// What the rest was made from.
    past: Past,
    speakers: Speakers,
    /// The branch, with its blank messages.
    path: Vec<Id>,
    /// Those that are not blank.
    said: Vec<Id>,
    /// For each of `said`.
    messages: Vec<conversation::Message>,
    /// The indices in `said` of those with files or images.
    with_attachments: Vec<usize>,
    /// How many of the oldest the engine takes as they are.
    ready: usize,
}

impl History {
    /// Of the branch that ends at `last`.
    pub fn of(header: &Header, tree: &Tree, last: Option<Id>) -> Self {
        let mut history = Self::default();
        history.follow(header, tree, last);
        history
    }

    /// Becomes what [`Self::of`] gives.
    pub fn follow(&mut self, header: &Header, tree: &Tree, last: Option<Id>) {
        // The last message can change while the tree's past stays the same.
        self.pop();
        let is_valid = self.past == *tree.past() && self.speakers == header.speakers;
        let known = self.path.last().copied().filter(|_| is_valid);
        let new = Vec::from_iter(tree.back_from(last).take_while(|it| Some(it.id) != known));
        let before_new = new.last().map_or(last, |oldest| tree.parent(oldest.id));
        if known.is_none() || before_new != known {
            *self = Self {
                past: tree.past().clone(),
                speakers: header.speakers.clone(),
                ..Self::default()
            };
        }
        self.messages.reserve(new.len());
        new.into_iter().rev().for_each(|message| self.push(message));
    }

    /// The turn that answers it.
    pub fn turn(&self, header: &Header) -> Turn {
        let cue = cue(&header.speakers, &Role::Assistant);
        let cue = cue.map(|cue| conversation::Message::new(Role::Assistant, cue));
        self.turn_ending_in(header, cue)
    }

    /// The turn that goes on from where `reply`, which follows it, broke off.
    pub fn continuation(&self, header: &Header, reply: &Message) -> Turn {
        Turn {
            continue_from: Some(content(reply, &header.speakers).into_owned()),
            ..self.turn_ending_in(header, None)
        }
    }

    /// Its images, each with the index of its message in the turn. They are stored apart, so a turn
    /// is made without them. Those that the user has chosen to leave out are not listed.
    pub fn image_places(&self, header: &Header, tree: &Tree) -> Vec<(usize, Id)> {
        let (first, attached) = (first_place(header), self.with_attachments(tree));
        attached
            .filter(|(_, message)| !message.images_withheld)
            .flat_map(|(at, message)| message.images.iter().map(move |id| (first + at, *id)))
            .collect()
    }

    pub fn path(&self) -> &[Id] {
        &self.path
    }

    pub fn said(&self) -> &[Id] {
        &self.said
    }

    /// The messages with files or images, each with its index in [`Self::said`].
    pub fn with_attachments<'a>(
        &'a self,
        tree: &'a Tree,
    ) -> impl Iterator<Item = (usize, &'a Message)> {
        let indices = self.with_attachments.iter();
        indices.filter_map(|at| Some((*at, tree.get(self.said[*at])?)))
    }

    /// The messages of its turn that need no preparing.
    pub fn ready(&self, header: &Header) -> Range<usize> {
        first_place(header)..first_place(header) + self.ready
    }

    fn turn_ending_in(&self, header: &Header, cue: Option<conversation::Message>) -> Turn {
        let system = system_prompt(header);
        let mut messages = Vec::with_capacity(self.messages.len() + 2);
        messages.extend(system.map(|text| conversation::Message::new(Role::System, text)));
        messages.extend_from_slice(&self.messages);
        messages.extend(cue);
        Turn {
            user: header.workflow.user.clone(),
            target: header.workflow.target.clone(),
            messages,
            discussion_id: Some(header.discussion_id.clone()),
            // Names take the place of `User: ` and `Assistant: `.
            unlabelled: header.speakers != Speakers::default(),
            ..Turn::default()
        }
    }

    fn push(&mut self, message: &Message) {
        self.path.push(message.id);
        if is_blank(message) {
            return;
        }
        let converted = conversation::Message {
            sent_at: Some(message.sent_at / 1000),
            tool_calls: message.remembered_calls(),
            ..conversation::Message::new(message.role.clone(), content(message, &self.speakers))
        };
        let at = self.said.len();
        if self.ready == at && !needs_preparing(&converted) {
            self.ready += 1;
        }
        if !message.files.is_empty() || !message.images.is_empty() {
            self.with_attachments.push(at);
        }
        self.said.push(message.id);
        self.messages.push(converted);
    }

    fn pop(&mut self) {
        let last = self.path.pop();
        self.said.pop_if(|id| Some(*id) == last);
        let count = self.said.len();
        self.messages.truncate(count);
        self.with_attachments.pop_if(|at| *at == count);
        self.ready = self.ready.min(count);
    }
}

/// `Name:`, if the speaker in this role has a name.
pub(super) fn cue(speakers: &Speakers, role: &Role) -> Option<String> {
    let name = match role {
        Role::User => &speakers.user,
        Role::Assistant => &speakers.assistant,
        _ => "",
    };
    (!text::is_blank(name)).then(|| format!("{}:", name.trim()))
}

/// The index in a turn of the chat's first message.
pub(super) fn first_place(header: &Header) -> usize {
    usize::from(system_prompt(header).is_some())
}

pub(super) fn file_block(name: &str, text: &str) -> String {
    format!("<file name=\"{name}\">\n{}\n</file>\n\n", text.trim_end())
}

fn system_prompt(header: &Header) -> Option<&str> {
    Some(header.system_prompt.as_str()).filter(|text| !text.trim().is_empty())
}

fn is_blank(message: &Message) -> bool {
    text::is_blank(&message.text)
        && message.files.is_empty()
        && message.images.is_empty()
        && message.tool_uses.iter().all(|it| it.result.is_none())
}

fn content<'a>(message: &'a Message, speakers: &Speakers) -> Cow<'a, str> {
    let text = match message.text.as_str() {
        "" if message.images_withheld => WITHHELD_IMAGE.into(),
        "" if !message.tool_uses.is_empty() => NO_ANSWER.into(),
        text if message.role == Role::Assistant => image::without_data(text, DRAWN_IMAGE),
        text => text.into(),
    };
    let cue = cue(speakers, &message.role);
    if cue.is_none() && message.files.is_empty() {
        return text;
    }
    let mut content = cue.map_or_else(String::new, |cue| cue + " ");
    content.extend(
        message
            .files
            .iter()
            .map(|it| file_block(&it.name, &it.text)),
    );
    Cow::Owned(content + &text)
}
