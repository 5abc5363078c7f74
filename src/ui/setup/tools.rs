//! What the page keeps about tools: which are on, which are allowed, and the sign-ins to MCP servers.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;

use crate::app::storage::record::Record;
use crate::app::tools::{Answer, ApprovalQueue, Approvals, Offer, SignIns, ToolQuestion, ToolsOn};
use crate::browser::storage::LocalRecord;
use crate::engine::host::HostError;
use crate::engine::services::{PermissionDenied, PermissionRequest};
use crate::engine::tools::{Account, AccountStore};
use crate::ui::storage::preference::Preference;
use crate::ui::widgets::toast;

const TOOLS_ON: Preference = Preference("tools");
/// These two are not preferences, since backups carry those.
const APPROVALS: LocalRecord<Approvals> = LocalRecord::at("tool-approvals");
const SIGN_INS: LocalRecord<SignIns> = LocalRecord::at("sign-ins");
const NOT_STORED: &str = "localStorage is full or off.";

thread_local! {
    static QUESTIONS: ArcRwSignal<ApprovalQueue> = ArcRwSignal::default();
    static STORED: ArcTrigger = ArcTrigger::new();
}

/// Reactive.
pub(crate) fn tools_on() -> ToolsOn {
    let stored = TOOLS_ON.get().and_then(|text| ToolsOn::decode(&text).ok());
    stored.unwrap_or_default()
}

pub(crate) fn switch(offer: &Offer, is_on: bool) {
    let mut tools = untrack(tools_on);
    tools.set(offer, is_on);
    TOOLS_ON.set(&tools.encode());
}

/// Reactive, for the changes of this tab.
pub(crate) fn approvals() -> Approvals {
    STORED.with(Track::track);
    APPROVALS.get().unwrap_or_default()
}

pub(crate) fn change_approvals<T>(change: impl FnOnce(&mut Approvals) -> T) -> T {
    let mut all = untrack(approvals);
    let result = change(&mut all);
    if !APPROVALS.set(&all) {
        toast(format!("That choice is not kept, since {NOT_STORED}"));
    }
    STORED.with(Notify::notify);
    result
}

/// None if `request` needs no approval, or has it.
pub(super) fn ask(
    request: PermissionRequest,
) -> Option<LocalBoxFuture<'static, Result<(), PermissionDenied>>> {
    /// Takes the question off the screen when its run is stopped.
    struct Withdrawal;

    impl Drop for Withdrawal {
        fn drop(&mut self) {
            QUESTIONS.with(Notify::notify);
        }
    }

    let answer = QUESTIONS.with(|queue| queue.write().ask(request, &untrack(approvals)))?;
    let withdrawal = Withdrawal;
    Some(answer.inspect(|_| drop(withdrawal)).boxed_local())
}

/// Reactive.
pub(crate) fn question() -> Option<ToolQuestion> {
    QUESTIONS.with(|queue| queue.read().next().cloned())
}

pub(crate) fn answer(question: &ToolQuestion, answer: Answer) {
    if answer == Answer::Always {
        change_approvals(|all| all.set(&question.url, &question.tool, Some(&question.digest)));
    }
    QUESTIONS.with(|queue| queue.write().answer(question, answer));
}

pub(crate) struct PageAccounts;

impl PageAccounts {
    /// Reactive, for the changes of this tab.
    pub fn is_signed_in(server: &str) -> bool {
        STORED.with(Track::track);
        Self.load(server).is_some_and(|it| it.is_signed_in())
    }

    /// Returns the undo.
    pub fn forget(server: String) -> impl FnOnce() {
        let old = Self::change(|all| all.0.remove(&server)).ok().flatten();
        move || old.iter().for_each(|old| _ = Self.save(&server, old))
    }

    fn change<T>(change: impl FnOnce(&mut SignIns) -> T) -> Result<T, HostError> {
        let mut all = SIGN_INS.get().unwrap_or_default();
        let result = change(&mut all);
        let is_stored = SIGN_INS.set(&all);
        STORED.with(Notify::notify);
        is_stored
            .then_some(result)
            .ok_or_else(|| HostError(NOT_STORED.to_owned()))
    }
}

impl AccountStore for PageAccounts {
    fn load(&self, server: &str) -> Option<Account> {
        SIGN_INS.get()?.0.remove(server)
    }

    fn save(&self, server: &str, account: &Account) -> Result<(), HostError> {
        Self::change(|all| _ = all.0.insert(server.to_owned(), account.clone()))
    }
}
