//! What the engine is told of a chat. Reasoning is never part of it.

use std::borrow::Cow;
use std::sync::Arc;

use crate::app::chat::{Header, Message, Speakers, Tree};
use crate::app::markdown::image;
use crate::app::storage::Id;
use crate::engine::conversation::{self, Role};
use crate::engine::run::Turn;
use crate::engine::text;

/// Stands for a message that has nothing but images which are left out.
pub(crate) const WITHHELD_IMAGE: &str = "[An image was left out.]";
/// Some servers refuse a user's message right after a tool's result.
const NO_ANSWER: &str = "[The reply ended here.]";
/// Stands for the data of an image in a reply, which would crowd out the history.
const DRAWN_IMAGE: &str = "image-shown-to-the-user";

/// A message as the user sees it, to be looked for in a run's requests.
#[derive(Default)]
pub(crate) struct Visible {
    pub id: Id,
    /// The names of its files.
    pub files: Vec<String>,
    pub image_count: usize,
    pub images_withheld: bool,
    /// As the turn has them.
    pub content: Arc<str>,
    pub images: Vec<Arc<str>>,
}

impl Visible {
    /// The messages of the turn that answers the branch which ends at `last`.
    pub fn list(tree: &Tree, last: Option<Id>) -> Vec<Self> {
        let no_content = Arc::<str>::default();
        let visible = said(tree, last).map(|message| Self {
            id: message.id,
            files: message.files.iter().map(|it| it.name.clone()).collect(),
            image_count: message.images.len(),
            images_withheld: message.images_withheld,
            content: no_content.clone(),
            images: Vec::new(),
        });
        visible.collect()
    }

    /// Shares the turn's texts and images, so that a long chat is not copied again.
    pub fn fill(all: &mut [Self], turn: &Turn) {
        let said = conversation::skip_leading_system(&turn.messages);
        for (visible, message) in all.iter_mut().zip(said) {
            visible.content = message.content.clone();
            visible.images.clone_from(&message.images);
        }
    }
}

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
    let mut turn = history(header, tree, tree.parent(reply.id));
    turn.continue_from = Some(content(reply, &header.speakers).into_owned());
    turn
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

/// The images of that branch, each with the index of its message in the turn. They are stored
/// apart, so a turn is made without them. Those that the user has chosen to leave out are not listed.
pub fn image_places(header: &Header, tree: &Tree, last: Option<Id>) -> Vec<(usize, Id)> {
    said_with_places(header, tree, last)
        .filter(|(message, _)| !message.images_withheld)
        .flat_map(|(message, at)| message.images.iter().map(move |id| (at, *id)))
        .collect()
}

/// Each with its index in the turn.
pub(super) fn said_with_places<'a>(
    header: &Header,
    tree: &'a Tree,
    last: Option<Id>,
) -> impl Iterator<Item = (&'a Message, usize)> + use<'a> {
    said(tree, last).zip(usize::from(system_prompt(header).is_some())..)
}

pub(super) fn file_block(name: &str, text: &str) -> String {
    format!("<file name=\"{name}\">\n{}\n</file>\n\n", text.trim_end())
}

fn system_prompt(header: &Header) -> Option<&str> {
    Some(header.system_prompt.as_str()).filter(|text| !text.trim().is_empty())
}

fn said(tree: &Tree, last: Option<Id>) -> impl Iterator<Item = &Message> {
    let mut path = last.map(|id| tree.path(id)).unwrap_or_default();
    path.retain(|message| !is_blank(message));
    path.into_iter()
}

fn history(header: &Header, tree: &Tree, last: Option<Id>) -> Turn {
    let system = system_prompt(header).map(|text| conversation::Message::new(Role::System, text));
    let said = said(tree, last).map(|message| conversation::Message {
        sent_at: Some(message.sent_at / 1000),
        tool_calls: message.remembered_calls(),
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
