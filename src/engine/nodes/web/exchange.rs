//! The limits and guards of a node that sends a request of its author's own.

use std::time::Duration;

use super::{Missed, Page, Patience, announce, download, failure, guards, seconds};
use crate::engine::config::Typed;
use crate::engine::config::fields::{FieldKind, FieldRole, fields, key};
use crate::engine::host::HttpRequest;
use crate::engine::nodes::NodeContext;
use crate::engine::nodes::outside::OnError;
use crate::engine::template::Template;
use crate::engine::{Error, ErrorKind, Result, http_headers};

fields! {
    pub struct Exchange {
        /// Whether a failure is an error (`raise`) or becomes the output (`return`).
        #[label = "On failure"]
        pub(super) on_error: OnError = OnError::FIELD,
        /// Seconds for the whole exchange.
        #[label = "Longest wait"]
        timeout: f64 = key("timeout").or("30"),
        /// The largest body. 0: up to the engine's limit of 32 MB.
        #[label = "Largest response"]
        max_bytes: usize = key("maxResponseBytes").or("10485760") => FieldRole::AtLeast(f64::NEG_INFINITY),
        /// The only hosts that may be asked.
        #[label = "Allowed hosts"]
        allowed_hosts: Option<Vec<Template>> = key("allowedHosts"),
        /// Refuse localhost and IP addresses that are not public. Names cannot be resolved in a page.
        #[label = "Refuse private addresses"]
        block_private: Typed<bool> = key("blockPrivateAddresses").kind(FieldKind::Switch),
        /// Follow redirects. Either guard above turns this off, since a page cannot inspect one.
        #[label = "Follow redirects"]
        allow_redirects: Typed<bool> = key("allowRedirects").kind(FieldKind::Switch).or("true"),
        /// A page cannot use a proxy, so this must be empty.
        #[label = "Proxy"]
        proxy: Template = key("proxy"),
    }
}

pub(super) enum Ending {
    Refused(Error),
    /// The node's output, from an earlier run or a dry one.
    Known(String),
    Sent(Result<Page, Missed>),
}

impl Exchange {
    pub(super) fn time(&self) -> Result<Duration> {
        seconds(self.timeout, "timeout")
    }

    pub(super) fn may_follow_redirects(&self) -> bool {
        self.allow_redirects.0 && !self.block_private.0 && self.allowed_hosts.is_none()
    }

    /// Sends `request`, unless a guard refuses it or its output is known already.
    pub(super) async fn perform(
        &self,
        node: &dyn NodeContext,
        request: HttpRequest,
        time: Duration,
    ) -> Result<Ending> {
        if let Some(why) = self.refusal(node, &request)? {
            let error = failure(node, &request.url, ErrorKind::Config, &why);
            return Ok(Ending::Refused(error));
        }
        if let Some(output) = announce(node, &request) {
            return Ok(Ending::Known(output));
        }
        let max_bytes = match self.max_bytes {
            0 => usize::MAX,
            limit => limit,
        };
        let page = download(node, request, Patience::InAll(time), max_bytes).await;
        Ok(Ending::Sent(page))
    }

    /// Why `request` may not be sent, if so.
    fn refusal(&self, node: &dyn NodeContext, request: &HttpRequest) -> Result<Option<String>> {
        if !node.fill(&self.proxy)?.is_empty() {
            let error = Error::config("a page cannot use a proxy. Remove this field.");
            return Err(error.in_field("proxy"));
        }
        let allowed = self.allowed_hosts.as_ref();
        let allowed = allowed.map(|hosts| node.fill_all(hosts)).transpose()?;
        if allowed.as_ref().is_some_and(Vec::is_empty) {
            let error = Error::config("list at least one host, or remove this field.");
            return Err(error.in_field("allowedHosts"));
        }
        let refusal = guards::refusal(&request.url, allowed.as_deref(), self.block_private.0);
        Ok(refusal.or_else(|| http_headers::refusal(&request.headers)))
    }
}

/// The error for `missed`, which names the field to change.
pub(super) fn explained(missed: Missed, node: &dyn NodeContext, url: &str) -> Error {
    let remedy = match missed {
        Missed::TooLarge(_) => " See maxResponseBytes.",
        _ => "",
    };
    let error = missed.into_error(node, url);
    error.reworded(|cause| [cause, remedy].concat())
}
