//! What the engine is told of a chat. Reasoning is never part of it.

use std::borrow::Cow;

use crate::chat::{Header, Id, Message, Speakers, Tree};
use crate::engine::conversation::{self, Role};
use crate::engine::run::Turn;

/// The turn that answers the branch which ends at `last`.
pub fn turn(header: &Header, tree: &Tree, last: Option<Id>) -> Turn {
    let mut turn = history(header, tree, last);
    let cue = cue(&header.speakers, &Role::Assistant);
    turn.messages
        .extend(cue.map(|cue| conversation::Message::new(Role::Assistant, cue)));
    turn
}

/// The turn that goes on from where `reply` broke off.
pub fn continuation(header: &Header, tree: &Tree, reply: &Message) -> Turn {
    Turn {
        continue_from: Some(content(reply, &header.speakers).into_owned()),
        ..history(header, tree, tree.parent(reply.id))
    }
}

/// `Name:`, if the speaker in this role has a name.
pub(super) fn cue(speakers: &Speakers, role: &Role) -> Option<String> {
    let name = match role {
        Role::User => speakers.user.trim(),
        Role::Assistant => speakers.assistant.trim(),
        _ => "",
    };
    (!name.is_empty()).then(|| format!("{name}:"))
}

/// The images of that branch, each with the index of its message in the turn. They are stored
/// apart, so a turn is made without them.
pub fn image_places(header: &Header, tree: &Tree, last: Option<Id>) -> Vec<(usize, Id)> {
    let first = usize::from(system_prompt(header).is_some());
    let messages = said(tree, last).zip(first..);
    messages
        .flat_map(|(message, at)| message.images.iter().map(move |id| (at, *id)))
        .collect()
}

fn system_prompt(header: &Header) -> Option<&str> {
    Some(header.system_prompt.as_str()).filter(|text| !text.trim().is_empty())
}

fn said(tree: &Tree, last: Option<Id>) -> impl Iterator<Item = &Message> {
    let path = last.map(|id| tree.path(id)).unwrap_or_default();
    path.into_iter().filter(|message| !is_blank(message))
}

fn history(header: &Header, tree: &Tree, last: Option<Id>) -> Turn {
    let system = system_prompt(header).map(|text| conversation::Message::new(Role::System, text));
    let said = said(tree, last).map(|message| conversation::Message {
        sent_at: Some(message.sent_at / 1000),
        ..conversation::Message::new(message.role.clone(), content(message, &header.speakers))
    });
    Turn {
        user: header.workflow.user.clone(),
        target: header.workflow.target.clone(),
        messages: system.into_iter().chain(said).collect(),
        discussion_id: Some(header.discussion_id.clone()),
        // Names take the place of `User: ` and `Assistant: `.
        unlabelled: header.speakers != Speakers::default(),
        ..Turn::default()
    }
}

fn is_blank(message: &Message) -> bool {
    message.text.trim().is_empty() && message.files.is_empty() && message.images.is_empty()
}

fn content<'a>(message: &'a Message, speakers: &Speakers) -> Cow<'a, str> {
    let cue = cue(speakers, &message.role).map(|cue| cue + " ");
    let files = message.files.iter().map(|file| {
        let (name, text) = (&file.name, file.text.trim_end());
        format!("<file name=\"{name}\">\n{text}\n</file>\n\n")
    });
    let lead: String = cue.into_iter().chain(files).collect();
    if lead.is_empty() {
        Cow::Borrowed(&message.text)
    } else {
        Cow::Owned(lead + &message.text)
    }
}
