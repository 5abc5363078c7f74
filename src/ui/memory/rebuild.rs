//! Rebuilds under way. They belong to the page, so they run on when the pane is closed.

use futures::StreamExt;
use futures::stream::{AbortHandle, abortable};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::chat::Header;
use crate::browser::site;
use crate::engine::log::{CallEnd, Pause, RunLog};
use crate::engine::memory::Rebuild;
use crate::ui::library::Chats;
use crate::ui::reply::memory::{ShownBranch, note_discussion};
use crate::ui::secrets;
use crate::ui::setup::Setup;
use crate::ui::widgets::toast;

#[derive(Clone, PartialEq)]
pub(super) enum Status {
    Running {
        answered_calls: usize,
        pause: Option<Pause>,
    },
    Failed(String),
}

impl Status {
    fn of(log: &RunLog) -> Self {
        if let Some(error) = log.failure() {
            return Self::Failed(error.to_string());
        }
        let calls = log.steps().iter().flat_map(|step| &step.calls);
        Self::Running {
            answered_calls: calls.filter(|it| it.end == Some(CallEnd::Answered)).count(),
            pause: log.pause().cloned(),
        }
    }
}

struct Job {
    discussion: String,
    status: Status,
    abort: AbortHandle,
}

thread_local! {
    static JOBS: ArcRwSignal<Vec<Job>> = ArcRwSignal::default();
}

/// Reactive.
pub(super) fn status(discussion: &str) -> Option<Status> {
    let jobs = JOBS.with(Read::read);
    let job = jobs.iter().find(|job| job.discussion == discussion)?;
    Some(job.status.clone())
}

/// Cancels a rebuild that is still running, which leaves the memory as it was.
pub fn end(discussion: &str) {
    let jobs = JOBS.with(Clone::clone);
    for job in jobs
        .write()
        .extract_if(.., |job| job.discussion == discussion)
    {
        job.abort.abort();
    }
}

pub fn start(chats: Chats, header: Header, discussion: String, what: Rebuild) {
    let engine = Setup::get().engine();
    spawn_local(async move {
        let ShownBranch { mut turn, chat } = ShownBranch::of(chats, &header).await;
        turn.rebuild = Some(what);
        note_discussion(chats, header.id, turn.discussion());
        let (mut run, abort) = abortable(engine.start_in_chat(turn, Some(chat)));
        let mut log = RunLog::with_excerpts(Vec::new());
        end(&discussion);
        let job = Job {
            discussion: discussion.clone(),
            status: Status::of(&log),
            abort,
        };
        JOBS.with(|jobs| jobs.write().push(job));
        let own = discussion.clone();
        let _watch = chats.on_deletion(header.id, Box::new(move || end(&own)));
        let _until_the_end = site::delay_updates();
        while let Some(event) = run.next().await {
            // Only whole calls are shown.
            if event.kind.is_piece() {
                continue;
            }
            let masked = event.kind.is_diagnostic().then(|| secrets::masked(&event));
            log.record(&masked.flatten().unwrap_or(event));
            if log.reply().is_some() {
                end(&discussion);
                toast("The memory has been rebuilt.");
            } else {
                report(&discussion, Status::of(&log));
            }
        }
    });
}

/// Notifies the pane only of a change.
fn report(discussion: &str, status: Status) {
    JOBS.with(Clone::clone).maybe_update(|jobs| {
        let job = jobs.iter_mut().find(|job| job.discussion == discussion);
        let changed = job.filter(|job| job.status != status);
        changed.map(|job| job.status = status).is_some()
    });
}
