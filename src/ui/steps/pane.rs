//! The pane: which reply it shows, and where that reply's trace comes from.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::detail::Detail;
use super::fixes::Fixes;
use super::unsaved::Unsaved;
use crate::app::chat::reply::History;
use crate::app::chat::{Message, Tree};
use crate::app::steps::Trace;
use crate::app::storage::Id;
use crate::browser::clock;
use crate::browser::storage::{Table, on_change};
use crate::engine::conversation::Role;
use crate::engine::event::NodePath;
use crate::engine::run::Turn;
use crate::ui::open_chat::OpenChat;
use crate::ui::reply::traces;
use crate::ui::run_log::Timeline;
use crate::ui::widgets::{Alert, Notice};

const REDRAW_EVERY: Duration = Duration::from_millis(150);

/// A context of the chat screen: what the user has chosen to look at.
#[derive(Clone, Copy)]
pub struct Viewing {
    reply: RwSignal<Option<Id>>,
    /// It outlasts the reply, so that two versions can be compared at one step.
    pub(super) step: RwSignal<Option<NodePath>>,
    /// The chosen reply or the version of it that is displayed, else the last reply.
    pub shown: Memo<Option<Id>>,
}

impl Viewing {
    pub fn provide(open: OpenChat) {
        let reply = RwSignal::new(None);
        let latest = open.replies.recordings.latest;
        // A run that begins takes the pane along.
        Effect::watch(
            move || latest.get(),
            move |latest, _, _| reply.set(*latest),
            false,
        );
        let shown = Memo::new(move |_| {
            let (chat, chosen) = (open.id()?, reply.get());
            let branch = open.chats.branch(chat);
            open.chats
                .with_tree(chat, |tree| reply_on(tree, &branch, chosen))?
        });
        let step = RwSignal::new(None);
        provide_context(Self { reply, step, shown });
    }

    pub fn choose(self, reply: Id) {
        self.reply.set(Some(reply));
        self.step.set(None);
    }
}

fn reply_on(tree: &Tree, branch: &[Id], chosen: Option<Id>) -> Option<Id> {
    let versions = chosen.map(|id| tree.siblings(id)).unwrap_or_default();
    let is_reply = |id: &&Id| tree.get(**id).is_some_and(|it| it.role == Role::Assistant);
    let version = branch.iter().rfind(|id| versions.contains(id));
    version.or_else(|| branch.iter().rfind(is_reply)).copied()
}

/// The displayed run.
#[derive(Clone, Copy)]
pub(super) struct ShownRun {
    pub open: OpenChat,
    pub chat: Id,
    pub reply: Id,
    pub trace: RwSignal<Trace>,
}

impl ShownRun {
    /// The conversation that the reply answers, with the chat's options of that time, and the places of its images.
    pub fn question(self) -> Option<(Turn, Vec<(usize, Id)>)> {
        let header = self.open.chats.header(self.chat)?;
        let header = self.trace.read_untracked().with_options(header);
        self.open.chats.with_tree(self.chat, |tree| {
            let history = History::of(&header, tree, tree.parent(self.reply));
            (history.turn(&header), history.image_places(&header, tree))
        })
    }

    pub fn unsaved(self) -> Unsaved {
        let Self { chat, reply, .. } = self;
        Unsaved { chat, reply }
    }
}

#[component]
pub fn StepsPane() -> impl IntoView {
    let (open, viewing) = (OpenChat::expect(), expect_context::<Viewing>());
    let recordings = open.replies.recordings;
    let content = move || {
        recordings.latest.track();
        let Some((chat, reply)) = open.id().zip(viewing.shown.get()) else {
            return absent("Send a message, and the nodes that answer it appear here.");
        };
        untrack(|| match recordings.of(reply) {
            Some(recording) => {
                let trace = RwSignal::from(recording.trace.clone());
                let redraw = move || {
                    if !recording.has_ended.get() {
                        trace.try_update(|trace| trace.advance(clock::now().timestamp_millis()));
                    }
                };
                let timer = set_interval_with_handle(redraw, REDRAW_EVERY);
                let timer = timer.ok();
                on_cleanup(move || timer.iter().for_each(IntervalHandle::clear));
                run(ShownRun {
                    open,
                    chat,
                    reply,
                    trace,
                })
            }
            None => stored(open, chat, reply),
        })
    };
    view! { <section class="steps" aria-label="Steps">{content}</section> }.into_any()
}

fn stored(open: OpenChat, chat: Id, reply: Id) -> AnyView {
    let trace = RwSignal::new(Trace::default());
    // None while it loads; then whether there is one.
    let found = RwSignal::new(None::<Result<bool, String>>);
    let is_streaming = Memo::new(move |_| {
        open.chats.with_message(chat, reply, Message::is_streaming) == Some(true)
    });
    let take = move |mut loaded: Trace| {
        if is_streaming.try_get_untracked() != Some(true) {
            loaded.end();
        }
        trace.try_set(loaded);
    };
    let load = move || {
        spawn_local(async move {
            let loaded = traces::load(chat, reply).await;
            found.try_set(Some(loaded.map(|it| it.map(take).is_some())));
        });
    };
    load();
    let prefix = traces::prefix(chat, reply);
    StoredValue::new_local(on_change(move |change| {
        let is_own = |key: &String| key.starts_with(&prefix);
        if change.table == Some(Table::Traces) && change.keys.iter().any(is_own) {
            load();
        }
    }));
    let found = Memo::new(move |_| found.get());
    // Once no tab writes the reply, a step that was running has been cut off.
    Effect::new(move || {
        if !is_streaming.get() {
            trace.update(Trace::end);
        }
    });
    (move || match found.get() {
        None => ().into_any(),
        Some(Ok(true)) => untrack(|| {
            run(ShownRun {
                open,
                chat,
                reply,
                trace,
            })
        }),
        Some(Ok(false)) if is_streaming.get() => absent("This reply is running in another tab."),
        Some(Ok(false)) => {
            let why = absent(untrack(|| why_absent(open, chat, reply)));
            [why, Unsaved { chat, reply }.view()].into_any()
        }
        Some(Err(cause)) => {
            view! { <Alert>{format!("This reply's run cannot be read: {cause}.")}</Alert> }
                .into_any()
        }
    })
    .into_any()
}

fn why_absent(open: OpenChat, chat: Id, reply: Id) -> &'static str {
    let is_handwritten = |reply: &Message| reply.workflow.is_empty();
    if open.chats.with_message(chat, reply, is_handwritten) == Some(true) {
        "No workflow wrote this version of the reply, so it has no steps."
    } else if traces::was_pruned(reply) {
        "Nothing is kept of this reply's run. Old runs are pruned to save space, while their \
         replies stay. Regenerate it to see a new one."
    } else {
        "No steps of this reply are stored in this browser. Regenerate it to see a new run."
    }
}

fn absent(why: &'static str) -> AnyView {
    view! { <p class="empty">{why}</p> }.into_any()
}

fn run(shown: ShownRun) -> AnyView {
    let (trace, viewing) = (shown.trace, expect_context::<Viewing>());
    let unsaved = Memo::new(move |_| shown.unsaved().steps());
    let first_unsaved = unsaved.get_untracked().into_iter().next();
    let selected = Memo::new(move |_| {
        let trace = trace.read();
        let chosen = viewing.step.get().or_else(|| first_unsaved.clone());
        let chosen = chosen.and_then(|path| trace.step(&path));
        Some(chosen.or_else(|| trace.highlight())?.path.clone())
    });
    let notes = Memo::new(move |_| trace.read().notes());
    let note = |note: String| view! { <Notice warning=true>{note}</Notice> };
    view! {
        <Fixes trace />
        {move || notes.get().into_iter().map(note).collect_view()}
        <Timeline trace chosen=viewing.step selected unsaved />
        {move || selected.get().map(|path| view! { <Detail shown path /> })}
    }
    .into_any()
}
