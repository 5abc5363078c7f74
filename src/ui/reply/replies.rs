//! Starts and stops replies. The code that runs one is in `live`, and loads with the first message.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, abortable};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Recordings, live, traces, without_model};
use crate::app::chat::{Header, Message, Source, Status, Tree};
use crate::app::setup::WorkflowChoice;
use crate::app::steps::Plan;
use crate::app::storage::Id;
use crate::engine::config::Files;
use crate::engine::log::{Pause, RefusedParameter};
use crate::engine::parts::NotLoaded;
use crate::engine::{Error, ErrorKind, Result};
use crate::ui::library::Chats;
use crate::ui::parts::part;
use crate::ui::setup::Setup;
use crate::ui::site;

pub(in crate::ui) type Starter = fn(Replies, &Header, Message) -> Option<()>;
type Loader = fn(WorkflowChoice) -> LocalBoxFuture<'static, Result<Starter, NotLoaded>>;
type Searcher = for<'a> fn(&'a Files, &'a str) -> LocalBoxFuture<'a, Result<Vec<Source>>>;

part!(talk, loader: Loader = live::load);
part!(search, searcher: Searcher = |files, question| without_model::sources(files, question).boxed_local());

async fn starter(workflow: WorkflowChoice) -> Result<Starter, NotLoaded> {
    loader().await?(workflow).await
}

/// Starts the download, so that it is over by the time a message is sent.
pub(crate) fn preload(workflow: WorkflowChoice) {
    thread_local! {
        static LAST: RefCell<Option<WorkflowChoice>> = RefCell::default();
    }
    let will_run =
        !untrack(|| Setup::get().is_before_model()) || site::assistant().page.auto_connect;
    if will_run && LAST.replace(Some(workflow.clone())).as_ref() != Some(&workflow) {
        // A failure shows when the part is needed.
        spawn_local(starter(workflow).map(drop));
    }
}

/// What follows once a reply has waited.
enum Next {
    Run(Starter),
    /// The visitor has no model. With why the site's server has not answered, if it has one.
    Offer(Vec<Source>, Option<String>),
}

impl Next {
    async fn of(workflow: WorkflowChoice, question: String) -> Result<Self> {
        let (setup, mut fault) = (Setup::get(), None);
        let is_before_model = || untrack(|| setup.is_before_model());
        if is_before_model() && site::assistant().page.auto_connect {
            fault = setup.connect_site_server().await.err();
        }
        if !is_before_model() {
            return starter(workflow)
                .await
                .map(Self::Run)
                .map_err(NotLoaded::into_error);
        }
        let search = searcher().await.map_err(NotLoaded::into_error)?;
        Ok(Self::Offer(
            search(&untrack(|| setup.files()), &question).await?,
            fault,
        ))
    }
}

/// Where a reply goes.
#[derive(Clone, Copy)]
pub enum Place {
    /// In a new message after this one, as another version if one is there already.
    After(Option<Id>),
    /// At the end of this reply, which broke off or never began.
    Within(Id),
}

/// A reply that is running, or waiting for the engine to load.
pub(super) struct ReplyHandle {
    pub id: Id,
    /// The titles of the running nodes.
    pub running: ArcRwSignal<Vec<String>>,
    pub pause: ArcRwSignal<Option<Pause>>,
    pub stop: Rc<dyn Fn()>,
}

/// The replies that this tab is writing: at most one for each chat.
#[derive(Clone, Copy)]
pub struct Replies {
    pub(super) chats: Chats,
    /// By chat.
    pub(super) live: RwSignal<HashMap<Id, ReplyHandle>, LocalStorage>,
    /// By the id of the reply that failed.
    pub(super) refusals: RwSignal<HashMap<Id, RefusedParameter>>,
    pub recordings: Recordings,
}

impl Replies {
    pub(crate) fn new(chats: Chats) -> Self {
        Self {
            chats,
            live: RwSignal::new_local(HashMap::new()),
            refusals: RwSignal::default(),
            recordings: Recordings::new(chats),
        }
    }

    /// Starts a reply with the chat's workflow.
    pub fn start(self, chat: Id, place: Place) -> Option<()> {
        let (header, reply) = self.prepare(chat, place)?;
        if !untrack(|| Setup::get().is_before_model())
            && let Some(Ok(start)) = starter(header.workflow.clone()).now_or_never()
        {
            return start(self, &header, reply);
        }
        self.start_later(header, reply);
        Some(())
    }

    /// Starts another version of `reply`, which goes on from one of its steps.
    pub fn run_on(self, chat: Id, reply: Id, mut plan: Plan) -> Option<()> {
        let parent = self.chats.with_tree(chat, |tree| tree.parent(reply))?;
        let (header, mut version) = self.prepare(chat, Place::After(parent))?;
        version.sources = self
            .chats
            .with_message(chat, reply, |it| it.sources.clone())?;
        plan.trace.earlier_reply = Some(reply);
        live::launch(self, &plan.trace.with_options(header), version, plan)
    }

    /// Cancels the chat's reply, and keeps what has come.
    pub fn stop(self, chat: Id) {
        let stop = self
            .live
            .read_untracked()
            .get(&chat)
            .map(|it| it.stop.clone());
        if let Some(stop) = stop {
            stop();
        }
    }

    /// Reactive.
    pub fn is_live(self, chat: Id) -> bool {
        self.live.read().contains_key(&chat)
    }

    /// The titles of the nodes at work on a reply, if this tab is writing it. Reactive.
    pub fn running(self, chat: Id, reply: Id) -> Option<Vec<String>> {
        let all = self.live.read();
        let live = all.get(&chat).filter(|live| live.id == reply)?;
        Some(live.running.get())
    }

    /// The latest wait before a call of a reply that this tab is writing. Reactive.
    pub(crate) fn pause(self, chat: Id, reply: Id) -> Option<Pause> {
        let all = self.live.read();
        all.get(&chat).filter(|live| live.id == reply)?.pause.get()
    }

    /// The parameter over which a reply failed in this tab. Reactive.
    pub(crate) fn refusal(self, reply: Id) -> Option<RefusedParameter> {
        self.refusals.read().get(&reply).cloned()
    }

    /// The chat, and the stored message that a run is to fill.
    fn prepare(self, chat: Id, place: Place) -> Option<(Header, Message)> {
        self.stop(chat);
        let header = self.chats.header(chat)?;
        let id = match place {
            Place::After(parent) => self.chats.add(chat, parent, Message::reply())?,
            Place::Within(id) => {
                traces::forget(chat, vec![id]);
                id
            }
        };
        Some((header, self.chats.with_message(chat, id, Message::clone)?))
    }

    /// Meanwhile the reply counts as live, so that it can be stopped.
    fn start_later(self, header: Header, reply: Message) {
        let (chat, id) = (header.id, reply.id);
        let set_status = move |status| {
            self.chats.update(chat, id, |it| {
                (it.status, it.awaits_model) = (status, false)
            })
        };
        let question = |tree: &Tree| Some(tree.get(tree.parent(id)?)?.text.clone());
        let question = self.chats.with_tree(chat, question).flatten();
        let (loading, abort) = abortable(Next::of(
            header.workflow.clone(),
            question.unwrap_or_default(),
        ));
        let stop = move || {
            abort.abort();
            self.live.write().remove(&chat);
            set_status(Status::Stopped);
        };
        let handle = ReplyHandle {
            id,
            running: ArcRwSignal::default(),
            pause: ArcRwSignal::default(),
            stop: Rc::new(stop),
        };
        self.live.write().insert(chat, handle);
        set_status(Status::Streaming);
        spawn_local(async move {
            let Ok(loaded) = loading.await else { return };
            self.live.write().remove(&chat);
            match loaded {
                Ok(Next::Run(start)) => _ = start(self, &header, reply),
                // A reply that was to be continued keeps the sources that it cites.
                Ok(Next::Offer(_, fault)) if !reply.text.is_empty() => {
                    let cause = fault.unwrap_or_else(|| "Connect a model to go on.".to_owned());
                    set_status(Status::Failed(Error::new(ErrorKind::Request, cause)));
                }
                Ok(Next::Offer(sources, fault)) => {
                    self.chats.update(chat, id, |reply| {
                        (reply.status, reply.awaits_model) = (Status::Complete, true);
                        (reply.sources, reply.notes) = (sources, fault.into_iter().collect());
                    });
                }
                Err(error) => _ = set_status(Status::Failed(error)),
            }
        });
    }
}
