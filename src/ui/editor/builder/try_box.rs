//! Runs the workflow on one message, with no chat and nothing kept.

use futures::StreamExt;
use futures::future::{AbortHandle, Abortable};
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Builder;
use crate::app::editor;
use crate::engine::Error;
use crate::engine::log::RunLog;
use crate::ui::editor::open_file::{OpenFile, lacks_my_model};
use crate::ui::editor::seek::seek;
use crate::ui::markdown::Markdown;
use crate::ui::route::PageRoute;
use crate::ui::secrets;
use crate::ui::setup::Setup;
use crate::ui::storage::typed::{TypedText, place_in};
use crate::ui::widgets::{Alert, Icon, IconButton, Notice, is_enter, is_free_escape};

#[derive(Clone, Copy)]
pub(super) struct TryRun {
    pub log: RwSignal<RunLog>,
    running: RwSignal<Option<AbortHandle>>,
}

impl TryRun {
    pub fn new(file: OpenFile) -> Self {
        let run = Self {
            log: RwSignal::default(),
            running: RwSignal::default(),
        };
        // Once steps have changed places, a light would be on another than ran.
        Effect::watch(
            move || file.rearranged.track(),
            move |(), _, _| run.clear(),
            false,
        );
        on_cleanup(move || run.stop());
        run
    }

    fn start(self, file: OpenFile, message: String) {
        self.clear();
        let engine = Setup::get().engine().detached();
        let mut events = engine.start(editor::turn_for(&engine, &file.path(), message));
        let (abort, registration) = AbortHandle::new_pair();
        self.running.set(Some(abort));
        let work = async move {
            while let Some(event) = events.next().await {
                let masked = untrack(|| secrets::masked(&event));
                self.log
                    .try_update(|log| log.record_masked(&event, masked.as_ref().unwrap_or(&event)));
            }
            self.stop();
        };
        spawn_local(async { _ = Abortable::new(work, registration).await });
    }

    /// Keeps what has come.
    fn stop(self) {
        if let Some(Some(running)) = self.running.try_update(Option::take) {
            running.abort();
            self.log.try_update(RunLog::end);
        }
    }

    fn clear(self) {
        self.stop();
        self.log.set(RunLog::default());
    }
}

pub(super) fn draw(builder: Builder) -> AnyView {
    let Builder { file, run, .. } = builder;
    let message = TypedText::at(&place_in(&file.path(), "try"), String::new());
    let is_running = Memo::new(move |_| run.running.read().is_some());
    let start = move || {
        if !message.get().trim().is_empty() {
            run.start(file, message.get());
        }
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if is_running.get() {
            run.stop()
        } else {
            start()
        }
    };
    let send_on_enter = move |event: KeyboardEvent| {
        if is_enter(&event) {
            event.prevent_default();
            start();
        }
    };
    let stop_on_escape = move |event: KeyboardEvent| {
        if is_free_escape(&event) {
            run.stop();
        }
    };
    let button = move || match is_running.get() {
        true => (Icon::Stop.view(), "Stop"),
        false => (Icon::Play.view(), "Try it"),
    };
    view! {
        <section class="builder-try" aria-label="Try it" on:keydown=stop_on_escape>
            {result(builder, is_running)}
            <form class="try-form" on:submit=submit>
                <textarea rows="1" aria-label="Message to try" placeholder="Try it with a message"
                    prop:value=move || message.get() on:input=message.on_input() on:keydown=send_on_enter></textarea>
                <button disabled=move || !is_running.get() && message.get().trim().is_empty()>{button}</button>
            </form>
        </section>
    }
    .into_any()
}

fn result(Builder { file, run, .. }: Builder, is_running: Memo<bool>) -> AnyView {
    let reply = Memo::new(move |_| {
        let log = run.log.read();
        log.reply()
            .map_or(&log.streamed().text, |it| &it.text)
            .clone()
    });
    let failure = Memo::new(move |_| {
        let log = run.log.read();
        log.failure().or(log.first_step_error()).cloned()
    });
    let warnings = Memo::new(move |_| Vec::from_iter(run.log.read().warnings().take(3).cloned()));
    let status = Memo::new(move |_| {
        let log = run.log.read();
        let active = log
            .active_steps()
            .next()
            .map(|step| format!("Running {}…", step.node.title));
        match (is_running.get(), log.reply(), log.failure()) {
            (true, ..) => active.unwrap_or_else(|| "Running…".to_owned()),
            (false, Some(_), _) => "Reply".to_owned(),
            (false, None, Some(_)) => "Failed".to_owned(),
            (false, None, None) => "Stopped".to_owned(),
        }
    });
    let is_shown = Memo::new(move |_| is_running.get() || run.log.read().span().is_some());
    let warning = |text: String| view! { <Notice warning=true>{text}</Notice> };
    let draw = move || {
        view! {
            <div class="try-head">
                <p class="hint grow truncate" role="status">{status}</p>
                <IconButton icon=Icon::Close label="Clear the try" on_click=move || run.clear() />
            </div>
            <div class="try-result" tabindex="0" role="group" aria-label="Result">
                <Markdown text=reply streaming=is_running />
                {move || failure.get().map(|error| failure_alert(file, error))}
                {move || warnings.get().into_iter().map(warning).collect_view()}
            </div>
        }
    };
    (move || is_shown.get().then(|| untrack(draw))).into_any()
}

fn failure_alert(file: OpenFile, error: Error) -> AnyView {
    if lacks_my_model(&error) {
        return view! { <Alert><p>"A try needs a model. " <a href=PageRoute::Settings.href()>"Get one"</a> ", or see the requests under Dry run."</p></Alert> }.into_any();
    }
    let Some(place) = file.place_in_words(&error) else {
        return view! { <Alert><p class="sentence">{error.to_string()}</p></Alert> }.into_any();
    };
    let cause = error.cause().to_owned();
    view! {
        <Alert>
            <button class="problem-place" on:click=move |_| seek(file, &error)>{place}</button>
            <p class="sentence">{cause}</p>
        </Alert>
    }
    .into_any()
}
