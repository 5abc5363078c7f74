//! Signing in to an MCP server. Its page opens in another tab, and `signed-in.html` there hands back the answer.

use std::rc::Rc;

use futures::channel::mpsc;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use futures::{FutureExt, StreamExt};
use gloo_events::EventListener;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{BroadcastChannel, MessageEvent, Url};

use crate::app::setup::origin_of;
use crate::browser::http::host_error;
use crate::browser::random;
use crate::browser::storage::namespaced;
use crate::engine::host::HostError;
use crate::engine::tools::{Accounts, SignInWindow};
use crate::ui::setup::Setup;
use crate::ui::setup::tools::PageAccounts;
use crate::ui::widgets::{error_alert, toast, toast_with_undo};

const RETURN_PAGE: &str = "signed-in.html";

#[derive(Clone)]
enum Progress {
    Idle,
    Preparing,
    /// A browser opens a tab only on a click, so the user gets a link to this address.
    Waiting(String),
    Failed(String),
}

struct OtherTab(RwSignal<Progress>);

impl SignInWindow for OtherTab {
    fn redirect_url(&self) -> String {
        let page = window().location().href().unwrap_or_default();
        Url::new_with_base(RETURN_PAGE, &page)
            .map(|it| it.href())
            .unwrap_or_default()
    }

    fn random_bytes(&self) -> [u8; 32] {
        random::bytes()
    }

    fn visit<'a>(&'a self, url: &'a str) -> LocalBoxFuture<'a, Result<String, HostError>> {
        Box::pin(async move {
            let channel = BroadcastChannel::new(&namespaced("sign-in")).map_err(host_error)?;
            let (sender, mut returned) = mpsc::unbounded();
            let _listener = EventListener::new(&channel, "message", move |event| {
                _ = sender.unbounded_send(event.unchecked_ref::<MessageEvent>().data().as_string());
            });
            self.0.try_set(Progress::Waiting(url.to_owned()));
            let address = returned.next().await.flatten();
            self.0.try_set(Progress::Preparing);
            Ok(address.unwrap_or_default())
        })
    }
}

pub(super) fn controls(server: String, url: String) -> AnyView {
    let (server, url) = (StoredValue::new(server), StoredValue::new(url));
    let (progress, task) = (
        RwSignal::new(Progress::Idle),
        StoredValue::new(None::<AbortHandle>),
    );
    let cancel = move || {
        task.try_get_value()
            .flatten()
            .iter()
            .for_each(AbortHandle::abort)
    };
    on_cleanup(cancel);
    let begin = move |_| {
        progress.set(Progress::Preparing);
        let (work, handle) = abortable(sign_in(server.get_value(), progress));
        task.set_value(Some(handle));
        spawn_local(work.map(move |ended| _ = progress.try_set(ended.unwrap_or(Progress::Idle))));
    };
    let sign_out =
        move |_| toast_with_undo("You are signed out.", PageAccounts::forget(url.get_value()));
    let cancel_button =
        move || view! { <button class="small" on:click=move |_| cancel()>"Cancel"</button> };
    let buttons = move || match progress.get() {
        Progress::Preparing => {
            view! { <span class="muted" role="status">"Signing in…"</span> {cancel_button()} }
                .into_any()
        }
        Progress::Waiting(page) => {
            let label = format!("Continue at {}", origin_of(&page).unwrap_or_default());
            view! { <a class="button primary" href=page target="_blank" rel="noopener">{label}</a> {cancel_button()} }.into_any()
        }
        _ if PageAccounts::is_signed_in(&url.read_value()) => view! {
            <span class="badge success">"Signed in"</span>
            <button class="small" on:click=begin>"Sign in again"</button>
            <button class="small" on:click=sign_out>"Sign out"</button>
        }
        .into_any(),
        _ => view! { <button class="small" on:click=begin>"Sign in"</button> }.into_any(),
    };
    let failure = move || match progress.get() {
        Progress::Failed(why) => Some(error_alert(why)),
        _ => None,
    };
    view! { <div class="row">{buttons}</div> {failure} }.into_any()
}

async fn sign_in(server: String, progress: RwSignal<Progress>) -> Progress {
    let accounts = Accounts::new(Rc::new(PageAccounts)).with_window(Rc::new(OtherTab(progress)));
    let engine = untrack(|| Setup::get().engine()).with_accounts(accounts);
    match async { engine.mcp_client(&server)?.sign_in().await }.await {
        Ok(()) => {
            toast(format!("You are signed in to {server}."));
            Progress::Idle
        }
        Err(error) => Progress::Failed(error.to_string()),
    }
}
