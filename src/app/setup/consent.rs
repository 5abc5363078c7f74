//! The page's answer when a run asks for permission: at once where that is known, else the user's.

use futures::channel::oneshot;
use futures::future::{self, FutureExt, LocalBoxFuture};

use super::address::{Address, IN_TAB_ADDRESS, IN_TAB_EMBEDDINGS_ADDRESS, STAND_IN_ADDRESS};
use super::grant::Grants;
use super::origins::is_left_over;
use crate::engine::config::Files;
use crate::engine::services::{PermissionDenied, PermissionRequest};

/// The requests that wait for the user's consent, oldest first.
#[derive(Default)]
pub struct ConsentQueue(Vec<WaitingRequest>);

struct WaitingRequest {
    origin: String,
    allowed: oneshot::Sender<bool>,
}

impl ConsentQueue {
    /// Queues the request, unless `grants` and the setup's `files` settle it.
    pub fn ask(
        &mut self,
        request: PermissionRequest,
        grants: &Grants,
        files: &Files,
    ) -> LocalBoxFuture<'static, Result<(), PermissionDenied>> {
        let (PermissionRequest::Contact { url } | PermissionRequest::CallTool { url, .. }) =
            request;
        // The host sends nothing to an address that it cannot read, and says what is wrong with it.
        let Ok(origin) = Address::of_url(url).map(|address| address.origin()) else {
            return future::ok(()).boxed_local();
        };
        let settled = match origin.as_str() {
            STAND_IN_ADDRESS | IN_TAB_EMBEDDINGS_ADDRESS => Ok(()),
            origin if grants.allows(origin) => Ok(()),
            origin if is_left_over(files, origin) => Err(PermissionDenied(
                "its server has been removed. Connect another.".to_owned(),
            )),
            IN_TAB_ADDRESS => Ok(()),
            _ => return self.wait_for_user(origin).boxed_local(),
        };
        future::ready(settled).boxed_local()
    }

    /// The origin to ask the user about.
    pub fn next_origin(&self) -> Option<&str> {
        self.0.first().map(|request| request.origin.as_str())
    }

    /// Answers every request that waits for `origin`.
    pub fn answer(&mut self, origin: &str, allowed: bool) {
        for request in self.0.extract_if(.., |request| request.origin == origin) {
            // Its run may have been stopped meanwhile.
            _ = request.allowed.send(allowed);
        }
    }

    fn wait_for_user(
        &mut self,
        origin: String,
    ) -> impl Future<Output = Result<(), PermissionDenied>> + use<> {
        let denied = PermissionDenied(format!(
            "you did not allow {origin}. Try again and allow it, or point the endpoint at your model under Workflows."
        ));
        let (allowed, answer) = oneshot::channel();
        self.0.push(WaitingRequest { origin, allowed });
        answer.map(|answer| (answer == Ok(true)).then_some(()).ok_or(denied))
    }
}
