//! Which setup the page runs on: the host's if it comes in time and is valid, else the stored one.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Either, select};
use wasm_bindgen_futures::spawn_local;

use super::notices;
use crate::app::publish::{Assistant, SETUP_ZIP};
use crate::browser::{clock, site};
use crate::engine::Error;
use crate::ui::parts::part;
use crate::ui::widgets::composed;

/// After this long a visitor gets the stored setup, and is offered the host's once it has come.
const HOST_TIMEOUT: Duration = Duration::from_secs(3);

thread_local! {
    /// The newest valid one that this tab has seen.
    static LATEST: RefCell<Rc<SiteVersion>> = RefCell::default();
}

type Answer = Result<Option<Vec<u8>>, String>;

#[derive(Default)]
struct SiteVersion {
    /// Empty for a site with no assistant.
    zip: Vec<u8>,
    assistant: Rc<Assistant>,
}

part!(published_reader, quick_reader: fn(Vec<u8>) -> Option<Assistant> = |zip| Assistant::read_quickly(zip, composed));
part!(extras, full_reader: fn(Vec<u8>) -> Assistant = |zip| Assistant::read(zip, composed));

pub(super) async fn load() -> Rc<Assistant> {
    let hosted = site::hosted_setup().boxed_local();
    let Some(stored) = site::stored_setup().await else {
        return first_visit(hosted.await).await;
    };
    let stored = SiteVersion::read(stored).await;
    LATEST.set(stored.clone());
    let answer = match select(hosted, clock::sleep(HOST_TIMEOUT)).await {
        Either::Left((answer, _)) => answer,
        Either::Right(((), late)) => {
            spawn_local(late.then(offer_if_newer));
            return stored.assistant.clone();
        }
    };
    match changed(answer).await {
        Some(new) if new.keep_if_valid().await || stored.zip.is_empty() => new.assistant.clone(),
        Some(new) => {
            notices::tell_of_refusal(new.assistant.flaw.clone());
            stored.assistant.clone()
        }
        None => stored.assistant.clone(),
    }
}

/// Offers each newer setup that the host gets while this tab is open.
pub(super) fn watch() {
    site::watch_host(|| spawn_local(site::hosted_setup().then(offer_if_newer)));
}

async fn first_visit(answer: Answer) -> Rc<Assistant> {
    let version = match answer {
        Ok(zip) => SiteVersion::read(zip.unwrap_or_default()).await,
        Err(why) => {
            let cause = format!("it did not arrive ({why}). Check your connection, and reload.");
            return failed(cause).into();
        }
    };
    version.keep_if_valid().await;
    version.assistant.clone()
}

async fn offer_if_newer(answer: Answer) {
    if let Some(new) = changed(answer).await
        && new.keep_if_valid().await
    {
        notices::offer_update();
    }
}

/// A host that fails, or has no such file, has nothing new.
async fn changed(answer: Answer) -> Option<Rc<SiteVersion>> {
    let zip = answer.ok()??;
    let is_known = LATEST.with_borrow(|latest| latest.zip == zip);
    if is_known {
        return None;
    }
    Some(SiteVersion::read(zip).await)
}

impl SiteVersion {
    async fn read(zip: Vec<u8>) -> Rc<Self> {
        if zip.is_empty() {
            return Rc::default();
        }
        let read = async {
            match quick_reader().await?(zip.clone()) {
                Some(assistant) => Ok(assistant),
                None => full_reader().await.map(|read| read(zip.clone())),
            }
        };
        let assistant = read.await.unwrap_or_else(|cause| failed(cause.to_string()));
        let assistant = assistant.into();
        Rc::new(Self { zip, assistant })
    }

    /// Returns whether it has replaced the stored one.
    async fn keep_if_valid(self: &Rc<Self>) -> bool {
        let is_valid = LATEST.with_borrow(|latest| self.assistant.may_replace(&latest.assistant));
        if is_valid {
            LATEST.set(self.clone());
            site::store_setup(&self.zip).await;
        }
        is_valid
    }
}

fn failed(cause: String) -> Assistant {
    Assistant::failed(Error::config(cause).in_file(SETUP_ZIP))
}
