//! The node that has a model describe the conversation's images.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, try_join_all};
use xxhash_rust::xxh64::xxh64;

use super::standard::{Question, Standard};
use super::{Abilities, Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::config::Early;
use crate::engine::config::fields::{Extended, fields, key};
use crate::engine::conversation::{Conversation, Message, Role};
use crate::engine::memory::Discussion;
use crate::engine::state::Shared;
use crate::engine::template::Template;
use crate::engine::{Result, limits};

const SEPARATOR: &str = "\n-------------\n";
/// With saving and no added message, the output covers this many of the last messages.
const RECENT: usize = 10;

pub const IMAGE_PROCESSOR: NodeType = NodeType::new::<ImageProcessor>(
    "ImageProcessor",
    "Has a model describe each image of the conversation.",
)
.called("Describe images", Purpose::Models)
.with(Abilities::ALWAYS_RUNS.union(Abilities::DESCRIBES_IMAGES));

pub type ImageProcessor = Extended<Standard, Describing>;

fields! {
    pub struct Describing {
        /// Also put the descriptions into the conversation, for the later nodes of this turn.
        #[label = "Add to the conversation"]
        add_message: bool = key("addAsUserMessage").common(),
        /// The added message. `[IMAGE_BLOCK]` stands for the descriptions.
        #[label = "Added message"]
        message: Template = key("message")
            .or(r#""The conversation holds images. This is what they show:\n\n[IMAGE_BLOCK]""#),
        /// Describe each image once in a discussion, and keep the description.
        #[label = "Keep descriptions"]
        save: bool = key("saveVisionResponsesToDiscussionId").common(),
        /// When saving, look for images in only this many of the last messages.
        #[label = "Messages to look through"]
        scan_limit: Early<usize> = key("visionScanMessageLimit").or("20"),
    }
}

impl Behaviour for ImageProcessor {
    fn declare(&self, declaration: &mut Declaration) {
        if self.own.add_message {
            declaration.writes(Shared::CONVERSATION);
        }
        if self.own.save {
            declaration.writes(Shared::DESCRIPTIONS);
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        async move {
            let conversation = node.conversation();
            let messages = conversation.messages();
            let saving = node.memory().filter(|_| self.own.save).map(|it| it.stored);
            let scanned = saving.map_or(usize::MAX, |_| node.resolve(&self.own.scan_limit));
            let indexes = messages.len().saturating_sub(scanned)..messages.len();
            let with_images = indexes.filter(|index| !messages[*index].images.is_empty());
            let describe = async |index| {
                Ok((
                    index,
                    self.describe(node, &conversation, index, saving).await?,
                ))
            };
            let mut described: Vec<(usize, String)> =
                try_join_all(with_images.map(&describe)).await?;
            if described.is_empty() {
                return Ok("The conversation holds no images.".to_owned());
            }

            let all = |described: &[(usize, String)]| join(described.iter().map(|(_, text)| text));
            match (self.own.add_message, saving) {
                (true, Some(_)) => self.add_after(node, messages, &described)?,
                (true, None) => {
                    let before_last = messages.len().saturating_sub(2);
                    self.add_after(node, messages, &[(before_last, all(&described))])?;
                }
                (false, Some(_)) => described.retain(|(index, _)| messages.len() - index <= RECENT),
                (false, None) => {}
            }
            Ok(all(&described))
        }
        .boxed_local()
    }
}

impl ImageProcessor {
    /// The joined descriptions of one message's images.
    async fn describe(
        &self,
        node: &dyn NodeContext,
        conversation: &Conversation,
        index: usize,
        saving: Option<&Discussion>,
    ) -> Result<String> {
        let message = &conversation.messages()[index];
        let saved = saving.map(|discussion| (&discussion.descriptions, fingerprint(message)));
        if let Some(known) = saved
            .as_ref()
            .and_then(|(saved, key)| saved.get().get(key).cloned())
        {
            return Ok(known);
        }
        let ask = |image: &Arc<str>| {
            let question = Question {
                conversation: conversation.with_only_image(index, image),
                responds: false,
                image: Some(image.clone()),
                brackets: &[],
            };
            self.base.ask(node, question)
        };
        let descriptions = join(&try_join_all(message.images.iter().map(ask)).await?);
        if let Some((saved, key)) = saved {
            saved.update(|saved| drop(saved.insert(key, descriptions.clone())));
        }
        Ok(descriptions)
    }

    /// Adds a user message with each description after the message at its index.
    fn add_after(
        &self,
        node: &dyn NodeContext,
        messages: &[Message],
        described: &[(usize, String)],
    ) -> Result<()> {
        let wording = node.fill(&self.own.message)?;
        let mut messages = messages.to_vec();
        for (index, description) in described.iter().rev() {
            let text = limits::replace(&wording, "[IMAGE_BLOCK]", description)?;
            messages.insert(index + 1, Message::new(Role::User, text));
        }
        node.replace_conversation(messages);
        Ok(())
    }
}

fn join<'a>(descriptions: impl IntoIterator<Item = &'a String>) -> String {
    let texts = descriptions.into_iter().map(String::as_str);
    texts
        .filter(|text| !text.is_empty())
        .collect::<Vec<_>>()
        .join(SEPARATOR)
}

/// Tells a message by its role, its text and its images in any order.
fn fingerprint(message: &Message) -> String {
    let mut images: Vec<&str> = message.images.iter().map(|image| &**image).collect();
    images.sort();
    let parts = [message.role.as_str(), &message.content]
        .into_iter()
        .chain(images);
    format!(
        "{:x}",
        parts.fold(0, |seed, part| xxh64(part.as_bytes(), seed))
    )
}
