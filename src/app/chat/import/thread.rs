//! A conversation in no app's terms, and the chat that it becomes.
//!
//! Ids are derived from the export's own, so a second import finds the chats and messages of the first.

use std::collections::{HashMap, HashSet};

use super::lenient::Text;
use super::{ImageSource, ImportedChat, ImportedImage};
use crate::app::chat::library::Chat;
use crate::app::chat::{Draft, Header, Message, TextFile};
use crate::app::storage::Id;
use crate::engine::conversation::Role;
use crate::engine::reasoning::Splitter;
use crate::engine::text::hash_of;

#[derive(Default)]
pub(super) struct Thread {
    /// Its id in the other app, if it has one.
    pub key: Text,
    pub title: Text,
    pub created_at: Option<i64>,
    pub is_pinned: bool,
    pub system_prompt: Text,
    pub posts: Vec<Post>,
    /// The key of the post at which the app showed it. Default: the newest.
    pub current: Text,
}

/// One with no role, or with nothing in it, is left out, and its children take its place.
#[derive(Clone, Default)]
pub(super) struct Post {
    pub key: Text,
    /// It is a root if no post has this key.
    pub parent: Text,
    pub role: Option<Role>,
    pub time: Option<i64>,
    pub model: Text,
    pub text: String,
    pub reasoning: String,
    pub files: Vec<TextFile>,
    pub images: Vec<ImportedImage>,
    /// The names of attachments whose content cannot be imported.
    pub missing: Vec<String>,
}

/// Only these two are part of a chat.
pub(super) fn role_named(name: &str) -> Option<Role> {
    match &*name.to_lowercase() {
        "user" | "human" => Some(Role::User),
        "assistant" => Some(Role::Assistant),
        _ => None,
    }
}

/// For an app that keeps a list, and no tree.
pub(super) fn chain(posts: &mut [Post]) {
    let mut before = Text::default();
    for (number, post) in posts.iter_mut().enumerate() {
        post.key = post.key.clone().or(Text(format!("post {number}")));
        post.parent = std::mem::replace(&mut before, post.key.clone());
    }
}

fn add_paragraph(text: &mut String, more: &str) {
    if !more.trim().is_empty() {
        text.push_str(if text.is_empty() { "" } else { "\n\n" });
        text.push_str(more);
    }
}

impl Post {
    pub fn say(&mut self, text: &str) {
        add_paragraph(&mut self.text, text);
    }

    pub fn think(&mut self, text: &str) {
        add_paragraph(&mut self.reasoning, text.trim());
    }

    /// For the text of a local model, which may mark its reasoning in it.
    pub fn say_or_think(&mut self, text: &str) {
        if self.role != Some(Role::Assistant) {
            return self.say(text);
        }
        let split = Splitter::of(text);
        self.think(split.reasoning());
        self.say(split.answer());
    }

    pub fn attach(&mut self, name: Text, text: Text) {
        let (name, text) = (name.or(Text("Pasted text".into())).0, text.0);
        match text.is_empty() {
            true => self.lacks(&name),
            false => self.files.push(TextFile { name, text }),
        }
    }

    /// Only an image that the export holds is kept.
    pub fn attach_image(&mut self, name: Text, url: Text) {
        let name = name.or(Text("Image".into())).0;
        match url.starts_with("data:image/") {
            true => self.images.push(ImportedImage {
                name,
                source: ImageSource::Inline(url.0),
            }),
            false => self.lacks(&name),
        }
    }

    pub fn lacks(&mut self, name: &str) {
        self.missing.push(name.to_owned());
    }

    fn is_kept(&self) -> bool {
        let has_texts = !(self.text.is_empty() && self.reasoning.is_empty());
        let attachments = self.files.len() + self.images.len() + self.missing.len();
        self.role.is_some() && (has_texts || attachments > 0)
    }

    fn is_reply(&self) -> bool {
        self.role == Some(Role::Assistant)
    }

    /// Puts the reasoning and the attachments of `lead` before its own.
    fn follow(&mut self, lead: &Self) {
        let own = std::mem::replace(&mut self.reasoning, lead.reasoning.clone());
        self.think(&own);
        self.images.splice(..0, lead.images.iter().cloned());
        self.files.splice(..0, lead.files.iter().cloned());
        self.missing.splice(..0, lead.missing.iter().cloned());
    }
}

impl Thread {
    /// None if nothing was said in it.
    pub fn into_chat(mut self) -> Option<ImportedChat> {
        let links = Links::of(&self.posts);
        let first = &self.posts[*links.children_of(None).first()?];
        let created_at = self.created_at.or(first.time).unwrap_or_default();
        let id = Id::of_hash(match self.key.is_empty() {
            true => hash_of([&created_at.to_string(), &*first.key, &first.text].into_iter()),
            false => hash_of([&*self.key].into_iter()),
        });
        let current = links.shown_for(&self.current, &self.posts);
        let mut planter = Planter::default();
        planter.plant(&mut self.posts, &links, created_at);

        let mut messages = planter.messages;
        messages.sort_unstable_by_key(|message| message.id);
        let mut header = Header {
            created_at,
            pinned: self.is_pinned,
            updated_at: messages.iter().map(|it| it.sent_at).max()?,
            system_prompt: self.system_prompt.0,
            selected: current.and_then(|post| planter.ids.get(&post).copied()),
            ..Header::new(id)
        };
        header.selected = header.selected.or(messages.last().map(|it| it.id));
        header.suggest_title(&self.title);
        let questions = messages.iter().filter(|it| it.role == Role::User);
        questions.for_each(|question| header.suggest_title(&question.text));
        let draft = Draft::default();
        Some(ImportedChat {
            chat: Chat {
                header,
                messages,
                draft,
            },
            images: planter.images,
        })
    }
}

/// The tree of the posts that are kept, by their indices. Posts whose parents form a circle are not in it.
struct Links {
    /// Oldest first. `None` is the start.
    children: HashMap<Option<usize>, Vec<usize>>,
    /// For any post: itself if it is kept, else its nearest ancestor that is.
    kept_above: HashMap<usize, usize>,
}

impl Links {
    fn of(posts: &[Post]) -> Self {
        let keyed = posts.iter().enumerate().filter(|it| !it.1.key.is_empty());
        let indices: HashMap<_, _> = keyed.map(|(index, post)| (&post.key, index)).collect();
        let mut written = HashMap::<_, Vec<_>>::new();
        for (index, post) in posts.iter().enumerate() {
            let parent = indices.get(&post.parent).copied();
            written.entry(parent).or_default().push(index);
        }
        let (mut children, mut kept_above) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        let mut waiting = vec![(None, None)];
        while let Some((post, above)) = waiting.pop() {
            for child in written.remove(&post).unwrap_or_default() {
                let kept = posts[child].is_kept().then_some(child);
                children.entry(above).or_default().extend(kept);
                kept_above.extend(kept.or(above).map(|kept| (child, kept)));
                waiting.push((Some(child), kept.or(above)));
            }
        }
        for versions in children.values_mut() {
            versions.sort_by_key(|index| (posts[*index].time.unwrap_or(i64::MAX), *index));
        }
        Self {
            children,
            kept_above,
        }
    }

    fn children_of(&self, post: Option<usize>) -> &[usize] {
        self.children.get(&post).map_or(&[], |it| it)
    }

    fn shown_for(&self, key: &Text, posts: &[Post]) -> Option<usize> {
        let post = posts
            .iter()
            .position(|it| !key.is_empty() && it.key == *key);
        self.kept_above.get(&post?).copied()
    }
}

#[derive(Default)]
struct Planter {
    messages: Vec<Message>,
    images: Vec<(Id, ImportedImage)>,
    /// By the index of the post.
    ids: HashMap<usize, Id>,
    taken: HashSet<Id>,
    /// By parent: its latest child so far.
    latest: HashMap<Option<Id>, Id>,
}

impl Planter {
    fn plant(&mut self, posts: &mut [Post], links: &Links, created_at: i64) {
        let roots = links.children_of(None).iter().rev();
        let mut waiting = Vec::from_iter(roots.map(|root| (*root, None, created_at)));
        while let Some((index, parent, earlier)) = waiting.pop() {
            let (post, children) = (
                std::mem::take(&mut posts[index]),
                links.children_of(Some(index)),
            );
            let time = post.time.unwrap_or(earlier);
            // Some apps give reasoning, or a generated image, a post of its own before the reply.
            let is_lead = post.is_reply()
                && post.text.is_empty()
                && !children.is_empty()
                && children.iter().all(|child| posts[*child].is_reply());
            let above = if is_lead {
                children.iter().for_each(|it| posts[*it].follow(&post));
                parent
            } else {
                Some(self.add(post, index, parent, time))
            };
            waiting.extend(children.iter().rev().map(|child| (*child, above, time)));
        }
    }

    fn add(&mut self, mut post: Post, index: usize, parent: Option<Id>, time: i64) -> Id {
        let floor = self.latest.get(&parent).copied().or(parent);
        let hash = hash_of([&*post.key].into_iter());
        let mut id = floor.unwrap_or_default().successor(time, hash as u32);
        while !self.taken.insert(id) {
            id = id.successor(0, 0);
        }
        self.latest.insert(parent, id);
        for name in &post.missing {
            add_paragraph(&mut post.text, &format!("[Not imported: {name}]"));
        }
        let mut images = Vec::new();
        for (number, image) in post.images.into_iter().enumerate() {
            let image_id = Id::of_hash(hash_of([&*format!("{id}/{number}")].into_iter()));
            images.push(image_id);
            self.images.push((image_id, image));
        }
        let role = post.role.unwrap_or(Role::User);
        self.messages.push(Message {
            id,
            parent,
            // What a later export adds is then a version beside what was written here.
            fork: true,
            sent_at: time,
            reasoning: post.reasoning,
            model: if role == Role::User {
                String::new()
            } else {
                post.model.0
            },
            files: post.files,
            images,
            ..Message::new(role, post.text)
        });
        self.ids.insert(index, id);
        id
    }
}
