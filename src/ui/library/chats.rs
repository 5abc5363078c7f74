//! The stored chats as a reactive context. Every change is saved, and other tabs' changes arrive,
//! with nothing more to call.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use leptos::prelude::*;
use rustc_hash::FxHashMap;

use super::{drafts, extras};
use crate::app::backup::{Backup, Records};
use crate::app::chat::library::{Hit, Library, Rank, Topic};
use crate::app::chat::{Draft, Header, Message, Tree};
use crate::app::storage::Id;
use crate::browser::storage::{Keeper, StorageError, Table, owned_key};
use crate::ui::parts::part;
use crate::ui::storage::records;
use crate::ui::widgets::toast;

thread_local! {
    /// Looked up once for each message of a chat that opens, so its hash is a quick one.
    static TRIGGERS: RefCell<FxHashMap<Topic, ArcTrigger>> = RefCell::default();
}

/// Removes the trigger too. The next read recreates it, so unread topics hold no memory.
fn wake_readers(topic: Topic) {
    let trigger = TRIGGERS.with_borrow_mut(|triggers| triggers.remove(&topic));
    trigger.inspect(Notify::notify);
}

part!(controls, library_search: fn(&Library, &str) -> Vec<Hit> = |library, query| extras::with_all(|all| library.search_with_folders(query, all)));

/// Reads are reactive. It lives as long as the page, so tasks may hold it. A closure that is
/// handed a message, a header or a tree must not call back into it.
#[derive(Clone, Copy)]
pub struct Chats(StoredValue<Rc<Keeper>, LocalStorage>);

impl Chats {
    /// Starts to read the list of chats.
    pub fn provide() {
        let keeper = Keeper::start(wake_readers);
        let chats = Self(StoredValue::new_local(keeper));
        provide_context(chats);
        drafts::purge_with_chats(chats);
    }

    pub fn expect() -> Self {
        expect_context()
    }

    /// Pinned chats first, then the latest first.
    pub fn list(self) -> Vec<Id> {
        self.read(Topic::List, Library::list)
    }

    pub(crate) fn ranks(self) -> Vec<Rank> {
        self.read(Topic::List, Library::ranks)
    }

    /// The chats whose deletion can still be undone.
    pub(crate) fn deleted(self) -> Vec<Id> {
        let headers = self.read(Topic::List, Library::deleted);
        headers.iter().map(|header| header.id).collect()
    }

    /// The images of every chat's messages. `None` if not all chats can be read.
    pub(crate) async fn all_images(self) -> Option<Vec<Id>> {
        let keeper = self.keeper();
        keeper.open_all().await.ok()?;
        let chats = untrack(|| [self.list(), self.deleted()].concat());
        let images = |chat| keeper.library().with_tree(chat, Tree::images);
        Some(chats.into_iter().filter_map(images).flatten().collect())
    }

    /// A backup of these chats as this tab shows them, with what storage had no room for.
    pub(crate) async fn export(self, chats: &[Id]) -> Result<Backup, StorageError> {
        drafts::store_drafts(self);
        let (mut backup, mut images) = (Backup::default(), Records::new());
        let unsaved = records().unsaved(Table::Images);
        for chat in chats {
            self.open(*chat).await;
            let one = self.keeper().back_up_chat(*chat).await?;
            backup.library.chats.extend(one.library.chats);
            images.extend(one.tables.into_values().flatten());
            let owned = owned_key(&chat.to_string(), "");
            let own = unsaved.iter().filter(|(key, _)| key.starts_with(&owned));
            images.extend(own.filter_map(|(key, text)| Some((key.clone(), text.clone()?))));
        }
        let tables = [
            (Table::Images, images),
            (extras::TABLE, extras::stored(chats)),
        ];
        backup.tables = tables
            .map(|(table, it)| (table.name().to_owned(), it))
            .into();
        Ok(backup)
    }

    /// Whether the list has been read.
    pub fn is_loaded(self) -> bool {
        self.read(Topic::List, Library::is_loaded)
    }

    /// Reacts to any chat that changes, but not to each token.
    pub(crate) fn track_all(self) {
        for topic in [Topic::List, Topic::Replying] {
            self.read(topic, |_| {});
        }
        extras::with_all(|_| {});
    }

    /// If some chats cannot be read, it searches their titles.
    pub(crate) async fn search(self, query: &str) -> Vec<Hit> {
        drafts::store_drafts(self);
        let keeper = self.keeper();
        if let Err(error) = keeper.open_all().await {
            toast(format!("Not all chats were searched, since {error}."));
        }
        let search = library_search().await.map_err(|it| toast(it.to_string()));
        search.map_or(Vec::new(), |search| search(keeper.library(), query))
    }

    /// `None` if there is no such chat, or it has been deleted.
    pub fn header(self, chat: Id) -> Option<Header> {
        self.read(Topic::Header(chat), |library| library.header(chat))
    }

    /// The chats whose deletion can still be undone.
    pub(crate) fn deleted_headers(self) -> Vec<Header> {
        self.keeper().library().deleted()
    }

    /// Calls `react` if the chat is deleted, in any tab, before the result is dropped.
    pub fn on_deletion(self, chat: Id, react: Box<dyn Fn()>) -> RenderEffect<()> {
        RenderEffect::new(move |_| {
            if self.header(chat).is_none() {
                untrack(&react);
            }
        })
    }

    /// Makes a chat, which is open and listed at once. Its first message gives it a title.
    pub fn create(self, set_up: impl FnOnce(&mut Header)) -> Id {
        self.write(|library| library.create(set_up))
    }

    pub fn edit(self, chat: Id, change: impl FnOnce(&mut Header)) {
        self.write(|library| library.edit(chat, change));
    }

    /// Reads a chat's messages, once. Resolves to whether there is such a chat.
    pub async fn open(self, chat: Id) -> bool {
        self.keeper().open(chat).await
    }

    /// The displayed messages, in order. It does not react to their content.
    pub fn branch(self, chat: Id) -> Vec<Id> {
        self.read(Topic::Shape(chat), |library| library.branch(chat))
    }

    /// Reacts to messages that come or go, and not to their content.
    pub fn with_tree<T>(self, chat: Id, read: impl FnOnce(&Tree) -> T) -> Option<T> {
        self.read(Topic::Shape(chat), |library| library.with_tree(chat, read))
    }

    /// Reacts to this message alone.
    pub fn with_message<T>(self, chat: Id, id: Id, read: impl FnOnce(&Message) -> T) -> Option<T> {
        self.read(Topic::Message(id), |library| {
            library.with_tree(chat, |tree| tree.get(id).map(read))?
        })
    }

    /// Call it when a message is no longer drawn. A trigger holds the memory of its past readers
    /// until it fires.
    pub fn release(self, message: Id) {
        // By then they are all gone, so none runs on with disposed signals.
        set_timeout(
            move || wake_readers(Topic::Message(message)),
            Duration::ZERO,
        );
    }

    /// Adds a message after `parent` and shows its branch. To make another version of a message,
    /// give that one's [`Tree::parent`].
    pub fn add(self, chat: Id, parent: Option<Id>, message: Message) -> Option<Id> {
        self.keeper().add(chat, parent, message)
    }

    /// Cheap enough for every token: a streaming reply is saved a few times a second. Returns
    /// false if the message or its chat is gone.
    pub fn update(self, chat: Id, id: Id, change: impl FnOnce(&mut Message)) -> bool {
        self.keeper().update(chat, id, change)
    }

    /// Deletes what [`Tree::removed_with`] names.
    pub fn remove(self, chat: Id, id: Id) {
        self.write(|library| library.remove(chat, id));
    }

    /// Undoes [`Chats::remove`], given copies of what went.
    pub(crate) fn bring_back(self, chat: Id, copies: Vec<Message>, selected: Option<Id>) {
        self.write(|library| library.bring_back(chat, copies, selected));
    }

    /// Shows the branch through this message.
    pub fn select(self, chat: Id, id: Id) {
        self.edit(chat, |header| header.selected = Some(id));
    }

    /// Whether a reply streams into this chat, from this tab or another.
    pub fn is_replying(self, chat: Id) -> bool {
        self.read(Topic::Replying, |library| library.is_replying(chat))
    }

    /// `None` is the unsent new chat. It reacts to the draft as it is read from
    /// storage, and not to [`Chats::set_draft`].
    pub fn draft(self, chat: Option<Id>) -> Draft {
        self.read(Topic::Draft(chat), |library| library.draft(chat))
    }

    /// Cheap enough for every keystroke.
    pub fn set_draft(self, chat: Option<Id>, draft: Draft) {
        let keeper = self.keeper();
        keeper.library().set_draft(chat, draft);
        keeper.save_soon();
    }

    pub(crate) fn keeper(self) -> Rc<Keeper> {
        self.0.get_value()
    }

    pub(crate) fn read<T>(self, topic: Topic, read: impl FnOnce(&Library) -> T) -> T {
        let trigger = TRIGGERS.with_borrow_mut(|all| all.entry(topic).or_default().clone());
        trigger.track();
        read(self.keeper().library())
    }

    fn write<T>(self, write: impl FnOnce(&Library) -> T) -> T {
        let keeper = self.keeper();
        let result = write(keeper.library());
        keeper.save();
        result
    }
}
