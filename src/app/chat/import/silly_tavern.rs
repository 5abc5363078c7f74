//! A chat of SillyTavern's: JSON Lines, of which the first may be a header.

use serde::Deserialize;

use super::Surroundings;
use super::lenient::{List, OrDefault, Text};
use super::thread::{Post, Thread};
use crate::engine::conversation::Role;

#[derive(Default)]
pub(super) struct Log {
    created: Text,
    lines: Vec<Line>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    /// Only a header has it.
    create_date: Text,
    /// Only a header lacks it.
    mes: Option<Text>,
    name: Text,
    is_user: OrDefault<bool>,
    /// It is hidden from the model.
    is_system: OrDefault<bool>,
    send_date: Text,
    extra: OrDefault<Extra>,
    swipes: List<Text>,
    swipe_id: OrDefault<usize>,
    swipe_info: List<OrDefault<Swipe>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Swipe {
    send_date: Text,
    extra: OrDefault<Extra>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extra {
    reasoning: Text,
    model: Text,
    image: Text,
}

impl Log {
    pub fn add(&mut self, json: &str) -> serde_json::Result<()> {
        let line: Line = serde_json::from_str(json)?;
        match line.mes {
            None => self.created = line.create_date,
            Some(_) => self.lines.push(line),
        }
        Ok(())
    }

    pub fn into_thread(self, surroundings: Surroundings) -> Thread {
        let mut characters = Vec::new();
        for line in self
            .lines
            .iter()
            .filter(|line| !line.is_user.0 && !line.is_system.0)
        {
            characters.extend((!characters.contains(&line.name.0)).then(|| line.name.0.clone()));
        }
        // A line may be hidden later, so this counts hidden ones too.
        let first = self.lines.first().map(|line| {
            let text = line.swipes.0.first().or(line.mes.as_ref());
            Text(format!(
                "{}/{}/{}",
                &*self.created,
                &*line.name,
                text.map_or("", |it| it)
            ))
        });
        let (mut posts, mut shown) = (Vec::new(), Text::default());
        for (number, line) in self.lines.into_iter().enumerate() {
            let parent = shown.clone();
            let speaker = (characters.len() > 1 && !line.is_user.0).then(|| line.name.clone());
            let (versions, current) = line.into_versions(surroundings);
            for (version, mut post) in versions.into_iter().enumerate() {
                // The text is part of the key, since a branch is a copy of the file.
                post.key = Text(format!("{number}/{version}/{}", post.text));
                post.parent = parent.clone();
                if let Some(speaker) = speaker.as_deref().filter(|_| !post.text.is_empty()) {
                    post.text = format!("{speaker}: {}", post.text);
                }
                if version == current {
                    shown = post.key.clone();
                }
                posts.push(post);
            }
        }
        Thread {
            key: first.unwrap_or_default(),
            title: Text(characters.join(", ")),
            created_at: self.created.time(surroundings.utc_offset),
            current: shown,
            posts,
            ..Thread::default()
        }
    }
}

impl Line {
    /// With the index of the one that is shown.
    fn into_versions(self, surroundings: Surroundings) -> (Vec<Post>, usize) {
        let role = Some(if self.is_user.0 {
            Role::User
        } else {
            Role::Assistant
        });
        let role = role.filter(|_| !self.is_system.0);
        let post = |text: &str, Swipe { send_date, extra }| {
            let Extra {
                reasoning,
                model,
                image,
            } = extra.0;
            let time = send_date
                .or(self.send_date.clone())
                .time(surroundings.utc_offset);
            let mut post = Post {
                role: role.clone(),
                time,
                model,
                ..Post::default()
            };
            post.think(&reasoning);
            post.say_or_think(text);
            if !image.is_empty() {
                post.attach_image(Text::default(), image);
            }
            post
        };
        let mut details = self.swipe_info.0.into_iter().map(|it| it.0);
        let swipes = self.swipes.0.iter();
        let mut versions =
            Vec::from_iter(swipes.map(|text| post(text, details.next().unwrap_or_default())));
        // An edit changes the line's own text, and not always its swipe.
        let own = Swipe {
            send_date: Text::default(),
            extra: self.extra,
        };
        let (own, current) = (
            post(&self.mes.unwrap_or_default(), own),
            self.swipe_id.0.min(versions.len()),
        );
        match versions.get_mut(current) {
            Some(shown) => {
                *shown = Post {
                    time: shown.time,
                    ..own
                }
            }
            None => versions.push(own),
        }
        (versions, current)
    }
}
