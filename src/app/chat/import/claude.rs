//! Claude's `conversations.json`, and the single conversations that browser extensions save.

use serde::Deserialize;

use super::Surroundings;
use super::lenient::{List, OrDefault, Text};
use super::thread::{Post, Thread, chain, role_named};
use crate::app::wording::fenced;

/// What the flat text has for each call of a tool.
const PLACEHOLDER: &str = "```\nThis block is not supported on your current device yet.\n```";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Conversation {
    uuid: Text,
    name: Text,
    created_at: Text,
    model: Text,
    current_leaf_message_uuid: Text,
    chat_messages: Vec<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    uuid: Text,
    parent_message_uuid: Text,
    sender: Text,
    created_at: Text,
    text: Text,
    content: List<Block>,
    attachments: List<File>,
    files: List<File>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    r#type: Text,
    text: Text,
    thinking: Text,
    input: OrDefault<Artifact>,
}

/// The arguments of a tool that writes a document.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Artifact {
    r#type: Text,
    title: Text,
    language: Text,
    content: Text,
    file_text: Text,
    /// In a change of a document.
    new_str: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    file_name: Text,
    extracted_content: Text,
}

pub(super) fn read(json: &str, _: Surroundings) -> serde_json::Result<Thread> {
    let conversation: Conversation = serde_json::from_str(json)?;
    let messages = conversation.chat_messages.into_iter();
    let mut posts = Vec::from_iter(messages.map(|it| it.into_post(&conversation.model)));
    // A message from before there were branches has no parent, and follows the one before it.
    let parents = Vec::from_iter(posts.iter().map(|post| post.parent.clone()));
    chain(&mut posts);
    for (post, parent) in posts.iter_mut().zip(parents) {
        post.parent = parent.or(post.parent.clone());
    }
    Ok(Thread {
        key: conversation.uuid,
        title: conversation.name,
        created_at: conversation.created_at.utc_time(),
        current: conversation.current_leaf_message_uuid,
        posts,
        ..Thread::default()
    })
}

impl Message {
    fn into_post(self, model: &Text) -> Post {
        let mut post = Post {
            key: self.uuid,
            parent: self.parent_message_uuid,
            role: role_named(&self.sender),
            time: self.created_at.utc_time(),
            model: model.clone(),
            ..Post::default()
        };
        // The flat text mixes in the thinking.
        let blocks = self.content.0;
        let is_said = |block: &Block| !(block.text.is_empty() && block.thinking.is_empty());
        if !blocks.iter().any(is_said) {
            post.say(self.text.replace(PLACEHOLDER, "").trim_matches('\n'));
        }
        for block in blocks {
            match &*block.r#type {
                "text" | "voice_note" => post.say(&block.text),
                "thinking" => post.think(&block.thinking),
                "tool_use" => block.input.0.add_to(&mut post),
                _ => {}
            }
        }
        for file in self.attachments.0 {
            post.attach(file.file_name, file.extracted_content);
        }
        for File { file_name, .. } in self.files.0 {
            if !file_name.is_empty() && post.files.iter().all(|it| it.name != *file_name) {
                post.lacks(&file_name);
            }
        }
        post
    }
}

impl Artifact {
    fn add_to(self, post: &mut Post) {
        let text = self.content.or(self.file_text).or(self.new_str);
        if text.is_empty() {
            return;
        }
        post.say(&self.title);
        match &*self.r#type {
            "text/markdown" => post.say(&text),
            _ => post.say(&fenced(&self.language, &text)),
        }
    }
}
