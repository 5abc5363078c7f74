//! ChatGPT's `conversations.json`.

use indexmap::IndexMap;
use serde::Deserialize;

use super::lenient::{List, OrDefault, Text, TextOr};
use super::thread::{Post, Thread, role_named};
use super::{ImageSource, ImportedImage, Surroundings};
use crate::app::wording::fenced;
use crate::engine::conversation::Role;

/// What encloses a reference, now and in older replies. ChatGPT draws it as a badge.
const REFERENCES: [(char, char); 2] = [('\u{e200}', '\u{e201}'), ('【', '】')];
/// These enclose the ordinary sentence that a reference is for.
const CITED_SENTENCE: [char; 2] = ['\u{e203}', '\u{e204}'];

#[derive(Deserialize)]
struct Conversation {
    mapping: IndexMap<String, Node>,
    #[serde(default)]
    conversation_id: Text,
    #[serde(default)]
    id: Text,
    #[serde(default)]
    title: Text,
    #[serde(default)]
    create_time: Text,
    #[serde(default)]
    current_node: Text,
    #[serde(default)]
    default_model_slug: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    parent: Text,
    message: Option<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    author: OrDefault<Author>,
    recipient: Text,
    create_time: Text,
    content: OrDefault<Content>,
    metadata: OrDefault<Metadata>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Author {
    role: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    content_type: Text,
    parts: List<TextOr<Part>>,
    text: Text,
    language: Text,
    thoughts: List<Thought>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    content_type: Text,
    asset_pointer: Text,
    text: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Thought {
    content: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    model_slug: Text,
    is_visually_hidden_from_conversation: OrDefault<bool>,
    content_references: List<Reference>,
    attachments: List<Attachment>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    matched_text: Text,
    /// Markdown to take its place.
    alt: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment {
    id: Text,
    name: Text,
}

/// A document that ChatGPT has written beside the chat.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Canvas {
    r#type: Text,
    content: Text,
}

impl Canvas {
    fn post_in(call: Content, time: &Text) -> Option<Post> {
        let json = call.parts.0.into_iter().next().unwrap_or_default().text;
        let canvas: Self = serde_json::from_str(&json.or(call.text)).ok()?;
        let text = match canvas.r#type.strip_prefix("code/") {
            Some(language) => fenced(language, &canvas.content),
            None => canvas.content.0,
        };
        let (role, time) = (Some(Role::Assistant), time.utc_time());
        Some(Post {
            role,
            time,
            text,
            ..Post::default()
        })
    }
}

pub(super) fn read(json: &str, surroundings: Surroundings) -> serde_json::Result<Thread> {
    let conversation: Conversation = serde_json::from_str(json)?;
    let post = |(key, Node { parent, message })| {
        let post = message.and_then(|it| it.into_post(surroundings));
        let post = post.unwrap_or_default();
        Post {
            key: Text(key),
            parent,
            model: post.model.or(conversation.default_model_slug.clone()),
            ..post
        }
    };
    Ok(Thread {
        posts: conversation.mapping.into_iter().map(post).collect(),
        key: conversation.conversation_id.or(conversation.id),
        title: conversation.title,
        created_at: conversation.create_time.utc_time(),
        current: conversation.current_node,
        ..Thread::default()
    })
}

impl Message {
    /// None for what the user never saw, such as a call of a tool.
    fn into_post(self, surroundings: Surroundings) -> Option<Post> {
        let (content, metadata) = (self.content.0, self.metadata.0);
        if metadata.is_visually_hidden_from_conversation.0 {
            return None;
        }
        match &*self.recipient {
            "" | "all" => {}
            "canmore.create_textdoc" => return Canvas::post_in(content, &self.create_time),
            _ => return None,
        }
        // Of a tool's result only a generated image is shown.
        let is_tools = &*self.author.0.role == "tool";
        let mut post = Post {
            role: role_named(&self.author.0.role).or(is_tools.then_some(Role::Assistant)),
            time: self.create_time.utc_time(),
            model: metadata.model_slug,
            ..Post::default()
        };
        let mut attachments = metadata.attachments.0;
        match &*content.content_type {
            "text" | "multimodal_text" => {
                for TextOr { text, other: part } in content.parts.0 {
                    if &*part.content_type == "image_asset_pointer" {
                        add_image(
                            &mut post,
                            &part.asset_pointer,
                            &mut attachments,
                            surroundings,
                        );
                    } else if post.role == Some(Role::User) {
                        post.say(&text.or(part.text));
                    } else if !is_tools {
                        let text = text.or(part.text).0;
                        post.say(&with_references(text, &metadata.content_references.0));
                    }
                }
            }
            "thoughts" => (content.thoughts.0.iter()).for_each(|it| post.think(&it.content)),
            "code" if !is_tools && !content.text.is_empty() => {
                post.say(&fenced(&content.language, &content.text));
            }
            _ => return None,
        }
        attachments
            .iter()
            .filter(|_| !is_tools)
            .for_each(|file| post.lacks(&file.name));
        Some(post)
    }
}

/// The image is among the `attachments` too, and is taken from them.
fn add_image(
    post: &mut Post,
    pointer: &str,
    attachments: &mut Vec<Attachment>,
    surroundings: Surroundings,
) {
    let id = pointer.rsplit('/').next().unwrap_or_default();
    let attached = attachments.extract_if(.., |it| *it.id == *id).last();
    let file = surroundings.files.with_id(id);
    let name = attached.unwrap_or_default().name;
    let name = name
        .or(Text(file.map_or("Image", |(_, name)| name).to_owned()))
        .0;
    match file {
        Some((index, _)) => post.images.push(ImportedImage {
            name,
            source: ImageSource::File(index),
        }),
        None => post.lacks(&name),
    }
}

/// Each reference becomes the Markdown that the export gives for it, or goes.
fn with_references(mut text: String, references: &[Reference]) -> String {
    for (opening, closing) in REFERENCES {
        let mut pieces = text.split(opening);
        let mut cleaned = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            // Chinese and Japanese use the older brackets too.
            let is_reference = |(inside, _): &(&str, &str)| opening != '【' || inside.contains('†');
            match piece.split_once(closing).filter(is_reference) {
                Some((inside, after)) => {
                    let whole = format!("{opening}{inside}{closing}");
                    let known = references.iter().find(|it| it.matched_text.trim() == whole);
                    let alt = known.map(|it| it.alt.clone()).unwrap_or_default();
                    cleaned.extend([&*alt.or(entity_name(inside)), after]);
                }
                None => cleaned.extend([&opening.to_string(), piece]),
            }
        }
        text = cleaned;
    }
    text.replace(CITED_SENTENCE, "")
}

/// A reference such as `entity`, `["city", "Paris"]` stands for a word of the sentence.
fn entity_name(reference: &str) -> Text {
    let fields = reference.strip_prefix("entity\u{e202}").unwrap_or_default();
    let fields: Vec<Text> = serde_json::from_str(fields).unwrap_or_default();
    fields.into_iter().nth(1).unwrap_or_default()
}
