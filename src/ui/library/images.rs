//! The images of a chat, in IndexedDB. `None` for a chat is the unsent new chat.

use std::cell::RefCell;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use js_sys::Promise;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::{Chats, drafted_images};
use crate::app::chat::{Image, Tree};
use crate::app::storage::Id;
use crate::app::storage::record::Record;
use crate::browser::clock;
use crate::browser::storage::{StorageError, Table, owned_key};
use crate::engine::conversation::Role;
use crate::engine::run::Turn;
use crate::ui::parts::part;
use crate::ui::storage::records;

const NEW_CHAT: &str = "new";

thread_local! {
    static KEPT: RefCell<Vec<Id>> = RefCell::default();
}

#[wasm_bindgen(raw_module = "./site.js")]
extern "C" {
    #[wasm_bindgen(js_name = dataUri)]
    fn data_uri(file: &File) -> Promise;
}

/// An SVG is text, and is attached as that.
pub fn is_image(file: &File) -> bool {
    let media_type = file.type_();
    media_type.starts_with("image/") && !media_type.contains("svg")
}

/// The error is a sentence for the user.
pub async fn add(chat: Option<Id>, file: &File) -> Result<Id, String> {
    let name = file.name();
    let url = JsFuture::from(data_uri(file)).await;
    let url = url.ok().and_then(|url| url.as_string()).ok_or_else(|| {
        format!("{name} is not an image that this browser can read. Save it as PNG or JPEG.")
    })?;
    let id = clock::new_id();
    let image = Image {
        name,
        url: url.into(),
    };
    let write = (key(chat, id), Some(image.encode()));
    records().write(Table::Images, vec![write]);
    Ok(id)
}

/// `None` if it is not there, or cannot be read.
pub async fn get(chat: Option<Id>, id: Id) -> Option<Image> {
    // It stays with the new chat if storage had no room for a copy.
    let text = match record(chat, id).await.ok()? {
        Some(text) => text,
        None => record(None, id).await.ok()??,
    };
    Image::decode(&text).ok()
}

pub(crate) async fn are_there(chat: Option<Id>, ids: &[Id]) -> bool {
    for id in ids {
        if get(chat, *id).await.is_none() {
            return false;
        }
    }
    true
}

pub fn delete(chat: Option<Id>, ids: &[Id]) {
    let removals = ids.iter().map(|id| (key(chat, *id), None)).collect();
    records().write(Table::Images, removals);
}

/// Copies a draft's images to the chat that it has become. Another tab may still need the originals.
pub async fn hand_over(from: Option<Id>, to: Id, ids: &[Id]) -> Result<(), StorageError> {
    let mut copies = Vec::new();
    for &id in ids.iter().filter(|_| from != Some(to)) {
        copies.push((key(Some(to), id), record(from, id).await?));
    }
    records().store(Table::Images, copies).await;
    Ok(())
}

/// Deletes a message, and the images that nothing else shows.
pub fn remove_message(chats: Chats, chat: Id, id: Id) {
    let images = untrack(|| chats.with_tree(chat, Tree::images));
    chats.remove(chat, id);
    delete_unused(chats, Some(chat), images.unwrap_or_default());
}

/// Keeps a removed image for Undo. When it is dropped, the image goes unless something shows it.
pub(crate) struct Kept {
    chats: Chats,
    chat: Option<Id>,
    id: Id,
}

impl Kept {
    pub fn new(chats: Chats, chat: Option<Id>, id: Id) -> Self {
        KEPT.with_borrow_mut(|kept| kept.push(id));
        Self { chats, chat, id }
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        KEPT.with_borrow_mut(|kept| kept.retain(|id| *id != self.id));
        delete_unused(self.chats, self.chat, vec![self.id]);
    }
}

fn delete_unused(chats: Chats, chat: Option<Id>, mut ids: Vec<Id>) {
    spawn_local(async move {
        let Some(chat) = chat else {
            return tidy_new_chat(chats).await;
        };
        // A deleted chat keeps them all, since it may be brought back.
        if chats.open(chat).await {
            let sent = untrack(|| chats.with_tree(chat, Tree::images)).unwrap_or_default();
            let unsent = unsent(chats, Some(chat));
            ids.retain(|id| !sent.contains(id) && !unsent.contains(id));
            delete(Some(chat), &ids);
        }
    });
}

/// Deletes the images of the unsent new chat which have been handed over or removed.
pub(crate) async fn tidy_new_chat(chats: Chats) {
    // If the part does not load, they are deleted the next time.
    if let Ok(tidy) = image_tidier().await {
        tidy(chats).await;
    }
}

part!(log, image_tidier: fn(Chats) -> LocalBoxFuture<'static, ()> = |chats| delete_left_over(chats).boxed_local());

async fn delete_left_over(chats: Chats) {
    let stored = Table::Images.keys("").await.unwrap_or_default();
    let unsaved = records().unsaved(Table::Images);
    let prefix = owned_key(NEW_CHAT, "");
    let own = stored
        .iter()
        .chain(unsaved.keys())
        .filter_map(|key| key.strip_prefix(&prefix)?.parse().ok());
    let unsent = unsent(chats, None);
    let has_copy = |id: &Id| {
        let end = format!("/{id}");
        stored
            .iter()
            .any(|key| key.ends_with(&end) && !key.starts_with(&prefix))
    };
    let (copied, mut others): (Vec<_>, _) =
        own.filter(|id| !unsent.contains(id)).partition(has_copy);
    delete(None, &copied);
    if !others.is_empty()
        && let Some(sent) = chats.all_images().await
    {
        others.retain(|id| !sent.contains(id));
        delete(None, &others);
    }
}

/// The images that a draft in any tab holds, or that Undo can bring back.
fn unsent(chats: Chats, chat: Option<Id>) -> Vec<Id> {
    [drafted_images(chats, chat), KEPT.with_borrow(Vec::clone)].concat()
}

async fn record(chat: Option<Id>, id: Id) -> Result<Option<String>, StorageError> {
    records().get(Table::Images, &key(chat, id)).await
}

/// Puts images where `History::image_places` says. Returns the newest question's last one.
pub async fn put_into(turn: &mut Turn, chat: Id, places: Vec<(usize, Id)>) -> Option<Image> {
    let question = turn.messages.iter().rposition(|it| it.role == Role::User);
    let mut asked_about = None;
    for (at, id) in places {
        if let Some((message, image)) = turn.messages.get_mut(at).zip(get(Some(chat), id).await) {
            message.images.push(image.url.clone());
            asked_about = Some(image).filter(|_| question == Some(at));
        }
    }
    asked_about
}

fn key(chat: Option<Id>, id: Id) -> String {
    let owner = chat.map_or_else(|| NEW_CHAT.to_owned(), String::from);
    owned_key(&owner, &id.to_string())
}
