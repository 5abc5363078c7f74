//! A turn's messages as the user sees them, to be looked for in the requests of its run.

use std::sync::Arc;

use super::History;
use crate::app::chat::Tree;
use crate::app::storage::Id;
use crate::engine::conversation;
use crate::engine::run::Turn;

#[derive(Default)]
pub(crate) struct Visible {
    /// Oldest first.
    pub(super) ids: Vec<Id>,
    /// For each of `ids`, as the turn has it.
    pub(super) texts: Vec<Arc<str>>,
    pub(super) attached: Vec<Attached>,
}

/// The files and images of one message.
#[derive(Default)]
pub(super) struct Attached {
    /// The index of the message.
    pub at: usize,
    /// The names of its files.
    pub files: Vec<String>,
    pub image_count: usize,
    pub images_withheld: bool,
    /// As the turn has them.
    pub images: Vec<Arc<str>>,
}

impl Visible {
    /// It has no texts or images until it is filled.
    pub fn of(history: &History, tree: &Tree) -> Self {
        let attached = history
            .with_attachments(tree)
            .map(|(at, message)| Attached {
                at,
                files: message.files.iter().map(|it| it.name.clone()).collect(),
                image_count: message.images.len(),
                images_withheld: message.images_withheld,
                images: Vec::new(),
            });
        Self {
            ids: history.said().to_vec(),
            texts: Vec::new(),
            attached: attached.collect(),
        }
    }

    /// A question that is nothing but this image.
    pub fn of_image(url: Arc<str>) -> Self {
        Self {
            ids: vec![Id::default()],
            texts: vec![Arc::default()],
            attached: vec![Attached {
                image_count: 1,
                images: vec![url],
                ..Attached::default()
            }],
        }
    }

    /// Shares the turn's texts and images, so that a long chat is not copied again.
    pub fn fill(&mut self, turn: &Turn) {
        let said = conversation::skip_leading_system(&turn.messages);
        let said = said.get(..self.ids.len()).unwrap_or(said);
        self.texts = said.iter().map(|it| it.content.clone()).collect();
        for attached in &mut self.attached {
            if let Some(message) = said.get(attached.at) {
                attached.images.clone_from(&message.images);
            }
        }
    }
}
