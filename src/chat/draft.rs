//! A message that is being written or edited.

use serde::{Deserialize, Serialize};

use super::record::{Record, is_default};
use super::{Id, Message, TextFile};
use crate::engine::conversation::Role;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<TextFile>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub images: Vec<Id>,
}

impl Record for Draft {
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Attachment {
    Image(Id),
    File(TextFile),
}

impl Draft {
    pub fn of(message: &Message) -> Self {
        Self {
            text: message.text.clone(),
            files: message.files.clone(),
            images: message.images.clone(),
        }
    }

    pub fn into_message(self, role: Role) -> Message {
        let mut message = Message::new(role, self.text.trim_end());
        (message.files, message.images) = (self.files, self.images);
        message
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty() && self.files.is_empty() && self.images.is_empty()
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        Attachment::list(&self.images, &self.files)
    }

    pub fn attach(&mut self, attachment: Attachment) {
        match attachment {
            Attachment::Image(id) => self.images.push(id),
            Attachment::File(file) => self.files.push(file),
        }
    }

    pub fn detach(&mut self, attachment: &Attachment) {
        match attachment {
            Attachment::Image(id) => self.images.retain(|other| other != id),
            Attachment::File(file) => {
                if let Some(at) = self.files.iter().position(|other| other == file) {
                    self.files.remove(at);
                }
            }
        }
    }
}

impl Attachment {
    pub(super) fn list(images: &[Id], files: &[TextFile]) -> Vec<Self> {
        let images = images.iter().copied().map(Self::Image);
        images
            .chain(files.iter().cloned().map(Self::File))
            .collect()
    }
}
